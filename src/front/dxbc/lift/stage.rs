//! The instructions that only pixel shaders or geometry shaders have.

use super::Lifter;
use super::operands::{ZEROS, with_modifiers};
use super::outputs::Group;
use crate::Stage;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::opcode::Opcode;
use crate::front::dxbc::operand::File;
use crate::ir::{At, Derivative, Op};

impl<'a> Lifter<'a> {
    pub(super) fn stage_instruction(&mut self, instruction: &Instruction) {
        use Opcode::*;
        let (b, opcode) = (self.b, instruction.opcode);
        let emits = matches!(opcode, Emit | EmitStream | EmitThenCut | EmitThenCutStream);
        if emits || matches!(opcode, Cut | CutStream) {
            return self.emit_or_cut(emits, !matches!(opcode, Emit | EmitStream));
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
        if !self.is_in(Stage::Geometry) {
            return;
        }
        if emits {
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
