//! Runs a Direct3D request, binding its registers through the public API alone.

use std::ops::Range;

use super::host::{allocate, append};
use super::runner::RunError;
use super::{Bound, Dispatch, Outcome, Runner, Sampler, View};
use crate::dxbc::{Register, Registers};
use crate::request::draw::PlainFormat;
use crate::request::registers::{Contents, plain_sampler, row_of_texels};
use crate::request::{DxbcRequest, Image, State};
use crate::{
    Binding, BindingKind, ImageBinding, ImageView, Module, NumericClass, Options, Stage, Swizzle,
    ViewFormat, ViewType,
};

impl Runner<'_> {
    /// The interpreter plays `options.target`. For a device, that must be its own.
    pub fn run_dxbc(self, request: &DxbcRequest, options: &Options) -> Result<Outcome, RunError> {
        let options = request.options(options);
        let (mut stages, mut programs) = (Vec::new(), Vec::new());
        for shader in request.lower(&options)? {
            let (stage, code) =
                shader.finish(&options, |lowered, options| self.build(lowered, options))?;
            stages.push(stage);
            programs.push(code);
        }
        let modules: Vec<_> = stages.iter().map(|stage| stage.module.clone()).collect();

        let mut state = request.state().clone();
        let mut host = Host::new(request)?;
        modules.iter().try_for_each(|module| host.bind(module))?;
        let result = match (modules[0].stage(), request.dispatch(), request.draw()) {
            (_, Some(groups), _) => {
                host.dispatch.groups = groups;
                self.dispatch(&stages[0], &mut host.dispatch, &options)
            }
            (_, _, Some(draw)) => {
                self.draw(&stages, draw, &mut host.dispatch, &mut state.frame, &options)
            }
            (Stage::Compute, ..) => Err(RunError::NothingToRun("dispatch")),
            _ => Err(RunError::NothingToRun("draw")),
        };
        result.map_err(|error| match error {
            RunError::Stopped(fault)
                if let Some(code) = programs.iter().find(|it| it.profile.stage == fault.stage) =>
            {
                RunError::Fault { mnemonic: code.location(fault.offset).mnemonic, fault }
            }
            other => other,
        })?;
        host.read_back(&mut state);
        let (missed_images, printed) = (host.complaints, host.dispatch.printed);
        Ok(Outcome { state, modules, missed_pages: Vec::new(), missed_images, printed })
    }
}

/// Where a [`Dispatch`] has one of the request's bindings.
enum Placed {
    Words { words: Range<usize>, counter: Range<usize> },
    Image(usize),
    Sampler,
}

struct Host<'a> {
    request: &'a DxbcRequest,
    dispatch: Dispatch,
    /// For each of the request's bindings.
    placed: Vec<Placed>,
    complaints: Vec<String>,
}

impl<'a> Host<'a> {
    fn new(request: &'a DxbcRequest) -> Result<Self, RunError> {
        let mut host = Self {
            request,
            dispatch: Dispatch::default(),
            placed: Vec::new(),
            complaints: Vec::new(),
        };
        for (_, contents) in &request.state().bindings {
            let placed = match contents {
                Contents::Words { words, counter } => Placed::Words {
                    words: append(&mut host.dispatch, words)?,
                    counter: append(&mut host.dispatch, &[counter.unwrap_or(0)])?,
                },
                Contents::Texels(image) | Contents::Texture(image) => {
                    Placed::Image(host.add_image(image.clone()))
                }
                Contents::Sampler(_) => Placed::Sampler,
            };
            host.placed.push(placed);
        }
        Ok(host)
    }

    fn add_image(&mut self, image: Image) -> usize {
        self.dispatch.images.push(image);
        self.dispatch.images.len() - 1
    }

    fn read_back(&self, state: &mut State) {
        let Dispatch { arena, images, .. } = &self.dispatch;
        for ((_, contents), placed) in state.bindings.iter_mut().zip(&self.placed) {
            match (contents, placed) {
                (
                    Contents::Words { words, counter },
                    Placed::Words { words: from, counter: at },
                ) => {
                    words.copy_from_slice(&arena[from.clone()]);
                    *counter = counter.map(|_| arena[at.start]);
                }
                (Contents::Texels(image) | Contents::Texture(image), &Placed::Image(at)) => {
                    image.clone_from(&images[at])
                }
                _ => {}
            }
        }
    }

    fn bind(&mut self, module: &Module) -> Result<(), RunError> {
        for binding in module.bindings() {
            let bound = match (binding.kind, binding.registers) {
                (BindingKind::ClassInstances { bytes }, _) => {
                    self.class_instances(module.stage(), bytes)?
                }
                (BindingKind::DrawParameters | BindingKind::Probe, _) => Bound::Buffer(0..0),
                (kind, Some(registers)) => self.registers(
                    &Binding { kind: kind.viewed(), ..*binding },
                    registers,
                    module.stage(),
                )?,
                (kind, None) => unreachable!("a Direct3D shader has no {kind:?}"),
            };
            self.dispatch.bindings.push(bound);
        }
        Ok(())
    }

    fn class_instances(&mut self, stage: Stage, bytes: u32) -> Result<Bound, RunError> {
        let shader = self.request.shaders().iter().find(|shader| shader.stage == stage);
        let words = shader.map_or(&[][..], |shader| &shader.class_instances);
        if 4 * words.len() < bytes as usize {
            let reason = format!("`class_instances` lacks slots of the {stage} shader");
            return Err(RunError::Binding(reason));
        }
        Ok(Bound::Buffer(append(&mut self.dispatch, words)?))
    }

    /// For each element of a binding, the place of what the request binds to it.
    fn elements(
        &self,
        Registers { first, count }: Registers,
        stage: Stage,
    ) -> Result<Vec<Option<usize>>, RunError> {
        let most = DxbcRequest::MAX_ELEMENTS;
        let too_many =
            || RunError::Binding(format!("the range at {first} has over {most} registers"));
        let length = count.unwrap_or_else(|| self.request.unbounded_length());
        let mut elements =
            vec![None; Some(length).filter(|&it| it <= most).ok_or_else(too_many)? as usize];
        for (at, (slot, _)) in self.request.state().bindings.iter().enumerate() {
            let is_alike = Register { index: first.index, ..slot.register } == first
                && slot.stage.is_none_or(|it| it == stage);
            let element = slot
                .register
                .index
                .checked_sub(first.index)
                .filter(|&it| is_alike && count.is_none_or(|count| it < count));
            let Some(element) = element else { continue };
            let known = elements.get_mut(element as usize).ok_or_else(too_many)?;
            *known = known.filter(|_| slot.stage.is_none()).or(Some(at));
        }
        Ok(elements)
    }

    /// An element of an array that has nothing, or nothing that fits, gets zeros.
    fn registers(
        &mut self,
        binding: &Binding,
        registers: Registers,
        stage: Stage,
    ) -> Result<Bound, RunError> {
        let elements = self.elements(registers, stage)?;
        let mut parts: Vec<_> =
            elements.iter().map(|&at| self.descriptor(binding.kind, at?)).collect();
        match (registers.count, &elements[..], &parts[..]) {
            (Some(1), [Some(_)], [None]) => {
                let reason =
                    format!("{} is not bound to what the shader declares", registers.first);
                return Err(RunError::Binding(reason));
            }
            (Some(1), [None], _) => {
                self.complaints.push(format!("`bindings` has no {}", registers.first))
            }
            _ => {}
        }
        if parts.iter().any(Option::is_none) {
            let zeros = self.stand_in(binding.kind)?;
            parts.iter_mut().for_each(|part| *part = part.take().or_else(|| Some(zeros.clone())));
        }
        let parts = || parts.iter().flatten();
        let views = || parts().flat_map(Bound::views).cloned().collect();
        Ok(match binding.kind {
            BindingKind::Image(_) => Bound::Images(views()),
            BindingKind::TexelBuffer(_) => Bound::TexelBuffers(views()),
            BindingKind::Sampler(_) => {
                Bound::Samplers(parts().flat_map(Bound::samplers).copied().collect())
            }
            _ => Bound::Buffers(parts().flat_map(Bound::buffers).cloned().collect()),
        })
    }

    /// The request's binding `at` as one descriptor of a kind, if it fits.
    fn descriptor(&self, kind: BindingKind, at: usize) -> Option<Bound> {
        use BindingKind::*;
        Some(match (kind, &self.request.state().bindings[at].1, &self.placed[at]) {
            (UniformBuffer { .. }, _, Placed::Words { words, .. }) => {
                // The arena has padding after it, and a module reads at least one row.
                Bound::Buffer(words.start..words.start + words.len().clamp(4, 1 << 14))
            }
            (StorageBuffer, _, Placed::Words { words, .. })
            | (Counter, _, Placed::Words { counter: words, .. }) => Bound::Buffer(words.clone()),
            (Image(binding), Contents::Texture(_), &Placed::Image(image))
            | (TexelBuffer(binding), Contents::Texels(_), &Placed::Image(image)) => {
                self.view(binding, image)?
            }
            (Sampler(binding), &Contents::Sampler(descriptor), _) => {
                Bound::Samplers(vec![self::Sampler { descriptor, mode: binding.mode }])
            }
            _ => return None,
        })
    }

    fn view(&self, binding: ImageBinding, at: usize) -> Option<Bound> {
        let (image, view_type) = (&self.dispatch.images[at], binding.view_type);
        let is_whole = match view_type {
            ViewType::Cube | ViewType::CubeArray => {
                image.layers.is_multiple_of(6) && image.size[0] == image.size[1]
            }
            _ => view_type.is_array() || image.layers == 1,
        };
        let fits = is_whole
            && image.size[view_type.axes()..].iter().all(|&extent| extent == 1)
            && (image.format.numeric_class(), image.samples > 1)
                == (binding.class, binding.multisampled)
            && (binding.format != ViewFormat::Atomic32
                || image.format.components().len() == 1 && image.format.block_bytes() == 4);
        let format = image.format;
        let view = ImageView {
            address: 0,
            view_type,
            vulkan_format: if binding.format == ViewFormat::Depth {
                format.vulkan_depth()?
            } else {
                image.vulkan_format
            },
            swizzle: Swizzle::IDENTITY,
            format,
            dst_sel: channel_order(image.vulkan_format),
            levels: 0..if binding.storage { 1 } else { image.mips.len() as u32 },
            layers: 0..if view_type == ViewType::Cube { 6 } else { image.layers },
        };
        fits.then(|| Bound::Images(vec![View { image: at, storage: binding.storage, view }]))
    }

    /// A descriptor that reads as zeros.
    fn stand_in(&mut self, kind: BindingKind) -> Result<Bound, RunError> {
        Ok(match kind {
            BindingKind::Image(binding) | BindingKind::TexelBuffer(binding) => {
                let has_one_channel =
                    !matches!(binding.format, ViewFormat::Own | ViewFormat::Stated(_));
                let channels = if has_one_channel { "R32" } else { "R32G32B32A32" };
                let number = match binding.class {
                    NumericClass::Float => "SFLOAT",
                    NumericClass::Uint => "UINT",
                    NumericClass::Sint => "SINT",
                };
                let texel = vec![0; if has_one_channel { 1 } else { 4 }];
                let name = match binding.format {
                    ViewFormat::Stated(format) => format.name().into(),
                    _ => format!("{channels}_{number}"),
                };
                let mut image = row_of_texels(&name, texel).expect("the formats exist");
                image.layers = if binding.view_type.is_cube() { 6 } else { 1 };
                image.samples = if binding.multisampled { 4 } else { 1 };
                image.mips[0] = vec![0; image.level_bytes(0) as usize / 4];
                let at = self.add_image(image);
                self.view(binding, at).expect("it is made to fit")
            }
            BindingKind::Sampler(binding) => Bound::Samplers(vec![Sampler {
                descriptor: plain_sampler(0, 0, 0),
                mode: binding.mode,
            }]),
            BindingKind::UniformBuffer { bytes } => {
                Bound::Buffer(allocate(&mut self.dispatch, (bytes / 4).into())?)
            }
            _ => Bound::Buffer(allocate(&mut self.dispatch, 1)?),
        })
    }
}

/// The component, from the low bits up, that holds each of red, green, blue and alpha.
fn channel_order(format: crate::VulkanFormat) -> [Swizzle; 4] {
    let mut order = Swizzle::IDENTITY;
    let channels = PlainFormat::named(format.name()).into_iter().flat_map(PlainFormat::channels);
    channels.zip(Swizzle::IDENTITY).for_each(|(channel, component)| order[channel] = component);
    order
}
