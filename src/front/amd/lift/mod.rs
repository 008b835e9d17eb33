//! Turns machine code into IR that does what a whole wave does.

mod cross_lane;
mod entry;
mod registers;
mod variables;

use super::Source;
use super::isa::{Control, Instruction, Kind, decode};
use crate::ir::{Builder, Function};
use crate::note::Notes;
use crate::{Error, ErrorKind, GuestMemory, NoteKind, Phase, Program};
use variables::Variables;

pub struct Lifted {
    pub source: Source,
    pub func: Function,
    pub notes: Notes,
}

/// Which side results of an instruction may be read later.
#[derive(Clone, Copy, Default)]
pub(super) struct Needed {
    pub scc: bool,
    pub scalar_result: bool,
}

struct Lifter<'b> {
    b: &'b Builder,
    program: &'b Program<'b>,
    variables: Variables,
    /// The byte offset of the instruction being lifted.
    offset: u32,
    needed: Needed,
    notes: Notes,
}

pub fn lift(program: &Program, _memory: &dyn GuestMemory) -> Result<Lifted, Error> {
    let b = Builder::new(entry::setup(program)?, program.code.len() * 2);
    let needed = Needed { scc: true, scalar_result: true };
    let mut lifter = Lifter {
        b: &b,
        program,
        variables: Variables::new(0),
        offset: 0,
        needed,
        notes: Notes::default(),
    };
    lifter.enter();
    let mut instructions = Vec::new();
    loop {
        let offset = lifter.offset;
        let inst = decode(program.isa, &program.code[offset as usize / 4..])
            .map_err(|error| error.at(offset))?;
        instructions.push((offset, inst.row()));
        b.set_offset(offset);
        if matches!(inst.kind, Kind::Control(control) if control.op == Control::End) {
            break;
        }
        lifter
            .instruction(&inst)
            .map_err(|error| error.at(offset).in_instruction(inst.mnemonic()))?;
        lifter.offset += 4 * inst.words() as u32;
    }
    let notes = lifter.notes;
    let source = Source {
        isa: program.isa,
        stage: program.state.stage(),
        hash: 0,
        instruction_count: instructions.len(),
        guards: Vec::new(),
        instructions,
    };
    Ok(Lifted { source, func: b.finish(), notes })
}

/// The error for a valid instruction that has no meaning on a host. The caller adds the place.
fn unsupported(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, Phase::Lift, reason)
}

impl Lifter<'_> {
    /// Lifts an instruction, less any jump that it makes.
    fn instruction(&mut self, inst: &Instruction) -> Result<(), Error> {
        match &inst.kind {
            Kind::Control(control) if matches!(control.op, Control::Hint | Control::Wait) => Ok(()),

            Kind::Control(_) => Err(unsupported("control")),

            Kind::Salu(_) => Err(unsupported("salu")),

            Kind::Valu(valu) if cross_lane::is_cross_lane(valu.op) => {
                self.cross_lane(valu);
                Ok(())
            }

            Kind::Valu(_) => Err(unsupported("valu")),

            Kind::Ds(_) => Err(unsupported("ds")),

            Kind::Smem(_) => Err(unsupported("smem")),
            Kind::Buffer(_) => Err(unsupported("buffer")),
            Kind::Flat(_) => Err(unsupported("flat")),

            Kind::Image(_) => Err(unsupported("image")),

            Kind::Interp(_) | Kind::Export(_) => {
                Err(unsupported("a compute shader has no attributes or exports"))
            }
        }
    }

    /// Records that the instruction being lifted is approximated.
    fn note(&mut self, kind: NoteKind) {
        self.notes.add(kind, Some(self.offset));
    }
}
