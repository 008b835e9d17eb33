//! SPIR-V as text.

use rspirv::binary::{Consumer, Disassemble, ParseAction, ParseState, parse_words};
use rspirv::dr::{Instruction, Loader, ModuleHeader};
use rspirv::spirv::Op;

pub fn disassemble(words: &[u32]) -> Result<String, ParseState> {
    let mut reader = Reader::default();
    parse_words(words, &mut reader)?;
    let mut module = reader.loader.module();
    module.execution_modes.extend(reader.modes);
    Ok(module.disassemble() + "\n")
}

/// Keeps `OpExecutionModeId` from rspirv's loader, which takes it for a function's instruction.
#[derive(Default)]
struct Reader {
    loader: Loader,
    modes: Vec<Instruction>,
}

impl Consumer for Reader {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, inst: Instruction) -> ParseAction {
        if inst.class.opcode != Op::ExecutionModeId {
            return self.loader.consume_instruction(inst);
        }
        self.modes.push(inst);
        ParseAction::Continue
    }
}
