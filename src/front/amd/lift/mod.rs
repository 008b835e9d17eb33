//! Turns machine code into IR that does what a whole wave does.

mod alu;
mod atomic;
mod buffer;
mod control;
mod cross_lane;
mod data_share;
mod driver;
mod entry;
mod export;
mod flat;
mod image;
mod interpolate;
mod masked_writes;
mod masks;
mod pass_through;
mod patch;
mod print;
mod quads;
mod ray;
mod registers;
mod relative;
mod rings;
mod scalar_memory;
mod stream_out;
mod variables;
mod walk;

#[cfg(feature = "cli")]
pub use driver::{COPY_SHADER, disassemble, explore};
pub use driver::{Lifted, lift};

use super::flow::{Liveness, Needed, Step};
use super::isa::{Kind, Salu, Sgpr};
use super::probes::Probes;
use crate::ir::{Builder, Value};
use crate::note::Notes;
use crate::{Error, ErrorKind, NoteKind, Phase, Program};
use masked_writes::MaskedWrites;
use rings::{CopyShader, Ring};
use variables::{Variable, Variables};

struct Lifter<'b> {
    b: &'b Builder,
    program: &'b Program<'b>,
    /// That of a geometry program, and the ring that it reads.
    copy: Option<&'b CopyShader>,
    ring: Ring,
    probes: Option<&'b Probes<'b>>,
    variables: Variables,
    masked: MaskedWrites,
    /// The byte offset of the instruction being lifted.
    offset: u32,
    needed: Needed,
    notes: Notes,
    /// The lanes that hold a thread, and those of them that are no helpers. Folding knows a mask
    /// by its value, so each is made once.
    launched: Value,
    covered: Value,
    /// See [`Source::full_wave`](super::Source::full_wave).
    full_wave: bool,
    /// One past the highest vector register that an instruction names.
    vector_count: usize,
    /// Where the registers from there on are in private memory, once an index has reached them.
    unnamed_vgprs: Option<u32>,
    /// The address that the last instruction jumps to, if it takes one from registers.
    jump_target: Option<[Value; 2]>,
}

/// The error for a valid instruction that has no meaning on a host. The caller adds the place.
fn unsupported(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, Phase::Lift, reason)
}

impl<'b> Lifter<'b> {
    fn new(b: &'b Builder, program: &'b Program<'b>, liveness: &Liveness, flags: u32) -> Self {
        Self {
            b,
            program,
            copy: None,
            ring: Ring::default(),
            probes: None,
            variables: Variables::new(flags as usize),
            masked: MaskedWrites::new(),
            offset: 0,
            needed: Needed::default(),
            notes: Notes::default(),
            launched: Value::TRUE,
            covered: Value::TRUE,
            full_wave: false,
            vector_count: liveness.vector_count,
            unnamed_vgprs: None,
            jump_target: None,
        }
    }

    /// Lifts an instruction, less any jump that it makes.
    fn step(&mut self, step: &Step) -> Result<(), Error> {
        self.offset = self.program.offset(step.address);
        self.b.set_offset(self.offset);
        let kind = &step.inst.kind;
        if self.variables.get(Variable::bit(Sgpr::EXEC)) != self.masked.mask {
            self.settle_vgprs();
        }
        let outcome = match self.may_skip(kind) {
            true => self.unless_skipped(kind, |lifter| lifter.instruction(step)),
            false => self.instruction(step),
        };
        outcome.map_err(|error| error.at(self.offset).in_instruction(step.inst.mnemonic()))
    }

    fn instruction(&mut self, step: &Step) -> Result<(), Error> {
        let inst = &step.inst;
        match &inst.kind {
            Kind::Control(control) => self.control(step, control),

            Kind::Salu(_) if !self.needed.scc && !self.needed.scalar_result => Ok(()),
            Kind::Salu(salu) if let Salu::MoveRelative(relative) = salu.op => {
                self.relative_scalar_move(inst, salu, relative)
            }
            Kind::Salu(salu) if self.mask_instruction(inst, salu)? => Ok(()),
            Kind::Valu(valu) if let Some(relative) = inst.relative() => {
                self.relative_vector_move(valu, relative)
            }

            Kind::Salu(salu) => self.scalar_alu(salu, inst.signature()),

            Kind::Valu(valu) if cross_lane::is_cross_lane(valu.op) => self.cross_lane(valu),

            Kind::Valu(valu) => self.vector_alu(valu, inst.signature()),

            Kind::Ds(ds) => self.data_share(ds),

            Kind::Smem(smem) => self.scalar_memory(smem),
            Kind::Buffer(buffer) => self.buffer(buffer),
            Kind::Flat(flat) => self.flat(flat),

            Kind::Image(image) => self.image(image),

            Kind::Interp(interp) => self.interpolate(interp),
            Kind::Export(export) => self.export(export),
        }
    }

    /// Records that the instruction being lifted is approximated.
    fn note(&mut self, kind: NoteKind) {
        self.notes.add(kind, Some(self.offset));
    }
}
