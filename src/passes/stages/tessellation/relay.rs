//! The vertex shader before a merged hull program, which only hands on the ids of its vertex.

use super::lane;
use crate::NumericClass;
use crate::ir::{Builder, BuiltIn, Function, Modes, Place, Setup, U32, Varying};

/// By location.
const IDS: [BuiltIn; 5] = [
    BuiltIn::VertexIndex,
    BuiltIn::InstanceIndex,
    BuiltIn::BaseVertex,
    BuiltIn::BaseInstance,
    BuiltIn::DrawIndex,
];

/// Reads a vertex shader's built-in. In a hull shader, it is that of the lane's control point.
pub fn read_id(b: &Builder, id: BuiltIn) -> U32<'_> {
    let modes = b.func().setup.modes;
    let (Modes::Hull(modes), Some(location)) = (modes, IDS.iter().position(|&it| it == id)) else {
        return b.read_built_in(id, 0);
    };
    let input = b.declare_input(Varying::location(location as u32, NumericClass::Uint, 1));
    b.read_input_of(input, 0, lane(b).min(modes.input_points - 1))
}

/// The vertex shader that feeds `hull`.
pub fn vertex_shader(hull: &Function) -> Function {
    let setup = Setup { modes: Modes::Vertex, group_size: [1; 3], ..Setup::default() };
    let b = Builder::new(setup, 16);
    for input in hull.live_varyings().inputs.into_iter().filter(|input| input.live) {
        if let Place::Location(location) = input.place {
            let id = b.read_built_in(IDS[location as usize], 0);
            b.write_output(b.declare_output(input), 0, b.lit(true), id.value);
        }
    }
    b.finish()
}
