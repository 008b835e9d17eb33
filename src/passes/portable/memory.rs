//! Does without device addresses, fences, a subgroup's barrier and atomics of two signs on one word.

use super::{Context, Usage, builder_for, replace};
use crate::ir::{Access, AtomicOp, Flow, Function, Inst, Memory, Modes, Op, Update, Value};
use crate::module::Interface;
use crate::{Api, Binding, BindingKind, Error, Feature, NoteKind};

fn is_on_device(inst: &Inst) -> bool {
    inst.op.has_access() && Access::from_immediate(inst.imm).memory == Memory::Device
}

/// Whether a write may be seen through both a buffer's binding and the page table, or there is an
/// array of buffers that naga cannot write.
pub fn needs_pages_alone(func: &Function, interface: &Interface, api: Api) -> bool {
    let is_array = |binding: &Binding| matches!(binding.kind, BindingKind::Buffers { .. });
    if api != Api::WebGpu && interface.bindings.iter().any(is_array) {
        return true;
    }
    let paged = || func.iter().map(|(_, inst)| inst).filter(|inst| is_on_device(inst));
    let writes_pages = paged().any(|inst| inst.op != Op::Load);
    let usages = Usage::of(func, interface.bindings.len());
    paged().next().is_some()
        && interface.bindings.iter().zip(usages).any(|(binding, usage)| {
            !binding.kind.buffers().is_empty() && (usage.written || usage.read && writes_pages)
        })
}

/// Whether the workgroup's barrier cannot stand in for that of a subgroup.
pub fn needs_subgroup_barrier(func: &Function) -> bool {
    func.setup.threads() > func.setup.lanes
        && func.iter().any(|(_, inst)| inst.op == Op::WaveBarrier)
}

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    let changes = |inst: &Inst| {
        is_on_device(inst) || matches!(inst.op, Op::Atomic | Op::Fence | Op::WaveBarrier)
    };
    if !source.iter().any(|(_, inst)| changes(inst)) {
        return Ok(None);
    }
    let (b, modes, mut pages) = (builder_for(source), source.setup.modes, None);
    let can_store = modes != Modes::Vertex || cx.options.target.supports(Feature::VertexStores);
    replace(source, &b, |inst| {
        match inst.op {
            Op::WaveBarrier => return Ok(Some(b.op(Op::Barrier, &[]))),
            Op::Fence => {
                cx.note(NoteKind::NoFence, &b);
                return Ok(Some(Value::ENTRY));
            }
            op if !op.has_access() => return Ok(None),
            _ => {}
        }
        let (mut access, mut args) = (Access::from_immediate(inst.imm), inst.args);
        match access.memory {
            Memory::Device => {
                let place = *pages.get_or_insert_with(|| cx.bind(BindingKind::Pages, false));
                cx.interface.bindings[usize::from(place)].written |= inst.op != Op::Load;
                access.memory = Memory::Buffer(place);
                args[1] = (b.val::<u64>(args[1]).low() >> 2).value;
            }
            Memory::Buffer(place)
                if !can_store
                    && cx.interface.bindings[usize::from(place)].kind == BindingKind::Misses =>
            {
                args[0] = Value::FALSE;
            }
            _ => {}
        }
        let emit =
            |access: Access, args: &[Value]| b.emit(inst.op, inst.ty, args, access.to_immediate());
        Ok(Some(match (inst.op, access.atomic) {
            (Op::Atomic, AtomicOp::SMin | AtomicOp::SMax) => {
                let swap = Access { atomic: AtomicOp::CompareSwap, ..access };
                let (active, guess) = (b.val(args[0]), b.constant(inst.ty, 0));
                let update = Update::Native(access.atomic);
                update.retry(Flow::Divergent, active, guess, &[args[2]], |pending, new, old| {
                    emit(swap, &[pending.value, args[1], new, old])
                })
            }
            // WGSL's swap may fail for no reason and is tried again, but a helper's never succeeds.
            (Op::Atomic, AtomicOp::CompareSwap) if matches!(modes, Modes::Pixel(_)) => {
                args[0] = (b.val::<bool>(args[0]) & !b.is_helper()).value;
                emit(access, &args)
            }
            _ => emit(access, &args[..inst.operands().len()]),
        }))
    })?;
    Ok(Some(b.finish()))
}
