//! What a hull program starts with: the control points in LDS, or the ids to compute them from.

use super::super::vertex_inputs::VertexInputs;
use super::{count_up, lane, pages, relay, row, tessellator, unsupported};
use crate::ir::{
    Access, Builder, Function, Inst, Memory, Modes, Op, PatchMemory, Place, Tessellation, Update,
    Value,
};
use crate::{Error, Isa, Options, Shader};

/// The rows that a local program is taken to write, where it is not given.
const ASSUMED_ROWS: u32 = 8;

pub struct Hull<'a> {
    b: &'a Builder,
    inputs: VertexInputs<'a>,
}

impl<'a> Hull<'a> {
    pub fn begin(
        b: &'a Builder,
        shader: &Shader,
        input_points: u32,
        options: &'a Options,
    ) -> Result<Self, Error> {
        refuse_atomic_results(&shader.func)?;
        let modes = tessellator(&options.pipeline.tessellation)?;
        b.set_modes(Modes::Hull(Tessellation {
            input_points,
            output_points: pages::SLOTS,
            ..modes
        }));
        b.inherit_varyings(&shader.func);
        if shader.source.isa != Isa::Rdna2 {
            store_control_points(b, input_points, options);
        }
        Ok(Self { b, inputs: VertexInputs::new(b, &shader.func, options) })
    }

    pub fn lower(&self, inst: &Inst) -> Option<Value> {
        self.inputs.lower_from(inst, |id| relay::read_id(self.b, id))
    }
}

/// Every invocation computes the whole patch, and only the first may touch memory.
fn refuse_atomic_results(func: &Function) -> Result<(), Error> {
    let is_atomic = |&&value: &&Value| match func[value].op {
        Op::ShareAtomic => Update::on_memory(func[value].imm).1 == Memory::Gds,
        op => matches!(op, Op::GuestAtomic | Op::GuestImageWrite),
    };
    match func.iter().flat_map(|(_, inst)| inst.operands()).find(is_atomic) {
        Some(&atomic) => {
            let reason = "a hull program cannot use the result of an atomic outside LDS";
            Err(unsupported(reason).at(func.offset(atomic)))
        }
        None => Ok(()),
    }
}

/// Goes upwards, since the last row of a point may reach into the next.
fn store_control_points(b: &Builder, points: u32, options: &Options) {
    let is_written = |location: u32| match &options.pipeline.previous {
        Some(local) => local.varyings.iter().any(|it| it.place == Place::Location(location)),
        None => location <= ASSUMED_ROWS,
    };
    let stride = b.read_input(b.declare_input(PatchMemory::stride()), 0) >> 2;
    count_up(b, points, |point| {
        for location in (1..=super::MAX_ROWS).filter(|&location| is_written(location)) {
            let input = b.declare_input(row(location));
            let words = [0, 1, 2, 3].map(|at| b.read_input_of(input, at, point).value);
            let index = point * stride + 4 * (location - 1);
            b.store(Access::new(Memory::Shared), lane(b).lt(1), index, b.vector(&words));
        }
    });
}
