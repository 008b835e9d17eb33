//! Tells wave32 code from wave64 code by the width of its lane masks.

use crate::WaveSize;
use crate::front::amd::isa::{
    Control, Half, Instruction, Kind, Operand, Registers, Sgpr, Type, Usage, Valu,
};

/// Gives nothing for code that does the same at either size.
pub fn size(instructions: impl Iterator<Item = Instruction>) -> Option<WaveSize> {
    // Wave64 code that touches half of a mask soon touches the other half, which cancels it.
    let (mut narrow, mut wide) = (0u32, 0u32);
    let mut is_mask = [false; Sgpr::COUNT];
    for inst in instructions {
        match &inst.kind {
            Kind::Valu(valu) => {
                let takes_mask = inst.signature().sources[2] == Type::Mask;
                let source = match valu.src[2] {
                    Operand::Scalar(mask) if takes_mask => Some(mask),
                    _ => None,
                };
                let is_odd = |mask: Sgpr| mask.0 % 2 == 1 && mask != Sgpr::NULL;
                if valu.sdst.into_iter().chain(source).any(is_odd) {
                    return Some(WaveSize::Wave32);
                }
                match valu.op {
                    Valu::CountLanesBelow(Half::Low) => narrow += 1,
                    Valu::CountLanesBelow(Half::High) => wide += 2,
                    _ => {}
                }
            }
            Kind::Control(control) if control.op == Control::SubvectorLoopBegin => {
                return Some(WaveSize::Wave64);
            }
            _ => {}
        }
        let written_mask = if let Kind::Valu(valu) = inst.kind { valu.sdst } else { None };
        let is_scalar = matches!(inst.kind, Kind::Salu(_));
        inst.for_each_register(WaveSize::Wave32, |registers, usage| {
            let Registers::Scalar { first, count } = registers else { return };
            let is_low = first == Sgpr::EXEC || usage == Usage::Read && is_mask[first.index()];
            // In wave64, the register after a mask would be its upper half.
            let follows_mask = first.0 % 2 == 1 && is_mask[first.index() - 1];
            if follows_mask && usage == Usage::Read && !is_scalar && first != Sgpr::EXEC_HI {
                narrow += 1;
            }
            match count {
                1 if is_scalar && is_low => narrow += 1,
                2 if is_scalar && is_low => wide += 1,
                _ if is_scalar && first == Sgpr::EXEC_HI => wide += 2,
                _ => {}
            }
            if usage != Usage::Read {
                is_mask[first.index() & !1] = false;
                is_mask[first.index()..][..count.into()].fill(Some(first) == written_mask);
            }
        });
    }
    (narrow + wide > 0).then_some(if narrow > wide { WaveSize::Wave32 } else { WaveSize::Wave64 })
}
