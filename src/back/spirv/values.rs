//! The id of each IR value, in whichever form a use asks for.

use cranelift_entity::EntityRef;

use super::Writer;
use super::section::Id;
use super::spec::Spv;
use crate::back::forms::Form;
use crate::ir::{Class, Inst, Op, Type, Value};

#[derive(Clone, Copy, Default)]
pub struct Slot {
    id: Id,
    /// The form of `id`. Without one, the value has no id or is scattered.
    form: Option<Form>,
    /// The form of its words, if it exists only as those, from place `id` of the writer's list.
    scattered: Option<Form>,
    /// Whether it is known only once the open guard has closed.
    pub guarded: bool,
    cast_form: Option<Form>,
    /// The value in another form.
    cast: Id,
    /// The last instruction that `cast` dominates.
    cast_until: u32,
}

impl Writer<'_> {
    #[inline]
    pub(super) fn define(&mut self, value: Value, id: Id, form: Form) {
        let slot = &mut self.slots[value.index()];
        (slot.id, slot.form) = (id, Some(form));
    }

    /// Defines a vector or a 64-bit value by its words. Those that are never read may be 0.
    pub(super) fn define_words(&mut self, value: Value, words: &[Id], form: Form) {
        let slot = &mut self.slots[value.index()];
        (slot.id, slot.scattered) = (self.words.len() as u32, Some(form));
        self.words.extend_from_slice(words);
    }

    /// The id of a value that has one of its own.
    pub(super) fn id_of(&self, value: Value) -> Option<Id> {
        let slot = &self.slots[value.index()];
        slot.form.map(|_| slot.id)
    }

    /// Makes `value` another name for `source`.
    pub(super) fn alias(&mut self, value: Value, source: Value) {
        if self.slots[source.index()].id == 0 && !self.is_scattered(source) {
            self.operand(source, self.any_form(source));
        }
        self.slots[value.index()] = self.slots[source.index()];
    }

    /// The form that a value has without a cast.
    #[inline]
    pub(super) fn any_form(&self, value: Value) -> Form {
        let plain = if self.func[value].ty == Type::B64 { Form::Pair } else { Form::Int };
        self.slots[value.index()].form.unwrap_or(plain)
    }

    /// The id of a value in a form. It may write a cast, so call it before starting an instruction.
    #[inline]
    pub(super) fn operand(&mut self, value: Value, form: Form) -> Id {
        let slot = &self.slots[value.index()];
        if slot.form == Some(form) { slot.id } else { self.converted(value, form) }
    }

    /// The id of an integer or a boolean.
    #[inline]
    pub(super) fn int(&mut self, value: Value) -> Id {
        self.operand(value, Form::Int)
    }

    fn converted(&mut self, value: Value, form: Form) -> Id {
        let slot = self.slots[value.index()];
        if slot.cast_form == Some(form) && self.at.as_u32() <= slot.cast_until {
            return slot.cast;
        }
        let inst = &self.func[value];
        let (id, until) = if inst.op.class() == Class::Constant {
            let id = if inst.op == Op::Const {
                self.constant(inst.ty, form, inst.imm)
            } else {
                let ty = self.ty(inst.ty, form);
                self.global(Spv::Undef, ty, [])
            };
            if slot.form.is_none() {
                self.define(value, id, form);
                return id;
            }
            (id, u32::MAX)
        } else {
            (self.outside_guard(|writer| writer.cast(value, form)), self.flow.dominated_until)
        };
        let slot = &mut self.slots[value.index()];
        (slot.cast, slot.cast_form, slot.cast_until) = (id, Some(form), until);
        id
    }

    fn cast(&mut self, value: Value, form: Form) -> Id {
        let ty = self.func[value].ty;
        let type_id = self.ty(ty, form);
        let slot = self.slots[value.index()];
        let is_pair = ty == Type::B64 && self.any_form(value) == Form::Pair;
        if is_pair && form != Form::Pair && self.avoids_packing() {
            let integer = self.add_halves(value);
            return if form == Form::Int {
                integer
            } else {
                self.emit(Spv::Bitcast, type_id, [integer])
            };
        }
        if slot.form.is_some() {
            return self.emit(Spv::Bitcast, type_id, [slot.id]);
        }
        if slot.scattered.is_none() && self.func[value].op != Op::Vector {
            // Its instruction was refused.
            debug_assert!(self.error.is_some(), "{value} is used before it is written");
            return 0;
        }
        if ty == Type::B64 && form != Form::Pair {
            let pair = self.cast(value, Form::Pair);
            return self.emit(Spv::Bitcast, type_id, [pair]);
        }
        let element = if form == Form::Float { form } else { Form::Int };
        let mut words = [0; 4];
        let words = &mut words[..ty.word_count()];
        for (index, word) in words.iter_mut().enumerate() {
            *word = self.word_of(value, index, element);
        }
        self.emit_list(Spv::CompositeConstruct, type_id, words)
    }

    /// With subgroups of 16, lavapipe 26 overruns its stack on a cast from two words to 64 bits.
    pub(super) fn avoids_packing(&self) -> bool {
        let target = &self.options.target;
        target.lockstep_subgroups && target.subgroup_size == 16 && target.int64
    }

    /// The 64-bit integer of a pair, by arithmetic.
    fn add_halves(&mut self, pair: Value) -> Id {
        let (ty, shift) = (self.ty(Type::B64, Form::Int), self.word(32));
        let [low, high] = [0, 1].map(|half| {
            let word = self.word_of(pair, half, Form::Int);
            self.emit(Spv::UConvert, ty, [word])
        });
        let high = self.emit(Spv::ShiftLeftLogical, ty, [high, shift]);
        self.emit(Spv::IAdd, ty, [high, low])
    }

    /// One word of a value of any size.
    pub(super) fn word_of(&mut self, value: Value, index: usize, form: Form) -> Id {
        let inst = &self.func[value];
        match (inst.op, inst.ty) {
            (_, Type::B32) => self.operand(value, form),
            (Op::Const, _) if form == Form::Int => self.word((inst.imm >> (32 * index)) as u32),
            (Op::Vector | Op::Join, _) => self.operand(inst.args[index], form),
            _ => {
                let (id, found) = self.take_word(value, index);
                if found == form {
                    return id;
                }
                let ty = self.ty(Type::B32, form);
                self.emit(Spv::Bitcast, ty, [id])
            }
        }
    }

    /// One word of a vector or a 64-bit value, in the form that it has.
    pub(super) fn take_word(&mut self, value: Value, index: usize) -> (Id, Form) {
        let slot = self.slots[value.index()];
        if let Some(form) = slot.scattered {
            return (self.words[slot.id as usize + index], form);
        }
        let (whole, element) = match self.func[value].ty {
            Type::B64 => (Form::Pair, Form::Int),
            _ => (self.any_form(value), self.any_form(value)),
        };
        let (ty, whole) = (self.ty(Type::B32, element), self.operand(value, whole));
        (self.emit(Spv::CompositeExtract, ty, [whole, index as u32]), element)
    }

    pub(super) fn is_scattered(&self, value: Value) -> bool {
        self.slots[value.index()].scattered.is_some()
    }

    pub(super) fn extract(&mut self, value: Value, inst: &Inst) {
        let (id, form) = self.take_word(inst.args[0], inst.imm as usize);
        self.define(value, id, form);
    }
}
