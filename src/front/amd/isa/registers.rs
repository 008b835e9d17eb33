//! The registers that an instruction reads and writes, for liveness.

use super::{
    Access, BranchIf, BufferInst, Control, Ds, DsInst, FlatInst, Form, ImageBits, ImageInst,
    Instruction, Kind, Operand, Part, Relative, Salu, ScalarInst, Segment, Sgpr, Special, Trait,
    Transfer, Type, Unused, Valu, ValuInst, Vgpr,
};
use crate::{Isa, WaveSize};

/// A run of registers. It is never empty, and never starts at [`Sgpr::NULL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registers {
    Scalar { first: Sgpr, count: u8 },
    Vector { first: Vgpr, count: u8 },
    Scc,
}

/// What an instruction does with a run of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Read,
    /// Replaces the value; for a vector register, in the lanes of EXEC.
    Write,
    /// Keeps part of the old value, or may keep all of it, even in the lanes of EXEC.
    PartialWrite,
}

impl Instruction {
    /// Calls `visit` with everything that it reads, and then with everything that it writes.
    ///
    /// Implicit operands count. Reads may include more than the hardware needs; writes are exact.
    /// An operand that M0 indexes is left out: see [`relative`](Self::relative).
    #[inline]
    pub fn for_each_register(&self, wave: WaveSize, visit: impl FnMut(Registers, Usage)) {
        let mut walk = Walk { inst: self, mask: (wave.lanes() / 32) as u8, visit };
        if !matches!(self.kind, Kind::Salu(_) | Kind::Control(_) | Kind::Smem(_)) {
            walk.scalars(Sgpr::EXEC, walk.mask, Usage::Read);
        }
        match &self.kind {
            Kind::Salu(inst) => walk.salu(inst),
            Kind::Control(inst) => walk.control(inst),
            Kind::Valu(inst) => walk.valu(inst),
            Kind::Smem(inst) => {
                walk.scalars(
                    inst.base,
                    inst.op.base().map_or(0, |base| base.dwords()),
                    Usage::Read,
                );
                if let Some(soffset) = inst.soffset {
                    walk.scalars(soffset, 1, Usage::Read);
                }
                walk.scalars(inst.data, inst.op.data_dwords(), Usage::Read);
                walk.scalars(inst.data, inst.op.result_dwords(inst.cache.glc), Usage::Write);
            }
            Kind::Interp(inst) => {
                walk.read_m0();
                walk.operand(inst.src, Type::F32, Usage::Read);
                walk.operand(inst.addend, Type::F32, Usage::Read);
                walk.vectors(inst.dst, 1, write(self.signature().result.is_16_bit()));
            }
            Kind::Ds(inst) => walk.ds(inst),
            Kind::Buffer(inst) => walk.buffer(inst),
            Kind::Flat(inst) => walk.flat(inst),
            Kind::Image(inst) => walk.image(inst),
            Kind::Export(inst) => {
                for register in (0..4).filter_map(|index| inst.component(index)) {
                    walk.vectors(register, 1, Usage::Read);
                }
            }
        }
    }

    /// For a move or swap that M0 indexes: which operands. It may reach any register from those up.
    pub fn relative(&self) -> Option<Relative> {
        match self.kind {
            Kind::Salu(ScalarInst { op: Salu::MoveRelative(relative), .. })
            | Kind::Valu(ValuInst { op: Valu::MoveRelative(relative), .. }) => Some(relative),
            Kind::Valu(ValuInst { op: Valu::SwapRelative, .. }) => Some(Relative::Split),
            _ => None,
        }
    }
}

fn write(partial: bool) -> Usage {
    if partial { Usage::PartialWrite } else { Usage::Write }
}

struct Walk<'a, F> {
    inst: &'a Instruction,
    /// How many registers a lane mask takes.
    mask: u8,
    visit: F,
}

impl<F: FnMut(Registers, Usage)> Walk<'_, F> {
    #[inline(always)]
    fn scalars(&mut self, first: Sgpr, count: u8, usage: Usage) {
        if count > 0 && first != Sgpr::NULL {
            (self.visit)(Registers::Scalar { first, count }, usage);
        }
    }

    #[inline(always)]
    fn vectors(&mut self, first: Vgpr, count: u8, usage: Usage) {
        if count > 0 {
            (self.visit)(Registers::Vector { first, count }, usage);
        }
    }

    fn read_m0(&mut self) {
        self.scalars(Sgpr::M0, 1, Usage::Read);
    }

    #[inline(always)]
    fn operand(&mut self, operand: Operand, ty: Type, usage: Usage) {
        let count = if ty == Type::Mask { self.mask } else { ty.dwords() };
        match operand {
            Operand::Scalar(first) => self.scalars(first, count, usage),
            Operand::Vector(first) => self.vectors(first, count, usage),
            Operand::Special(special) => self.read_special(special),
            _ => {}
        }
    }

    #[cold]
    fn read_special(&mut self, special: Special) {
        match special {
            Special::Scc => (self.visit)(Registers::Scc, Usage::Read),
            Special::VccZero => self.scalars(Sgpr::VCC, self.mask, Usage::Read),
            Special::ExecZero => self.scalars(Sgpr::EXEC, self.mask, Usage::Read),
            Special::LdsDirect => self.read_m0(),
            _ => {}
        }
    }

    /// The operands that the signature lists.
    #[inline(always)]
    fn explicit(&mut self, sources: &[Operand], dst: Operand, partial: bool) {
        let (signature, relative) = (self.inst.signature(), self.inst.relative());
        if relative.is_some() {
            self.read_m0();
        }
        if signature.has(Trait::ReadsScc) {
            (self.visit)(Registers::Scc, Usage::Read);
        }
        if matches!(relative, None | Some(Relative::Destination)) {
            for (&source, ty) in sources.iter().zip(signature.sources) {
                self.operand(source, ty, Usage::Read);
            }
        }
        if matches!(relative, None | Some(Relative::Source)) {
            self.operand(dst, signature.result, write(partial));
        }
        if signature.has(Trait::SetsScc) {
            (self.visit)(Registers::Scc, Usage::Write);
        }
    }

    fn scalar<Op>(&mut self, inst: &ScalarInst<Op>) {
        let dst = inst.dst.map_or(Operand::None, Operand::Scalar);
        self.explicit(&inst.src, dst, self.inst.signature().has(Trait::ReadsDst));
    }

    fn salu(&mut self, inst: &ScalarInst<Salu>) {
        let exec = match inst.op {
            Salu::SaveExec(_) | Salu::WriteExec(_) => self.inst.signature().result.dwords(),
            _ => 0,
        };
        self.scalars(Sgpr::EXEC, exec, Usage::Read);
        self.scalar(inst);
        self.scalars(Sgpr::EXEC, exec, Usage::Write);
    }

    fn control(&mut self, inst: &ScalarInst<Control>) {
        use Control::*;
        let changes_exec =
            matches!(inst.op, Fork | ForkIndirect | Join | SubvectorLoopBegin | SubvectorLoopEnd);
        match inst.op {
            Branch(BranchIf::VccZero | BranchIf::VccNonZero) => {
                self.scalars(Sgpr::VCC, self.mask, Usage::Read);
            }
            Branch(BranchIf::ExecZero | BranchIf::ExecNonZero) => {
                self.scalars(Sgpr::EXEC, self.mask, Usage::Read);
            }
            SendMessage | SendMessageAndHalt => {
                self.read_m0();
                self.scalars(Sgpr::EXEC, self.mask, Usage::Read);
            }
            // The status register shows these three.
            GetReg => {
                for special in [Special::Scc, Special::VccZero, Special::ExecZero] {
                    self.read_special(special);
                }
            }
            _ if changes_exec => self.scalars(Sgpr::EXEC, 2, Usage::Read),
            _ => {}
        }
        self.scalar(inst);
        if changes_exec {
            self.scalars(Sgpr::EXEC, 2, Usage::PartialWrite);
        }
    }

    fn valu(&mut self, inst: &ValuInst) {
        if inst.op == Valu::DivFmas {
            self.scalars(Sgpr::VCC, self.mask, Usage::Read);
        }
        let is_16_bit = self.inst.signature().result.is_16_bit();
        let partial = match inst.form {
            Form::Sdwa(sdwa) => {
                sdwa.unused == Unused::Preserve && (sdwa.dst != Part::Dword || is_16_bit)
            }
            Form::Dpp(dpp) => is_16_bit || !dpp.bound_control || dpp.row_mask & dpp.bank_mask != 15,
            _ => {
                is_16_bit
                    || matches!(inst.op, Valu::WriteLane | Valu::Permlane16 | Valu::PermlaneX16)
            }
        };
        self.explicit(&inst.src, inst.dst, partial);
        if let Some(sdst) = inst.sdst {
            self.scalars(sdst, self.mask, Usage::Write);
        }
        match inst.op {
            Valu::Swap => self.operand(inst.src[0], Type::B32, Usage::Write),
            Valu::Compare { writes_exec: true, .. } | Valu::Class { writes_exec: true } => {
                self.scalars(Sgpr::EXEC, self.mask, Usage::Write);
            }
            _ => {}
        }
    }

    fn ds(&mut self, inst: &DsInst) {
        // GCN2 bounds every LDS access by M0.
        let counts = matches!(inst.op, Ds::Append | Ds::Consume | Ds::OrderedCount | Ds::Gws(_));
        let adds_lane = matches!(inst.op, Ds::ReadAddTid | Ds::WriteAddTid);
        if self.inst.isa != Isa::Rdna2 || inst.gds || counts || adds_lane {
            self.read_m0();
        }
        self.vectors(inst.address, inst.op.has_address().into(), Usage::Read);
        for (first, count) in inst.data.into_iter().zip(inst.op.data_dwords()) {
            self.vectors(first, count, Usage::Read);
        }
        let partial = matches!(inst.op, Ds::Read(transfer) if leaves_a_half(transfer));
        self.vectors(inst.dst, inst.op.result_dwords(), write(partial));
    }

    /// The data and the result of a buffer or flat access.
    fn access(&mut self, op: Access, data: Vgpr, dst: Vgpr, result_dwords: u8) {
        self.vectors(data, op.data_dwords(), Usage::Read);
        let partial = matches!(op, Access::Load(transfer) if leaves_a_half(transfer));
        self.vectors(dst, result_dwords, write(partial));
    }

    fn buffer(&mut self, inst: &BufferInst) {
        if inst.op == Access::Cache {
            return;
        }
        if inst.lds {
            self.read_m0();
        }
        self.scalars(inst.resource, 4, Usage::Read);
        self.operand(inst.soffset, Type::U32, Usage::Read);
        self.vectors(inst.address, inst.address_dwords(), Usage::Read);
        self.access(inst.op, inst.data, inst.data, inst.result_dwords());
    }

    fn flat(&mut self, inst: &FlatInst) {
        let gcn = self.inst.isa != Isa::Rdna2;
        if inst.lds || gcn {
            self.read_m0();
        }
        if gcn && inst.segment == Segment::Flat {
            self.scalars(Sgpr::FLAT_SCRATCH, 2, Usage::Read);
        }
        if let Some(base) = inst.base {
            self.scalars(base, inst.base_dwords(), Usage::Read);
        }
        if let Some(address) = inst.address {
            self.vectors(address, inst.address_dwords(), Usage::Read);
        }
        self.access(inst.op, inst.data, inst.dst, inst.result_dwords());
    }

    fn image(&mut self, inst: &ImageInst) {
        self.scalars(inst.resource, inst.resource_dwords(), Usage::Read);
        if inst.op.kind.has_sampler() {
            self.scalars(inst.sampler, 4, Usage::Read);
        }
        for &register in inst.address() {
            self.vectors(register, 1, Usage::Read);
        }
        self.vectors(inst.data, inst.data_dwords(), Usage::Read);
        // A fetch that faults writes only its status.
        let may_fail = inst.has(ImageBits::TFE) || inst.has(ImageBits::LWE);
        let leaves_a_half = inst.has(ImageBits::D16) && inst.components() % 2 == 1;
        self.vectors(inst.data, inst.result_dwords(), write(may_fail || leaves_a_half));
    }
}

fn leaves_a_half(transfer: Transfer) -> bool {
    transfer.half.is_some() && transfer.count % 2 == 1
}
