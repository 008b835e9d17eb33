//! Raw and structured buffers, shared memory, atomics and barriers.

use super::Lifter;
use super::declarations::Array;
use super::operands::ZEROS;
use super::resources::Named;
use crate::front::dxbc::Rule;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::opcode::Opcode;
use crate::front::dxbc::operand::{File, Operand};
use crate::front::dxbc::range::Shape;
use crate::ir::{Access, AtomicOp, Bool, Memory, Op, Type, U32, Value};
use crate::{NoteKind, Stage};

/// No buffer has this many words, and a byte address of it still fits 32 bits.
const PAST_ANY_BUFFER: u32 = (1 << 30) - 1024;

/// A buffer or a `g#`, as an array of words or of structures.
#[derive(Clone, Copy)]
struct Store<'a> {
    access: Access,
    /// The buffer's place in an array of them.
    element: Option<U32<'a>>,
    start: u32,
    /// The words of a structure.
    stride: Option<u32>,
    /// How many words or structures it has. There is none where the device checks.
    length: Option<U32<'a>>,
}

impl<'a> Store<'a> {
    /// What the IR's memory operations take as the index of a word.
    fn index(&self, word: U32<'a>) -> Value {
        self.element.map_or((word + self.start).value, |element| word.join(element).value)
    }

    fn emit(&self, op: Op, ty: Type, active: Bool, word: U32<'a>, data: &[Value]) -> Value {
        let mut operands = [active.value, self.index(word), Value::ZERO, Value::ZERO];
        operands[2..2 + data.len()].copy_from_slice(data);
        word.builder.emit(op, ty, &operands[..2 + data.len()], self.access.to_immediate())
    }
}

/// The atomic that an opcode does.
const fn atomic_of(opcode: Opcode) -> Option<AtomicOp> {
    use Opcode::*;
    Some(match opcode {
        AtomicAnd | ImmAtomicAnd => AtomicOp::And,
        AtomicOr | ImmAtomicOr => AtomicOp::Or,
        AtomicXor | ImmAtomicXor => AtomicOp::Xor,
        AtomicIAdd | ImmAtomicIAdd => AtomicOp::Add,
        AtomicIMax | ImmAtomicIMax => AtomicOp::SMax,
        AtomicIMin | ImmAtomicIMin => AtomicOp::SMin,
        AtomicUMax | ImmAtomicUMax => AtomicOp::UMax,
        AtomicUMin | ImmAtomicUMin => AtomicOp::UMin,
        AtomicCmpStore | ImmAtomicCmpExch => AtomicOp::CompareSwap,
        ImmAtomicExch => AtomicOp::Swap,
        _ => return None,
    })
}

impl<'a> Lifter<'a> {
    pub(super) fn memory(&mut self, instruction: &Instruction) {
        use Opcode::*;
        let opcode = instruction.opcode;
        match opcode {
            Sync => self.sync(instruction),
            BufInfo => self.buffer_size(),
            ImmAtomicAlloc | ImmAtomicConsume => self.count(opcode),
            LdRaw | LdRawS | LdStructured | LdStructuredS => self.load(opcode),
            _ => {
                let is_shared = self.operands[opcode.destinations()].file == File::Shared;
                self.keep_in_step(is_shared);
                match atomic_of(opcode) {
                    Some(atomic) => self.atomic(atomic, opcode.destinations()),
                    None => self.store(opcode == StoreStructured),
                }
                self.keep_in_step(is_shared);
            }
        }
    }

    /// With a barrier on each side of every write, no thread can run ahead of another's access.
    fn keep_in_step(&mut self, is_shared: bool) {
        if is_shared && self.settings.lock_step && self.declared.setup.threads() > 1 {
            self.rules.add(Rule::LockStep);
            self.b.op(Op::Barrier, &[]);
        }
    }

    fn sync(&mut self, instruction: &Instruction) {
        let [threads, global] = [11, 14].map(|bit| instruction.controls(bit, 1) != 0);
        // For a view that is not coherent, even the global fence reaches only the group.
        if !threads || global && self.declared.has_coherent_views {
            self.b.op(Op::Fence, &[]);
        }
        if threads && self.is_in(Stage::Compute) {
            self.b.op(Op::Barrier, &[]);
        }
    }

    /// `is_structured` says what the instruction takes the operand for. An atomic takes either.
    fn store_of(
        &mut self,
        operand: &Operand,
        is_structured: Option<bool>,
        writes: bool,
    ) -> Option<Store<'a>> {
        let store = if operand.file == File::Shared {
            let Some(&Array { start, length, stride }) =
                self.declared.shared.get(&operand.indices[0].offset)
            else {
                self.undeclared(operand);
                return None;
            };
            let (access, length) = (Access::new(Memory::Shared), Some(self.b.lit(length)));
            Store { access, element: None, start, stride, length }
        } else {
            let named = self.resource(operand)?;
            let store = self.buffer(&named, writes)?;
            let device_checks =
                self.options.target.robust_buffer_access2 && is_structured.is_some();
            Store { length: store.length.filter(|_| !device_checks), ..store }
        };
        if is_structured.is_some_and(|wanted| wanted != store.stride.is_some()) {
            self.invalid("it mixes up raw and structured memory");
        }
        Some(store)
    }

    fn buffer(&mut self, named: &Named<'a>, writes: bool) -> Option<Store<'a>> {
        let Named { range, element, .. } = *named;
        let stride = match range.shape {
            Shape::Raw => None,
            Shape::Structured { stride } => Some(stride / 4),
            _ => {
                self.wrong_kind(named);
                return None;
            }
        };
        let place = if writes { self.written_place(named) } else { self.place(named) };
        let coherent = range.coherent || range.ordered;
        let access = Access { coherent, ..Access::new(Memory::Buffer(place)) };
        let operands = [element.map_or(Value::ZERO, |it| it.value)];
        let words: U32 =
            self.b.val(self.b.emit(Op::BufferLength, Type::B32, &operands, place.into()));
        let length = Some(words.binary(Op::UDiv, stride.unwrap_or(1)));
        Some(Store { access, element, start: 0, stride, length })
    }

    /// The word at a byte offset in a structure, and whether it and `more` after it are in range.
    /// Raw memory has no structures.
    fn locate(
        &mut self,
        store: &Store<'a>,
        structure: U32<'a>,
        word: U32<'a>,
        more: u32,
    ) -> (Bool<'a>, U32<'a>) {
        let (index, stride) = store.stride.map_or((word, 1), |stride| (structure, stride));
        let (inside, index) = match store.length {
            Some(length) if store.stride.is_none() => {
                (self.is_in_range(index + more, length), index)
            }
            Some(length) => (self.is_in_range(index, length), index),
            None if store.stride.is_none() => (self.b.lit(true), index.min(PAST_ANY_BUFFER)),
            None => (self.b.lit(true), index.min(PAST_ANY_BUFFER / stride)),
        };
        self.rules.add(Rule::OutOfRange);
        match store.stride {
            Some(stride) => (inside & (word + more).lt(stride), index * stride + word),
            None => (inside, index),
        }
    }

    /// The structure and the word in it that the sources from `at` on name.
    fn address(&mut self, at: usize, is_structured: bool) -> (U32<'a>, U32<'a>) {
        (self.scalar(at), self.scalar(at + usize::from(is_structured)) >> 2)
    }

    fn load(&mut self, opcode: Opcode) {
        let (b, resource) = (self.b, &self.operands[self.operands.len() - 1]);
        let is_structured = matches!(opcode, Opcode::LdStructured | Opcode::LdStructuredS);
        let Some(store) = self.store_of(resource, Some(is_structured), false) else { return };
        let (structure, word) = self.address(opcode.destinations(), is_structured);
        let wanted =
            self.operands[0].written().fold(0u8, |mask, at| mask | 1 << resource.component(at));
        let mut words = ZEROS;
        if !is_structured && store.access.memory != Memory::Shared {
            // Each word of a raw buffer is in range or not on its own. Word 0 always is.
            for at in super::operands::components(wanted) {
                let (inside, word) = self.locate(&store, structure, word + at as u32, 0);
                let loaded =
                    store.emit(Op::Load, Type::B32, b.lit(true), inside.select(word, 0), &[]);
                words[at] = inside.select::<u32>(b.val::<u32>(loaded), 0).value;
            }
        } else if wanted != 0 {
            let (low, high) = (wanted.trailing_zeros(), wanted.ilog2());
            let (inside, word) = self.locate(&store, structure, word + low, high - low);
            let loaded =
                store.emit(Op::Load, Type::words((high - low) as usize + 1), inside, word, &[]);
            for at in super::operands::components(wanted) {
                words[at] = b.extract(loaded, at - low as usize);
            }
        }
        self.write_swizzled(resource, |component| words[component]);
        if opcode.destinations() == 2 {
            self.write_mapped_buffer_status();
        }
    }

    /// Vulkan cannot say whether a page of a buffer is there.
    pub(super) fn write_mapped_buffer_status(&mut self) {
        if self.operands[1].file != File::Null {
            self.note(NoteKind::BufferResidency);
        }
        self.write(1, [self.b.lit(1u32).value; 4]);
    }

    fn store(&mut self, is_structured: bool) {
        let target = &self.operands[0];
        let Some(store) = self.store_of(target, Some(is_structured), true) else { return };
        let (structure, word) = self.address(1, is_structured);
        let data = self.source(self.operands.len() - 1, target.mask);
        let is_whole = is_structured || store.access.memory == Memory::Shared;
        if is_whole && matches!(target.mask, 1 | 3 | 7 | 15) {
            let count = target.mask.count_ones();
            let (inside, word) = self.locate(&store, structure, word, count - 1);
            store.emit(
                Op::Store,
                Type::Void,
                inside,
                word,
                &[self.b.vector(&data[..count as usize])],
            );
            return;
        }
        for at in target.written() {
            let (inside, word) = self.locate(&store, structure, word + at as u32, 0);
            store.emit(Op::Store, Type::Void, inside, word, &[data[at]]);
        }
    }

    /// `at` is the place of the operand that names the memory.
    fn atomic(&mut self, atomic: AtomicOp, at: usize) {
        let (target, last) = (&self.operands[at], self.operands.len() - 1);
        // The value to compare with comes before the one to store.
        let data = [last, at + 2].map(|at| self.scalar(at).value);
        let data = &data[..1 + usize::from(atomic == AtomicOp::CompareSwap)];
        let typed = (target.file != File::Shared).then(|| self.resource(target)).flatten();
        let old = match typed.filter(|named| matches!(named.range.shape, Shape::Typed(_))) {
            Some(named) => self.texel_atomic(&named, atomic, at + 1, data),
            None => self.store_of(target, None, true).map(|mut store| {
                let address = self.source(at + 1, 3).map(|word| self.b.val::<u32>(word));
                let offset = address[usize::from(store.stride.is_some())];
                let (inside, word) = self.locate(&store, address[0], offset >> 2, 0);
                store.access.atomic = atomic;
                store.emit(Op::Atomic, Type::B32, inside, word, data)
            }),
        };
        if let (Some(old), 1) = (old, at) {
            self.write(0, [old; 4]);
        }
    }

    /// Allocating gives the counter's old value, and consuming its new one.
    fn count(&mut self, opcode: Opcode) {
        let Some(named) = self.resource(&self.operands[1]) else { return };
        if self.operands[1].file != File::Uav {
            return self.wrong_kind(&named);
        }
        let (b, element) = (self.b, named.element);
        let access = Access::atomic(Memory::Buffer(self.counter_place(&named)), AtomicOp::Add);
        let counter = Store { access, element, start: 0, stride: None, length: None };
        let step = b.lit(if opcode == Opcode::ImmAtomicAlloc { 1 } else { u32::MAX });
        let old: U32 =
            b.val(counter.emit(Op::Atomic, Type::B32, b.lit(true), b.lit(0), &[step.value]));
        self.write(0, [if opcode == Opcode::ImmAtomicAlloc { old } else { old + step }.value; 4]);
    }

    /// In bytes, structures or texels.
    fn buffer_size(&mut self) {
        let Some(named) = self.resource(&self.operands[1]) else { return };
        let size = match named.range.shape {
            Shape::Typed(_) => self.texel_count(&named),
            _ => self
                .buffer(&named, false)
                .and_then(|store| Some(store.length? * if store.stride.is_some() { 1 } else { 4 })),
        };
        if let Some(size) = size {
            self.write(0, [size.value; 4]);
        }
    }
}
