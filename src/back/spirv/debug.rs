//! Debug printf, and the names and lines that debuggers show.

use rustc_hash::FxHashMap;

use super::Writer;
use super::section::{Id, Section};
use super::spec::{Spv, decoration, storage};
use crate::back::forms::Form;
use crate::debugging::{Listing, Style};
use crate::ir::{Class, Inst, Op, Type, Value};
use crate::{Binding, BindingKind};

/// The one instruction of `NonSemantic.DebugPrintf`.
const DEBUG_PRINTF: u32 = 1;
const UNKNOWN_LANGUAGE: u32 = 0;
/// An instruction has room for 256 KiB.
const MAX_TEXT_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Debug {
    /// The id of the instruction set, once it is used.
    pub printf: Option<Id>,
    /// Strings and the source, which come before the names.
    pub strings: Section,
    pub names: Section,
}

impl Writer<'_> {
    pub(super) fn print(&mut self, inst: &Inst) {
        let func = self.func;
        let Some(message) = func.debug.as_ref().and_then(|it| it.messages.get(inst.imm as usize))
        else {
            return self.unlowered(inst.op);
        };
        let set = self.debug.printf.unwrap_or_else(|| self.id());
        self.debug.printf = Some(set);
        let mut operands = vec![set, DEBUG_PRINTF, self.string(&message.format())];
        let void = self.ty(Type::Void, Form::Int);
        self.guarded(inst.args[0], |writer| {
            for (word, &(_, style)) in func.elements(inst.args[1]).zip(&message.words) {
                let form = if style == Style::Float { Form::Float } else { Form::Int };
                operands.push(writer.operand(word, form));
            }
            writer.emit_list(Spv::ExtInst, void, &operands);
        });
    }

    fn string(&mut self, text: &str) -> Id {
        let id = self.id();
        self.debug.strings.put_text(Spv::String, &[id], text, &[]);
        id
    }

    /// Writes the same code as without a listing, with a line and a name for each instruction.
    #[cold]
    pub(super) fn instructions_with_names(&mut self, listing: &Listing) {
        let (func, file) = (self.func, self.source(listing));
        for (value, inst) in func.iter() {
            let is_code = !matches!(inst.op.class(), Class::Constant | Class::Aggregate)
                && !matches!(inst.op, Op::Entry | Op::Merge | Op::Param | Op::Exit);
            let line = listing.find(func.offset(value));
            if let Some(line) = line.filter(|_| is_code) {
                self.line(value, inst, [file, line as u32 + 1, 0]);
            }
            let first_new = self.next_id;
            self.instruction(value, inst);
            if let Some((line, id)) = line.zip(self.id_of(value).filter(|&id| id >= first_new)) {
                let (offset, text) = &listing.lines[line];
                let mnemonic = text.split([' ', '(']).find(|word| !word.is_empty());
                let name = format!("{}_{}", mnemonic.unwrap_or(""), listing.place(*offset).trim());
                self.name(id, &name);
            }
        }
        self.name_variables(listing);
    }

    /// Gives the id of the file's name.
    fn source(&mut self, listing: &Listing) -> Id {
        let (file, text) = (self.string(&format!("{}.asm", listing.title)), listing.to_string());
        let (mut op, mut before) = (Spv::Source, &[UNKNOWN_LANGUAGE, 0, file][..]);
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(rest.floor_char_boundary(MAX_TEXT_BYTES));
            self.debug.strings.put_text(op, before, part, &[]);
            (op, before) = (Spv::SourceContinued, &[]);
        }
        file
    }

    /// A line holds to the end of its block, so an access under a guard needs it there too.
    fn line(&mut self, value: Value, inst: &Inst, place: [u32; 3]) {
        self.at = value;
        if self.guard.is_open() {
            self.pass_guard(value, inst);
        }
        self.code.put(Spv::Line, place);
        if inst.op.is_predicated() && inst.args[0] != Value::TRUE {
            self.guard.other.put(Spv::Line, place);
        }
    }

    fn name(&mut self, id: Id, name: &str) {
        self.debug.names.put_text(Spv::Name, &[id], &format!("{name:.256}"), &[]);
    }

    /// Reads back what has been declared, so that to declare costs nothing more without names.
    fn name_variables(&mut self, listing: &Listing) {
        let decorations = self.decorations.instructions(Spv::Decorate);
        let numbers: FxHashMap<_, _> =
            decorations.filter_map(|it| Some(((it[0], it[1]), *it.get(2)?))).collect();
        let bindings: FxHashMap<_, _> =
            self.interface.bindings.iter().map(|it| ((it.set, it.number), it)).collect();
        let name = |variable: &[u32]| {
            let (id, number) = (variable[1], |what| numbers.get(&(variable[1], what)).copied());
            let name = match variable[2] {
                storage::WORKGROUP => "lds".to_owned(),
                storage::PRIVATE => "private".to_owned(),
                storage::PUSH_CONSTANT => "constants".to_owned(),
                storage::INPUT => format!("input{}", number(decoration::LOCATION)?),
                storage::OUTPUT => format!("output{}", number(decoration::LOCATION)?),
                _ => {
                    let place = (number(decoration::DESCRIPTOR_SET)?, number(decoration::BINDING)?);
                    binding_name(bindings.get(&place)?, listing)
                }
            };
            Some((id, name))
        };
        let names: Vec<_> = self.globals.instructions(Spv::Variable).filter_map(name).collect();
        names.iter().for_each(|(id, name)| self.name(*id, name));
    }
}

fn binding_name(binding: &Binding, listing: &Listing) -> String {
    if let Some(registers) = binding.registers {
        let given = listing.names.iter().find(|(register, _)| *register == registers.first);
        return given.map_or(registers.first.to_string(), |(_, name)| name.clone());
    }
    let kind = match binding.kind {
        BindingKind::Constants => return "constants".into(),
        BindingKind::PageTable => return "page_table".into(),
        BindingKind::Gds => return "gds".into(),
        BindingKind::Image(_) => "image",
        BindingKind::Sampler(_) => "sampler",
        _ => "buffer",
    };
    format!("{kind}{}", binding.number)
}
