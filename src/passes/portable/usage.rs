//! Finds what a function really does with each binding.

use crate::ir::{Access, Function, ImageCall, Memory, Op};

/// WGSL declares all of this with a variable.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
    pub coherent: bool,
}

impl Usage {
    /// That of each of so many bindings, and then that of shared memory.
    pub fn of(func: &Function, bindings: usize) -> Vec<Self> {
        let mut all = vec![Self::default(); bindings + 1];
        for (_, inst) in func.iter() {
            let access = Access::from_immediate(inst.imm);
            let (place, coherent) = match access.memory {
                _ if inst.op.is_image_call() => (ImageCall::of(func, inst).image.into(), false),
                Memory::Buffer(place) if inst.op.has_access() => (place.into(), access.coherent),
                Memory::Shared if inst.op.has_access() => (bindings, false),
                _ => continue,
            };
            let usage: &mut Self = &mut all[place];
            let atomic = matches!(inst.op, Op::Atomic | Op::ImageAtomic);
            usage.read |= atomic || matches!(inst.op, Op::Load | Op::ImageLoad);
            usage.written |= atomic || matches!(inst.op, Op::Store | Op::ImageStore);
            usage.atomic |= atomic;
            usage.coherent |= coherent;
        }
        all
    }
}
