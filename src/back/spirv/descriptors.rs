//! The variables of bindings, which may be arrays of descriptors.

use super::Writer;
use super::section::Id;
use super::spec::{Spv, capability, decoration};
use crate::ir::Value;
use crate::{BindingKind, Feature};

impl Writer<'_> {
    /// Whether a binding of buffers is an array of them.
    pub(super) fn is_array(&self, place: u16) -> bool {
        self.interface.bindings[usize::from(place)].is_array()
    }

    /// Declares the variable of the binding at a place in the module's list.
    pub(super) fn descriptor(&mut self, place: u16, storage: u32, ty: Id, is_array: bool) -> Id {
        let binding = self.interface.bindings[usize::from(place)];
        let count = match binding.kind {
            BindingKind::Buffers { count, .. } => Some(count),
            _ => binding.registers.and_then(|registers| registers.count),
        };
        let whole = match count {
            _ if !is_array => ty,
            Some(count) => self.array_type(ty, count),
            None => {
                self.require(Feature::DescriptorIndexing, capability::RUNTIME_DESCRIPTOR_ARRAY);
                self.shared_type(Spv::TypeRuntimeArray, &[ty])
            }
        };
        let pointer_type = self.pointer_type(storage, whole);
        let variable = self.variable(storage, pointer_type);
        self.decorations.put(Spv::Decorate, [variable, decoration::DESCRIPTOR_SET, binding.set]);
        self.decorations.put(Spv::Decorate, [variable, decoration::BINDING, binding.number]);
        variable
    }

    /// A pointer along `path` into a descriptor, or into an element of an array of them.
    /// `indexing` is the capability that it takes to choose the element at run time.
    #[inline]
    pub(super) fn descriptor_pointer(
        &mut self,
        ty: Id,
        variable: Id,
        element: Option<Value>,
        indexing: u32,
        path: &[Id],
    ) -> Id {
        let Some(index) = element.map(|element| self.int(element)) else {
            let id = self.id();
            self.code.put_list(Spv::AccessChain, [ty, id, variable], path);
            return id;
        };
        let id = self.id();
        self.code.put_list(Spv::AccessChain, [ty, id, variable, index], path);
        if self.mark_non_uniform(id, element) {
            self.require(Feature::DescriptorIndexing, indexing);
        }
        id
    }

    /// Marks what comes from an element that lanes may disagree on. Gives whether it did.
    pub(super) fn mark_non_uniform(&mut self, id: Id, element: Option<Value>) -> bool {
        let varies = element.is_some_and(|element| self.func.constant(element).is_none());
        if varies {
            self.enable(capability::SHADER_NON_UNIFORM);
            self.decorations.put(Spv::Decorate, [id, decoration::NON_UNIFORM]);
        }
        varies
    }
}
