//! The further passes for a target that is not Vulkan's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowered, lower_as, tidy};
use crate::ir::{Function, Op, Value};
use crate::passes::portable::{
    Context, arithmetic, arrays, barycentrics, images, lacks, memory, pixel, texels, vertex,
};
use crate::{Binding, Error, Feature, Key, Modes, Options, Shader};

type Pass = fn(&Function, &mut Context) -> Result<Option<Function>, Error>;

/// Each may give operations that a later one lowers.
const PASSES: [(&str, Pass); 8] = [
    ("barycentrics", barycentrics::lower),
    ("arrays", arrays::lower),
    ("texels", texels::lower),
    ("images", images::lower),
    ("memory", memory::lower),
    ("pixel", pixel::lower),
    ("vertex", vertex::lower),
    ("arithmetic", arithmetic::lower),
];

/// What the naga writer may add to shared memory, where a barrier lies under a branch.
const WRITERS_SHARED_BYTES: u32 = 16;

/// Lowers an AMD shader, and again in a slower way for as long as the target cannot run the result.
pub fn lower(shader: &Shader, key: &Key, options: &Options) -> Result<Lowered, Error> {
    let setup = shader.func.setup;
    match setup.modes {
        Modes::Vertex if options.pipeline.vertex.list.is_some() => {
            let feature = Feature::GeometryShader;
            return Err(lacks(format_args!("{feature}, which rectangle and quad lists need")));
        }
        Modes::Compute | Modes::Vertex | Modes::Pixel(_) => {}
        Modes::Mesh(_) => return Err(lacks(Feature::MeshShader)),
        Modes::Geometry(_) => return Err(lacks(Feature::GeometryShader)),
        _ => return Err(lacks(Feature::TessellationShader)),
    }
    let (mut options, limit) = (options.clone(), options.target.shared_memory_bytes);
    let roomy = limit.saturating_sub(WRITERS_SHARED_BYTES);
    options.layout.push_constants = 0..0;
    let mut lowered = loop {
        let lowered = lower_as(shader, setup, key, &options)?;
        let (func, target) = (&lowered.func, &mut options.target);
        let is_nested = |(_, inst): (_, &crate::ir::Inst)| {
            matches!(inst.op, Op::Barrier | Op::WaveBarrier) && inst.region != Value::ENTRY
        };
        if target.subgroup_size != 0 && memory::needs_subgroup_barrier(func) {
            target.subgroup_size = 0;
        } else if !options.portable.aliased
            && memory::needs_pages_alone(func, &lowered.interface, target.api)
        {
            options.portable.aliased = true;
        } else if target.shared_memory_bytes > roomy
            && func.setup.shared_words > roomy / 4
            && func.iter().any(is_nested)
        {
            target.shared_memory_bytes = roomy;
        } else {
            break lowered;
        }
    };
    let func = &lowered.func;
    if func.iter().any(|(_, inst)| barycentrics::is_needed_by(func, inst))
        && barycentrics::are_observed(&shader.func)
    {
        return Err(lacks(Feature::Barycentrics));
    }
    let mut numbers = Numbers::after(&lowered.interface.bindings, options.layout.first_binding);
    adapt(&mut lowered, &options, &mut numbers)?;
    Ok(lowered)
}

/// The first free binding of each set.
#[derive(Default)]
pub struct Numbers {
    next: FxHashMap<u32, u32>,
    first: u32,
    /// Counting may go round, after a host's last number.
    taken: FxHashSet<(u32, u32)>,
}

impl Numbers {
    /// `first` is that of a set with none of `bindings`.
    pub fn after<'a>(bindings: impl IntoIterator<Item = &'a Binding>, first: u32) -> Self {
        let (mut next, mut taken) = (FxHashMap::default(), FxHashSet::default());
        for binding in bindings {
            taken.insert((binding.set, binding.number));
            let next = next.entry(binding.set).or_insert(first);
            *next = binding.number.saturating_add(1).max(*next);
        }
        Self { next, first, taken }
    }

    fn take(&mut self, set: u32) -> u32 {
        let next = self.next.entry(set).or_insert(self.first);
        while !self.taken.insert((set, *next)) {
            *next = next.wrapping_add(1);
        }
        *next
    }
}

/// Takes from a lowered function what WebGPU lacks.
pub fn adapt(lowered: &mut Lowered, options: &Options, numbers: &mut Numbers) -> Result<(), Error> {
    let mut free_number = |set| numbers.take(set);
    let mut cx =
        Context { interface: &mut lowered.interface, options, free_number: &mut free_number };
    for (name, pass) in PASSES {
        if let Some(func) = pass(&lowered.func, &mut cx)? {
            lowered.func = tidy(func, name);
        }
    }
    Ok(())
}
