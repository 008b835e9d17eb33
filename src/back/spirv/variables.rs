//! Global variables, each declared when it is first used.

use smallvec::SmallVec;

use super::Writer;
use super::section::Id;
use super::spec::{Spv, decoration, storage};
use crate::BindingKind;
use crate::ir::{Memory, Modes, Op, Value};

/// A variable that holds an array.
#[derive(Clone, Copy, Default)]
pub struct Array {
    pub variable: Id,
    /// That of a pointer to one element.
    pub pointer_type: Id,
    element: Id,
    /// The type of a buffer.
    pub block: Id,
}

#[derive(Default)]
pub struct Variables {
    pub all: SmallVec<[Id; 32]>,
    /// Each built-in with its variable.
    inputs: SmallVec<[(u32, Id); 6]>,
    shared: Array,
    private: Array,
    push_constants: Array,
    pub table: Option<super::uniforms::Table>,
    /// By binding.
    buffers: Vec<Buffer>,
    /// For each type of element, the type of a buffer of them.
    buffer_types: SmallVec<[(Id, Id); 4]>,
    /// From where on device memory may have been written, counting earlier rounds of a loop.
    pub first_write: Option<Value>,
}

#[derive(Clone, Default)]
struct Buffer {
    /// The one descriptor, seen as arrays of different elements.
    views: SmallVec<[Array; 2]>,
    written: bool,
    last_read: Option<Value>,
}

impl Writer<'_> {
    pub(super) fn variable(&mut self, storage: u32, pointer_type: Id) -> Id {
        let variable = self.global(Spv::Variable, pointer_type, [storage]);
        self.variables.all.push(variable);
        variable
    }

    /// The variable of a built-in that is an integer.
    pub(super) fn input(&mut self, which: u32, ty: Id) -> Id {
        if let Some(&(_, variable)) = self.variables.inputs.iter().find(|input| input.0 == which) {
            return variable;
        }
        let pointer_type = self.pointer_type(storage::INPUT, ty);
        let variable = self.variable(storage::INPUT, pointer_type);
        self.decorations.put(Spv::Decorate, [variable, decoration::BUILT_IN, which]);
        if matches!(self.func.setup.modes, Modes::Pixel(_)) {
            self.decorate(variable, decoration::FLAT, &[]);
        }
        self.variables.inputs.push((which, variable));
        variable
    }

    /// A memory as an array. Only a buffer can have elements of more than one word.
    #[inline]
    pub(super) fn array(&mut self, memory: Memory, element: Id, element_words: u32) -> Array {
        let variables = &self.variables;
        let known = match memory {
            Memory::Shared => Some(&variables.shared),
            Memory::Private => Some(&variables.private),
            Memory::PushConstants => Some(&variables.push_constants),
            Memory::Buffer(place) => (variables.buffers.get(usize::from(place)))
                .and_then(|buffer| buffer.views.iter().find(|view| view.element == element)),
            Memory::Gds | Memory::Device => None,
        };
        match known {
            Some(&array) if array.variable != 0 => array,
            _ => self.declare_array(memory, element, element_words),
        }
    }

    #[cold]
    fn declare_array(&mut self, memory: Memory, element: Id, element_words: u32) -> Array {
        let (setup, target) = (self.func.setup, &self.options.target);
        match memory {
            Memory::Shared => {
                let bytes = u64::from(setup.shared_words) * 4;
                let limit = target.shared_bytes_in(setup.modes);
                self.check_limit("bytes of shared memory", bytes, limit);
                let ty = self.array_type(element, setup.shared_words);
                self.variables.shared = self.array_variable(storage::WORKGROUP, ty, element);
                self.variables.shared
            }
            Memory::Private => {
                let ty = self.array_type(element, setup.private_words);
                self.variables.private = self.array_variable(storage::PRIVATE, ty, element);
                self.variables.private
            }
            Memory::PushConstants => {
                let bytes = self.interface.constants.push_range();
                let limit = target.push_constant_bytes;
                self.check_limit("bytes of push constants", bytes.end.into(), limit);
                let ty = self.array_type(element, bytes.len() as u32 / 4);
                let ty = self.block_type(ty, 4, bytes.start);
                let array = self.array_variable(storage::PUSH_CONSTANT, ty, element);
                self.variables.push_constants = array;
                array
            }
            Memory::Buffer(place) if usize::from(place) < self.interface.bindings.len() => {
                self.declare_view(place, element, element_words)
            }
            _ => {
                self.unlowered(self.func[self.at].op);
                Array::default()
            }
        }
    }

    /// SPIR-V has no empty array, though accesses that are never active may name one.
    pub(super) fn array_type(&mut self, element: Id, length: u32) -> Id {
        let length = self.word(length.max(1));
        self.new_type(Spv::TypeArray, &[element, length])
    }

    fn array_variable(&mut self, storage: u32, ty: Id, element: Id) -> Array {
        let whole = self.pointer_type(storage, ty);
        let variable = self.variable(storage, whole);
        Array { variable, pointer_type: self.pointer_type(storage, element), element, block: ty }
    }

    fn declare_view(&mut self, place: u16, element: Id, element_words: u32) -> Array {
        let known = self.variables.buffer_types.iter().find(|known| known.0 == element);
        let block = known.map(|known| known.1).unwrap_or_else(|| {
            let array = self.new_type(Spv::TypeRuntimeArray, &[element]);
            let block = self.block_type(array, 4 * element_words, 0);
            self.variables.buffer_types.push((element, block));
            block
        });
        let variable = self.descriptor(place, storage::STORAGE_BUFFER, block, self.is_array(place));
        let pointer_type = self.pointer_type(storage::STORAGE_BUFFER, element);
        let view = Array { variable, pointer_type, element, block };
        self.buffer(place).views.push(view);
        view
    }

    fn buffer(&mut self, place: u16) -> &mut Buffer {
        let (buffers, place) = (&mut self.variables.buffers, usize::from(place));
        if buffers.len() <= place {
            buffers.resize(self.interface.bindings.len().max(place + 1), Buffer::default());
        }
        &mut buffers[place]
    }

    pub(super) fn mark_read(&mut self, memory: Memory) {
        if let Memory::Buffer(place) = memory {
            self.buffer(place).last_read = Some(self.at);
        }
    }

    pub(super) fn mark_written(&mut self, memory: Memory) {
        match memory {
            Memory::Buffer(place) => self.buffer(place).written = true,
            Memory::PushConstants => return self.unlowered(Op::Store),
            Memory::Device => {}
            _ => return,
        }
        if self.variables.first_write.is_none() {
            let func = self.func;
            let outward = |&inner: &Value| (inner != Value::ENTRY).then(|| func[inner].region);
            let regions = std::iter::successors(Some(self.at), outward);
            let outermost_loop = regions.filter(|&region| func[region].op == Op::Loop).last();
            self.variables.first_write = outermost_loop.or(Some(self.at));
        }
    }

    /// Guest descriptors may overlap, so a write to one buffer may change any other.
    pub(super) fn decorate_buffers(&mut self) {
        let buffers = &self.variables.buffers;
        let first_write = self.variables.first_write;
        for (buffer, binding) in buffers.iter().zip(&self.interface.bindings) {
            // NVIDIA reads a `NonWritable` buffer through a cache that misses writes to an alias,
            // and moves the reads past them.
            let may_be_stale = first_write.is_some()
                && (self.func.setup.buffers_overlap || buffer.last_read > first_write)
                && matches!(binding.kind, BindingKind::Buffer { .. } | BindingKind::Buffers { .. });
            for view in &buffer.views {
                if !buffer.written && !may_be_stale {
                    self.decorations.put(Spv::Decorate, [view.variable, decoration::NON_WRITABLE]);
                }
                if first_write.is_some() {
                    self.decorations.put(Spv::Decorate, [view.variable, decoration::ALIASED]);
                }
            }
        }
        let used = buffers.iter().filter(|buffer| !buffer.views.is_empty()).count();
        self.check_limit("storage buffers", used as u64, self.options.target.max_storage_buffers);
    }
}
