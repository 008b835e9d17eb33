//! Keeps to the image operations that WGSL has, and checks the bounds that it leaves open.

use std::array::from_fn;

use smallvec::SmallVec;

use super::texels::{bits_of, known_format};
use super::{Context, builder_for, lacks, replace};
use crate::ir::{
    Bool, Builder, Derivative, F32, Function, ImageCall, Op, Operand, Type, U32, Value,
};
use crate::passes::formats;
use crate::{
    Api, Binding, BindingKind, DescriptorSource, Error, ImageBinding, NoteKind, NumericClass,
    Swizzle, ViewFormat, ViewType,
};

type Words = SmallVec<[Value; 4]>;

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    let views: Vec<_> =
        (0..cx.interface.bindings.len()).map(|place| View::adapt(place, cx)).collect();
    if views.iter().all(Option::is_none) {
        return Ok(None);
    }
    let (b, mut pairs) = (builder_for(source), Vec::new());
    replace(source, &b, |inst| {
        let Some(mut call) = inst.op.is_image_call().then(|| ImageCall::of(&b.func(), inst)) else {
            return Ok(None);
        };
        let Some(view) = views[usize::from(call.image)] else { return Ok(None) };
        if cx.options.target.api == Api::OpenGl
            && matches!(inst.op, Op::ImageSample | Op::ImageGather)
        {
            call.image = paired(&mut pairs, &call, cx);
        }
        let mut unit = Unit { b: &b, view, call, active: b.val(inst.args[0]) };
        unit.lower(inst.op, inst.ty, cx).map(Some)
    })?;
    Ok(Some(b.finish()))
}

/// OpenGL binds an image together with one sampler, so each further sampler gets a copy of it.
fn paired(pairs: &mut Vec<([u16; 2], u16)>, call: &ImageCall, cx: &mut Context) -> u16 {
    let pair = [call.image, call.sampler];
    if let Some(&(_, place)) = pairs.iter().find(|(known, _)| *known == pair) {
        return place;
    }
    let place = match pairs.iter().any(|([image, _], _)| *image == call.image) {
        true => cx.add_binding(cx.interface.bindings[usize::from(call.image)]),
        false => call.image,
    };
    pairs.push((pair, place));
    place
}

#[derive(Clone, Copy)]
struct View {
    image: ImageBinding,
    /// It had one axis, and is now an image of one row: WGSL has no levels or layers of those.
    is_row: bool,
    swizzle: [Swizzle; 4],
    lacks_alpha: bool,
    /// Direct3D checks the bounds of every access itself.
    is_checked: bool,
}

impl View {
    fn adapt(place: usize, cx: &mut Context) -> Option<Self> {
        let (binding, known): (&mut Binding, _) =
            (&mut cx.interface.bindings[place], &cx.options.portable);
        let BindingKind::Image(mut image) = binding.kind else { return None };
        let format = match image.format {
            ViewFormat::Stated(format) => Some(format),
            _ => known_format(binding, image, known),
        };
        let lacks_alpha = format.and_then(bits_of).is_some_and(|it| it.components().len() < 4);
        let is_row = image.view_type.axes() == 1;
        if is_row {
            image.view_type =
                if image.view_type.is_array() { ViewType::D2Array } else { ViewType::D2 };
        }
        let mut swizzle = Swizzle::IDENTITY;
        if let (DescriptorSource::Resolved(index), ViewFormat::Own) = (image.source, image.format)
            && let Some(Some(known)) = known.images.get(index as usize)
            && !image.storage
        {
            (swizzle, image.format) = (known.dst_sel, ViewFormat::Unswizzled);
        }
        binding.kind = BindingKind::Image(image);
        Some(Self {
            image,
            is_row,
            swizzle,
            lacks_alpha,
            is_checked: cx.options.target.api == Api::Direct3D12,
        })
    }
}

/// One operation.
struct Unit<'b> {
    b: &'b Builder,
    view: View,
    call: ImageCall,
    active: Bool<'b>,
}

impl<'b> Unit<'b> {
    fn lower(&mut self, op: Op, ty: Type, cx: &mut Context) -> Result<Value, Error> {
        let b = self.b;
        if self.view.is_row {
            self.add_second_axis(op);
        }
        Ok(match op {
            Op::ImageSize if self.view.is_row => {
                let size = self.size(self.call[Operand::Level]);
                b.vector(&[size[0].value, size[2].value][..ty.word_count()])
            }
            Op::ImageLoad => self.load(),
            Op::ImageStore => self.call.emit(op, ty, self.active & self.is_inside()),
            Op::ImageDetail => {
                cx.note(NoteKind::ComputedDetail, b);
                let (detail, last) = (self.detail(), (self.levels() - 1).unary::<f32>(Op::UToF32));
                b.vector(&[detail.max(0.0).min(last).value, detail.value])
            }
            Op::ImageGather => self.gather(),
            Op::ImageSample => self.sample(ty, cx)?,
            _ => self.call.emit(op, ty, self.active),
        })
    }

    fn add_second_axis(&mut self, op: Op) {
        let is_sampled = matches!(op, Op::ImageSample | Op::ImageDetail);
        let row = if is_sampled { self.b.lit(0.5f32).value } else { Value::ZERO };
        for operand in
            [Operand::Coordinates, Operand::GradientX, Operand::GradientY, Operand::Offset]
        {
            let mut words: Words = self.call.vector(operand).collect();
            if !words.is_empty() {
                words.insert(1, if operand == Operand::Coordinates { row } else { Value::ZERO });
                self.call.set_vector(operand, words);
            }
        }
    }

    fn query(&self, op: Op, ty: Type, level: Option<Value>) -> Value {
        let mut query = ImageCall::new(self.call.image);
        (query[Operand::ImageIndex], query[Operand::Level]) =
            (self.call[Operand::ImageIndex], level);
        // An element of an array exists only where the operation is active.
        let active =
            if query[Operand::ImageIndex].is_some() { self.active } else { self.b.lit(true) };
        query.emit(op, ty, active)
    }

    fn size(&self, level: Option<Value>) -> [U32<'b>; 3] {
        let view_type = self.view.image.view_type;
        let count = view_type.axes() + usize::from(view_type.is_array());
        let size = self.query(Op::ImageSize, Type::words(count), level);
        from_fn(|axis| self.b.val(self.b.extract(size, axis.min(count - 1))))
    }

    fn first_size(&self) -> [F32<'b>; 3] {
        self.size(Some(Value::ZERO)).map(|it| it.unary(Op::UToF32))
    }

    fn levels(&self) -> U32<'b> {
        self.b.val(self.query(Op::ImageLevels, Type::B32, None))
    }

    fn is_inside(&self) -> Bool<'b> {
        if self.view.is_checked {
            return self.b.lit(true);
        }
        let (b, size) = (self.b, self.size(self.call[Operand::Level]));
        let has_sample = self.call[Operand::Sample].map(|it| b.val::<u32>(it).lt(self.levels()));
        let axes = self.call.vector(Operand::Coordinates).zip(size);
        axes.fold(has_sample.unwrap_or(b.lit(true)), |all, (at, size)| {
            all & b.val::<u32>(at).lt(size)
        })
    }

    fn split(&self, vector: Value) -> [U32<'b>; 4] {
        from_fn(|at| self.b.val(self.b.extract(vector, at)))
    }

    fn swizzled(&self, texel: [U32<'b>; 4]) -> Value {
        let words = formats::swizzle(self.view.image.class, self.view.swizzle, texel);
        self.b.vector(&words.map(|word| word.value))
    }

    fn load(&self) -> Value {
        let active = self.active & self.is_inside();
        let mut texel = self.split(self.call.emit(Op::ImageLoad, Type::Vec4, active));
        if self.view.lacks_alpha {
            texel[3] = self.b.lit(formats::one(self.view.image.class));
        }
        let words = self.split(self.swizzled(texel));
        self.b.vector(&words.map(|word| self.active.select::<u32>(word, 0).value))
    }

    fn coordinates(&self, operand: Operand) -> SmallVec<[F32<'b>; 4]> {
        self.call.vector(operand).map(|it| self.b.val(it)).collect()
    }

    /// Moves the first two coordinates, given each with the size of the first level.
    fn shift(&mut self, to: impl Fn(usize, F32<'b>, F32<'b>) -> F32<'b>) {
        let (mut place, size) = (self.coordinates(Operand::Coordinates), self.first_size());
        (0..2).for_each(|axis| place[axis] = to(axis, place[axis], size[axis]));
        self.call.set_vector(Operand::Coordinates, place.iter().map(|it| it.value));
    }

    fn gather(&mut self) -> Value {
        let (b, offset) = (self.b, self.coordinates(Operand::Offset));
        let is_literal = |it: &F32| it.constant().is_some_and(|it| (-8..8).contains(&(it as i32)));
        if !offset.iter().all(is_literal) {
            self.shift(|axis, at, size| {
                at + offset[axis].unary::<f32>(Op::SToF32).divided_by(size)
            });
            self.call.set_vector(Operand::Offset, []);
        }
        let select = self.view.swizzle[usize::from(self.call.component)];
        let Some(component) = select.component() else {
            let one = formats::one(self.view.image.class);
            return b.vector(&[b.lit(if select == Swizzle::One { one } else { 0 }).value; 4]);
        };
        self.call.component = component as u8;
        self.call.emit(Op::ImageGather, Type::Vec4, self.active)
    }

    fn sample(&mut self, ty: Type, cx: &mut Context) -> Result<Value, Error> {
        if let Some(least) = self.call[Operand::MinLevel].take() {
            cx.note(NoteKind::ComputedDetail, self.b);
            let bias = self.call[Operand::Bias].take().unwrap_or(Value::ZERO);
            let level = (self.detail() + self.b.val::<f32>(bias)).max(self.b.val::<f32>(least));
            self.call[Operand::Level] = Some(level.value);
            self.call.set_vector(Operand::GradientX, []);
            self.call.set_vector(Operand::GradientY, []);
        }
        if self.view.image.class != NumericClass::Float {
            return self.sample_integers(cx);
        }
        let texel = self.call.emit(Op::ImageSample, ty, self.active);
        Ok(if ty == Type::Vec4 { self.swizzled(self.split(texel)) } else { texel })
    }

    /// Integers can only be gathered. At a texel's far corner, it is the last of the four.
    fn sample_integers(&mut self, cx: &mut Context) -> Result<Value, Error> {
        if !matches!(self.view.image.view_type, ViewType::D2 | ViewType::D2Array) {
            return Err(lacks("samples of integers from cubes and volumes"));
        }
        if self.call[Operand::Level] != Some(Value::ZERO) {
            cx.note(NoteKind::FirstLevel, self.b);
        }
        for operand in [Operand::Level, Operand::Bias, Operand::GradientX, Operand::GradientY] {
            self.call.set_vector(operand, []);
        }
        self.shift(|_, at, size| ((at * size).apply(Op::Floor) + 1.0).divided_by(size));
        let texel = from_fn(|component| {
            self.call.component = component as u8;
            self.split(self.call.emit(Op::ImageGather, Type::Vec4, self.active))[3]
        });
        Ok(self.swizzled(texel))
    }

    /// The level of detail, as Vulkan defines it for a filter that is not anisotropic.
    fn detail(&self) -> F32<'b> {
        let (b, view_type) = (self.b, self.view.image.view_type);
        let (place, mut scale) = (self.coordinates(Operand::Coordinates), self.first_size());
        if view_type.is_cube() {
            let major = place[0].abs().max(place[1].abs()).max(place[2].abs());
            scale = [(scale[0] * 0.5).divided_by(major); 3];
        }
        let directions =
            [(Operand::GradientX, Derivative::CoarseX), (Operand::GradientY, Derivative::CoarseY)];
        let [across, down] = directions.map(|(operand, derivative)| {
            let given = self.coordinates(operand);
            (0..view_type.axes() + usize::from(view_type.is_cube())).fold(
                b.lit(0f32),
                |sum, axis| {
                    let step = given
                        .get(axis)
                        .copied()
                        .unwrap_or_else(|| place[axis].derivative(derivative));
                    sum + step * scale[axis] * (step * scale[axis])
                },
            )
        });
        across.max(down).apply(Op::Log2) * 0.5
    }
}
