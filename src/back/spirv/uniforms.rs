//! Rows of constants: those of uniform buffers, and those of the function's own table.

use rustc_hash::FxHashMap;

use super::Writer;
use super::images::Handle;
use super::section::Id;
use super::spec::{Spv, capability, storage};
use crate::BindingKind;
use crate::back::forms::Form;
use crate::ir::{Inst, Op, Type, Value};

#[derive(Clone, Copy)]
pub struct Table {
    variable: Id,
    /// That of an element.
    ty: Id,
    /// Only one word of each row is ever read, so it holds only those.
    is_column: bool,
}

impl Writer<'_> {
    pub(super) fn uniform_row(&mut self, value: Value, inst: &Inst) {
        let ([row, element, ..], place) = (inst.args, inst.imm as u16);
        let Some(buffer) = self.known_handle(place).or_else(|| self.declare_uniform(place)) else {
            return self.unlowered(inst.op);
        };
        let element = self.is_array(place).then_some(element);
        let indexing = capability::UNIFORM_BUFFER_ARRAY_NON_UNIFORM_INDEXING;
        let (member, row) = (self.word(0), self.int(row));
        // Most rows are read for one word, which needs no vector.
        let (used, vector) = (self.forms.used_words(value), self.ty(Type::Vec4, Form::Float));
        if used.is_power_of_two() {
            let (word, ty) = (used.ilog2(), self.ty(Type::B32, Form::Float));
            let (pointer_type, path) =
                (self.pointer_type(storage::UNIFORM, ty), [member, row, self.word(word)]);
            let pointer =
                self.descriptor_pointer(pointer_type, buffer.variable, element, indexing, &path);
            let id = self.emit(Spv::Load, ty, [pointer]);
            return self.define_words(value, &[id; 4], Form::Float);
        }
        let pointer =
            self.descriptor_pointer(buffer.ty, buffer.variable, element, indexing, &[member, row]);
        let id = self.emit(Spv::Load, vector, [pointer]);
        self.define(value, id, Form::Float);
    }

    /// Its handle has the type of a pointer to a row.
    fn declare_uniform(&mut self, place: u16) -> Option<Handle> {
        let (BindingKind::UniformBuffer { bytes } | BindingKind::ClassInstances { bytes }) =
            self.interface.bindings.get(usize::from(place))?.kind
        else {
            return None;
        };
        let row = self.ty(Type::Vec4, Form::Float);
        let rows = self.array_type(row, bytes / 16);
        let block = self.block_type(rows, 16, 0);
        let variable = self.descriptor(place, storage::UNIFORM, block, self.is_array(place));
        let ty = self.pointer_type(storage::UNIFORM, row);
        Some(self.keep_handle(place, Handle::new(variable, ty)))
    }

    pub(super) fn table_row(&mut self, value: Value, inst: &Inst) {
        let Table { variable, ty, is_column } =
            self.variables.table.unwrap_or_else(|| self.declare_table());
        let (pointer_type, row) = (self.pointer_type(storage::PRIVATE, ty), self.int(inst.args[0]));
        let pointer = self.emit(Spv::AccessChain, pointer_type, [variable, row]);
        let id = self.emit(Spv::Load, ty, [pointer]);
        match is_column {
            true => self.define_words(value, &[id; 4], Form::Int),
            false => self.define(value, id, Form::Int),
        }
    }

    fn declare_table(&mut self) -> Table {
        let func = self.func;
        let reads = func.iter().filter(|(_, inst)| inst.op == Op::TableRow);
        let used = reads.fold(0, |used, (read, _)| used | self.forms.used_words(read));
        let is_column = used.is_power_of_two();
        let row_type = self.ty(if is_column { Type::B32 } else { Type::Vec4 }, Form::Int);
        let mut declared = FxHashMap::default();
        let constant_row = |row: &[u32; 4]| {
            if is_column {
                return self.word(row[used.ilog2() as usize]);
            }
            *declared.entry(*row).or_insert_with(|| {
                let words = row.map(|word| self.word(word));
                self.global(Spv::ConstantComposite, row_type, words)
            })
        };
        let rows: Vec<_> = func.table.iter().map(constant_row).collect();
        let (ty, contents) = (self.array_type(row_type, rows.len() as u32), self.id());
        self.globals.put_list(Spv::ConstantComposite, [ty, contents], &rows);
        let pointer_type = self.pointer_type(storage::PRIVATE, ty);
        let variable = self.global(Spv::Variable, pointer_type, [storage::PRIVATE, contents]);
        self.variables.all.push(variable);
        *self.variables.table.insert(Table { variable, ty: row_type, is_column })
    }
}
