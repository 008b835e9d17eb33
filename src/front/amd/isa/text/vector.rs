//! The text of vector ALU and interpolation instructions.

use std::fmt;

use super::Line;
use crate::front::amd::isa::{
    Dpp, DppControl, Encoding, Form, Interp, InterpInst, Modifiers, Op, Operand, Part, Sdwa, Trait,
    Type, Unused, Valu, ValuInst,
};

impl Line<'_, '_> {
    pub(super) fn valu(&mut self, inst: &ValuInst) -> fmt::Result {
        let (row, signature) = (self.inst.row(), self.inst.signature());
        let has_two_forms = row.long_opcode(self.inst.isa).is_some();
        // LLVM writes no suffix on the short form of these.
        let is_bare =
            matches!(inst.op, Valu::Nop | Valu::ReadFirstLane | Valu::ReadLane | Valu::WriteLane);
        self.out.write_str(match inst.form {
            Form::Short if has_two_forms && !is_bare => "_e32",
            Form::Long if has_two_forms => "_e64",
            Form::Short | Form::Long => "",
            Form::Sdwa(_) => "_sdwa",
            Form::Dpp(_) | Form::Dpp8(_) => "_dpp",
        })?;
        self.operand(inst.dst, signature.result, 0)?;
        self.operand(inst.sdst.map_or(Operand::None, Operand::Scalar), Type::Mask, 0)?;
        for i in 0..signature.written_sources() {
            self.modified(inst.src[i], signature.sources[i], inst.literal, inst.modifiers, i)?;
        }
        match row.encoding {
            Encoding::Vop3p => self.packed_modifiers(inst)?,
            _ => self.op_sel(inst)?,
        }
        self.output_modifiers(inst.modifiers)?;
        match inst.form {
            Form::Short | Form::Long => Ok(()),
            Form::Sdwa(sdwa) => self.sdwa(sdwa),
            Form::Dpp(dpp) => self.dpp(dpp),
            Form::Dpp8(dpp) => {
                self.list("dpp8", (0..8).map(|lane| dpp.selects() >> (3 * lane) & 7))?;
                self.number("fi", dpp.fetch_inactive)
            }
        }
    }

    /// Whether negation is written as lists after the operands.
    fn negates_halves(&self) -> bool {
        let row = self.inst.row();
        row.encoding == Encoding::Vop3p && row.signature.sources[0] != Type::F32
    }

    /// Source `index`, inside its modifiers.
    fn modified(
        &mut self,
        source: Operand,
        ty: Type,
        literal: u32,
        modifiers: Modifiers,
        index: usize,
    ) -> fmt::Result {
        let is_constant = source.constant(ty, literal).is_some();
        // LLVM spells the negation bit of an exponent or an index as `sext`.
        let is_exponent =
            index == 1 && matches!(self.inst.row().op, Op::Valu(Valu::Ldexp | Valu::TrigPreop));
        let neg = modifiers.neg(index) && !self.negates_halves() && !is_exponent;
        let (open, close) = match (neg, modifiers.abs(index)) {
            (false, false) => ("", ""),
            (false, true) => ("|", "|"),
            (true, true) => ("-|", "|"),
            // A minus sign would be read as part of the number.
            (true, false) if is_constant => ("neg(", ")"),
            (true, false) => ("-", ""),
        };
        let text = self.text(source, ty, literal);
        if modifiers.sext(index) || modifiers.neg(index) && is_exponent {
            self.item(format_args!("{open}sext({text}){close}"))
        } else {
            self.item(format_args!("{open}{text}{close}"))
        }
    }

    fn op_sel(&mut self, inst: &ValuInst) -> fmt::Result {
        let modifiers = inst.modifiers;
        let is_permlane = matches!(inst.op, Valu::Permlane16 | Valu::PermlaneX16);
        let count = if is_permlane { 2 } else { self.inst.signature().source_count() };
        let dst = (!is_permlane).then_some(modifiers.op_sel_dst());
        let bits = (0..count).map(|i| modifiers.op_sel(i)).chain(dst);
        if bits.clone().any(|bit| bit) { self.list("op_sel", bits) } else { Ok(()) }
    }

    fn packed_modifiers(&mut self, inst: &ValuInst) -> fmt::Result {
        let (sources, is_packed) = (0..self.inst.signature().source_count(), self.negates_halves());
        let mut list = |name, bit: fn(Modifiers, usize) -> bool, default| {
            let bits = sources.clone().map(|i| bit(inst.modifiers, i));
            if bits.clone().all(|bit| bit == default) { Ok(()) } else { self.list(name, bits) }
        };
        list("op_sel", Modifiers::op_sel, false)?;
        list("op_sel_hi", Modifiers::op_sel_hi, is_packed)?;
        if is_packed {
            list("neg_lo", Modifiers::neg, false)?;
            list("neg_hi", Modifiers::neg_hi, false)?;
        }
        Ok(())
    }

    fn output_modifiers(&mut self, modifiers: Modifiers) -> fmt::Result {
        self.flag(modifiers.clamp(), "clamp")?;
        match modifiers.omod() {
            None => Ok(()),
            Some(0.5) => self.out.write_str(" div:2"),
            Some(factor) => write!(self.out, " mul:{factor}"),
        }
    }

    fn sdwa(&mut self, sdwa: Sdwa) -> fmt::Result {
        let name = |part: Part| {
            ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"][part as usize]
        };
        let signature = self.inst.signature();
        if signature.result != Type::Mask {
            let unused = match sdwa.unused {
                Unused::Zero => "PAD",
                Unused::SignExtend => "SEXT",
                Unused::Preserve => "PRESERVE",
            };
            write!(self.out, " dst_sel:{} dst_unused:UNUSED_{unused}", name(sdwa.dst))?;
        }
        let mut parts = sdwa.src.into_iter().take(signature.source_count()).enumerate();
        parts.try_for_each(|(i, part)| write!(self.out, " src{i}_sel:{}", name(part)))
    }

    fn dpp(&mut self, dpp: Dpp) -> fmt::Result {
        match dpp.control {
            DppControl::QuadPermute(lanes) => {
                self.list("quad_perm", (0..4).map(|lane| lanes >> (2 * lane) & 3))
            }
            DppControl::RowShiftLeft(count) => self.number("row_shl", count),
            DppControl::RowShiftRight(count) => self.number("row_shr", count),
            DppControl::RowRotateRight(count) => self.number("row_ror", count),
            DppControl::RowMirror => self.out.write_str(" row_mirror"),
            DppControl::RowHalfMirror => self.out.write_str(" row_half_mirror"),
            DppControl::RowShare(lane) => write!(self.out, " row_share:{lane}"),
            DppControl::RowXor(mask) => write!(self.out, " row_xmask:{mask}"),
            DppControl::WaveShiftLeft => self.number("wave_shl", 1),
            DppControl::WaveRotateLeft => self.number("wave_rol", 1),
            DppControl::WaveShiftRight => self.number("wave_shr", 1),
            DppControl::WaveRotateRight => self.number("wave_ror", 1),
            DppControl::RowBroadcast15 => self.number("row_bcast", 15),
            DppControl::RowBroadcast31 => self.number("row_bcast", 31),
        }?;
        write!(self.out, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
        self.number("bound_ctrl", dpp.bound_control)?;
        self.number("fi", dpp.fetch_inactive)
    }

    pub(super) fn interp(&mut self, inst: &InterpInst) -> fmt::Result {
        let (row, signature) = (self.inst.row(), self.inst.signature());
        if row.long_opcode(self.inst.isa).is_some() {
            self.out.write_str(if self.inst.words == 1 { "_e32" } else { "_e64" })?;
        }
        self.vgprs(inst.dst, 1)?;
        match (inst.op, inst.src) {
            (Interp::Mov, Operand::Int(0)) => self.item("p10"),
            (Interp::Mov, Operand::Int(1)) => self.item("p20"),
            (Interp::Mov, _) => self.item("p0"),
            _ => self.modified(inst.src, Type::F32, 0, inst.modifiers, 1),
        }?;
        let channel = ['x', 'y', 'z', 'w'][usize::from(inst.channel)];
        self.item(format_args!("attr{}.{channel}", inst.attribute))?;
        if inst.addend != Operand::None && !signature.has(Trait::ReadsDst) {
            self.modified(inst.addend, signature.sources[1], 0, inst.modifiers, 2)?;
        }
        self.flag(inst.high, "high")?;
        self.flag(inst.modifiers.op_sel_dst(), "op_sel:[0,0,0,1]")?;
        self.output_modifiers(inst.modifiers)
    }
}
