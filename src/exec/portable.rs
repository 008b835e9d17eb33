//! Fills the bindings that only a target other than Vulkan has.

use std::ops::Range;

use super::host::{allocate, append};
use super::{Bound, Dispatch, View};
use crate::request::Image;
use crate::request::draw::Draw;
use crate::{BindingKind, Error, Module, ViewType};

/// The views whose texels are in the arena for a run, with where they are.
pub struct Copies(Vec<(View, Range<usize>)>);

impl Copies {
    /// Until now, a binding of texels has had its view.
    pub fn make(
        modules: &[&Module],
        draw: Option<&Draw>,
        dispatch: &mut Dispatch,
    ) -> Result<Self, Error> {
        let mut copies = Vec::new();
        for (at, binding) in modules.iter().flat_map(|module| module.bindings()).enumerate() {
            let words = match (binding.kind, &dispatch.bindings[at], draw) {
                (BindingKind::DrawParameters, _, Some(draw)) => {
                    append(dispatch, &[draw.base_vertex as u32, draw.base_instance, 0, 0])?
                }
                (BindingKind::Probe, ..) => allocate(dispatch, BindingKind::PROBE_WORDS.into())?,
                (
                    BindingKind::Texels { has_size, .. },
                    Bound::Images(views) | Bound::TexelBuffers(views),
                    _,
                ) => {
                    let view = views[0].clone();
                    let image = &dispatch.images[view.image];
                    let mut words =
                        if has_size { size_of(image, &view).to_vec() } else { Vec::new() };
                    let (first, texels) = (words.len(), level_of(image, &view, view.levels.start));
                    words.resize(first + texels.len().div_ceil(4), 0);
                    bytemuck::cast_slice_mut(&mut words[first..])[..texels.len()]
                        .copy_from_slice(texels);
                    let words = append(dispatch, &words)?;
                    copies.extend(binding.written.then(|| (view, words.start + first..words.end)));
                    words
                }
                _ => continue,
            };
            dispatch.bindings[at] = Bound::Buffer(words);
        }
        Ok(Self(copies))
    }

    pub fn copy_back(self, dispatch: &mut Dispatch) {
        let before = if self.0.is_empty() { Vec::new() } else { dispatch.images.clone() };
        for (view, words) in self.0 {
            let texels = bytemuck::cast_slice(&dispatch.arena[words]);
            update_level(&mut dispatch.images[view.image], &before[view.image], &view, texels);
        }
    }
}

/// Whether a view that is written shares texels with another storage view, which copies would not.
pub fn has_aliased_images(modules: &[&Module], dispatch: &Dispatch) -> bool {
    let bindings = modules.iter().flat_map(|module| module.bindings()).zip(&dispatch.bindings);
    let views =
        bindings.flat_map(|(binding, bound)| bound.views().iter().map(move |view| (binding, view)));
    let views: Vec<_> = views.filter(|(_, view)| view.storage).collect();
    views.iter().filter(|(binding, _)| binding.written).any(|(binding, view)| {
        views.iter().any(|(other_binding, other)| {
            other_binding != binding
                && (other.image, &other.levels) == (view.image, &view.levels)
                && other.layers.start.max(view.layers.start) < other.layers.end.min(view.layers.end)
        })
    })
}

fn size_of(image: &Image, view: &View) -> [u32; BindingKind::SIZE_WORDS as usize] {
    let ([width, height, depth], layers) =
        (image.level_size(view.levels.start), view.layers.len() as u32);
    match view.view_type {
        ViewType::D1Array => [width, layers, 1, 0],
        _ => [width, height, depth * layers, 0],
    }
}

fn bytes_in_level(image: &Image, view: &View, level: u32) -> Range<usize> {
    let layer = (image.level_bytes(level) / u64::from(image.layers)) as usize;
    view.layers.start as usize * layer..view.layers.end as usize * layer
}

/// The bytes of a view's layers in one of the image's levels.
pub fn level_of<'a>(image: &'a Image, view: &View, level: u32) -> &'a [u8] {
    &bytemuck::cast_slice(&image.mips[level as usize])[bytes_in_level(image, view, level)]
}

/// Takes what a run has changed in a copy of a storage view.
pub fn update_level(image: &mut Image, before: &Image, view: &View, after: &[u8]) {
    let (level, bytes) = (view.levels.start, bytes_in_level(before, view, view.levels.start));
    let texels = &mut bytemuck::cast_slice_mut(&mut image.mips[level as usize])[bytes];
    take_changes(texels, level_of(before, view, level), after);
}

/// Copies of one thing may overlap, so each gives back only what it has changed.
pub fn take_changes(original: &mut [u8], before: &[u8], after: &[u8]) {
    for ((byte, before), after) in original.iter_mut().zip(before).zip(after) {
        if before != after {
            *byte = *after;
        }
    }
}
