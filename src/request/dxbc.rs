//! Requests whose code is Direct3D bytecode.

use serde::Deserialize;

use super::draw::{Draw, Topology};
use super::registers::{self, Contents, Named};
use super::schema::{self, Results, version};
use super::value::{Axes, Number, Words};
use super::{Frame, MAX_WORDS, Mismatch, RequestError, State, check_limit, expect, invalid};
use crate::dxbc::{BoundSize, Classes, Container, RegisterClass, StreamOutput};
use crate::pipeline::dxbc::{LoweredShader, lower_debugging};
use crate::{Debugging, Options, Primitive, Stage};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "version", deserialize_with = "version")]
    _version: Number<u32>,
    #[serde(rename = "isa")]
    _isa: String,
    stage: Option<Named<Stage>>,
    code: Words,
    class_instances: Vec<Instance>,
    linked: Vec<Program>,
    bindings: Vec<registers::Entry>,
    lock_step: bool,
    stream_output: Vec<Captured>,
    rasterized_stream: Number<u8>,
    dispatch: Option<Axes<Number<u32>>>,
    draw: Option<Draw>,
    expect: Option<Results>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Program {
    stage: Option<Named<Stage>>,
    code: Words,
    #[serde(default)]
    class_instances: Vec<Instance>,
}

/// An instance that the shader declares, or a class. The other fields move its members.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Instance {
    name: String,
    constant_buffer: Option<Number<u32>>,
    row: Option<Number<u32>>,
    texture: Option<Number<u32>>,
    sampler: Option<Number<u32>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Captured {
    stream: Number<u8>,
    semantic: String,
    index: Number<u32>,
    first_component: Number<u8>,
    components: Number<u8>,
    buffer: Number<u32>,
    offset: Number<u32>,
    stride: Number<u32>,
}

/// A shader of a request.
#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub stage: Stage,
    pub bytes: Vec<u8>,
    /// What its interface slots are linked to.
    pub class_instances: Vec<u32>,
}

/// A request whose parts fit together, or a bare container.
#[derive(Clone, Debug)]
pub(crate) struct DxbcRequest {
    file: File,
    /// Its own, and then the linked ones.
    shaders: Vec<Shader>,
    state: State,
    pub(super) debugging: Debugging,
}

impl DxbcRequest {
    /// The most elements that are bound of one array.
    pub(crate) const MAX_ELEMENTS: u32 = 4096;

    pub(crate) fn of_container(bytes: Vec<u8>) -> Result<Self, crate::Error> {
        let stage = Container::parse(&bytes)?.profile().stage;
        let shaders = vec![Shader { stage, bytes, class_instances: Vec::new() }];
        Ok(Self {
            file: File::default(),
            shaders,
            state: State::default(),
            debugging: <_>::default(),
        })
    }

    pub(super) fn parse(text: &str) -> Result<Self, RequestError> {
        let file: File = schema::parse(text)?;
        let (stage, code, class_instances) =
            (file.stage, file.code.clone(), file.class_instances.clone());
        let own = Program { stage, code, class_instances };
        let programs = || std::iter::once(&own).chain(&file.linked);
        check_limit("code", programs().map(|program| program.code.len()), MAX_WORDS)?;
        let shaders = programs().enumerate().map(|(at, program)| match at {
            0 => program.read(""),
            _ => program.read(&format!("linked[{}].", at - 1)),
        });
        let shaders = shaders.collect::<Result<Vec<_>, _>>()?;
        match (shaders[0].stage, &file.dispatch, &file.draw) {
            (Stage::Compute, _, Some(_)) => {
                return Err(invalid("draw", "a compute shader has none"));
            }
            (Stage::Compute, ..) | (_, None, _) => {}
            (stage, ..) => return Err(invalid("dispatch", format!("a {stage} shader has none"))),
        }

        let frame = file.draw.as_ref().map(|draw| Frame::of_request(draw, file.expect.as_ref()));
        let state = State::of_bindings(
            registers::read(&file.bindings)?,
            frame.transpose()?.unwrap_or_default(),
        );
        if let Some(expect) = &file.expect {
            expect::validate(expect, &state)?;
        }
        Ok(Self { file, shaders, state, debugging: <_>::default() })
    }

    pub(crate) fn shaders(&self) -> &[Shader] {
        &self.shaders
    }

    pub(crate) fn containers(&self) -> Vec<&[u8]> {
        self.shaders.iter().map(|shader| &shader.bytes[..]).collect()
    }

    /// Its shaders in the pipeline's order, with any debugging aids.
    pub(crate) fn lower(&self, options: &Options) -> Result<Vec<LoweredShader>, crate::Error> {
        lower_debugging(&self.containers(), options, self.debugging.if_on())
    }

    /// Enough for any unbounded range to reach the last register that is bound, and one after it.
    pub(crate) fn unbounded_length(&self) -> u32 {
        let registers = self.state.bindings.iter().map(|(slot, _)| slot.register.index);
        registers.max().unwrap_or(0).saturating_add(2).min(Self::MAX_ELEMENTS)
    }

    /// `options`, with what the request says of its state.
    pub(crate) fn options(&self, options: &Options) -> Options {
        let (file, mut options) = (&self.file, options.clone());
        let settings = &mut options.direct3d;
        settings.lock_step |= file.lock_step;
        settings.rasterized_stream = file.rasterized_stream.0;
        settings.unbounded_length = Some(self.unbounded_length());
        settings.stream_output = file.stream_output.iter().map(Captured::to_setting).collect();
        for (slot, contents) in &self.state.bindings {
            if let (RegisterClass::ConstantBuffer, Contents::Words { words, .. }) =
                (slot.register.class, contents)
            {
                let size = BoundSize {
                    stage: slot.stage,
                    ..BoundSize::new(slot.register, 4 * words.len() as u32)
                };
                // What is bound to one stage hides what is bound to all.
                let place = if slot.stage.is_some() { 0 } else { settings.bound_sizes.len() };
                settings.bound_sizes.insert(place, size);
            }
            if let Contents::Texels(image) | Contents::Texture(image) = contents {
                options.portable.formats.push((slot.register, image.vulkan_format));
            }
        }
        if let Some(draw) = &file.draw {
            settings.rasterizer_samples = draw.samples;
            options.pipeline.pixel.dual_source =
                draw.targets.iter().any(|target| target.has_second_source());
            if draw.topology == Some(Topology::PointList) {
                options.pipeline.primitive = Primitive::Points;
            }
        }
        options
    }

    pub(crate) fn dispatch(&self) -> Option<[u32; 3]> {
        self.file.dispatch.map(Axes::numbers)
    }

    pub(crate) const fn draw(&self) -> Option<&Draw> {
        self.file.draw.as_ref()
    }

    /// The state before the run.
    pub(crate) const fn state(&self) -> &State {
        &self.state
    }

    /// Compares the state after a run with `expect`, if the request has it.
    pub(crate) fn check(&self, state: &State) -> Option<Result<(), Mismatch>> {
        self.file.expect.as_ref().map(|expect| expect::compare(expect, state))
    }
}

impl Program {
    /// `prefix` leads to its fields.
    fn read(&self, prefix: &str) -> Result<Shader, RequestError> {
        let error = |field: &str, reason: &dyn std::fmt::Display| {
            invalid(format!("{prefix}{field}"), reason)
        };
        let bytes: Vec<_> = self.code.iter().flat_map(u32::to_le_bytes).collect();
        let container = Container::parse(&bytes).map_err(|reason| error("code", &reason))?;
        let stage = container.profile().stage;
        if self.stage.is_some_and(|given| given.0 != stage) {
            return Err(error("stage", &format_args!("the code is a {stage} shader")));
        }
        let classes = container.classes().map_err(|reason| error("code", &reason))?;
        let links = self.class_instances.iter().enumerate().map(|(slot, instance)| {
            instance
                .link(&classes, slot)
                .map_err(|reason| error(&format!("class_instances[{slot}]"), &reason))
        });
        let class_instances = links.collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Shader { stage, bytes, class_instances })
    }
}

impl Instance {
    fn link(&self, classes: &Classes, slot: usize) -> Result<[u32; Classes::SLOT_WORDS], String> {
        let name = &self.name;
        let mut instance = classes
            .instance(name)
            .ok_or_else(|| format!("no instance or class is called `{name:.40}`"))?;
        for (field, given) in [
            (&mut instance.constant_buffer, self.constant_buffer),
            (&mut instance.row, self.row),
            (&mut instance.texture, self.texture),
            (&mut instance.sampler, self.sampler),
        ] {
            *field = given.map_or(*field, |number| number.0);
        }
        classes
            .link(slot, &instance)
            .ok_or_else(|| format!("`{name}` does not fit interface slot {slot}"))
    }
}

impl Captured {
    fn to_setting(&self) -> StreamOutput {
        let (first, place) =
            (self.first_component.0, [self.buffer.0, self.offset.0, self.stride.0]);
        StreamOutput {
            stream: self.stream.0,
            components: first..first.saturating_add(self.components.0),
            ..StreamOutput::new(&self.semantic, self.index.0, 0, place)
        }
    }
}
