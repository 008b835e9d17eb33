//! Tells in words how a plan gets from the user data to a descriptor.

use std::collections::BTreeMap;

use super::Plan;
use super::images::{DescriptorSource, Lookup};
use super::origin::Table;
use super::tape::{Action, Address, Slot, Step};

/// The way to some of a draw's constants. `user[n]` is user data, and `c[n]` any other constant.
pub struct Chain {
    pub words: String,
    /// The loads and the arithmetic that lead to them, in order.
    pub links: Vec<Link>,
}

pub struct Link {
    pub text: String,
    /// The offset of the guest instruction, for a load.
    pub at: Option<u32>,
}

impl Plan {
    /// The way to the descriptor of one of [`Resolved::buffers`](crate::Resolved::buffers).
    pub(crate) fn buffer_chain(&self, index: u32) -> Chain {
        self.chain(&self.buffers[index as usize].words)
    }

    /// The way to the T# of an image binding.
    pub(crate) fn image_chain(&self, source: DescriptorSource) -> Chain {
        match source {
            DescriptorSource::Resolved(index) => self.chain(&self.images.images[index as usize]),
            DescriptorSource::Directory(list) => self.lookup_chain(list as usize / Lookup::SHAPES),
            DescriptorSource::Registers => unreachable!("a Direct3D shader has no plan"),
        }
    }

    /// The way to the S# of a sampler binding.
    pub(crate) fn sampler_chain(&self, source: DescriptorSource) -> Chain {
        match source {
            DescriptorSource::Resolved(index) => self.chain(&self.images.samplers[index as usize]),
            DescriptorSource::Directory(list) => self.lookup_chain(list as usize),
            DescriptorSource::Registers => unreachable!("a Direct3D shader has no plan"),
        }
    }

    fn lookup_chain(&self, lookup: usize) -> Chain {
        let Some(Table { first, stride, .. }) = self.images.lookups[lookup].table else {
            return Chain { words: "made by the shader".into(), links: Vec::new() };
        };
        let base: Vec<_> = first.base.into_iter().chain(first.records).collect();
        let words = format!("{} + {stride} * index", self.load_text(first));
        Chain { words, ..self.chain(&base) }
    }

    fn chain(&self, words: &[Slot]) -> Chain {
        let mut steps = BTreeMap::new();
        let mut pending = words.to_vec();
        while let Some(slot) = pending.pop() {
            if let Some(step) = self.tape.step_of(slot)
                && steps.insert(step.result, step).is_none()
            {
                pending.extend(step.operands());
            }
        }
        Chain { words: self.names(words), links: steps.values().map(|it| self.link(it)).collect() }
    }

    fn link(&self, step: &Step) -> Link {
        let results: Vec<_> = (0..step.words as usize).map(|at| step.result.plus(at)).collect();
        let (source, at) = match step.action {
            Action::Compute(computation) => {
                let operands: Vec<_> = step.operands().map(|slot| self.names(&[slot])).collect();
                (format!("{} {}", computation.op.name(), operands.join(", ")), None)
            }
            Action::Load(load) => (self.load_text(load.address), Some(load.at)),
        };
        Link { text: format!("{} = {source}", self.names(&results)), at }
    }

    fn load_text(&self, Address { base, records, offset, displacement }: Address) -> String {
        let mut text = match records {
            Some(records) => {
                format!("load from buffer {}", self.names(&[base[0], base[1], records]))
            }
            None => format!("load from {}", self.names(&base)),
        };
        if self.tape.constant(offset) != Some(0) {
            text += &format!(" + {}", self.names(&[offset]));
        }
        match displacement {
            0 => text,
            1.. => format!("{text} + {displacement:#x}"),
            _ => format!("{text} - {:#x}", displacement.unsigned_abs()),
        }
    }

    /// Names a list of words, with a range for each run.
    fn names(&self, words: &[Slot]) -> String {
        let array = |slot: Slot| match self.tape.constant(slot) {
            Some(bits) => Err(bits),
            None => Ok(if slot.index() < self.tape.user_data_count { "user" } else { "c" }),
        };
        let runs =
            words.chunk_by(|&a, &b| a.plus(1) == b && array(a).is_ok() && array(a) == array(b));
        let name = |run: &[Slot]| match (array(run[0]), run) {
            (Err(bits), _) => format!("{bits:#x}"),
            (Ok(array), [first, .., last]) => format!("{array}[{}:{}]", first.0, last.0),
            (Ok(array), _) => format!("{array}[{}]", run[0].0),
        };
        match runs.map(name).collect::<Vec<_>>().as_slice() {
            [run] => run.clone(),
            runs => format!("({})", runs.join(", ")),
        }
    }
}
