//! Types.

use std::num::NonZeroU32;

use naga::{ArraySize, Scalar, Span, StructMember, TypeInner, VectorSize};

use super::{Ty, Writer};
use crate::NumericClass;
use crate::back::forms::Form;
use crate::ir::Type;

pub const fn scalar_of(class: NumericClass) -> Scalar {
    match class {
        NumericClass::Float => Scalar::F32,
        NumericClass::Sint => Scalar::I32,
        NumericClass::Uint => Scalar::U32,
    }
}

/// The type of a word in a form.
pub const fn word_of(form: Form) -> Scalar {
    if matches!(form, Form::Float) { Scalar::F32 } else { Scalar::U32 }
}

pub fn member(name: &str, ty: Ty, binding: Option<naga::Binding>) -> StructMember {
    StructMember { name: Some(name.into()), ty, binding, offset: 0 }
}

/// Gives the members the offsets that WGSL does.
pub fn lay_out(module: &naga::Module, mut members: Vec<StructMember>) -> TypeInner {
    let mut layouts = naga::proc::Layouter::default();
    layouts.update(module.to_ctx()).expect("the sizes of arrays have been limited");
    let (mut end, mut alignment) = (0, naga::proc::Alignment::ONE);
    for member in &mut members {
        let layout = layouts[member.ty];
        member.offset = layout.alignment.round_up(end);
        (end, alignment) = (member.offset + layout.size, alignment.max(layout.alignment));
    }
    TypeInner::Struct { members, span: alignment.round_up(end) }
}

impl Writer<'_> {
    pub(super) fn declare_type(&mut self, inner: TypeInner) -> Ty {
        self.module.types.insert(naga::Type { name: None, inner }, Span::UNDEFINED)
    }

    /// A scalar, or a vector of up to four.
    pub(super) fn vector_type(&mut self, scalar: Scalar, count: usize) -> Ty {
        self.declare_type(match count {
            ..2 => TypeInner::Scalar(scalar),
            2 => TypeInner::Vector { size: VectorSize::Bi, scalar },
            3 => TypeInner::Vector { size: VectorSize::Tri, scalar },
            _ => TypeInner::Vector { size: VectorSize::Quad, scalar },
        })
    }

    /// 64 bits are a double or a pair of words: no integer has that many.
    pub(super) fn ty(&mut self, ty: Type, form: Form) -> Ty {
        match (ty, form) {
            (Type::Bool, _) => self.vector_type(Scalar::BOOL, 1),
            (Type::B64, Form::Float) => self.vector_type(Scalar::F64, 1),
            _ => self.vector_type(word_of(form), ty.word_count()),
        }
    }

    /// Without a length, it has that of its buffer. No array is empty.
    pub(super) fn array_type(&mut self, base: Ty, length: Option<u32>) -> Ty {
        let stride = self.module.types[base].inner.size(self.module.to_ctx());
        self.declare_type(TypeInner::Array { base, size: array_size(length), stride })
    }

    pub(super) fn struct_type(&mut self, name: String, members: Vec<StructMember>) -> Ty {
        let inner = lay_out(&self.module, members);
        self.module.types.insert(naga::Type { name: Some(name), inner }, Span::UNDEFINED)
    }
}

pub fn array_size(length: Option<u32>) -> ArraySize {
    length.map_or(ArraySize::Dynamic, |length| {
        ArraySize::Constant(NonZeroU32::new(length).unwrap_or(NonZeroU32::MIN))
    })
}
