//! Hands out bindings, and places in the constant block, in the order in which they are needed.

use rustc_hash::FxHashMap;

use crate::ir::{Access, Builder, Memory, Type, U32};
use crate::resources::tape::Slot;
use crate::{Binding, BindingKind, ConstantBlock, Error, ErrorKind, Layout, Options, Phase};

const NOWHERE: u32 = u32::MAX;
/// A [`Memory`] can name no more.
const MAX_BINDINGS: usize = u16::MAX as usize;

pub struct Binder {
    layout: Layout,
    max_storage_buffers: usize,
    bindings: Vec<Binding>,
    /// The place of each image and sampler among the bindings.
    handles: FxHashMap<BindingKind, usize>,
    /// How many more descriptors the arrays of buffers have than bindings.
    more_buffers: usize,
    /// The slot of each word of the push constants, and of the overflow.
    pushed: Vec<u32>,
    overflow: Vec<u32>,
    /// The word that holds each slot. Those of the overflow count from `push_words` on.
    places: Vec<u32>,
    push_words: u32,
}

impl Binder {
    pub fn new(options: &Options, slots: usize) -> Result<Self, Error> {
        let layout = &options.layout;
        let (range, limit) = (&layout.push_constants, options.target.push_constant_bytes);
        let reason = if !(range.start | range.end).is_multiple_of(4) || range.end > limit {
            format!(
                "the push constants {range:?} are not whole words of the target's {limit} bytes"
            )
        } else if layout.first_binding.checked_add(MAX_BINDINGS as u32).is_none() {
            format!("binding {} leaves no room for others", layout.first_binding)
        } else {
            let (places, push_words) = (vec![NOWHERE; slots], range.len() as u32 / 4);
            return Ok(Self {
                layout: layout.clone(),
                max_storage_buffers: MAX_BINDINGS.min(options.target.max_storage_buffers as usize),
                bindings: Vec::new(),
                handles: FxHashMap::default(),
                more_buffers: 0,
                pushed: Vec::new(),
                overflow: Vec::new(),
                places,
                push_words,
            });
        };
        Err(Error::new(ErrorKind::Invalid, Phase::Compile, reason))
    }

    /// How many storage buffers are bound.
    pub fn len(&self) -> usize {
        self.bindings.len() - self.handles.len() + self.more_buffers
    }

    /// Adds a binding.
    pub fn bind(&mut self, kind: BindingKind, written: bool) -> Memory {
        if let BindingKind::Buffers { count, .. } = kind {
            self.more_buffers += count as usize - 1;
        }
        let at = self.bindings.len().min(MAX_BINDINGS);
        let number = self.layout.first_binding + at as u32;
        self.bindings.push(Binding {
            set: self.layout.set,
            number,
            kind,
            written,
            registers: None,
        });
        Memory::Buffer(at as u16)
    }

    /// The binding of a kind that a module has only one of.
    pub fn bind_once(&mut self, kind: BindingKind, written: bool) -> Memory {
        match self.bindings.iter().position(|binding| binding.kind == kind) {
            Some(at) => Memory::Buffer(at as u16),
            None => self.bind(kind, written),
        }
    }

    /// The place of an image or a sampler, which equal ones share.
    pub fn bind_handle(&mut self, kind: BindingKind, written: bool) -> u16 {
        let next = self.bindings.len();
        let place = *self.handles.entry(kind).or_insert(next);
        if place == next {
            self.bind(kind, written);
        }
        self.bindings[place].written |= written;
        place.min(MAX_BINDINGS) as u16
    }

    /// Reads one of the draw's constants.
    pub fn constant<'b>(&mut self, b: &'b Builder, slot: Slot) -> U32<'b> {
        let place = &mut self.places[slot.index()];
        if *place == NOWHERE {
            let is_full = self.pushed.len() == self.push_words as usize;
            let (words, first) =
                if is_full { (&mut self.overflow, self.push_words) } else { (&mut self.pushed, 0) };
            *place = first + words.len() as u32;
            words.push(slot.0);
        }
        let (memory, index) = match place.checked_sub(self.push_words) {
            Some(index) => (self.bind_once(BindingKind::Constants, false), index),
            None => (Memory::PushConstants, *place),
        };
        b.val(b.load(Access::new(memory), Type::B32, b.lit(true), b.lit(index)))
    }

    /// The index in the overflow of constants that lie together. Only they have the slot `first`.
    pub fn array(&mut self, first: Slot, slots: impl Iterator<Item = Slot>) -> u32 {
        let place = &mut self.places[first.index()];
        if *place == NOWHERE {
            *place = self.push_words + self.overflow.len() as u32;
            self.overflow.extend(slots.map(|slot| slot.0));
        }
        *place - self.push_words
    }

    pub fn finish(self) -> Result<(Vec<Binding>, ConstantBlock), Error> {
        if self.bindings.len() > MAX_BINDINGS {
            let reason = format!("it needs more than {MAX_BINDINGS} bindings");
            return Err(Error::new(ErrorKind::Limit, Phase::Compile, reason));
        }
        let (count, limit) = (self.len(), self.max_storage_buffers);
        if count > limit {
            let reason = format!("it needs {count} storage buffers, but the target allows {limit}");
            return Err(Error::new(ErrorKind::Limit, Phase::Compile, reason));
        }
        let (push_words, mut sources) = (self.pushed.len(), self.pushed);
        sources.extend(self.overflow);
        let push_offset = self.layout.push_constants.start;
        Ok((self.bindings, ConstantBlock { sources, push_offset, push_words }))
    }
}
