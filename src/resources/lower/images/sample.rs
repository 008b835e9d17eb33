//! Samples and gathers. The host makes those that it can; the rest are built from single texels.

use std::array::from_fn;

use super::choice::Sampler;
use super::{Texels, Unit};
use crate::descriptor::CUBE_FACES;
use crate::ir::{F32, ImageAction, ImageCall, ImageOption, Op, Operand, Type, U32, Value};
use crate::resources::images::layout;
use crate::{BindingKind, Isa, NoteKind, NumericClass, SamplerBinding, SamplerMode};

/// The texels of a gather, in steps from the first one that a linear filter reads.
const SQUARE: [[f32; 3]; 4] = [[0., 1., 0.], [1., 1., 0.], [1., 0., 0.], [0., 0., 0.]];
const ROW: [[f32; 3]; 4] = [[-1., 0., 0.], [0., 0., 0.], [1., 0., 0.], [2., 0., 0.]];

type Point<'b> = [F32<'b>; 3];

#[derive(Clone, Copy)]
enum Detail<'b> {
    /// From the quad, with a bias.
    Implicit(Option<F32<'b>>),
    Level(F32<'b>),
    Gradients([Point<'b>; 2]),
}

/// A place to sample, in the host's terms.
#[derive(Clone, Copy)]
struct Probe<'b> {
    /// From 0 to 1 along each axis, or the direction for a cube.
    position: Point<'b>,
    layer: F32<'b>,
    detail: Detail<'b>,
    offset: Option<[Value; 3]>,
}

/// One level, and a place in it that counts texels.
struct Grid<'b> {
    /// What to ask of the sampler, which adds its bias.
    level: F32<'b>,
    size: Point<'b>,
    place: Point<'b>,
}

impl<'b> Unit<'_, 'b> {
    /// Any instruction that has a sampler.
    pub(super) fn filter(&mut self, sampler: &Sampler<'b>) -> Value {
        let probe = self.probe(sampler);
        let components = match self.form.action {
            ImageAction::Sample => self.sample(sampler, &probe),
            ImageAction::QueryLevel => {
                let ([level, raw], zero) = (self.query_level(sampler, &probe), self.b.lit(0));
                let levels = [level.cast(), raw.cast(), zero, zero];
                return self.resources.pack(self.form, NumericClass::Float, levels);
            }
            _ => self.gather(sampler, probe),
        };
        let class = match self.address.reference {
            Some(_) => NumericClass::Float,
            None => self.view.shape.texels.class(),
        };
        self.resources.pack(self.form, class, components)
    }

    fn probe(&mut self, sampler: &Sampler<'b>) -> Probe<'b> {
        let (b, address) = (self.b, self.address);
        let detail = match (address.gradients, address.level) {
            (Some(gradients), _) => Detail::Gradients(gradients),
            (_, Some(level)) => Detail::Level(level.cast()),
            _ if self.resources.takes_differences(self.form) => Detail::Implicit(address.bias),
            _ => {
                if self.form.is_implicit() {
                    self.note(NoteKind::NoDerivatives);
                }
                Detail::Level(address.min_level.unwrap_or(b.lit(0.0)))
            }
        };
        let (position, layer) = (address.position.map(U32::cast), address.layer.cast());
        let mut probe = Probe { position, layer, detail, offset: None };
        if self.view_type().is_cube() {
            return on_cube(probe, address.direction);
        }

        if self.view_type().is_array() && !is_whole(layer) {
            let truncates = self.resources.sampler_field(sampler, layout::TRUNCATES).ne(0);
            probe.layer = truncates.select(floor(layer), layer);
        }
        let unnormalized = sampler.unnormalized | self.form.has(ImageOption::Unnormalized);
        if unnormalized.value != Value::FALSE {
            let size = self.size(b.lit(0));
            let width = |axis: usize| match self.scale(axis) {
                1 => texel_width(size[axis]),
                scale => texel_width((size[axis] * (scale as f32).recip()).unary(Op::RoundEven)),
            };
            let scale: Point = from_fn(|axis| unnormalized.select(width(axis), 1.0));
            let gradients: &mut [_] = match &mut probe.detail {
                Detail::Gradients(gradients) => gradients,
                _ => &mut [],
            };
            for point in gradients.iter_mut().chain([&mut probe.position]) {
                *point = from_fn(|axis| point[axis] * scale[axis]);
            }
        }
        if let Some(packed) = address.offset {
            let offset = [0, 1, 2]
                .map(|axis| packed.signed_field(8 * axis as u32, 6) * self.scale(axis) as i32);
            let fits =
                |it: &crate::ir::I32| it.constant().is_some_and(|n| (-8..8).contains(&(n as i32)));
            if offset[..self.view_type().axes()].iter().all(fits) {
                probe.offset = Some(offset.map(|it| it.value));
            } else {
                if !matches!(probe.detail, Detail::Level(level) if level.value == Value::ZERO) {
                    self.note(NoteKind::TexelLevel);
                }
                self.shift(sampler, &mut probe, offset.map(|it| it.unary(Op::SToF32)));
            }
        }
        probe
    }

    /// Moves a probe by some texels of the level that it reads.
    fn shift(&mut self, sampler: &Sampler<'b>, probe: &mut Probe<'b>, texels: Point<'b>) {
        let size = self.grid(sampler, probe).size;
        probe.position = from_fn(|axis| probe.position[axis] + texels[axis].divided_by(size[axis]));
    }

    fn sample(&mut self, sampler: &Sampler<'b>, probe: &Probe<'b>) -> [U32<'b>; 4] {
        let Texels::Shader(format) = self.view.shape.texels else {
            return self.read(sampler, self.sampler_mode(SamplerMode::Plain), probe);
        };
        if format.numeric_class() != NumericClass::Float {
            return self.read(sampler, SamplerMode::Integer, probe);
        }
        self.note(NoteKind::ShaderFilter);
        if self.view_type().is_cube() {
            return self.read(sampler, SamplerMode::Integer, probe);
        }
        let is_linear = self.resources.sampler_field(sampler, layout::LINEAR).ne(0);
        let grid = self.grid(sampler, probe);
        let start = grid.place.map(|place| place - is_linear.select::<f32>(0.5, 0.0));
        let first = start.map(floor);
        let mut texels = [[self.b.lit(0); 4]; 8];
        let axes = self.view_type().axes();
        for (corner, texel) in texels[..1 << axes].iter_mut().enumerate() {
            *texel =
                self.tap(sampler, probe, &grid, first, from_fn(|axis| (corner >> axis & 1) as f32));
        }
        let nearest = texels[0];
        for axis in (0..axes).rev() {
            let weight = start[axis] - first[axis];
            for corner in 0..1 << axis {
                let (low, high) = (texels[corner], texels[corner + (1 << axis)]);
                let (low, high) = (low.map(U32::cast::<f32>), high.map(U32::cast::<f32>));
                texels[corner] = from_fn(|at| (low[at] + (high[at] - low[at]) * weight).cast());
            }
        }
        from_fn(|at| is_linear.select(texels[0][at], nearest[at]))
    }

    fn gather(&mut self, sampler: &Sampler<'b>, mut probe: Probe<'b>) -> [U32<'b>; 4] {
        let (view_type, texels) = (self.view_type(), self.view.shape.texels);
        let component = self.form.components().next().unwrap_or(0);
        // GCN2 starts a gather of integers at the nearest texel, and compilers make up for that.
        let is_shifted =
            self.resources.plan.isa != Isa::Rdna2 && texels.class() != NumericClass::Float;
        if is_shifted && !view_type.is_cube() {
            self.shift(sampler, &mut probe, [0.5, 0.5, 0.0].map(|half| self.b.lit(half)));
        }
        let is_first_level =
            matches!(probe.detail, Detail::Level(level) if level.value == Value::ZERO);
        let is_square = self.form.action == ImageAction::Gather;
        let is_native = is_first_level && is_square && view_type.axes() == 2;
        if !is_native && !view_type.is_cube() {
            let grid = self.grid(sampler, &probe);
            let back = if is_square { [0.5, 0.5, 0.0] } else { [0.5, 0.0, 0.0] };
            let first = from_fn(|axis| floor(grid.place[axis] - back[axis]));
            let steps = if is_square { SQUARE } else { ROW };
            return steps.map(|step| self.tap(sampler, &probe, &grid, first, step)[component]);
        }

        if !is_first_level {
            self.note(NoteKind::TexelLevel);
        }
        let mut call = self.sampling_call(sampler, self.sampler_mode(SamplerMode::Plain), &probe);
        let mut gather = |component: usize| {
            call.component = component as u8;
            self.split(call.emit(Op::ImageGather, Type::Vec4, self.active))
        };
        let Texels::Shader(_) = texels else { return gather(component) };
        let words: [_; 4] = from_fn(gather);
        from_fn(|texel| self.interpret(sampler, words.map(|word| word[texel]))[component])
    }

    /// The level that a sample would read, and its level of detail before any clamp.
    fn query_level(&mut self, sampler: &Sampler<'b>, probe: &Probe<'b>) -> [F32<'b>; 2] {
        match probe.detail {
            Detail::Implicit(bias) => {
                let mut call = self.sampler_call(sampler, self.sampler_mode(SamplerMode::Plain));
                let position = probe.position[..self.coordinate_count()].iter();
                call.set_vector(Operand::Coordinates, position.map(|it| it.value));
                let [level, raw, ..] =
                    self.split(call.emit(Op::ImageDetail, Type::Vec2, self.active));
                [level, raw].map(|it| bias.map_or(it.cast(), |bias| it.cast::<f32>() + bias))
            }
            Detail::Level(level) => [level; 2],
            Detail::Gradients(gradients) => {
                let (size, axes) = (self.size(self.b.lit(0)), self.view_type().axes());
                let [across, down] = gradients.map(|step| {
                    let texels = (0..axes).map(|axis| step[axis] * size[axis]);
                    texels.fold(self.b.lit(0.0), |sum, it| sum + it * it)
                });
                [across.max(down).unary::<f32>(Op::Log2) * 0.5; 2]
            }
        }
    }

    /// The level nearest to the one that a probe reads.
    fn grid(&mut self, sampler: &Sampler<'b>, probe: &Probe<'b>) -> Grid<'b> {
        let [mut wanted, _] = self.query_level(sampler, probe);
        let mut bias = None;
        if wanted.value != Value::ZERO {
            bias = self.resources.sampler_bias(sampler);
            // The host's answer has the bias already.
            if let Some(bias) = bias.filter(|_| !matches!(probe.detail, Detail::Implicit(_))) {
                wanted = wanted + bias;
            }
            wanted = self.address.min_level.map_or(wanted, |least| wanted.max(least));
            match self.resources.sampler_levels(sampler) {
                Some([least, most]) => wanted = wanted.max(least).min(most),
                None => self.note(NoteKind::TexelLevel),
            }
        }
        let mut level = (wanted + 0.5).max(0.0).min(16.0).unary::<u32>(Op::FToU);
        if level.value != Value::ZERO {
            level = level.min(self.level_count() - 1);
        }
        let size = self.size(level);
        let place = from_fn(|axis| probe.position[axis] * size[axis]);
        let level = level.unary::<f32>(Op::UToF32);
        Grid { level: bias.map_or(level, |bias| level - bias), size, place }
    }

    fn size(&mut self, level: U32<'b>) -> Point<'b> {
        let (mut call, view_type) = (self.call(0), self.view_type());
        call[Operand::Level] = Some(level.value);
        let ty = Type::words(view_type.axes() + usize::from(view_type.is_array()));
        let size = self.split(call.emit(Op::ImageSize, ty, self.view.chosen));
        from_fn(|axis| size[axis].unary(Op::UToF32))
    }

    /// One texel, some steps from `first`. It goes through the sampler for its address modes.
    fn tap(
        &mut self,
        sampler: &Sampler<'b>,
        probe: &Probe<'b>,
        grid: &Grid<'b>,
        first: Point<'b>,
        step: [f32; 3],
    ) -> [U32<'b>; 4] {
        let position =
            from_fn(|axis| (first[axis] + (step[axis] + 0.5)).divided_by(grid.size[axis]));
        let centre = Probe { position, detail: Detail::Level(grid.level), ..*probe };
        self.read(sampler, self.sampler_mode(SamplerMode::Nearest), &centre)
    }

    /// One sample by the host.
    fn read(
        &mut self,
        sampler: &Sampler<'b>,
        mode: SamplerMode,
        probe: &Probe<'b>,
    ) -> [U32<'b>; 4] {
        let mut call = self.sampling_call(sampler, mode, probe);
        match probe.detail {
            Detail::Level(level) => call[Operand::Level] = Some(level.value),
            Detail::Implicit(bias) => call[Operand::Bias] = bias.map(|bias| bias.value),
            Detail::Gradients(gradients) => {
                for (operand, step) in
                    [Operand::GradientX, Operand::GradientY].into_iter().zip(gradients)
                {
                    call.set_vector(
                        operand,
                        step[..self.coordinate_count()].iter().map(|it| it.value),
                    );
                }
            }
        }
        if call[Operand::Level].is_none() {
            call[Operand::MinLevel] = self.address.min_level.map(|level| level.value);
        }
        let ty = if mode == SamplerMode::Compare { Type::B32 } else { Type::Vec4 };
        let texel = self.split(call.emit(Op::ImageSample, ty, self.active));
        self.interpret(sampler, texel)
    }

    /// Does to a texel what the host has not.
    fn interpret(&mut self, sampler: &Sampler<'b>, texel: [U32<'b>; 4]) -> [U32<'b>; 4] {
        let (Texels::Shader(format), Some(mut reference)) =
            (self.view.shape.texels, self.address.reference)
        else {
            return self.components(texel);
        };
        if format.clamps_reference() {
            reference = reference.max(0.0).min(1.0);
        }
        let depth = self.decoded(texel)[0].cast::<f32>();
        // A comparison has a bit for each of less, equal and greater.
        let outcome = reference.lt(depth).select(1, reference.eq(depth).select::<u32>(2, 4));
        let passes = (self.resources.sampler_field(sampler, layout::COMPARE) & outcome).ne(0);
        [passes.select::<f32>(1.0, 0.0).cast(); 4]
    }

    /// The mode that the view calls for, or else the one for plain floats.
    fn sampler_mode(&self, plain: SamplerMode) -> SamplerMode {
        match (self.binding.class, self.address.reference) {
            (NumericClass::Float, Some(_)) => SamplerMode::Compare,
            (NumericClass::Float, None) => plain,
            _ => SamplerMode::Integer,
        }
    }

    /// How many coordinates come before any layer.
    fn coordinate_count(&self) -> usize {
        if self.view_type().is_cube() { 3 } else { self.view_type().axes() }
    }

    fn sampler_call(&mut self, sampler: &Sampler<'b>, mode: SamplerMode) -> ImageCall {
        let mut call = self.call(0);
        let kind = BindingKind::Sampler(SamplerBinding { source: sampler.source, mode });
        call.sampler = self.resources.binder.bind_handle(kind, false);
        call[Operand::SamplerIndex] = sampler.element;
        call
    }

    /// All of a sample or a gather but its level.
    fn sampling_call(
        &mut self,
        sampler: &Sampler<'b>,
        mode: SamplerMode,
        probe: &Probe<'b>,
    ) -> ImageCall {
        let (mut call, count) = (self.sampler_call(sampler, mode), self.coordinate_count());
        let layer = self.view_type().is_array().then_some(&probe.layer);
        let coordinates = probe.position[..count].iter().chain(layer);
        call.set_vector(Operand::Coordinates, coordinates.map(|it| it.value));
        call.set_vector(Operand::Offset, probe.offset.into_iter().flatten().take(count));
        if mode == SamplerMode::Compare {
            call[Operand::Reference] = self.address.reference.map(|reference| reference.value);
        }
        call
    }
}

fn floor(x: F32) -> F32 {
    x.unary(Op::Floor)
}

/// Whether it surely has no fraction. Compilers round a layer themselves.
fn is_whole(x: F32) -> bool {
    let rounds =
        matches!(x.builder.inst(x.value).op, Op::RoundEven | Op::Floor | Op::UToF32 | Op::SToF32);
    rounds || x.constant().is_some_and(|bits| f32::from_bits(bits as u32).fract() == 0.0)
}

/// `1 / size`, rounded up if it is inexact, so that the edge of a texel stays within that texel.
fn texel_width(size: F32) -> F32 {
    let is_power_of_two = (size.cast::<u32>() << 9).eq(0);
    size.like(1.0).divided_by(size) * is_power_of_two.select::<f32>(1.0, 1.0 + 2.0 * f32::EPSILON)
}

/// Turns the guest's place on a cube into the host's. The guest has s and t from 1 to 2, and the
/// face plus eight times the number of the cube.
fn on_cube<'b>(probe: Probe<'b>, direction: Option<Point<'b>>) -> Probe<'b> {
    let [s, t, _] = probe.position;
    let b = s.builder;
    let number = (probe.layer + 0.5).max(0.0).min(65535.0).unary::<u32>(Op::FToU);
    let face = number & 7;
    let unproject = |on_face: Point<'b>| -> Point<'b> {
        from_fn(|axis| {
            let on = |face: usize| {
                let parts = CUBE_FACES[face].into_iter().zip(on_face);
                let mut parts = parts.filter(|&((along, _), _)| along == axis);
                parts.next().map_or(b.lit(0.0), |((_, sign), it)| if sign < 0.0 { -it } else { it })
            };
            let pair = |first: usize| face.bit(0).select::<f32>(on(first + 1), on(first));
            face.bit(2).select(pair(4), face.bit(1).select::<f32>(pair(2), pair(0)))
        })
    };
    let detail = match probe.detail {
        Detail::Gradients(steps) => {
            Detail::Gradients(steps.map(|[s, t, _]| unproject([s, t, b.lit(0.0)])))
        }
        detail => detail,
    };
    let position = direction.unwrap_or_else(|| unproject([s - 1.5, t - 1.5, b.lit(0.5)]));
    Probe { position, layer: (number >> 3).unary(Op::UToF32), detail, offset: None }
}
