//! The part of a plan that gives images and samplers.

use std::ops::Range;

use super::{Geometry, Shape};
use crate::ir::ImageForm;
use crate::resources::origin::Table;
use crate::resources::tape::{Slot, gather};
use crate::{ImageDescriptor, Isa, Plan, Resolved, SamplerDescriptor};

/// One way in which a known image is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageUse {
    pub image: u32,
    pub usage: ImageForm,
}

/// A kind of descriptor that the shader looks up in a [`Directory`](super::Directory).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    /// With one, the shader asks by index. Without, it asks by the descriptor's words.
    pub table: Option<Table>,
    /// The size of the descriptor.
    pub words: u32,
    /// A sampler has none.
    pub usage: Option<ImageForm>,
}

impl Lookup {
    /// How many shapes the images of one lookup can have.
    pub const SHAPES: usize = 8;

    /// How many words the shader asks with.
    pub fn name_words(&self) -> usize {
        if self.table.is_some() { 1 } else { self.words as usize }
    }
}

/// Its part of a key has the shape of each use, then whether each sampler is unnormalised, then
/// [`Lookup::SHAPES`] words for each lookup: its shapes, or whether any sampler is unnormalised.
#[derive(Clone, Debug, Default)]
pub struct ImagePlan {
    pub images: Vec<[Slot; 8]>,
    pub uses: Vec<ImageUse>,
    pub samplers: Vec<[Slot; 4]>,
    pub lookups: Vec<Lookup>,
    /// Whether some descriptor is never known at draw time.
    pub chooses: bool,
    pub key_start: usize,
}

impl ImagePlan {
    /// Where a key has the word of a use.
    pub fn use_at(&self, index: usize) -> usize {
        self.key_start + index
    }

    pub fn sampler_at(&self, index: usize) -> usize {
        self.use_at(self.uses.len()) + index
    }

    pub fn lookup_at(&self, index: usize) -> Range<usize> {
        let start = self.sampler_at(self.samplers.len()) + index * Lookup::SHAPES;
        start..start + Lookup::SHAPES
    }

    /// Gives a draw its descriptors, once the tape has run.
    #[inline(always)]
    pub fn resolve(&self, isa: Isa, draw: &mut Resolved) {
        let words = &draw.constants[..];
        let images =
            self.images.iter().map(|slots| ImageDescriptor::new(isa, gather(slots, words)));
        draw.images.extend(images);
        for (index, used) in self.uses.iter().enumerate() {
            let image = ImageDescriptor::new(isa, draw.images[used.image as usize].words());
            let shape = Shape::of(used.usage, &image);
            draw.key.0[self.use_at(index)] = shape.word();
        }
        for (index, slots) in self.samplers.iter().enumerate() {
            let sampler = SamplerDescriptor::new(isa, gather(slots, words));
            draw.key.0[self.sampler_at(index)] = sampler.is_unnormalized().into();
            draw.samplers.push(sampler);
        }
    }
}

impl Plan {
    /// Changes a draw's key so that each image that the host cannot `supply` acts as null, and is
    /// not bound. A guest may leave rubbish in a descriptor that the draw never uses.
    pub fn retain_images(
        &self,
        draw: &mut Resolved,
        mut supply: impl FnMut(&ImageDescriptor) -> bool,
    ) {
        for (index, used) in self.images.uses.iter().enumerate() {
            let image = draw.images.get(used.image as usize);
            if let (Some(image), Some(word)) =
                (image, draw.key.0.get_mut(self.images.use_at(index)))
                && Shape::of(used.usage, image).geometry.view_type().is_some()
                && !supply(image)
            {
                *word = Shape::unbound(Geometry::Null).word();
            }
        }
    }
}
