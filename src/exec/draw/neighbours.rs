//! Generates the stages that a pipeline lacks, so that any module can be drawn on its own.

use super::rank;
use crate::ir::{self, Builder, Function, Op, Setup, U32};
use crate::{
    BuiltIn, Domain, MeshModes, Modes, Module, Place, Primitive, Rate, Spacing, Stage,
    Tessellation, Varying, Winding,
};

/// A triangle that covers the viewport.
const POSITIONS: [[f32; 4]; 3] =
    [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];

/// The last stage that `modules` lack, if any. It gives the next stage `params` at each location.
pub fn missing_stage(modules: &[&Module], params: &[[[f32; 4]; 3]]) -> Option<Function> {
    let find = |stage| modules.iter().find(|module| module.stage() == stage).map(|it| *it.modes());
    let first = modules.first()?;
    let modes = match (find(Stage::Hull), find(Stage::Domain)) {
        (Some(Modes::Hull(hull)), None) => Modes::Domain(partner(hull, hull.output_points)),
        (None, Some(Modes::Domain(domain))) => Modes::Hull(partner(domain, domain.input_points)),
        _ if matches!(first.stage(), Stage::Vertex | Stage::Mesh | Stage::Compute) => return None,
        _ if first.inputs().iter().any(|input| input.live && input.rate == Rate::Primitive) => {
            let output = Primitive::Triangles;
            Modes::Mesh(MeshModes { output, max_vertices: 3, max_primitives: 1 })
        }
        _ => Modes::Vertex,
    };
    let next = modules.iter().find(|module| rank(module.stage()) > rank(modes.stage()));
    Some(feeder(modes, next.map_or(&[], |module| module.inputs()), params))
}

/// The modes of the other tessellation stage, which says whatever `given` does not.
fn partner(given: Tessellation, points: u32) -> Tessellation {
    Tessellation {
        input_points: points.max(1),
        output_points: points.max(1),
        domain: given.domain.or(Some(Domain::Triangles)),
        spacing: given.spacing.or(Some(Spacing::Equal)),
        winding: given.winding.or(Some(Winding::Clockwise)),
        point_mode: given.point_mode,
    }
}

/// A stage that writes a position and each of `inputs`.
fn feeder(modes: Modes, inputs: &[Varying], params: &[[[f32; 4]; 3]]) -> Function {
    let b = Builder::new(Setup { modes, group_size: [3, 1, 1], ..Setup::default() }, 64);
    let vertex = match modes {
        Modes::Vertex => b.read_built_in(BuiltIn::VertexIndex, 0),
        Modes::Hull(_) => b.read_built_in(BuiltIn::InvocationId, 0),
        Modes::Mesh(_) => b.input(Op::ThreadIndex, 0),
        _ => b.lit(0),
    };
    if let Modes::Mesh(_) = modes {
        b.op(Op::SetMeshCounts, &[b.lit(3u32).value, b.lit(1u32).value]);
        let indices = b.declare_output(Varying::built_in(BuiltIn::PrimitiveIndices));
        b.write_output(indices, 0, vertex.eq(0), b.vector(&[0u32, 1, 2].map(|at| b.lit(at).value)));
    }

    let built_ins: &[_] = match modes {
        Modes::Hull(_) => &[BuiltIn::Position, BuiltIn::TessLevelOuter, BuiltIn::TessLevelInner],
        Modes::Vertex => &[BuiltIn::Position, BuiltIn::PointSize],
        _ => &[BuiltIn::Position],
    };
    let is_asked_for = |input: &&Varying| match input.place {
        Place::BuiltIn(which) => input.belongs_to_vertex() && !built_ins.contains(&which),
        Place::Location(_) => true,
    };
    let asked_for = inputs.iter().filter(|input| input.live).filter(is_asked_for).cloned();
    for varying in built_ins.iter().copied().map(Varying::built_in).chain(asked_for) {
        let output = b.declare_output(varying.clone());
        let (active, of) = match varying.rate {
            Rate::Vertex => (b.lit(true), vertex),
            _ => (vertex.eq(0), b.lit(0)),
        };
        for component in 0..varying.components {
            let word = if varying.is(BuiltIn::Position)
                && modes.stage() == Stage::Domain
                && component < 2
            {
                (b.read_built_in(BuiltIn::TessCoord, component).cast::<f32>() * 4.0 - 1.0).cast()
            } else {
                at_corner(of, corner_values(&varying, component, params))
            };
            b.write_output_of(output, component, active, of, word.value);
        }
    }
    let mut func = b.finish();
    ir::remove_dead_code(&mut func);
    func
}

fn corner_values(varying: &Varying, component: u8, params: &[[[f32; 4]; 3]]) -> [f32; 3] {
    let corners = match varying.place {
        Place::BuiltIn(BuiltIn::Position) => POSITIONS,
        Place::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance) => return [0.0; 3],
        Place::BuiltIn(_) => return [1.0; 3],
        Place::Location(location) => params.get(location as usize).copied().unwrap_or_default(),
    };
    corners.map(|corner| corner[usize::from(varying.first_component + component) % 4])
}

fn at_corner(vertex: U32, values: [f32; 3]) -> U32 {
    let [first, second, third] = values.map(f32::to_bits);
    let corner: U32 = vertex.binary(Op::URem, 3u32);
    corner.eq(0).select(first, corner.eq(1).select(second, third))
}
