//! The text of scalar ALU and control instructions.

use std::fmt;

use super::Line;
use crate::front::amd::isa::{Control, Encoding, HardwareField, Salu, ScalarInst, Trait};

impl Line<'_, '_> {
    pub(super) fn salu(&mut self, inst: &ScalarInst<Salu>) -> fmt::Result {
        if self.inst.row().encoding != Encoding::Sopk {
            return self.scalar_operands(inst);
        }
        match inst.dst {
            Some(dst) => self.sgprs(dst, 1)?,
            None => self.scalar_source(inst, 0)?,
        }
        self.item(format_args!("{:#x}", inst.immediate))
    }

    fn scalar_source<Op>(&mut self, inst: &ScalarInst<Op>, index: usize) -> fmt::Result {
        self.operand(inst.src[index], self.inst.signature().sources[index], inst.literal)
    }

    fn scalar_operands<Op>(&mut self, inst: &ScalarInst<Op>) -> fmt::Result {
        let signature = self.inst.signature();
        if let Some(dst) = inst.dst {
            self.sgprs(dst, signature.result.dwords())?;
        }
        (0..signature.written_sources()).try_for_each(|index| self.scalar_source(inst, index))
    }

    pub(super) fn control(
        &mut self,
        inst: &ScalarInst<Control>,
        label: Option<&str>,
    ) -> fmt::Result {
        let immediate = inst.immediate;
        if inst.op == Control::SetReg {
            self.hardware_field(HardwareField::new(immediate))?;
        }
        self.scalar_operands(inst)?;
        match inst.op {
            Control::GetReg => self.hardware_field(HardwareField::new(immediate)),
            Control::Wait if self.inst.row().encoding == Encoding::Sopp => self.counters(immediate),
            Control::Wait => self.item(format_args!("{immediate:#x}")),
            Control::SendMessage | Control::SendMessageAndHalt => self.message(immediate),
            Control::End if immediate != 0 => self.item(immediate),
            _ if self.inst.branch_offset().is_some() => match label {
                Some(label) => self.item(label),
                None => self.item(immediate),
            },
            _ if !self.inst.signature().has(Trait::Immediate) => Ok(()),
            _ if immediate <= 64 => self.item(immediate),
            _ => self.item(format_args!("{immediate:#x}")),
        }
    }

    fn hardware_field(&mut self, field: HardwareField) -> fmt::Result {
        let HardwareField { register, offset, width } = field;
        let name = match (register, self.is_rdna()) {
            (1, _) => Some("MODE"),
            (2, _) => Some("STATUS"),
            (3, _) => Some("TRAPSTS"),
            (4, false) => Some("HW_ID"),
            (5, _) => Some("GPR_ALLOC"),
            (6, _) => Some("LDS_ALLOC"),
            (7, _) => Some("IB_STS"),
            (15, true) => Some("SH_MEM_BASES"),
            (20, true) => Some("FLAT_SCR_LO"),
            (21, true) => Some("FLAT_SCR_HI"),
            (23, true) => Some("HW_ID1"),
            (24, true) => Some("HW_ID2"),
            (25, true) => Some("POPS_PACKER"),
            _ => None,
        };
        match name {
            Some(name) => self.item(format_args!("hwreg(HW_REG_{name}"))?,
            None => self.item(format_args!("hwreg({register}"))?,
        }
        if (offset, width) != (0, 32) {
            write!(self.out, ", {offset}, {width}")?;
        }
        self.out.write_str(")")
    }

    /// The operand of `s_waitcnt`. A counter at its largest value is not waited for.
    fn counters(&mut self, bits: u16) -> fmt::Result {
        let (used, vm_max, lgkm_max) =
            if self.is_rdna() { (0xff7f, 63, 63) } else { (0x0f7f, 15, 15) };
        if bits & !used != 0 {
            return self.item(format_args!("{bits:#x}"));
        }
        let counters = [
            ("vmcnt", bits & 15 | bits >> 14 << 4, vm_max),
            ("expcnt", bits >> 4 & 7, 7),
            ("lgkmcnt", bits >> 8 & 63, lgkm_max),
        ];
        counters.into_iter().try_for_each(|(name, count, max)| {
            self.flag(count != max || bits == used, format_args!("{name}({count})"))
        })
    }

    fn message(&mut self, bits: u16) -> fmt::Result {
        let (operation, stream) = (usize::from(bits >> 4 & 3), bits >> 8);
        match bits {
            1 => self.item("sendmsg(MSG_INTERRUPT)"),
            3 => self.item("sendmsg(MSG_GS_DONE, GS_OP_NOP)"),
            9 if self.is_rdna() => self.item("sendmsg(MSG_GS_ALLOC_REQ)"),
            _ if bits & !0x331 == 2 && operation != 0 => {
                let name = if bits & 1 == 0 { "GS" } else { "GS_DONE" };
                let operation = ["CUT", "EMIT", "EMIT_CUT"][operation - 1];
                self.item(format_args!("sendmsg(MSG_{name}, GS_OP_{operation}, {stream})"))
            }
            _ => self.item(bits),
        }
    }
}
