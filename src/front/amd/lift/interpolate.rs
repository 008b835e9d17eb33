//! The instructions that read a pixel shader's attributes.

use super::{Lifter, unsupported};
use crate::front::amd::isa::{Interp, InterpInst, Operand, Sgpr};
use crate::ir::{Attribute, F32, Function, Op, PixelInput, Term, Type, U32, Value, Weights};
use crate::{Error, StageState};

const ATTRIBUTES: u8 = 32;
/// P0 and P10 of each channel, and then P20 of each.
const ATTRIBUTE_WORDS: u32 = 12;
/// The LDS that one primitive's parameters take.
pub const PARAMETER_WORDS: u32 = ATTRIBUTES as u32 * ATTRIBUTE_WORDS;

impl<'b> Lifter<'b> {
    pub(super) fn interpolate(&mut self, inst: &InterpInst) -> Result<(), Error> {
        if !self.is_pixel() {
            return Err(unsupported("only a pixel shader has attributes"));
        }
        if inst.attribute >= ATTRIBUTES {
            return Err(unsupported(format!("there are {ATTRIBUTES} attributes")));
        }
        let (b, exec) = (self.b, self.exec().value);
        let is_half = !matches!(inst.op, Interp::P1 | Interp::P2 | Interp::Mov);
        let (index, channel) = (inst.attribute, inst.channel);
        let half = is_half.then_some(inst.high.into());
        let of = |term| Attribute { index, channel, half, term }.to_immediate();
        let read = |term| b.input::<f32>(Op::Attribute, of(term));
        let step = |vertex, weight: F32, sum: F32| {
            let args = [weight.value, sum.value];
            b.val(b.emit(Op::Interpolate, Type::B32, &args, of(Term::Vertex(vertex))))
        };
        let source = |at: usize| {
            // A compiler reuses the barycentrics' registers in a branch that others skip.
            let word = self.operand([inst.src, inst.addend][at - 1], 0)?.value;
            let word = b.val::<u32>(b.under_branches(exec, word));
            let float = match inst.op {
                Interp::P1HalfAddend if at == 2 => {
                    (word >> (16 * u32::from(inst.high))).unary(Op::F16ToF32)
                }
                _ => word.cast::<f32>(),
            };
            let float = if inst.modifiers.abs(at) { float.abs() } else { float };
            Ok::<_, Error>(if inst.modifiers.neg(at) { -float } else { float })
        };
        let result = match (inst.op, inst.src) {
            (Interp::Mov, Operand::Int(code)) => read(Term::Vertex((code as u8 + 1) % 3)),
            (Interp::P1 | Interp::P1Half, _) => step(1, source(1)?, read(Term::Vertex(0))),
            (Interp::P1HalfAddend, _) => step(1, source(1)?, source(2)?),
            _ => {
                let (j, sum) = (source(1)?, source(2)?);
                let steps = [0, 1].map(|vertex| of(Term::Vertex(vertex)));
                let weights = entry_weights(&b.func(), steps, j.value, sum.value);
                weights.map_or_else(|| step(2, j, sum), |weights| read(Term::Interpolated(weights)))
            }
        };
        self.write_interpolated(inst, result);
        Ok(())
    }

    /// The word of the parameters that `LDS_DIRECT` reads, if M0 is known to point at one.
    pub(super) fn direct_parameter(&self) -> Option<U32<'b>> {
        let StageState::Pixel(state) = &self.program.state else { return None };
        let address = self.sgpr(Sgpr::M0).constant()? as u32 & 0xffff;
        let word = (address / 4).checked_sub(state.lds_bytes.div_ceil(4))?;
        let (channel, vertex) = match (word % ATTRIBUTE_WORDS) as u8 {
            at @ ..8 => (at / 2, at % 2),
            at => (at - 8, 2),
        };
        let index = (word / ATTRIBUTE_WORDS) as u8;
        let attribute = Attribute { index, channel, half: None, term: Term::Vertex(vertex) };
        (word < PARAMETER_WORDS).then(|| self.b.input(Op::Attribute, attribute.to_immediate()))
    }
}

/// The entry barycentrics that both steps use, if they do. `terms` are P0 and P10.
fn entry_weights(func: &Function, terms: [u64; 2], j: Value, sum: Value) -> Option<Weights> {
    let [i, origin, ..] = func.defined_by(Op::Interpolate, sum)?;
    if func[origin].op != Op::Attribute || [func[origin].imm, func[sum].imm] != terms {
        return None;
    }
    match [i, j].map(|weight| pixel_input(func, weight)) {
        [Some(PixelInput::Barycentric(first, 0)), Some(PixelInput::Barycentric(second, 1))] => {
            (first == second).then_some(first)
        }
        _ => None,
    }
}

/// The entry register that a value is, in every lane that holds a pixel.
fn pixel_input(func: &Function, value: Value) -> Option<PixelInput> {
    let value = match func.defined_by(Op::Select, value) {
        Some([mask, moved, ..]) if func[mask].op == Op::Launched || func.is_covered(mask) => moved,
        _ => value,
    };
    (func[value].op == Op::PixelInput).then(|| PixelInput::from_immediate(func[value].imm))
}
