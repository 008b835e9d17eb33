//! What a reference function is given, and what it answers.

use std::fmt;

use super::number::{F16, Format, Range, U32, ldexp, ones};
use crate::Isa;

/// A mnemonic, taken apart: `v_mul_hi_i32_i24` is `mul_hi`, to `i32` from `i24`.
///
/// The reference goes by this, not by the operation that the table gives.
pub struct Name {
    pub stem: String,
    pub to: Format,
    pub from: Format,
}

impl Name {
    pub fn parse(mnemonic: &str) -> Self {
        let words = || mnemonic.split('_').skip(1);
        let stem: Vec<_> = words().filter(|word| Format::parse(word).is_none()).collect();
        let mut formats = words().filter_map(Format::parse);
        let to = formats.next().unwrap_or(U32);
        Self { stem: stem.join("_"), to, from: formats.next().unwrap_or(to) }
    }
}

/// The state that a whole program runs under.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub isa: Isa,
    pub lanes: u32,
    /// `FP_DENORM`: two bits for f32, then two for f16 and f64. The lower of each pair keeps
    /// denormal inputs, and the upper keeps denormal results.
    pub denormals: u8,
    pub ieee: bool,
    pub dx10_clamp: bool,
    /// Vulkan's precision applies to the transcendental functions.
    pub on_device: bool,
    /// What a device does with f32 and f64 denormals if it cannot be told, as a pair of those bits.
    /// With bit 2 it flushes before it rounds, and so may lose the least normal number.
    pub host_denormals: Option<u8>,
}

impl Mode {
    /// The pair of bits of [`denormals`](Self::denormals) for a format.
    pub fn guest_denormals(&self, format: Format) -> u8 {
        match format.bits {
            32 => self.denormals & 3,
            // CLRX: before GCN 1.2, the conversions of halves keep denormals in any mode.
            16 if self.isa == Isa::Gcn2 => 3,
            _ => self.denormals >> 2,
        }
    }

    fn keep_if(&self, bit: u8, format: Format, x: f64) -> f64 {
        let host = self.host_denormals.filter(|_| format != F16);
        if host.unwrap_or(self.guest_denormals(format)) & bit == 0 { format.flush(x) } else { x }
    }

    /// For an instruction that flushes in any mode. In a mode that flushes, that is the host's job.
    pub fn flush(&self, format: Format, x: f64) -> f64 {
        let is_left_to_host = self.guest_denormals(format) == 0;
        if is_left_to_host { self.keep_if(2, format, x) } else { format.flush(x) }
    }

    pub fn input(&self, format: Format, raw: u128) -> f64 {
        self.keep_if(1, format, format.float(raw))
    }

    pub fn output(&self, format: Format, x: f64) -> f64 {
        let x = format.round(x);
        let is_least = format != F16 && x.abs() == ldexp(1.0, 1 - format.bias());
        if is_least && self.host_denormals == Some(4) {
            x * 0.0
        } else {
            self.keep_if(2, format, x)
        }
    }
}

/// The registers before an instruction: one lane's, or the scalar ones.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub sources: [u128; 3],
    pub destination: u128,
    /// SCC, or the lane's bit of VCC.
    pub flag: bool,
    /// EXEC for a scalar instruction. A lane is active unless this is zero.
    pub exec: u64,
    pub lane: u32,
}

/// What a vector operation sees, once halves are selected and modifiers applied.
pub struct Context<'a> {
    pub raw: [u128; 3],
    pub from: Format,
    pub to: Format,
    pub flag: bool,
    pub lane: u32,
    pub mode: &'a Mode,
}

/// A result before it is rounded, clamped or cut to size.
pub enum Value {
    Int(i128),
    Float(Range),
    /// A float and the lane's bit of a mask.
    Flagged(f64, bool),
    /// No manual says.
    Unspecified,
}

pub type Operation = Box<dyn Fn(&Context) -> Value>;
pub type Model = Box<dyn Fn(&Operands, &Mode) -> Expected>;

/// The registers after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Results {
    /// For a scalar instruction, EXEC is in the upper half.
    pub destination: u128,
    /// SCC, or the lane's bit of VCC.
    pub flag: bool,
    /// The lane's bit of EXEC.
    pub active: bool,
}

/// The results that an instruction may give.
pub struct Expected {
    pub results: Results,
    /// The bits of the destination that are not compared as they are.
    pub loose: u128,
    pub any_flag: bool,
    /// The floats at bits 0 and 16 of the destination.
    pub floats: [Option<(Format, Range)>; 2],
}

impl Expected {
    pub fn new(destination: u128, flag: bool, active: bool) -> Self {
        let results = Results { destination, flag, active };
        Self { results, loose: 0, any_flag: false, floats: [None; 2] }
    }

    pub fn set(&mut self, shift: u32, bits: u32, value: u128) {
        let field = ones(bits) << shift;
        self.results.destination = self.results.destination & !field | value << shift & field;
    }

    /// With `flushes`, f32 and f64 denormals count as zeros: a device that compares them as zeros
    /// may still pass one on.
    pub fn allows(&self, got: Results, flushes: bool) -> bool {
        let float_fits = |half: usize| {
            self.floats[half].is_none_or(|(format, range)| {
                let seen = |x: f64| if flushes && format != F16 { format.flush(x) } else { x };
                range.map(seen).contains(seen(format.float(got.destination >> (16 * half))))
            })
        };
        (got.destination ^ self.results.destination) & !self.loose == 0
            && (got.flag == self.results.flag || self.any_flag)
            && got.active == self.results.active
            && float_fits(0)
            && float_fits(1)
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}, flag {}, active {}", self.destination, self.flag, self.active)
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.results)?;
        for (_, Range(low, high)) in self.floats.iter().flatten() {
            write!(f, ", {low:?} to {high:?}")?;
        }
        Ok(())
    }
}
