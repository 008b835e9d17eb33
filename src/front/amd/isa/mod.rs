//! The instruction sets: opcode table, decoder and disassembler.
