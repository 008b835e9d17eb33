//! What code shows of the state that it runs under.
//!
//! It sees each instruction once, and follows no loop round. Its findings are good guesses about
//! compiled code, and never decide what an instruction means.

mod sweep;
mod values;
mod wave;

use std::collections::{BTreeMap, BTreeSet};

use sweep::{branch_target, falls_through, sweep};
pub use sweep::{drop_padding, ends_alone, needs_neo};
pub use values::{Entry, Reading};
use values::{Known, Values};

use super::binary::{Binary, MERGED_SGPRS};
use crate::front::amd::isa::{
    Access, BufferInst, Control, Ds, ExportInst, ExportTarget, Instruction, Interp, InterpInst,
    Kind, Operand, Segment, Sgpr,
};
use crate::{Isa, Stage, WaveSize};

/// The most SGPRs that follow the user data: three group ids, the group's size and the scratch.
const MAX_SYSTEM_SGPRS: u8 = 5;

/// The fields of `s_sendmsg`.
const MESSAGE_MASK: u16 = 15;
const MESSAGE_GS: u16 = 2;
const GS_EMIT: u16 = 2 << 4;

/// What the exports to one target have in common.
#[derive(Clone, Copy, Default)]
pub struct Exported {
    pub mask: u8,
    /// The export format that its 16-bit pairs were packed for, if it is compressed.
    pub packed: Option<u32>,
}

#[derive(Default)]
pub struct Survey {
    /// How the code uses the registers that it reads before it writes them.
    pub entry: Entry,
    pub colors: [Exported; 8],
    pub depth: Exported,
    pub positions: [Exported; 4],
    pub exports_primitive: bool,
    /// The entry SGPR that goes to M0 for interpolation: the first one after the user data.
    pub primitive_mask: Option<u8>,
    /// One past the last entry VGPR that is a barycentric coordinate.
    pub barycentrics_end: u8,
    /// A bit for each attribute that is read, and for each that is read as f16.
    pub attributes: u32,
    pub half_attributes: u32,
    /// The highest constant offset into the LDS, if that is used.
    pub lds_offset: Option<u32>,
    pub reads_lds: bool,
    /// The same for the scratch segment.
    pub scratch_offset: Option<u32>,
    pub has_barrier: bool,
    /// The entry SGPR pair that it calls: a vertex program's fetch shader.
    pub callee: Option<Call>,
    /// How many instructions emit a vertex.
    pub emits: u32,
    /// How many words the stores with an entry SGPR as their offset cover: a hull program's factors.
    pub factors: u32,
    /// The instruction plus constant scalar offsets of the loads from a ring, which have `glc` and `slc`.
    pub ring_loads: BTreeSet<u32>,
    /// The instruction offsets of the stores to one.
    pub ring_stores: BTreeSet<u32>,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub target: u8,
    pub link: Sgpr,
}

/// The wave size that RDNA code was compiled for, if it shows.
pub fn wave_size(binary: &Binary) -> Option<WaveSize> {
    let halves = std::iter::once(&binary.code).chain(&binary.back);
    wave::size(halves.flat_map(|code| sweep(binary.isa, code).instructions).map(|(_, inst)| inst))
}

impl Survey {
    /// Of a program, with its back half but not its copy shader.
    pub fn of_program(binary: &Binary, wave: WaveSize) -> Self {
        let has_copy = binary.isa != Isa::Rdna2 && binary.stage == Stage::Geometry;
        let back = binary.back.iter().filter(|_| !has_copy);
        Self::new(binary, wave, std::iter::once(&binary.code).chain(back).map(Vec::as_slice))
    }

    /// Of some of the code of `binary`.
    pub fn new<'a>(
        binary: &Binary,
        wave: WaveSize,
        parts: impl IntoIterator<Item = &'a [u32]>,
    ) -> Self {
        let system =
            if binary.max_user_sgprs() > 16 { MERGED_SGPRS as u8 } else { MAX_SYSTEM_SGPRS };
        let (mut survey, mut values) =
            (Self::default(), Values::new(wave, binary.max_user_sgprs() as u8 + system));
        for code in parts {
            let (mut arriving, mut falls_to) = (BTreeMap::new(), Some(0));
            for placed @ (at, inst) in sweep(binary.isa, code).instructions {
                if let Some(written) = arriving.remove(&at) {
                    let is_join = falls_to == Some(at);
                    values.written = if is_join { values.written | written } else { written };
                }
                survey.visit(&inst, &values);
                values.step(&inst);
                if let Some(target) = branch_target(&placed) {
                    let written = arriving.entry(target).or_default();
                    *written = *written | values.written;
                }
                falls_to = falls_through(&inst).then_some(at + inst.words());
            }
        }
        Self { entry: values.entry, ..survey }
    }

    fn visit(&mut self, inst: &Instruction, values: &Values) {
        let raise =
            |highest: &mut Option<u32>, offset: u32| *highest = (*highest).max(Some(offset));
        match &inst.kind {
            Kind::Export(export) => self.export(export, values),
            Kind::Interp(interp) => self.interpolation(interp, values),
            Kind::Buffer(buffer) => self.buffer(buffer, values),
            Kind::Ds(ds) => match ds.op {
                Ds::Swizzle | Ds::Permute | Ds::BackwardPermute | Ds::Nop => {}
                _ if ds.gds => {}
                Ds::Read2(_) | Ds::Write2(_) | Ds::Swap2(_) => {
                    raise(&mut self.lds_offset, 0);
                    self.reads_lds |= ds.op.result_dwords() > 0;
                }
                _ => {
                    raise(&mut self.lds_offset, ds.offset.into());
                    self.reads_lds |= ds.op.result_dwords() > 0;
                }
            },
            Kind::Flat(flat) if flat.segment == Segment::Scratch => {
                raise(&mut self.scratch_offset, flat.offset.unsigned_abs().into());
            }
            Kind::Control(control) => match (control.op, control.dst) {
                (Control::Barrier, _) => self.has_barrier = true,
                (Control::SendMessage, _) => {
                    let message = control.immediate & (MESSAGE_MASK | GS_EMIT);
                    self.emits += u32::from(message == MESSAGE_GS | GS_EMIT);
                }
                (Control::SwapPc, Some(link)) => {
                    let target = values.of(control.src[0], 0).entry_sgpr();
                    self.callee = self.callee.or(target.map(|target| Call { target, link }));
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn export(&mut self, export: &ExportInst, values: &Values) {
        let exported = match export.target {
            ExportTarget::Color(index) => &mut self.colors[usize::from(index)],
            ExportTarget::Depth => &mut self.depth,
            ExportTarget::Position(index) if index < 4 => &mut self.positions[usize::from(index)],
            ExportTarget::Primitive => return self.exports_primitive = true,
            _ => return,
        };
        exported.mask |= export.enable;
        if export.compressed {
            let sources = (0..4).filter_map(|index| export.component(index));
            let mut formats = sources.filter_map(|it| match values.of(Operand::Vector(it), 0) {
                Known::Packed(format) => Some(format),
                _ => None,
            });
            exported.packed = formats.next().or(exported.packed).or(Some(values::FP16));
        }
    }

    fn interpolation(&mut self, interp: &InterpInst, values: &Values) {
        let mask = values.of(Operand::Scalar(Sgpr::M0), 0).entry_sgpr();
        self.primitive_mask = self.primitive_mask.or(mask);
        let attribute = 1u32.checked_shl(interp.attribute.into()).unwrap_or(0);
        self.attributes |= attribute;
        if !matches!(interp.op, Interp::P1 | Interp::P2 | Interp::Mov) {
            self.half_attributes |= attribute;
        }
        if let Known::Vgpr(register) = values.of(interp.src, 0) {
            let to_end = if matches!(interp.op, Interp::P2 | Interp::P2Half) { 1 } else { 2 };
            self.barycentrics_end = self.barycentrics_end.max(register.saturating_add(to_end));
        }
    }

    fn buffer(&mut self, buffer: &BufferInst, values: &Values) {
        let offset = u32::from(buffer.offset);
        if buffer.lds {
            self.lds_offset.get_or_insert(0);
        }
        let is_ring = buffer.cache.glc && buffer.cache.slc;
        if is_ring && matches!(buffer.op, Access::Store(_)) {
            self.ring_stores.insert(offset);
        }
        match (buffer.op, values.of(buffer.soffset, 0)) {
            (Access::Store(transfer), Known::Sgpr(_, 1)) => {
                self.factors = self.factors.max(offset / 4 + u32::from(transfer.dwords()));
            }
            (Access::Load(_), Known::Constant(scalar)) if is_ring => {
                self.ring_loads.insert(offset.wrapping_add(scalar));
            }
            _ => {}
        }
    }
}
