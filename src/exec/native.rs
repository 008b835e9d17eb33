//! Runs a SPIR-V module of another compiler's on a request's data, to compare ours with it.

use std::ops::Range;

use serde::Deserialize;

use super::host::append;
use super::stages::Executable;
use super::vulkan::Device;
use super::{Bound, Dispatch, RunError, Runner, Sampler, View};
use crate::ir::{Builder, Setup};
use crate::module::Interface;
use crate::request::registers::row_of_texels;
use crate::request::{Request, State};
use crate::{
    Binding, BindingKind, BufferDescriptor, ConstantBlock, DescriptorSource, ImageBinding,
    ImageDescriptor, ImageView, Isa, Modes, Module, NumericClass, Options, SamplerBinding,
    SamplerDescriptor, SamplerMode, Stage, Swizzle, Varying, ViewFormat, ViewType,
};

/// A compute or pixel shader that does the work of a request's program.
pub struct Native<'a> {
    pub spirv: Vec<u32>,
    pub push_constants: &'a [u32],
    pub resources: &'a [Resource],
}

/// One of its bindings, and where the guest has the descriptor of each element.
#[derive(Debug, Deserialize)]
pub struct Resource {
    set: u32,
    number: u32,
    kind: Kind,
    /// The addresses of the V#s or T#s.
    descriptors: Vec<u64>,
    /// Those of the S#s.
    #[serde(default)]
    samplers: Vec<u64>,
    /// Whether it is sampled with a comparison.
    #[serde(default)]
    shadow: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    UniformBuffer,
    StorageBuffer,
    UniformTexelBuffer,
    StorageTexelBuffer,
    SampledImage,
    StorageImage,
    Sampler,
    CombinedImageSampler,
}

impl Native<'_> {
    /// Gives the state after the run. Each output of a pixel shader must have four floats.
    pub fn run(&self, device: &Device, request: &Request) -> Result<State, RunError> {
        let (mut state, program) = (request.state().clone(), request.program());
        let dispatch = Dispatch {
            groups: request.dispatch().unwrap_or_default(),
            push_constants: self.push_constants.to_vec(),
            images: std::mem::take(&mut state.images),
            ..Dispatch::default()
        };
        let mut host =
            Host { isa: program.isa, state: request.state(), dispatch, copies: Vec::new() };
        let bindings = self.resources.iter().map(|it| host.bind(it)).collect::<Result<_, _>>()?;
        let stage = Executable::from(self.module(request, bindings));

        let Host { mut dispatch, copies, .. } = host;
        let (runner, options) = (Runner::Vulkan(device), Options::new(device.target().clone()));
        match request.draw() {
            Some(draw) => runner.draw(&[stage], draw, &mut dispatch, &mut state.frame, &options)?,
            None => runner.dispatch(&stage, &mut dispatch, &options)?,
        }
        for (address, place) in copies {
            let words = match place {
                Place::Arena(words) => &dispatch.arena[words],
                Place::Row(image) => &dispatch.images[image].mips[0],
            };
            state.write(address, words);
        }
        dispatch.images.truncate(request.state().images.len());
        state.images = dispatch.images;
        Ok(state)
    }

    fn module(&self, request: &Request, bindings: Vec<Binding>) -> Module {
        let is_pixel = request.program().state.stage() == Stage::Pixel;
        let modes = if is_pixel { Modes::Pixel(<_>::default()) } else { Modes::Compute };
        let mut func = Builder::new(Setup { modes, ..Setup::default() }, 0).finish();
        let vector = |location| Varying::location(location, NumericClass::Float, 4);
        let params = request.draw().map_or(0, |draw| draw.params.len() as u32);
        func.varyings.inputs.extend((0..params).map(vector));
        func.varyings
            .outputs
            .extend(request.state().frame.targets.iter().map(|it| vector(it.index)));
        let constants = ConstantBlock::pushing(0..size_of_val(self.push_constants) as u32);
        let interface = Interface { bindings, constants, ..Interface::unbound(&func) };
        let module = Module::without_code(&func, func.varyings.clone(), interface);
        Module { spirv: self.spirv.clone(), ..module }
    }
}

/// Where a dispatch has its copy of a guest buffer.
enum Place {
    Arena(Range<usize>),
    Row(usize),
}

struct Host<'a> {
    isa: Isa,
    state: &'a State,
    dispatch: Dispatch,
    /// By guest address.
    copies: Vec<(u64, Place)>,
}

impl Host<'_> {
    fn bind(&mut self, resource: &Resource) -> Result<Binding, RunError> {
        let &Resource { set, number, kind, shadow, ref descriptors, ref samplers } = resource;
        let image = ImageBinding {
            source: DescriptorSource::Registers,
            storage: matches!(kind, Kind::StorageImage | Kind::StorageTexelBuffer),
            view_type: ViewType::D1,
            multisampled: false,
            format: if shadow { ViewFormat::Depth } else { ViewFormat::Own },
            class: NumericClass::Float,
            level: 0,
        };
        let mode = if shadow { SamplerMode::Compare } else { SamplerMode::Plain };
        let samplers = self.each(samplers, |host, words| {
            Some(Sampler { descriptor: SamplerDescriptor::new(host.isa, words), mode })
        })?;
        let view = |host: &mut Self, words| host.view(image, words);
        let (kind, bound) = match kind {
            Kind::UniformBuffer => (
                BindingKind::UniformBuffer { bytes: 0 },
                Bound::Buffers(self.each(descriptors, Self::buffer)?),
            ),
            Kind::StorageBuffer => {
                (BindingKind::StorageBuffer, Bound::Buffers(self.each(descriptors, Self::buffer)?))
            }
            Kind::UniformTexelBuffer | Kind::StorageTexelBuffer => {
                let rows = self.each(descriptors, |host, words| host.row(image.storage, words))?;
                (BindingKind::TexelBuffer(image), Bound::TexelBuffers(rows))
            }
            Kind::SampledImage | Kind::StorageImage => {
                (BindingKind::Image(image), Bound::Images(self.each(descriptors, view)?))
            }
            Kind::CombinedImageSampler => (
                BindingKind::Image(image),
                Bound::Combined(self.each(descriptors, view)?, samplers),
            ),
            Kind::Sampler => {
                let binding = SamplerBinding { source: image.source, mode };
                (BindingKind::Sampler(binding), Bound::Samplers(samplers))
            }
        };
        self.dispatch.bindings.push(bound);
        Ok(Binding { set, number, kind, written: true, registers: None })
    }

    /// Has `bind` turn the descriptor at each address into the host's.
    fn each<const WORDS: usize, T>(
        &mut self,
        addresses: &[u64],
        bind: impl Fn(&mut Self, [u32; WORDS]) -> Option<T>,
    ) -> Result<Vec<T>, RunError> {
        let element = |&address: &u64| {
            self.state.array(address).and_then(|words| bind(self, words)).ok_or_else(|| {
                RunError::Binding(format!(
                    "the request has nothing for a descriptor at {address:#x}"
                ))
            })
        };
        addresses.iter().map(element).collect()
    }

    fn buffer(&mut self, words: [u32; 4]) -> Option<Range<usize>> {
        let buffer = BufferDescriptor::new(self.isa, words);
        let place = append(&mut self.dispatch, self.state.contents(&buffer)?).ok()?;
        self.copies.push((buffer.address(), Place::Arena(place.clone())));
        Some(place)
    }

    fn row(&mut self, storage: bool, words: [u32; 4]) -> Option<View> {
        let (buffer, image) = (BufferDescriptor::new(self.isa, words), self.dispatch.images.len());
        let texels = self.state.contents(&buffer)?.to_vec();
        let row = row_of_texels(buffer.format()?.vulkan()?.name(), texels)?;
        let view = ImageView {
            address: buffer.address(),
            view_type: ViewType::D1,
            vulkan_format: row.vulkan_format,
            swizzle: Swizzle::IDENTITY,
            format: row.format,
            dst_sel: Swizzle::IDENTITY,
            levels: 0..1,
            layers: 0..1,
        };
        self.dispatch.images.push(row);
        self.copies.push((buffer.address(), Place::Row(image)));
        Some(View { image, storage, view })
    }

    fn view(&self, binding: ImageBinding, words: [u32; 8]) -> Option<View> {
        let descriptor = ImageDescriptor::new(self.isa, words);
        let image = super::host_images::find(self.state, &descriptor).ok()?;
        let view =
            ImageBinding { view_type: descriptor.view_type()?, ..binding }.view(&descriptor)?;
        Some(View { image, storage: binding.storage, view })
    }
}
