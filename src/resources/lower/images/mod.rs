//! Turns the guest's image instructions into the host's, for each view that they may use.

mod address;
mod choice;
mod sample;
mod scale;
mod texel;

use smallvec::SmallVec;

use super::{Resources, select_words};
use crate::ir::{
    Bool, Builder, ImageAction, ImageCall, ImageForm, ImageOption, Inst, Op, Operand, Type, U32,
    Value,
};
use crate::note::Notes;
use crate::passes::formats;
use crate::resources::images::{Geometry, Shape, Texels};
use crate::{BindingKind, Error, ImageBinding, NoteKind, NumericClass, ViewType};
use address::Address;
use choice::View;

type Words = SmallVec<[Value; 16]>;

/// An FMASK in which each sample has the fragment of its own number.
const PLAIN_FMASK: [u32; 4] = [0x7654_3210, 0xfedc_ba98, 0, 0];

/// One instruction on one view.
struct Unit<'a, 'b> {
    resources: &'a mut Resources<'b>,
    notes: &'a mut Notes,
    b: &'b Builder,
    form: ImageForm,
    view: View<'b>,
    binding: ImageBinding,
    address: Address<'b>,
    active: Bool<'b>,
}

impl<'b> Resources<'b> {
    pub(super) fn image_access(
        &mut self,
        value: Value,
        inst: &Inst,
        notes: &mut Notes,
    ) -> Result<Value, Error> {
        let (b, form) = (self.b, ImageForm::from_immediate(inst.imm));
        let mut result = b.vector(&[Value::ZERO; 4]);
        let active = b.val::<bool>(b.resolve(inst.args[0]));
        if active.value == Value::FALSE || !form.action.writes() && self.needed(value) == 0 {
            return Ok(result);
        }
        let [image, companion, address] =
            [1, 2, 3].map(|at| b.func().elements(inst.args[at]).collect::<Words>());
        let [image_origin, sampler_origin] = self.trace.images.of(value);
        let located = |error: Error| error.at(b.offset());
        let views = self.views(image_origin, form, &image, active).map_err(located)?;
        let samplers = match form.action.has_sampler() {
            true => self.samplers(sampler_origin, &companion, active).map_err(located)?,
            false => SmallVec::new(),
        };
        // A sample that takes differences across the quad runs in all of it.
        let active = if self.takes_differences(form) { b.lit(true) } else { active };

        for view in views {
            let Some(binding) = ImageBinding::new(view.source, form, view.shape) else {
                if let Some(words) = self.read_unbound(form, view.shape, notes) {
                    result = select_words(view.chosen, words, result);
                }
                continue;
            };
            let address = Address::parse(b, form, view.shape.geometry, &address, self.target);
            let active = active & view.chosen;
            let mut unit = Unit { resources: self, notes, b, form, view, binding, address, active };
            if !form.action.has_sampler() {
                unit.scale_texel_address();
            }
            let words = match form.action {
                ImageAction::Load => unit.load(),
                ImageAction::LoadSamples => unit.load_samples(),
                ImageAction::Store => {
                    unit.for_each_copy(|unit| unit.store(&companion));
                    continue;
                }
                ImageAction::Atomic(update) => unit.atomic(update, &companion),
                _ => samplers
                    .iter()
                    .fold(None, |others, sampler| {
                        unit.active = active & sampler.chosen;
                        let words = unit.filter(sampler);
                        Some(select_words(sampler.chosen, words, others.unwrap_or(result)))
                    })
                    .unwrap_or(result),
            };
            result = select_words(view.chosen, words, result);
        }
        Ok(result)
    }

    /// What an instruction gives on an image that has no binding, unless that is zeros.
    fn read_unbound(&self, form: ImageForm, shape: Shape, notes: &mut Notes) -> Option<Value> {
        let (b, float) = (self.b, NumericClass::Float);
        match (shape.geometry, form.action) {
            (Geometry::Fmask, ImageAction::Load) => {
                Some(self.pack(form, NumericClass::Uint, PLAIN_FMASK.map(|it| b.lit(it))))
            }
            (Geometry::Null, ImageAction::Load | ImageAction::Sample) => Some(self.pack(
                form,
                float,
                formats::swizzle(float, shape.swizzle(), [b.lit(0); 4]),
            )),
            (Geometry::Null, _) => None,
            _ => {
                notes.add(NoteKind::UnusableImage, Some(b.offset()));
                None
            }
        }
    }

    /// Whether an instruction takes its level of detail from the other lanes of its quad.
    fn takes_differences(&self, form: ImageForm) -> bool {
        form.is_implicit() && self.plan.stage.has_quads()
    }

    /// The components that an instruction asks for, as its registers hold them.
    fn pack(&self, form: ImageForm, class: NumericClass, components: [U32<'b>; 4]) -> Value {
        let mut words = [self.b.lit(0); 4];
        let gathers = matches!(form.action, ImageAction::Gather | ImageAction::GatherRow);
        let wanted = if gathers { ImageForm { mask: 0xf, ..form } } else { form };
        for (place, at) in wanted.components().enumerate() {
            if form.has(ImageOption::HalfData) {
                let half = formats::narrow(class, components[at], self.target);
                words[place / 2] = words[place / 2] | half << (place as u32 % 2 * 16);
            } else {
                words[place] = components[at];
            }
        }
        self.b.vector(&words.map(|word| word.value))
    }
}

impl<'b> Unit<'_, 'b> {
    fn view_type(&self) -> ViewType {
        self.binding.view_type
    }

    fn note(&mut self, kind: NoteKind) {
        self.notes.add(kind, Some(self.b.offset()));
    }

    /// Starts an operation on the view, or on the storage image of one of its levels.
    fn call(&mut self, level: u32) -> ImageCall {
        let kind = BindingKind::Image(ImageBinding { level, ..self.binding });
        let place = self.resources.binder.bind_handle(kind, self.form.action.writes());
        let mut call = ImageCall::new(place);
        call.float = self.binding.class == NumericClass::Float;
        call[Operand::ImageIndex] = self.view.element;
        call
    }

    fn level_count(&mut self) -> U32<'b> {
        self.b.val(self.call(0).emit(Op::ImageLevels, Type::B32, self.view.chosen))
    }

    fn split(&self, vector: Value) -> [U32<'b>; 4] {
        let count = self.b.inst(vector).ty.word_count();
        [0, 1, 2, 3].map(|at| self.b.val(self.b.extract(vector, at.min(count - 1))))
    }

    /// What the guest sees of a texel that the view gave.
    fn components(&self, texel: [U32<'b>; 4]) -> [U32<'b>; 4] {
        let shape = self.view.shape;
        formats::swizzle(shape.texels.class(), shape.swizzle(), self.decoded(texel))
    }

    fn decoded(&self, texel: [U32<'b>; 4]) -> [U32<'b>; 4] {
        match self.view.shape.texels {
            Texels::Host(_) => texel,
            Texels::Shader(format) => formats::decode(format, &texel, self.resources.target),
        }
    }

    fn pack(&self, components: [U32<'b>; 4]) -> Value {
        self.resources.pack(self.form, self.view.shape.texels.class(), components)
    }
}
