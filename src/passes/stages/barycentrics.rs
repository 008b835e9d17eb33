//! Gives a pixel shader barycentrics and per-vertex inputs on a host that has neither.
//!
//! A geometry shader sees the whole primitive. It hands on what the pixel shader interpolates,
//! adds a weight for each vertex, and repeats the vertices' own values as flat outputs.

use super::invalid;
use crate::ir::{
    self, Builder, BuiltIn, Function, GeometryModes, Inst, Interpolation, Lowering, Modes, Op,
    Place, Port, Setup, U32, Value, Varying,
};
use crate::{Error, ErrorKind, Feature, NumericClass, Options, Phase, PipelineState, Stage};

/// What is left of a desktop device's 128 components, beside the position.
const LOCATIONS: u32 = 31;

fn is_per_vertex(input: &Varying) -> bool {
    input.interpolation == Interpolation::PerVertex
}

fn is_weights(input: &Varying) -> bool {
    input.is(BuiltIn::Barycentric) || input.is(BuiltIn::BarycentricLinear)
}

/// The geometry shader and the pixel shader that follows it, if `pixel` needs them.
pub fn emulate(pixel: &Function, options: &Options) -> Result<Option<[Function; 2]>, Error> {
    let is_lacking = |input: &Varying| is_per_vertex(input) || is_weights(input);
    if options.target.supports(Feature::Barycentrics)
        || !pixel.varyings.inputs.iter().any(is_lacking)
    {
        return Ok(None);
    }
    let inputs = pixel.live_varyings().inputs;
    if !inputs.iter().any(|input| input.live && is_lacking(input)) {
        return Ok(None);
    }
    check_room_for_geometry(options)?;
    let carriers = Carriers::new(pixel, &inputs)?;
    let b = Builder::new(pixel.setup, pixel.len() * 5 / 4);
    ir::rewrite(pixel, &b, &mut Reader { b: &b, carriers: &carriers })?;
    Ok(Some([geometry(&inputs, &carriers, &options.pipeline)?, b.finish()]))
}

fn check_room_for_geometry(options: &Options) -> Result<(), Error> {
    let previous = options.pipeline.previous.as_ref();
    let must_be_last = |output: &Varying| {
        output.is(BuiltIn::Layer) || output.is(BuiltIn::ViewportIndex) || output.capture.is_some()
    };
    let obstacle = match previous {
        _ if !options.target.supports(Feature::GeometryShader) => "the target has none".to_owned(),
        Some(previous) if !matches!(previous.stage, Stage::Vertex | Stage::Domain) => {
            format!("none can follow a {} shader", previous.stage)
        }
        Some(previous) if previous.varyings.iter().any(must_be_last) => {
            "it would lose the layer, the viewport or the stream-out before it".to_owned()
        }
        _ => return Ok(()),
    };
    let feature = Feature::Barycentrics;
    let reason = format!("without {feature} the shader needs a geometry shader, but {obstacle}");
    Err(Error::new(ErrorKind::Unsupported, Phase::Compile, reason))
}

/// The locations that carry what the host lacks.
struct Carriers {
    /// By the entry of the built-in that each replaces.
    weights: Vec<(u16, Varying)>,
    /// The per-vertex components that are read. Each takes three flat components in turn.
    ports: Vec<Port>,
    flats: Vec<Varying>,
}

impl Carriers {
    fn new(pixel: &Function, inputs: &[Varying]) -> Result<Self, Error> {
        let mut ports = Vec::new();
        for (_, inst) in pixel.iter().filter(|(_, inst)| inst.op == Op::Input) {
            let port = Port::from_immediate(inst.imm);
            if is_per_vertex(pixel.varying(inst)) && !ports.contains(&port) {
                ports.push(port);
            }
        }
        let is_kept = |input: &&Varying| input.live && !is_per_vertex(input);
        let is_free =
            |&at: &u32| inputs.iter().filter(is_kept).all(|it| it.place != Place::Location(at));
        let mut free = (0..LOCATIONS).filter(is_free);
        let mut take = |interpolation, components| {
            let reason = format!("emulated barycentrics take more than {LOCATIONS} locations");
            let at =
                free.next().ok_or_else(|| Error::new(ErrorKind::Limit, Phase::Compile, reason))?;
            Ok::<_, Error>(Varying {
                interpolation,
                ..Varying::location(at, NumericClass::Float, components)
            })
        };
        let mut weights = Vec::new();
        for (input, entry) in inputs.iter().zip(0..).filter(|(it, _)| it.live && is_weights(it)) {
            let is_linear = input.is(BuiltIn::BarycentricLinear);
            let interpolation =
                if is_linear { Interpolation::Linear } else { Interpolation::Perspective };
            weights.push((entry, Varying { sampling: input.sampling, ..take(interpolation, 3)? }));
        }
        let flats = (0..(3 * ports.len()).div_ceil(4)).map(|_| take(Interpolation::Flat, 4));
        Ok(Self { weights, flats: flats.collect::<Result<_, _>>()?, ports })
    }

    /// Where the value of the port at `index` in `ports` is, for one vertex.
    fn flat(&self, index: usize, vertex: u32) -> (Varying, u8) {
        let slot = 3 * index + vertex as usize;
        (self.flats[slot / 4].clone(), slot as u8 % 4)
    }
}

struct Reader<'a> {
    b: &'a Builder,
    carriers: &'a Carriers,
}

impl Lowering for Reader<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        if !inst.op.names_input() {
            return Ok(None);
        }
        let (b, carriers, port) = (self.b, self.carriers, Port::from_immediate(inst.imm));
        if let Some((_, carrier)) = carriers.weights.iter().find(|(entry, _)| *entry == port.entry)
        {
            let port = Port { entry: b.declare_input(carrier.clone()).0, ..port };
            return Ok(Some(b.emit(inst.op, inst.ty, inst.operands(), port.to_immediate())));
        }
        Ok(carriers.ports.iter().position(|&known| known == port).map(|index| {
            let at = |vertex| {
                let (carrier, component) = carriers.flat(index, vertex);
                b.read_input(b.declare_input(carrier), component)
            };
            let vertex = b.val::<u32>(inst.args[0]);
            vertex.eq(0).select::<u32>(at(0), vertex.eq(1).select::<u32>(at(1), at(2))).value
        }))
    }
}

fn geometry(
    inputs: &[Varying],
    carriers: &Carriers,
    state: &PipelineState,
) -> Result<Function, Error> {
    let (primitive, vertices) = (state.primitive, state.primitive.vertices());
    if vertices > 3 {
        return Err(invalid("a primitive with adjacency is not rasterised"));
    }
    let modes = GeometryModes {
        input: primitive,
        output: primitive,
        max_vertices: vertices,
        invocations: 1,
    };
    let b = Builder::new(Setup { modes: Modes::Geometry(modes), ..Setup::default() }, 256);
    let always = b.lit(true);
    let plain = |varying: &Varying| Varying {
        interpolation: <_>::default(),
        sampling: <_>::default(),
        ..varying.clone()
    };
    let read = |varying: &Varying, component, vertex: u32| {
        b.read_input_of(b.declare_input(plain(varying)), component, b.lit(vertex.min(vertices - 1)))
    };
    let write = |varying: &Varying, component, word: U32| {
        b.write_output(b.declare_output(plain(varying)), component, always, word.value);
    };

    // The built-ins that the rasteriser takes, and then what the pixel shader reads as it is.
    let position = [Varying::built_in(BuiltIn::Position)];
    let previous = state.previous.as_ref().map_or(&position[..], |previous| &previous.varyings);
    let built_ins = previous.iter().filter(|output| matches!(output.place, Place::BuiltIn(_)));
    let kept = inputs.iter().filter(|input| match input.place {
        _ if !input.live || is_per_vertex(input) => false,
        Place::Location(_) | Place::BuiltIn(BuiltIn::PrimitiveId) => true,
        Place::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance) => state.previous.is_none(),
        Place::BuiltIn(_) => false,
    });
    let forwarded: Vec<_> = built_ins.chain(kept).collect();

    for vertex in 0..vertices {
        for varying in &forwarded {
            (0..varying.components).for_each(|at| write(varying, at, read(varying, at, vertex)));
        }
        for (_, carrier) in &carriers.weights {
            (0..3).for_each(|at| {
                write(carrier, at, b.lit(f32::from(u32::from(at) == vertex)).cast())
            });
        }
        for (index, port) in carriers.ports.iter().enumerate() {
            for from in 0..3 {
                let (carrier, at) = carriers.flat(index, from);
                write(&carrier, at, read(&inputs[usize::from(port.entry)], port.component, from));
            }
        }
        b.emit_vertex(always, 0);
    }
    Ok(b.finish())
}
