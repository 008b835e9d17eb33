//! Sampling: levels of detail, address modes, borders, comparison and filters.

use super::{Texel, cube, texel};
use crate::descriptor::{
    AddressMode, BorderColor, CompareOp, Filter, NumberKind, NumericClass, Reduction, ViewType,
};
use crate::exec::{Sampler, View};
use crate::request::Image;

/// Where a lookup takes its level of detail from.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Level(f32),
    Gradients([[f32; 3]; 2]),
}

/// The operands of a sample or a gather.
#[derive(Clone, Copy, Debug)]
pub struct Lookup {
    pub coordinates: [f32; 4],
    pub detail: Detail,
    pub bias: f32,
    pub min_level: f32,
    pub offset: [i32; 3],
    pub reference: Option<f32>,
}

/// One lookup in one layer or face.
pub struct Sampling<'a> {
    image: &'a Image,
    view: &'a View,
    sampler: &'a Sampler,
    lookup: Lookup,
    /// From 0 to 1 along each axis of the layer or face.
    position: [f32; 3],
    layer: u32,
    face: Option<usize>,
}

impl<'a> Sampling<'a> {
    pub fn new(image: &'a Image, view: &'a View, sampler: &'a Sampler, lookup: Lookup) -> Self {
        let [x, y, z, w] = lookup.coordinates;
        let layers = view.layers.len() as u32;
        let nearest = |layer: f32, count: u32| (layer.round_ties_even() as u32).min(count - 1);
        let (position, layer, face) = match view.view_type {
            ViewType::Cube | ViewType::CubeArray => {
                let face = cube::face([x, y, z]);
                (cube::position(face, [x, y, z]), 6 * nearest(w, layers / 6), Some(face))
            }
            ViewType::D1Array => ([x, 0.0, 0.0], nearest(y, layers), None),
            ViewType::D2Array => ([x, y, 0.0], nearest(z, layers), None),
            _ => ([x, y, z], 0, None),
        };
        Self { image, view, sampler, lookup, position, layer, face }
    }

    fn axes(&self) -> usize {
        self.view.view_type.axes()
    }

    /// The level of detail before any clamp.
    pub fn raw_level(&self) -> f32 {
        let [x, y, z, _] = self.lookup.coordinates;
        let size = self.view.level_size(self.image, 0);
        let texels = |step| {
            let step = self.face.map_or(step, |face| cube::gradient(face, [x, y, z], step));
            (0..self.axes()).map(|axis| step[axis] * size[axis] as f32).fold(0.0, f32::hypot)
        };
        let level = match self.lookup.detail {
            Detail::Level(level) => level,
            Detail::Gradients([across, down]) => texels(across).max(texels(down)).log2(),
        };
        level + self.lookup.bias + self.sampler.descriptor.lod_bias()
    }

    fn clamped_level(&self) -> f32 {
        let state = self.sampler.descriptor;
        self.raw_level().max(state.min_lod().max(self.lookup.min_level)).min(state.max_lod())
    }

    /// The level that is read. A fraction blends it with the next.
    pub fn level(&self) -> f32 {
        let level = self.clamped_level().max(0.0).min((self.view.levels.len() - 1) as f32);
        match self.sampler.descriptor.mip_filter().map(|filter| self.sampler.allowed(filter)) {
            None => 0.0,
            Some(Filter::Nearest) => (level + 0.5).ceil() - 1.0,
            Some(Filter::Linear) => level,
        }
    }

    pub fn sample(&self) -> [u32; 4] {
        let (state, level) = (self.sampler.descriptor, self.level());
        let magnified = self.clamped_level() <= 0.0;
        let filter =
            self.sampler.allowed(if magnified { state.mag_filter() } else { state.min_filter() });
        let levels = [(level as u32, 1.0 - level.fract()), (level as u32 + 1, level.fract())];
        let levels = levels.into_iter().filter(|&(_, weight)| weight > 0.0);
        let taps = levels.flat_map(|(level, level_weight)| {
            let (first, fractions) = self.footprint(level, filter);
            (0..1 << self.axes()).filter_map(move |corner: i64| {
                let step = [0, 1, 2].map(|axis| corner >> axis & 1);
                let weight = (0..3).fold(level_weight, |weight, axis| {
                    weight * if step[axis] == 1 { fractions[axis] } else { 1.0 - fractions[axis] }
                });
                let place = [0, 1, 2].map(|axis| first[axis] + step[axis]);
                (weight > 0.0).then(|| (self.tap(level, place, filter), weight))
            })
        });
        blend(taps, self.sampler.reduction())
    }

    /// One component of the four texels that a linear filter would read in the first level.
    pub fn gather(&self, component: usize) -> [u32; 4] {
        let ([x, y, _], _) = self.footprint(0, Filter::Linear);
        [[x, y + 1], [x + 1, y + 1], [x + 1, y], [x, y]]
            .map(|[x, y]| self.tap(0, [x, y, 0], Filter::Linear)[component])
    }

    /// The first texel that a filter reads, and the weight of the next one along each axis.
    fn footprint(&self, level: u32, filter: Filter) -> ([i64; 3], [f32; 3]) {
        let size = self.view.level_size(self.image, level);
        let (mut first, mut fractions) = ([0; 3], [0.0; 3]);
        for axis in 0..self.axes() {
            let texels = self.position[axis] * size[axis] as f32;
            let start = if filter == Filter::Linear { texels - 0.5 } else { texels };
            first[axis] = i64::from(start.floor() as i32) + i64::from(self.lookup.offset[axis]);
            if filter == Filter::Linear && start.is_finite() {
                fractions[axis] = start - start.floor();
            }
        }
        (first, fractions)
    }

    /// What a filter takes from one place, which may lie outside the image.
    fn tap(&self, level: u32, place: [i64; 3], filter: Filter) -> [u32; 4] {
        let size = self.view.level_size(self.image, level);
        let read = |face: usize, position| {
            let texel = Texel { position, layer: self.layer + face as u32, level, sample: 0 };
            self.compare(self.view.components(self.image, texel).unwrap_or_else(|| self.border()))
        };
        let Some(face) = self.face else {
            let modes = self.sampler.descriptor.address_modes();
            return read(0, [0, 1, 2].map(|axis| wrap(modes[axis], place[axis], size[axis])));
        };
        let [x, y, _] = place;
        let [near_x, near_y] = [x, y].map(|at| at.clamp(0, i64::from(size[0]) - 1));
        let inside = read(face, [near_x as u32, near_y as u32, 0]);
        let across = |place| {
            let (face, position) = cube::neighbour(face, place, size[0]);
            read(face, position)
        };
        match (x == near_x, y == near_y) {
            _ if filter == Filter::Nearest => inside,
            (true, true) => inside,
            (true, false) | (false, true) => across([x, y]),
            _ if self.view.format.numeric_class() != NumericClass::Float => inside,
            // Three texels meet at a corner, and stand in for the fourth.
            _ => {
                let texels = [inside, across([x, near_y]), across([near_x, y])];
                blend(texels.into_iter().map(|texel| (texel, 1.0 / 3.0)), Reduction::Average)
            }
        }
    }

    fn border(&self) -> [u32; 4] {
        let black = texel::opaque_black(self.view.format.numeric_class());
        let color = match self.sampler.descriptor.border_color() {
            BorderColor::OpaqueBlack => black,
            BorderColor::OpaqueWhite => [black[3]; 4],
            BorderColor::TransparentBlack | BorderColor::Table(_) => [0; 4],
        };
        self.view.filled(color)
    }

    /// The result of the comparison if there is one, or else the swizzled components.
    fn compare(&self, components: [u32; 4]) -> [u32; 4] {
        let Some(mut reference) = self.lookup.reference else {
            return self.view.swizzled(components);
        };
        if self.view.format.kind() == NumberKind::Unorm {
            reference = reference.clamp(0.0, 1.0);
        }
        let depth = f32::from_bits(components[0]);
        let passes = match self.sampler.descriptor.compare_op() {
            CompareOp::Never => false,
            CompareOp::Less => reference < depth,
            CompareOp::Equal => reference == depth,
            CompareOp::LessOrEqual => reference <= depth,
            CompareOp::Greater => reference > depth,
            CompareOp::NotEqual => reference != depth,
            CompareOp::GreaterOrEqual => reference >= depth,
            CompareOp::Always => true,
        };
        [f32::from(passes).to_bits(); 4]
    }
}

/// The texel that stands for `at` along one axis. A border is outside the image.
fn wrap(mode: AddressMode, at: i64, size: u32) -> u32 {
    use AddressMode::*;
    let size = i64::from(size);
    let mirror = |at: i64| if at < 0 { -1 - at } else { at };
    let texel = match mode {
        Wrap => at.rem_euclid(size),
        Mirror => size - 1 - mirror(at.rem_euclid(2 * size) - size),
        ClampToEdge | ClampToHalfBorder => at.clamp(0, size - 1),
        MirrorOnceToEdge | MirrorOnceToHalfBorder | MirrorOnceToBorder => mirror(at).min(size - 1),
        ClampToBorder => at.clamp(-1, size),
    };
    texel as u32
}

/// Combines weighted texels. A lone one keeps its bits, which may be integers.
fn blend(taps: impl Iterator<Item = ([u32; 4], f32)>, reduction: Reduction) -> [u32; 4] {
    let combined = taps.reduce(|(sum, total), (texel, weight)| {
        let combine = |at: usize| {
            let (old, new) = (f32::from_bits(sum[at]), f32::from_bits(texel[at]));
            match reduction {
                Reduction::Average if old == new => old,
                Reduction::Average => (old * total + new * weight) / (total + weight),
                Reduction::Min => old.min(new),
                Reduction::Max => old.max(new),
            }
        };
        (std::array::from_fn(|at| combine(at).to_bits()), total + weight)
    });
    combined.map_or([0; 4], |(texel, _)| texel)
}
