//! The `MODE` register.

use crate::NoteKind;
use crate::front::amd::isa::Type;
use crate::front::amd::lift::Lifter;
use crate::front::amd::lift::variables::Variable;
use crate::ir::Denormals;

/// The bits of `MODE`. Its float fields are for f32, and for f16 and f64 together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DenormalMode {
    pub keeps_inputs: bool,
    pub keeps_results: bool,
}

impl DenormalMode {
    pub const KEEP: Self = Self { keeps_inputs: true, keeps_results: true };
    pub const FLUSH: Self = Self { keeps_inputs: false, keeps_results: false };
}

impl Mode {
    fn field(self, first: u32, ty: Type) -> u32 {
        self.0 >> (first + if ty == Type::F32 { 0 } else { 2 }) & 3
    }

    pub fn rounding(self, ty: Type) -> Rounding {
        use Rounding::*;
        [NearestEven, Up, Down, TowardZero][self.field(0, ty) as usize]
    }

    pub fn denormals(self, ty: Type) -> DenormalMode {
        let field = self.field(4, ty);
        DenormalMode { keeps_inputs: field & 1 != 0, keeps_results: field & 2 != 0 }
    }

    pub fn dx10_clamp(self) -> bool {
        self.0 & 1 << 8 != 0
    }

    pub fn ieee(self) -> bool {
        self.0 & 1 << 9 != 0
    }

    /// `FP16_OVFL`: an f16 that overflows becomes the largest finite one.
    pub fn limits_halves(self) -> bool {
        self.0 & 1 << 23 != 0
    }

    /// Whether it rounds to nearest, and flushes f32 denormals alone, as the function does.
    pub fn is_usual(self, function: Denormals) -> bool {
        self.0 & 0xff == 0xc0 && function == Denormals { keep_f32: false, keep_f64: true }
    }
}

impl Lifter<'_> {
    /// The mode that float instructions run in here.
    #[inline]
    pub(super) fn float_mode(&mut self) -> Mode {
        let bits = self.b.func().constant(self.variables.get(Variable::MODE));
        Mode(bits.map_or_else(
            || {
                self.note(NoteKind::VaryingFloatMode);
                self.entry_mode()
            },
            |bits| bits as u32,
        ))
    }
}
