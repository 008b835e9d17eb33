//! Conversions to and from f16.

use super::Writer;
use super::section::Id;
use super::spec::{Glsl, Spv, capability};
use crate::Feature;
use crate::back::forms::Form;
use crate::ir::{Type, Value};

impl Writer<'_> {
    pub(super) fn unpack_half(&mut self, half: Value) -> Id {
        let (ty, float) = (self.word_type(), self.ty(Type::B32, Form::Float));
        // NVIDIA's driver drops a conversion to f16 and back, even through an insertion or a loop,
        // unless a mask comes between.
        let operands = [self.int(half), self.word(0xffff)];
        let word = self.emit(Spv::BitwiseAnd, ty, operands);
        let Some(half) = self.half_type() else {
            let pair = self.shared_type(Spv::TypeVector, &[float, 2]);
            let both = self.extended(Glsl::UnpackHalf2x16, pair, &[word]);
            return self.emit(Spv::CompositeExtract, float, [both, 0]);
        };
        let pair = self.shared_type(Spv::TypeVector, &[half, 2]);
        let both = self.emit(Spv::Bitcast, pair, [word]);
        let low = self.emit(Spv::CompositeExtract, half, [both, 0]);
        self.emit(Spv::FConvert, float, [low])
    }

    pub(super) fn pack_half(&mut self, single: Value) -> Id {
        let halves = [single, Value::ZERO].map(|value| self.operand(value, Form::Float));
        let (word, float) = (self.word_type(), self.ty(Type::B32, Form::Float));
        let singles = self.shared_type(Spv::TypeVector, &[float, 2]);
        let both = self.emit(Spv::CompositeConstruct, singles, halves);
        let Some(half) = self.half_type() else {
            return self.extended(Glsl::PackHalf2x16, word, &[both]);
        };
        let pair = self.shared_type(Spv::TypeVector, &[half, 2]);
        let both = self.emit(Spv::FConvert, pair, [both]);
        self.emit(Spv::Bitcast, word, [both])
    }

    /// The f16 type, if the target has one whose conversions are exact.
    fn half_type(&mut self) -> Option<Id> {
        self.arithmetic.float32 = true;
        self.options.target.float16.then(|| {
            self.arithmetic.float16 = true;
            self.require(Feature::Float16, capability::FLOAT16);
            self.shared_type(Spv::TypeFloat, &[16])
        })
    }
}
