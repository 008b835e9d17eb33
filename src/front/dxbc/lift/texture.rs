//! Sampling, and loads, stores and atomics on textures and typed buffers.

use super::Lifter;
use super::operands::{first, to_mask};
use super::resources::Named;
use crate::front::dxbc::Rule;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::opcode::Opcode;
use crate::front::dxbc::operand::File;
use crate::front::dxbc::range::{Shape, Texels};
use crate::ir::{AtomicOp, Bool, ImageCall, Op, Operand, Type, U32, Value};
use crate::{BindingKind, Feature, NumericClass, SamplerMode, Stage, ViewFormat, ViewType};

/// A texture or a typed buffer, with the start of an operation on it.
#[derive(Clone, Copy)]
pub struct Texture {
    pub call: ImageCall,
    pub texels: Texels,
    pub is_storage: bool,
}

impl Texture {
    /// How many coordinates it takes besides a layer.
    pub fn axes(&self) -> usize {
        self.texels.view.map_or(1, ViewType::axes) + usize::from(self.is_cube())
    }

    pub fn is_layered(&self) -> bool {
        self.texels.view.is_some_and(ViewType::is_array)
    }

    pub fn is_cube(&self) -> bool {
        self.texels.view.is_some_and(ViewType::is_cube)
    }

    pub const fn has_levels(&self) -> bool {
        self.texels.view.is_some() && !self.texels.multisampled && !self.is_storage
    }

    fn coordinates(&self) -> usize {
        self.axes() + usize::from(self.is_layered())
    }
}

/// What the sources after the sampler are.
const fn trailing_operands(opcode: Opcode) -> &'static [Operand] {
    use {Opcode::*, Operand::*};
    match opcode {
        SampleB => &[Bias],
        SampleL | SampleLS => &[Level],
        SampleD => &[GradientX, GradientY],
        SampleC | SampleCLz | SampleCLzS | Gather4C | Gather4CS | Gather4PoC | Gather4PoCS => {
            &[Reference]
        }
        SampleClS => &[MinLevel],
        SampleBClS => &[Bias, MinLevel],
        SampleDClS => &[GradientX, GradientY, MinLevel],
        SampleCClS => &[Reference, MinLevel],
        _ => &[],
    }
}

impl<'a> Lifter<'a> {
    pub(super) fn texture(&mut self, instruction: &Instruction) {
        use Opcode::*;
        match instruction.opcode {
            Ld | LdS | LdMs | LdMsS | LdUavTyped | LdUavTypedS => self.load_texel(instruction),
            StoreUavTyped => self.store_texel(),
            ResInfo => self.texture_size(instruction),
            SampleInfo => self.sample_count(instruction),
            SamplePos => self.sample_position(),
            CheckAccess => {
                let status = self.scalar(1);
                self.write(0, [to_mask(status.ne(0)).value; 4]);
                Some(())
            }
            Gather4 | Gather4S | Gather4C | Gather4CS | Gather4Po | Gather4PoS | Gather4PoC
            | Gather4PoCS => self.sample(instruction, Op::ImageGather),
            Lod => self.sample(instruction, Op::ImageDetail),
            _ => self.sample(instruction, Op::ImageSample),
        };
    }

    /// Refuses a resource that has no texels, or that `fits` does not accept.
    pub(super) fn texture_of(
        &mut self,
        named: &Named,
        fits: impl Fn(&Texture) -> bool,
    ) -> Option<Texture> {
        if let Shape::Typed(texels) = named.range.shape {
            let mut call = ImageCall::new(self.place(named));
            call[Operand::ImageIndex] = named.element.map(|element| element.value);
            call.float = texels.class == NumericClass::Float;
            call.coherent = named.range.coherent || named.range.ordered;
            let is_storage = named.range.register.class == crate::dxbc::RegisterClass::Uav;
            let texture = Texture { call, texels, is_storage };
            if fits(&texture) && !(is_storage && (texture.is_cube() || texels.multisampled)) {
                return Some(texture);
            }
        }
        self.wrong_kind(named);
        None
    }

    fn set_format(&mut self, call: &ImageCall, format: ViewFormat) {
        if let BindingKind::Image(image) | BindingKind::TexelBuffer(image) =
            &mut self.binding(call.image).kind
        {
            image.format = format;
        }
    }

    fn sample(&mut self, instruction: &Instruction, op: Op) -> Option<()> {
        let (b, opcode) = (self.b, instruction.opcode);
        let (address, trailing) = (opcode.destinations(), trailing_operands(opcode));
        let sampler_at = self.operands.len() - 1 - trailing.len();
        let [resource, sampler] = [sampler_at - 1, sampler_at].map(|at| &self.operands[at]);
        let (compares, has_offsets) =
            (trailing.first() == Some(&Operand::Reference), sampler_at > address + 2);

        let named = self.resource(resource)?;
        let texture = self.texture_of(&named, |it| {
            let is_flat = it.axes() == 2 || it.is_cube() && !has_offsets;
            let can_compare = it.call.float && it.texels.view != Some(ViewType::D3);
            it.has_levels() && (is_flat || op != Op::ImageGather) && (can_compare || !compares)
        })?;
        let mut call = texture.call;
        self.add_sampler(&mut call, sampler_at, compares)?;
        call.component = sampler.component(0) as u8;

        let count = if op == Op::ImageDetail { texture.axes() } else { texture.coordinates() };
        call.set_vector(
            Operand::Coordinates,
            self.source(address, first(count)).into_iter().take(count),
        );
        for (at, &operand) in (sampler_at + 1..).zip(trailing) {
            if matches!(operand, Operand::GradientX | Operand::GradientY) {
                let axes = texture.axes();
                call.set_vector(operand, self.source(at, first(axes)).into_iter().take(axes));
            } else if self.operands[at].file != File::Null {
                let value = self.scalar(at).value;
                call[operand] =
                    Some(value).filter(|&it| (operand, it) != (Operand::MinLevel, Value::ZERO));
            }
        }
        if matches!(opcode, Opcode::SampleCLz | Opcode::SampleCLzS) {
            call[Operand::Level] = Some(Value::ZERO);
        }
        if has_offsets {
            let offsets = self.source(address + 1, 3).map(|word| b.val::<u32>(word));
            call.set_vector(
                Operand::Offset,
                offsets[..2].iter().map(|it| it.signed_field(0, 6).value),
            );
        } else if let Some(offset) = self.code.texel_offset(instruction)
            && offset != [0; 3]
            && !texture.is_cube()
            && op != Op::ImageDetail
        {
            call.set_vector(
                Operand::Offset,
                offset[..texture.axes()].iter().map(|&it| b.lit(it).value),
            );
        }
        let is_explicit =
            op == Op::ImageGather || call[Operand::Level].or(call[Operand::GradientX]).is_some();
        if !is_explicit && !self.is_in(Stage::Pixel) {
            return None;
        }

        let ty = match op {
            Op::ImageDetail => Type::Vec2,
            Op::ImageSample if compares => Type::B32,
            _ => Type::Vec4,
        };
        self.finish_read(call, op, ty, b.lit(true), sampler_at - 1);
        Some(())
    }

    fn add_sampler(&mut self, call: &mut ImageCall, at: usize, compares: bool) -> Option<()> {
        let named = self.resource(&self.operands[at])?;
        if named.range.shape != Shape::Sampler {
            self.wrong_kind(&named);
            return None;
        }
        call.sampler = self.place(&named);
        call[Operand::SamplerIndex] = named.element.map(|element| element.value);
        if let (true, BindingKind::Sampler(sampler)) =
            (compares, &mut self.binding(call.sampler).kind)
        {
            sampler.mode = SamplerMode::Compare;
            self.set_format(call, ViewFormat::Depth);
        }
        Some(())
    }

    /// Does a read, and writes its result and any status. `resource` is the place of that operand.
    fn finish_read(&mut self, call: ImageCall, op: Op, ty: Type, active: Bool, resource: usize) {
        let b = self.b;
        let result = call.emit(op, ty, active);
        let component =
            |at| if ty == Type::Vec2 && at >= 2 { Value::ZERO } else { b.extract(result, at) };
        self.write_swizzled(&self.operands[resource], component);
        if self.instruction.is_none_or(|it| it.opcode.destinations() == 1) {
            return;
        }
        // A device that has no sparse images has all their pages.
        if !self.options.target.supports(Feature::SparseResidency) {
            return self.write(1, [b.lit(1u32).value; 4]);
        }
        if let BindingKind::TexelBuffer(_) = self.binding(call.image).kind {
            return self.write_mapped_buffer_status();
        }
        let mut question = call;
        (question.residency, question.float) = (true, false);
        self.write(1, [question.emit(op, Type::B32, active); 4]);
    }

    /// Sets the coordinates of a texel from a source. Gives whether to go on with the access.
    fn address_texel(&mut self, texture: &mut Texture, at: usize, offset: [i32; 3]) -> Bool<'a> {
        let (b, count) = (self.b, texture.coordinates());
        let mask = first(count) | u8::from(texture.has_levels()) << 3;
        let mut words = self.source(at, mask).map(|word| b.val::<u32>(word));
        for axis in 0..texture.axes() {
            words[axis] = words[axis] + offset[axis] as u32;
        }
        self.rules.add(Rule::OutOfRange);
        let (target, mut active) = (&self.options.target, b.lit(true));
        if texture.has_levels() {
            // A device always checks the coordinates, so they can stand in for the level.
            if words[3].value != Value::ZERO && !target.supports(Feature::RobustImageAccess2) {
                let exists = words[3].lt(self.levels(texture));
                (words[0], words[3]) =
                    (exists.select(words[0], u32::MAX), exists.select(words[3], 0));
            }
            texture.call[Operand::Level] = Some(words[3].value);
        } else if texture.texels.view.is_none() && !target.robust_buffer_access2 {
            active = words[0].lt(b.val::<u32>(self.size(texture, None)));
        }
        texture.call.set_vector(Operand::Coordinates, words[..count].iter().map(|word| word.value));
        active
    }

    fn load_texel(&mut self, instruction: &Instruction) -> Option<()> {
        let address = instruction.opcode.destinations();
        let has_sample = self.operands.len() > address + 2;
        let named = self.resource(&self.operands[address + 1])?;
        let mut texture =
            self.texture_of(&named, |it| !it.is_cube() && it.texels.multisampled == has_sample)?;
        let offset = self.code.texel_offset(instruction).unwrap_or_default();
        let active = self.address_texel(&mut texture, address, offset);
        texture.call[Operand::Sample] = has_sample.then(|| self.scalar(address + 2).value);
        self.finish_read(texture.call, Op::ImageLoad, Type::Vec4, active, address + 1);
        Some(())
    }

    fn store_texel(&mut self) -> Option<()> {
        let named = self.resource(&self.operands[0])?;
        let mut texture = self.texture_of(&named, |it| it.is_storage)?;
        self.written_place(&named);
        let active = self.address_texel(&mut texture, 1, [0; 3]);
        texture.call.set_vector(Operand::Data, self.source(2, 15));
        texture.call.emit(Op::ImageStore, Type::Void, active);
        Some(())
    }

    /// `data` is the operand, followed by the expected value in a compare and swap.
    pub(super) fn texel_atomic(
        &mut self,
        named: &Named,
        atomic: AtomicOp,
        address: usize,
        data: &[Value],
    ) -> Option<Value> {
        let mut texture = self.texture_of(named, |it| it.is_storage)?;
        self.written_place(named);
        if texture.call.float && atomic != AtomicOp::Swap {
            self.invalid("floats can only be exchanged");
        }
        self.set_format(&texture.call, ViewFormat::Atomic32);
        let active = self.address_texel(&mut texture, address, [0; 3]);
        let call = &mut texture.call;
        (call.atomic, call.float) = (atomic, false);
        (call[Operand::Data], call[Operand::Expected]) = (Some(data[0]), data.get(1).copied());
        Some(call.emit(Op::ImageAtomic, Type::B32, active))
    }

    pub(super) fn texel_count(&mut self, named: &Named) -> Option<U32<'a>> {
        let texture = self.texture_of(named, |it| it.texels.view.is_none())?;
        Some(self.b.val(self.size(&texture, None)))
    }
}
