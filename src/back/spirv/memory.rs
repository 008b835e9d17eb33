//! Loads, stores, atomics and barriers.

use smallvec::SmallVec;

use super::Writer;
use super::section::Id;
use super::spec::{Spv, capability, memory_access, scope, semantics, storage};
use crate::Feature;
use crate::back::forms::Form;
use crate::ir::{Access, AtomicOp, ImageCall, Inst, Memory, Modes, Op, Type, Value};

/// The scope that holds the whole dispatch. Only the Vulkan memory model has it, but on a device
/// where that is enabled, `Device` would take one more feature.
pub const DISPATCH_SCOPE: u32 = scope::QUEUE_FAMILY;

const INDEXING: u32 = capability::STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING;

/// Whether an instruction orders accesses between invocations.
#[inline]
pub fn is_ordered(inst: &Inst) -> bool {
    match inst.op {
        Op::Atomic | Op::ImageAtomic | Op::Barrier | Op::WaveBarrier | Op::Fence => true,
        Op::Load | Op::Store => Access::from_immediate(inst.imm).coherent,
        Op::ImageLoad | Op::ImageStore => ImageCall::is_coherent(inst),
        _ => false,
    }
}

impl Writer<'_> {
    pub(super) fn load(&mut self, value: Value, inst: &Inst) {
        let (access, [active, index, ..]) = (Access::from_immediate(inst.imm), inst.args);
        let flags = self.access_flags(access, memory_access::MAKE_POINTER_VISIBLE);
        self.mark_read(access.memory);
        let read = |writer: &mut Self, ty, form, word| {
            let pointer = writer.pointer(access.memory, index, word, ty, form);
            let (type_id, id) = (writer.ty(ty, form), writer.id());
            writer.code.put_list(Spv::Load, [type_id, id, pointer], &flags);
            writer.zero_if_inactive(id, ty, form)
        };
        self.guarded(active, |writer| {
            if writer.is_one_access(access.memory, index, inst.ty) {
                let form = writer.forms.of(value);
                let id = read(writer, inst.ty, form, 0);
                return writer.define(value, id, form);
            }
            let mut words = [0; 4];
            let (words, used) =
                (&mut words[..inst.ty.word_count()], writer.forms.used_words(value));
            for (word, id) in (0..).zip(words.iter_mut()).filter(|(word, _)| used >> word & 1 != 0)
            {
                *id = read(writer, Type::B32, Form::Int, word);
            }
            writer.define_words(value, words, Form::Int);
        });
    }

    pub(super) fn store(&mut self, inst: &Inst) {
        let (access, [active, index, data, _]) = (Access::from_immediate(inst.imm), inst.args);
        let flags = self.access_flags(access, memory_access::MAKE_POINTER_AVAILABLE);
        let ty = self.func[data].ty;
        self.mark_written(access.memory);
        self.guarded(active, |writer| {
            if writer.is_one_access(access.memory, index, ty) {
                let form = if ty == Type::B64 { Form::Pair } else { Form::Int };
                let data = writer.operand(data, form);
                let pointer = writer.pointer(access.memory, index, 0, ty, form);
                return writer.code.put_list(Spv::Store, [pointer, data], &flags);
            }
            for word in 0..ty.word_count() {
                let data = writer.word_of(data, word, Form::Int);
                let pointer =
                    writer.pointer(access.memory, index, word as u32, Type::B32, Form::Int);
                writer.code.put_list(Spv::Store, [pointer, data], &flags);
            }
        });
    }

    pub(super) fn atomic(&mut self, value: Value, inst: &Inst) {
        let (access, [active, index, data, expected]) =
            (Access::from_immediate(inst.imm), inst.args);
        let scope = match (access.memory, inst.ty) {
            (Memory::Shared, Type::B32) => scope::WORKGROUP,
            (Memory::Buffer(_) | Memory::Device, _) => DISPATCH_SCOPE,
            _ => return self.unlowered(inst.op),
        };
        if inst.ty == Type::B64 {
            self.require(Feature::BufferInt64Atomics, capability::INT64_ATOMICS);
        }
        self.mark_written(access.memory);
        let (scope, relaxed) = (self.word(scope), self.word(semantics::RELAXED));
        let (ty, data) = (self.ty(inst.ty, Form::Int), self.int(data));
        self.guarded(active, |writer| {
            let pointer = writer.pointer(access.memory, index, 0, inst.ty, Form::Int);
            let op = atomic_instruction(access.atomic);
            let id = if access.atomic == AtomicOp::CompareSwap {
                let expected = writer.int(expected);
                writer.emit(op, ty, [pointer, scope, relaxed, relaxed, data, expected])
            } else {
                writer.emit(op, ty, [pointer, scope, relaxed, data])
            };
            if writer.forms.used_words(value) != 0 {
                let id = writer.zero_if_inactive(id, inst.ty, Form::Int);
                writer.define(value, id, Form::Int);
            }
        });
    }

    pub(super) fn buffer_length(&mut self, value: Value, inst: &Inst) {
        let (place, ty) = (inst.imm as u16, self.word_type());
        let array = self.array(Memory::Buffer(place), ty, 1);
        let mut buffer = array.variable;
        if self.is_array(place) {
            let pointer_type = self.pointer_type(storage::STORAGE_BUFFER, array.block);
            buffer =
                self.descriptor_pointer(pointer_type, buffer, Some(inst.args[0]), INDEXING, &[]);
        }
        let id = self.emit(Spv::ArrayLength, ty, [buffer, 0]);
        self.define(value, id, Form::Int);
    }

    pub(super) fn clock(&mut self, value: Value) {
        self.require(Feature::SubgroupClock, capability::SHADER_CLOCK);
        let (ty, scope) = (self.ty(Type::Vec2, Form::Int), self.word(scope::SUBGROUP));
        let id = self.emit(Spv::ReadClock, ty, [scope]);
        self.define(value, id, Form::Int);
    }

    pub(super) fn barrier(&mut self, op: Op) {
        let order = semantics::ACQUIRE_RELEASE
            | semantics::MAKE_AVAILABLE
            | semantics::MAKE_VISIBLE
            | semantics::UNIFORM_MEMORY
            | semantics::IMAGE_MEMORY;
        if op == Op::Fence {
            let shared =
                if self.func.setup.shared_words > 0 { semantics::WORKGROUP_MEMORY } else { 0 };
            let operands = [self.word(DISPATCH_SCOPE), self.word(order | shared)];
            return self.code.put(Spv::MemoryBarrier, operands);
        }
        self.needs_whole_subgroup |= op == Op::WaveBarrier;
        let scope = self.word(if op == Op::Barrier { scope::WORKGROUP } else { scope::SUBGROUP });
        let order = self.word(match self.func.setup.modes {
            Modes::Hull(_) => order | semantics::OUTPUT_MEMORY,
            modes if modes.has_workgroups() => order | semantics::WORKGROUP_MEMORY,
            _ => order,
        });
        if op == Op::WaveBarrier && self.options.target.lockstep_subgroups {
            return self.code.put(Spv::MemoryBarrier, [scope, order]);
        }
        self.code.put(Spv::ControlBarrier, [scope, scope, order]);
    }

    /// The memory operands of a load or store. `publish` is what makes it coherent.
    fn access_flags(&mut self, access: Access, publish: u32) -> SmallVec<[u32; 3]> {
        let mut operands = SmallVec::from_buf_and_len([0; 3], 1);
        let in_buffer = matches!(access.memory, Memory::Buffer(_) | Memory::Device);
        if self.ordered && (in_buffer || access.memory == Memory::Shared) {
            operands[0] |= memory_access::NON_PRIVATE_POINTER;
        }
        if access.memory == Memory::Device {
            operands[0] |= memory_access::ALIGNED;
            operands.push(4);
        }
        if access.coherent && in_buffer {
            // Volatile keeps a loop that waits for another workgroup reading.
            operands[0] |= publish | memory_access::VOLATILE;
            operands.push(self.word(DISPATCH_SCOPE));
        }
        if operands[0] == 0 {
            operands.clear();
        }
        operands
    }

    /// Whether a value can be moved by one instruction, rather than word by word.
    fn is_one_access(&self, memory: Memory, index: Value, ty: Type) -> bool {
        match (memory, ty) {
            (_, Type::B32) | (Memory::Device, _) => true,
            // A device that checks bounds may drop all of a vector that is partly outside.
            (Memory::Buffer(_), Type::B64 | Type::Vec2 | Type::Vec4) => {
                !self.options.target.robust_buffer_access2
                    && self.func.possible_bits(index).is_multiple_of(ty.word_count() as u32)
            }
            _ => false,
        }
    }

    /// A pointer to a value that lies `word` words past `index`, and is aligned to its size.
    fn pointer(&mut self, memory: Memory, index: Value, word: u32, ty: Type, form: Form) -> Id {
        let pointee = self.ty(ty, form);
        if memory == Memory::Device {
            self.require(Feature::DeviceAddresses, capability::PHYSICAL_STORAGE_BUFFER_ADDRESSES);
            let is_integer = self.any_form(index) == Form::Int || self.avoids_packing();
            let bits = if is_integer { Form::Int } else { Form::Pair };
            let address = self.operand(index, bits);
            let pointer = self.pointer_type(storage::PHYSICAL_STORAGE_BUFFER, pointee);
            return self.emit(Spv::Bitcast, pointer, [address]);
        }
        let array = self.array(memory, pointee, ty.word_count() as u32);
        let element = self.element(index, word, ty.word_count().ilog2());
        if matches!(memory, Memory::Shared | Memory::Private) {
            return self.emit(Spv::AccessChain, array.pointer_type, [array.variable, element]);
        }
        let member = self.word(0);
        if self.func[index].ty == Type::B64 {
            let path = [array.variable, self.word_of(index, 1, Form::Int), member, element];
            let pointer = self.emit(Spv::AccessChain, array.pointer_type, path);
            let buffer = self.func.defined_by(Op::Join, index).map_or(index, |halves| halves[1]);
            if self.mark_non_uniform(pointer, Some(buffer)) {
                self.require(Feature::DescriptorIndexing, INDEXING);
            }
            return pointer;
        }
        self.emit(Spv::AccessChain, array.pointer_type, [array.variable, member, element])
    }

    /// `(index + word) >> shift`, where one of `word` and `shift` is zero.
    fn element(&mut self, index: Value, word: u32, shift: u32) -> Id {
        let (op, amount) = match (word, shift, self.func.constant(index)) {
            (0, 0, _) => return self.word_of(index, 0, Form::Int),
            (.., Some(index)) => return self.word((index as u32).wrapping_add(word) >> shift),
            (0, ..) => (Spv::ShiftRightLogical, shift),
            _ => (Spv::IAdd, word),
        };
        let (ty, operands) =
            (self.word_type(), [self.word_of(index, 0, Form::Int), self.word(amount)]);
        self.emit(op, ty, operands)
    }
}

pub const fn atomic_instruction(op: AtomicOp) -> Spv {
    match op {
        AtomicOp::Swap => Spv::AtomicExchange,
        AtomicOp::CompareSwap => Spv::AtomicCompareExchange,
        AtomicOp::Add => Spv::AtomicIAdd,
        AtomicOp::Sub => Spv::AtomicISub,
        AtomicOp::SMin => Spv::AtomicSMin,
        AtomicOp::UMin => Spv::AtomicUMin,
        AtomicOp::SMax => Spv::AtomicSMax,
        AtomicOp::UMax => Spv::AtomicUMax,
        AtomicOp::And => Spv::AtomicAnd,
        AtomicOp::Or => Spv::AtomicOr,
        AtomicOp::Xor => Spv::AtomicXor,
    }
}
