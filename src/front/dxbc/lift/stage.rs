//! The instructions that only pixel shaders or geometry shaders have.

use super::Lifter;
use super::operands::{ZEROS, with_modifiers};
use super::outputs::Group;
use super::variables::EMITTED;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::opcode::Opcode;
use crate::front::dxbc::operand::File;
use crate::ir::{At, Derivative, Op, Value};
use crate::{Modes, Stage};

pub const fn emits(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Emit | EmitStream | EmitThenCut | EmitThenCutStream)
}

impl<'a> Lifter<'a> {
    pub(super) fn stage_instruction(&mut self, instruction: &Instruction) {
        use Opcode::*;
        let (b, opcode) = (self.b, instruction.opcode);
        if emits(opcode) || matches!(opcode, Cut | CutStream) {
            return self.emit_or_cut(emits(opcode), !matches!(opcode, Emit | EmitStream));
        }
        if !self.is_in(Stage::Pixel) {
            return;
        }
        match opcode {
            Discard => b.demote(self.condition(instruction)),
            DerivRtx | DerivRtxCoarse => self.derivative(instruction, Derivative::CoarseX),
            DerivRty | DerivRtyCoarse => self.derivative(instruction, Derivative::CoarseY),
            DerivRtxFine => self.derivative(instruction, Derivative::FineX),
            DerivRtyFine => self.derivative(instruction, Derivative::FineY),
            EvalCentroid => self.evaluate(instruction, At::Centroid),
            EvalSampleIndex => {
                let sample = self.scalar(2);
                self.evaluate(instruction, At::Sample(sample));
            }
            _ => {
                let [x, y, ..] = self.source(2, 3).map(|sixteenths| {
                    b.val::<u32>(sixteenths).signed_field(0, 4).unary::<f32>(Op::SToF32) * 0.0625
                });
                self.evaluate(instruction, At::Offset(x, y));
            }
        }
    }

    fn emit_or_cut(&mut self, emits: bool, cuts: bool) {
        let stream = match self.operands.first() {
            None => 0,
            Some(it) if it.file == File::Stream && it.indices[0].offset < 4 => {
                it.indices[0].offset as u8
            }
            Some(other) => return self.invalid(format!("`{}` is no stream", other.file.name())),
        };
        let (true, Modes::Geometry(modes)) =
            (self.is_in(Stage::Geometry), self.declared.setup.modes)
        else {
            return;
        };
        if emits {
            // Direct3D ends the shader at its limit, past which Vulkan promises nothing.
            let emitted = self.b.val::<u32>(self.variables[EMITTED]);
            match emitted.ge(modes.max_vertices) {
                is_full if is_full.value == Value::TRUE => return self.leave_block(Opcode::Ret),
                is_full if is_full.value == Value::FALSE => {}
                is_full => self.jump_if(is_full, Opcode::Ret),
            }
            self.variables.set(EMITTED, (emitted + 1).value);
            self.write_outputs(Group::Stream(stream));
            self.b.emit_vertex(self.b.lit(true), stream);
        }
        if cuts {
            self.b.end_primitive(self.b.lit(true), stream);
        }
    }

    fn derivative(&mut self, instruction: &Instruction, which: Derivative) {
        let destination = &self.operands[0];
        let mut words = self.source(1, destination.mask);
        destination
            .written()
            .for_each(|at| words[at] = self.float(words[at]).derivative(which).value);
        self.write_floats(instruction, words);
    }

    fn evaluate(&mut self, instruction: &Instruction, at: At<'a>) {
        let (destination, input) = (&self.operands[0], &self.operands[1]);
        let (read, mut words) = (self.input(input, destination.mask, Some(at)), ZEROS);
        destination
            .written()
            .for_each(|at| words[at] = with_modifiers(input, self.float(read[at])).value);
        self.write_floats(instruction, words);
    }
}
