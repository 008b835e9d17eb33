//! Gives each element of a range of Direct3D's registers a binding of its own, and chooses among
//! them in the shader.

use smallvec::SmallVec;

use super::{Context, builder_for, lacks, replace};
use crate::dxbc::{Register, Registers};
use crate::ir::{
    Access, Bool, Builder, Function, ImageCall, Inst, Memory, Op, Operand, Type, Value,
};
use crate::{Api, Binding, BindingKind, Error, Feature};

/// The longest range that can be indexed at run time. WebGPU has no more bindings of any kind.
const MAX_ELEMENTS: u32 = 16;

/// A binding that an operation may use, the element of that if it is an array, and when it does.
type Choices<'b> = SmallVec<[(u16, Option<Value>, Bool<'b>); 2]>;

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    // naga writes arrays of storage buffers only for wgpu, and those of uniform buffers for none.
    let stays = |binding: &Binding| match binding.kind {
        _ if !cx.options.target.supports(Feature::DescriptorIndexing) => false,
        BindingKind::Image(_) | BindingKind::Sampler(_) => true,
        BindingKind::UniformBuffer { .. } | BindingKind::TexelBuffer(_) => false,
        _ => cx.options.target.api == Api::WebGpu,
    };
    let ranges: Vec<_> = cx
        .interface
        .bindings
        .iter()
        .map(|it| it.registers.filter(|_| it.is_array() && !stays(it)))
        .collect();
    if ranges.iter().all(Option::is_none) {
        return Ok(None);
    }
    let b = builder_for(source);
    let mut splitter = Splitter { b: &b, cx, ranges, elements: Vec::new() };
    splitter.keep_first_elements();
    replace(source, &b, |inst| splitter.lower(inst))?;
    Ok(Some(b.finish()))
}

struct Splitter<'a, 'b, 'c> {
    b: &'b Builder,
    cx: &'a mut Context<'c>,
    /// By binding: its registers, if it is split.
    ranges: Vec<Option<Registers>>,
    /// The place of each later element that is used, by the range's place and the element.
    elements: Vec<((u16, u32), u16)>,
}

impl<'b> Splitter<'_, 'b, '_> {
    fn keep_first_elements(&mut self) {
        for (binding, range) in self.cx.interface.bindings.iter_mut().zip(&self.ranges) {
            binding.registers =
                range.map(|it| Registers { count: Some(1), ..it }).or(binding.registers);
        }
    }

    fn lower(&mut self, inst: &Inst) -> Result<Option<Value>, Error> {
        let (b, mut args, count) = (self.b, inst.args, inst.operands().len());
        let (access, mut result) = (Access::from_immediate(inst.imm), None);
        let mut add = |chosen: Bool, value| result = Some(select(chosen, value, result));
        match (inst.op, access.memory) {
            (Op::UniformRow | Op::BufferLength, _) => {
                for (place, element, chosen) in
                    self.choices(inst.imm as u16, Some(inst.args[count - 1]))?
                {
                    args[count - 1] = element.unwrap_or(Value::ZERO);
                    add(chosen, b.emit(inst.op, inst.ty, &args[..count], place.into()));
                }
            }
            (op, Memory::Buffer(place))
                if op.has_access() && self.ranges[usize::from(place)].is_some() =>
            {
                let index = b.val::<u64>(inst.args[1]);
                for (place, _, chosen) in self.choices(place, Some(index.high().value))? {
                    (args[0], args[1]) =
                        ((chosen & b.val::<bool>(inst.args[0])).value, index.low().value);
                    let access = Access { memory: Memory::Buffer(place), ..access };
                    add(chosen, b.emit(op, inst.ty, &args[..count], access.to_immediate()));
                }
            }
            (op, _) if op.is_image_call() => {
                let (mut call, active) =
                    (ImageCall::of(&b.func(), inst), b.val::<bool>(inst.args[0]));
                let samplers = self.choices(call.sampler, call[Operand::SamplerIndex])?;
                for (image, element, is_image) in
                    self.choices(call.image, call[Operand::ImageIndex])?
                {
                    for &(sampler, sampler_element, is_sampler) in &samplers {
                        (call.image, call[Operand::ImageIndex]) = (image, element);
                        (call.sampler, call[Operand::SamplerIndex]) = (sampler, sampler_element);
                        // A sample needs its whole quad, whichever image each pixel has chosen.
                        let is_filtered = matches!(op, Op::ImageSample | Op::ImageDetail);
                        let chosen = is_image & is_sampler;
                        add(
                            chosen,
                            call.emit(
                                op,
                                inst.ty,
                                if is_filtered { active } else { active & chosen },
                            ),
                        );
                    }
                }
            }
            _ => {}
        }
        Ok(result)
    }

    fn choices(&mut self, place: u16, element: Option<Value>) -> Result<Choices<'b>, Error> {
        let (Some(range), Some(element)) = (self.ranges[usize::from(place)], element) else {
            return Ok(Choices::from_slice(&[(place, element, self.b.lit(true))]));
        };
        let element = self.b.val::<u32>(element);
        let candidates = match (element.constant(), range.count) {
            (Some(only), _) => only as u32..=only as u32,
            (_, Some(count @ 1..=MAX_ELEMENTS)) => 0..=count - 1,
            _ => {
                let (feature, first) = (Feature::DescriptorIndexing, range.first);
                return Err(lacks(format_args!("{feature} for the range at {first}")));
            }
        };
        Ok(candidates
            .map(|at| (self.place_of(place, range.first, at), None, element.eq(at)))
            .collect())
    }

    fn place_of(&mut self, range: u16, first: Register, element: u32) -> u16 {
        let known = self.elements.iter().find(|(key, _)| *key == (range, element));
        if let Some(place) = known.map(|it| it.1).or((element == 0).then_some(range)) {
            return place;
        }
        let first = Register { index: first.index.wrapping_add(element), ..first };
        let registers = Some(Registers { first, count: Some(1) });
        let place = self
            .cx
            .add_binding(Binding { registers, ..self.cx.interface.bindings[usize::from(range)] });
        self.elements.push(((range, element), place));
        place
    }
}

/// `value` if it is chosen, and else what any earlier choices gave.
fn select(chosen: Bool, value: Value, earlier: Option<Value>) -> Value {
    let (b, ty) = (chosen.builder, chosen.builder.inst(value).ty);
    match (earlier, ty) {
        (None, _) | (_, Type::Void) => value,
        (Some(earlier), _) => {
            let word = |at| {
                b.op(Op::Select, &[chosen.value, b.extract(value, at), b.extract(earlier, at)])
            };
            b.vector(&(0..ty.word_count()).map(word).collect::<SmallVec<[_; 4]>>())
        }
    }
}
