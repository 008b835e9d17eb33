//! The entry state of a vertex program.

use super::invalid;
use crate::front::amd::isa::Sgpr;
use crate::front::amd::lift::Lifter;
use crate::ir::{Modes, Op, Setup, VertexInput};
use crate::{Error, Isa, Program, VertexState};

pub fn setup(program: &Program, state: &VertexState) -> Result<Setup, Error> {
    Err(invalid(if state.vgpr_comp_cnt > 3 {
        format!("VGPR_COMP_CNT is at most 3, not {}", state.vgpr_comp_cnt)
    } else if state.ngg && program.isa != Isa::Rdna2 {
        format!("{} has no NGG", program.isa)
    } else {
        return Ok(Setup { modes: Modes::Vertex, group_size: [1; 3], ..Setup::default() });
    }))
}

/// For a local or an export program, which only GCN runs on its own.
pub fn unmerged_setup(program: &Program, state: &VertexState) -> Result<Setup, Error> {
    if program.isa == Isa::Rdna2 {
        let stage = program.state.stage();
        return Err(invalid(format!("on rdna2, the {stage} program is a front half")));
    }
    setup(program, state)
}

impl Lifter<'_> {
    /// The system SGPRs after the user data stay zero, so the wave has nothing to stream out.
    pub(super) fn enter_vertex(&mut self, state: &VertexState) {
        use VertexInput::{Indices0, Indices1, Instance, Stepped0, Stepped1, Vertex};
        let b = self.b;
        let registers: &[_] = match self.program.isa {
            _ if state.ngg => &[(0, Indices0), (1, Indices1), (5, Vertex), (8, Instance)],
            Isa::Rdna2 => &[(0, Vertex), (3, Instance)],
            _ => &[(0, Vertex), (1, Stepped0), (2, Stepped1), (3, Instance)],
        };
        for &(register, input) in registers {
            if state.ngg || u32::from(register) <= state.vgpr_comp_cnt {
                let id = b.input(Op::VertexInput, input.to_immediate());
                self.set_entry_vgprs([(register, id)]);
            }
        }
        self.set_mask(Sgpr::EXEC, self.launched());
        if state.ngg {
            self.enter_pass_through();
        }
    }
}
