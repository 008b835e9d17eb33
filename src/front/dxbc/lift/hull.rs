//! The phases of a hull shader, as one function.
//!
//! Each invocation runs the control point phase. The first one then runs every instance of the
//! fork and join phases, whose indices into the patch constants so become literal.

use super::Lifter;
use super::outputs::Group;
use super::variables::SPECIAL_OUTPUTS;
use crate::front::dxbc::Element;
use crate::front::dxbc::opcode::Opcode;
use crate::front::dxbc::operand::File;
use crate::ir::{Op, Value};
use crate::{BuiltIn, Error, Modes};

impl Lifter<'_> {
    pub(super) fn hull(&mut self, patch_constants: Vec<Element>) -> Result<(), Error> {
        let (b, phases) = (self.b, &self.declared.phases);
        self.declare_patch_outputs(patch_constants);
        match phases.iter().find(|phase| phase.opcode == Opcode::HsControlPointPhase) {
            Some(phase) => self.run(phase.start)?,
            None => self.pass_control_point_through(),
        }
        self.write_outputs(Group::Stream(0));
        if self.declared.reads_output_points {
            b.op(Op::Barrier, &[]);
        }

        (0..SPECIAL_OUTPUTS).for_each(|variable| self.variables.set(variable, Value::ZERO));
        self.variables.begin_if(b, b.read_built_in(BuiltIn::InvocationId, 0).eq(0).value);
        for phase in phases.iter().filter(|phase| phase.opcode != Opcode::HsControlPointPhase) {
            for instance in 0..phase.instances {
                self.inputs.instance = instance;
                self.run(phase.start)?;
            }
        }
        self.write_outputs(Group::Patch);
        self.variables.begin_else(b);
        self.merge();
        Ok(())
    }

    fn pass_control_point_through(&mut self) {
        let Modes::Hull(modes) = self.declared.setup.modes else { return };
        let point = self.b.read_built_in(BuiltIn::InvocationId, 0).min(modes.input_points - 1);
        for variable in self.control_point_variables() {
            let word = self.input_word(File::Input, variable / 4, variable % 4, point, None);
            self.variables.set(variable, word.value);
        }
    }
}
