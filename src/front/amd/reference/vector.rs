//! What surrounds a vector operation: halves, modifiers, masks and EXEC.

use super::case::{Case, Modifiers};
use super::model::{Context, Expected, Mode, Model, Name, Operands, Operation, Value};
use super::number::{F16, F32, Format, Range, U32, ones};
use super::{compare, convert, division, float, integer};
use crate::Isa;
use crate::front::amd::isa::Trait;

/// How an instruction feeds its operation, and where the results go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Plain,
    /// Once for each half of the sources.
    Packed,
    /// Once for each of two sources, into the two halves.
    Pair,
    /// Each source is an f32 or a half of its register. The result goes to this bit.
    Mixed(u32),
    Compare {
        writes_exec: bool,
    },
}

struct Instruction {
    case: Case,
    layout: Layout,
    operation: Operation,
    from: Format,
    to: Format,
    /// The format of the register that is written, where the mnemonic names only an element.
    written: Format,
    /// Which source is really the destination or the literal.
    accumulates: bool,
    literal: Option<usize>,
    /// CLRX: the unfused multiply-adds, which always flush, always take an output modifier.
    always_scales: bool,
}

fn bit(mask: u32, index: usize) -> bool {
    mask >> index & 1 != 0
}

/// Takes the absolute value, then negates.
fn signed(raw: u128, bits: u32, abs: bool, neg: bool) -> u128 {
    raw & !(u128::from(abs) << (bits - 1)) ^ u128::from(neg) << (bits - 1)
}

impl Instruction {
    /// The sources for the operation whose result goes to the low half, or else the high one.
    fn sources(&self, operands: &Operands, mode: &Mode, high: bool) -> [u128; 3] {
        let Modifiers { neg, abs, op_sel, op_sel_hi, .. } = self.case.modifiers.unwrap_or_default();
        let mut raw = operands.sources;
        if self.accumulates {
            raw[2] = operands.destination;
        }
        if let Some(index) = self.literal {
            raw[2] = raw[1];
            raw[index] = self.case.constant.into();
        }
        let half = |i: usize, high: bool| raw[i] >> (16 * u32::from(high));
        let source = |i: usize| match self.layout {
            Layout::Packed if high => signed(half(i, bit(op_sel_hi, i)), 16, false, bit(abs, i)),
            Layout::Packed => signed(half(i, bit(op_sel, i)), 16, false, bit(neg, i)),
            Layout::Mixed(_) if bit(op_sel_hi, i) => {
                let widened = F32.encode(mode.input(F16, half(i, bit(op_sel, i))));
                signed(widened, 32, bit(abs, i), bit(neg, i))
            }
            Layout::Mixed(_) => signed(raw[i], 32, bit(abs, i), bit(neg, i)),
            _ => signed(half(i, bit(op_sel, i)), self.from.bits, bit(abs, i), bit(neg, i)),
        };
        [source(usize::from(high && self.layout == Layout::Pair)), source(1), source(2)]
    }

    /// Rounds, then applies the output modifier, then clamps.
    fn finish(&self, exact: Range, mode: &Mode) -> Range {
        let Modifiers { omod, clamp, .. } = self.case.modifiers.unwrap_or_default();
        let mut range = exact.map(|x| mode.output(self.to, x));
        // GCN2 has no mode for halves.
        let governing = if self.to == F16 && mode.isa == Isa::Gcn2 { F32 } else { self.to };
        let flushes = self.always_scales || mode.guest_denormals(governing) & 2 == 0;
        if omod != 0 && flushes && !mode.ieee {
            let factor = [1.0, 2.0, 4.0, 0.5][omod as usize];
            // Adding zero turns minus zero into plus zero.
            let scale = |x: f64| mode.flush(self.to, self.to.round(x * factor)) + 0.0;
            range = range.map(scale);
            // No manual says that a half is rounded first. It shows only on overflow and underflow.
            if self.to == F16 {
                range = Range(range.0.min(scale(exact.0)), range.1.max(scale(exact.1)));
            }
        }
        range.map(|x| match clamp {
            true if x.is_nan() && mode.dx10_clamp => 0.0,
            true => x.clamp(0.0, 1.0) + 0.0,
            false => x,
        })
    }

    fn write(&self, after: &mut Expected, shift: u32, value: Value, mode: &Mode) {
        let bits = self.written.bits;
        let range = match value {
            Value::Int(exact) => {
                if self.case.row.signature.has(Trait::CarryOut) {
                    after.results.flag = exact >> bits & 1 != 0;
                }
                let clamp = self.case.modifiers.is_some_and(|modifiers| modifiers.clamp);
                let result = if clamp { self.written.saturate(exact) } else { exact };
                return after.set(shift, bits, result as u128);
            }
            Value::Unspecified => {
                after.loose |= ones(bits) << shift;
                after.any_flag = self.case.row.signature.has(Trait::CarryOut);
                return;
            }
            Value::Float(range) => range,
            Value::Flagged(x, flag) => {
                after.results.flag = flag;
                Range::exactly(x)
            }
        };
        let range = self.finish(range, mode);
        after.set(shift, bits, self.to.encode(range.0));
        after.loose |= ones(bits) << shift;
        after.floats[shift as usize / 16] = Some((self.to, range));
    }

    fn run(&self, operands: &Operands, mode: &Mode) -> Expected {
        let active = operands.exec != 0;
        let mut after = Expected::new(operands.destination, operands.flag, active);
        let compute = |high| {
            let (raw, Operands { flag, lane, .. }) =
                (self.sources(operands, mode, high), *operands);
            (self.operation)(&Context { raw, from: self.from, to: self.to, flag, lane, mode })
        };
        match self.layout {
            Layout::Compare { writes_exec } => {
                let holds = active && matches!(compute(false), Value::Int(1));
                if writes_exec {
                    after.results.active = holds;
                }
                // On RDNA, `v_cmpx` writes EXEC alone.
                if !writes_exec || mode.isa != Isa::Rdna2 {
                    after.results.flag = holds;
                }
            }
            _ if !active => after.results.flag &= !self.case.row.signature.has(Trait::CarryOut),
            Layout::Packed | Layout::Pair => {
                self.write(&mut after, 0, compute(false), mode);
                self.write(&mut after, 16, compute(true), mode);
            }
            Layout::Mixed(shift) => self.write(&mut after, shift, compute(false), mode),
            Layout::Plain => {
                let high = self.case.modifiers.is_some_and(|modifiers| bit(modifiers.op_sel, 3));
                let shift = 16 * u32::from(high);
                self.write(&mut after, shift, compute(false), mode);
                // RDNA keeps the other half, and GCN2 clears it. Neo has no manual to say what its
                // additions do.
                match mode.isa {
                    _ if self.written.bits != 16 => {}
                    Isa::Rdna2 => {}
                    _ if self.case.row.opcode(Isa::Gcn2).is_some() => after.set(16, 16, 0),
                    _ => after.loose |= 0xffff << (16 - shift),
                }
            }
        }
        after
    }
}

pub fn model(case: &Case) -> Option<Model> {
    let mut name = Name::parse(case.row.mnemonic);
    let is_packed = name.stem.starts_with("pk_");
    name.stem = name.stem.trim_start_matches("pk_").to_owned();
    let stem = name.stem.as_str();
    let layout = match stem {
        "nop" | "pipeflush" | "clrexcp" => {
            return Some(Box::new(|x, _| Expected::new(x.destination, x.flag, x.exec != 0)));
        }
        // The case swaps the two words of its destination.
        "swap" => {
            return Some(Box::new(|x, _| {
                let pair = (x.destination as u64).rotate_left(if x.exec == 0 { 0 } else { 32 });
                Expected::new(pair.into(), x.flag, x.exec != 0)
            }));
        }
        _ if is_packed => Layout::Packed,
        _ if stem.starts_with("cmp") => Layout::Compare { writes_exec: stem.contains("x_") },
        _ if stem.contains("_mix") => Layout::Mixed(if stem.ends_with("hi") { 16 } else { 0 }),
        "pack" | "cvt_pkrtz" | "cvt_pknorm" => Layout::Pair,
        "cvt_pk" if name.to.bits == 16 => Layout::Pair,
        _ => Layout::Plain,
    };
    let (from, to) = match stem {
        "pack" => (F16, F16),
        // GCN calls these `i32`, but their carry is that of unsigned numbers.
        "add" | "sub" | "subrev" if name.to.letter == 'i' && !is_packed => (U32, U32),
        _ if matches!(layout, Layout::Mixed(_)) => (F32, name.to),
        _ => (name.from, name.to),
    };
    let written = match stem {
        "qsad_pk" | "mqsad_pk" | "mqsad" => Format { bits: 4 * to.bits, ..to },
        _ if to.bits == 8 || stem == "sad" => U32,
        _ => to,
    };
    let operation = match from.is_float() || to.is_float() {
        _ if matches!(layout, Layout::Compare { .. }) => compare::operation(&name),
        true => float::operation(&name)
            .or_else(|| convert::operation(&name))
            .or_else(|| division::operation(&name)),
        false => integer::operation(&name),
    }?;
    let instruction = Instruction {
        case: *case,
        layout,
        operation,
        from,
        to,
        written,
        accumulates: ["mac", "mac_legacy", "fmac", "dot2c", "dot4c", "cvt_pkaccum"].contains(&stem),
        literal: match stem {
            "madmk" | "fmamk" => Some(1),
            "madak" | "fmaak" => Some(2),
            _ => None,
        },
        always_scales: ["mad", "mac", "mad_legacy", "mac_legacy"].contains(&stem),
    };
    Some(Box::new(move |operands, mode| instruction.run(operands, mode)))
}
