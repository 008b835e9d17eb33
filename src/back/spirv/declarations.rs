//! Types and constants, each declared when it is first used.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Writer;
use super::section::{Id, head};
use super::spec::{Spv, capability, decoration};
use crate::Feature;
use crate::back::forms::Form;
use crate::ir::Type;

const TYPE_COUNT: usize = Type::Tuple as usize + 1;

pub struct Declared {
    /// By [`Type`] and [`Form`].
    value_types: [[Id; 3]; TYPE_COUNT],
    /// Where each shared type starts in the section of globals. A module has a few dozen at most.
    types: SmallVec<[u32; 32]>,
    /// By [`Type`] and [`Form`].
    zeros: [[Id; 3]; TYPE_COUNT],
    small_words: [Id; 65],
    words: FxHashMap<u32, Id>,
}

impl Default for Declared {
    fn default() -> Self {
        Self {
            value_types: <_>::default(),
            types: SmallVec::new(),
            zeros: <_>::default(),
            small_words: [0; 65],
            words: FxHashMap::default(),
        }
    }
}

impl Writer<'_> {
    /// The type of a value in one of its forms.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type, form: Form) -> Id {
        match self.declared.value_types[ty as usize][form as usize] {
            0 => self.declare_value_type(ty, form),
            id => id,
        }
    }

    #[inline]
    pub(super) fn word_type(&mut self) -> Id {
        self.ty(Type::B32, Form::Int)
    }

    #[cold]
    fn declare_value_type(&mut self, ty: Type, form: Form) -> Id {
        let id = match (ty, form) {
            (Type::Void | Type::Tuple, _) => self.shared_type(Spv::TypeVoid, &[]),
            (Type::Bool, _) => self.shared_type(Spv::TypeBool, &[]),
            (Type::B32, Form::Float) => self.shared_type(Spv::TypeFloat, &[32]),
            (Type::B32, _) => self.shared_type(Spv::TypeInt, &[32, 0]),
            (Type::B64, Form::Float) => {
                self.require(Feature::Float64, capability::FLOAT64);
                self.shared_type(Spv::TypeFloat, &[64])
            }
            (Type::B64, Form::Int) => {
                self.require(Feature::Int64, capability::INT64);
                self.shared_type(Spv::TypeInt, &[64, 0])
            }
            _ => {
                let element = self.ty(Type::B32, form);
                self.shared_type(Spv::TypeVector, &[element, ty.word_count() as u32])
            }
        };
        self.declared.value_types[ty as usize][form as usize] = id;
        id
    }

    /// The one type with these operands.
    pub(super) fn shared_type(&mut self, op: Spv, operands: &[u32]) -> Id {
        let head = head(op, operands.len() + 1);
        for &start in &self.declared.types {
            let words = &self.globals.0[start as usize..];
            if words[0] == head && words[2..].iter().zip(operands).all(|(a, b)| a == b) {
                return words[1];
            }
        }
        self.declared.types.push(self.globals.0.len() as u32);
        self.new_type(op, operands)
    }

    /// An array or a struct that is distinct from all others, so that it can be decorated.
    pub(super) fn new_type(&mut self, op: Spv, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.put_list(op, [id], operands);
        id
    }

    pub(super) fn pointer_type(&mut self, storage: u32, pointee: Id) -> Id {
        self.shared_type(Spv::TypePointer, &[storage, pointee])
    }

    /// A block whose only member is `array`, at a byte offset.
    pub(super) fn block_type(&mut self, array: Id, stride: u32, offset: u32) -> Id {
        let block = self.new_type(Spv::TypeStruct, &[array]);
        self.decorations.put(Spv::Decorate, [array, decoration::ARRAY_STRIDE, stride]);
        self.decorations.put(Spv::Decorate, [block, decoration::BLOCK]);
        self.decorations.put(Spv::MemberDecorate, [block, 0, decoration::OFFSET, offset]);
        block
    }

    /// A constant, a variable or an undefined value.
    #[inline]
    pub(super) fn global<const N: usize>(&mut self, op: Spv, ty: Id, operands: [u32; N]) -> Id {
        let id = self.id();
        self.globals.put_list(op, [ty, id], &operands);
        id
    }

    /// An unsigned 32-bit constant.
    #[inline]
    pub(super) fn word(&mut self, bits: u32) -> Id {
        match self.declared.small_words.get(bits as usize) {
            Some(0) | None => self.rare_word(bits),
            Some(&id) => id,
        }
    }

    fn rare_word(&mut self, bits: u32) -> Id {
        let ty = self.word_type();
        let id = match self.declared.small_words.get_mut(bits as usize) {
            Some(id) => id,
            None => self.declared.words.entry(bits).or_default(),
        };
        if *id != 0 {
            return *id;
        }
        *id = self.next_id;
        self.global(Spv::Constant, ty, [bits])
    }

    pub(super) fn zero(&mut self, ty: Type, form: Form) -> Id {
        if (ty, form) == (Type::B32, Form::Int) {
            return self.word(0);
        }
        if self.declared.zeros[ty as usize][form as usize] == 0 {
            let type_id = self.ty(ty, form);
            self.declared.zeros[ty as usize][form as usize] =
                self.global(Spv::ConstantNull, type_id, []);
        }
        self.declared.zeros[ty as usize][form as usize]
    }

    /// Declares a constant of the IR, which has shared equal ones already.
    pub(super) fn constant(&mut self, ty: Type, form: Form, bits: u64) -> Id {
        let type_id = self.ty(ty, form);
        let (low, high) = (bits as u32, (bits >> 32) as u32);
        match (ty, form) {
            (Type::Bool, _) if bits == 0 => self.global(Spv::ConstantFalse, type_id, []),
            (Type::Bool, _) => self.global(Spv::ConstantTrue, type_id, []),
            (Type::B64, Form::Pair) => {
                let words = [self.word(low), self.word(high)];
                self.global(Spv::ConstantComposite, type_id, words)
            }
            (Type::B64, _) => self.global(Spv::Constant, type_id, [low, high]),
            (_, Form::Int) if (low as usize) < self.declared.small_words.len() => self.word(low),
            _ => self.global(Spv::Constant, type_id, [low]),
        }
    }
}
