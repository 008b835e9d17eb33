//! Gives each storage image a format, and moves to a buffer the texels that no image can hold.
//!
//! Those are texel buffers, images with atomics, and storage images whose format the target lacks.

use std::array::from_fn;

use super::{Context, Usage, builder_for, lacks, replace};
use crate::descriptor::NumberKind;
use crate::ir::{
    Access, AtomicOp, Bool, Builder, Function, ImageCall, Inst, Memory, Op, Operand, Type, U32,
    Value,
};
use crate::passes::formats;
use crate::resources::Support;
use crate::{
    Api, Binding, BindingKind, DescriptorSource, Error, Format, ImageBinding, NoteKind,
    NumericClass, Portable, Swizzle, Target, ViewFormat, VulkanFormat,
};

/// The texels of a binding, in a buffer.
#[derive(Clone, Copy)]
struct Texels {
    memory: Memory,
    format: Format,
    /// Blue comes first.
    is_reversed: bool,
    has_size: bool,
}

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    let moved = choose(source, cx)?;
    if moved.iter().all(Option::is_none) {
        return Ok(None);
    }
    let b = builder_for(source);
    replace(source, &b, |inst| {
        let call = inst.op.is_image_call().then(|| ImageCall::of(&b.func(), inst));
        Ok(call.and_then(|call| {
            Some(moved[usize::from(call.image)]?.access(&b, inst, &call, &cx.options.target))
        }))
    })?;
    Ok(Some(b.finish()))
}

/// The format that the caller has given for a binding's view.
pub fn known_format(
    binding: &Binding,
    image: ImageBinding,
    known: &Portable,
) -> Option<VulkanFormat> {
    match image.source {
        DescriptorSource::Resolved(index) => {
            let own = (*known.images.get(index as usize)?)?.format;
            let is_raw = matches!(image.format, ViewFormat::Bits | ViewFormat::Atomic32);
            if is_raw { own.raw() } else { own }.vulkan()
        }
        _ => {
            let first = binding.registers?.first;
            known.formats.iter().find(|(register, _)| *register == first).map(|it| it.1)
        }
    }
}

/// The guest format with the same bits.
pub fn bits_of(format: VulkanFormat) -> Option<Format> {
    Format::from_vulkan_name(format.name()).map(|(_, bits)| bits)
}

/// Changes the bindings, and gives those that have moved.
fn choose(source: &Function, cx: &mut Context) -> Result<Vec<Option<Texels>>, Error> {
    let (portable, api) = (&cx.options.portable, cx.options.target.api);
    let bindings = &mut cx.interface.bindings;
    let (declared, usages) = (bindings.clone(), Usage::of(source, bindings.len()));
    let mut moved = vec![None; bindings.len()];
    for (place, binding) in declared.iter().enumerate() {
        let (image, has_size) = match binding.kind {
            BindingKind::Image(image) if image.storage && !image.multisampled => (image, true),
            BindingKind::TexelBuffer(image) => (image, false),
            _ => continue,
        };
        // Views of the same texels must see each other's writes, so they share a buffer.
        let own = texels_of(binding, portable);
        let is_twin = |other: usize| own.is_some() && texels_of(&declared[other], portable) == own;
        let first = (0..place).find(|&other| is_twin(other)).unwrap_or(place);
        let has_twin = first != place || (place + 1..declared.len()).any(is_twin);

        let (usage, known) = (usages[place], known_format(binding, image, portable));
        if known.is_none() && !usage.atomic && (usage.read || usage.written) {
            cx.interface.notes.add(NoteKind::AssumedFormat, None);
        }
        let is_narrow = image.format != ViewFormat::Own
            || usage.read && usage.written && !reads_past_red(source, place);
        let vulkan = known.unwrap_or_else(|| assumed_format(image.class, is_narrow));
        let is_reversed = vulkan.name().starts_with("B8G8R8A8");
        let format = bits_of(vulkan)
            .filter(|&it| formats::is_convertible(it) && it.numeric_class() == image.class)
            .filter(|it| is_reversed || it.vulkan() == Some(vulkan))
            .filter(|it| it.view_swizzle(Swizzle::IDENTITY) == Swizzle::IDENTITY)
            .filter(|it| !usage.atomic || it.block_bytes() == 4 && it.components().len() == 1)
            .ok_or_else(|| {
                lacks(format_args!("{vulkan} for the view at binding {}", binding.number))
            })?;
        if has_size && !has_twin && !is_reversed && is_native(format, usage, api) {
            let format = ViewFormat::Stated(vulkan);
            bindings[place].kind = BindingKind::Image(ImageBinding { format, ..image });
            continue;
        }
        if binding.is_array() {
            return Err(lacks("arrays of texel buffers, or of images that must lie in buffers"));
        }
        bindings[place].kind = BindingKind::Texels { image, format: vulkan, has_size };
        bindings[first].written |= binding.written;
        let memory = Memory::Buffer(first as u16);
        moved[place] = Some(Texels { memory, format, is_reversed, has_size });
    }
    Ok(moved)
}

/// The first T# that shows the texels of a storage image, and their level.
fn texels_of(binding: &Binding, known: &Portable) -> Option<(usize, u32)> {
    let BindingKind::Image(image @ ImageBinding { storage: true, .. }) = binding.kind else {
        return None;
    };
    let DescriptorSource::Resolved(index) = image.source else { return None };
    let known = known.images.get(index as usize).copied().flatten();
    Some((known.map_or(index as usize, |it| it.first_alias), image.level))
}

fn reads_past_red(func: &Function, place: usize) -> bool {
    func.iter().filter(|(_, inst)| inst.op == Op::Extract && inst.imm > 0).any(|(_, inst)| {
        let load = &func[inst.args[0]];
        load.op == Op::ImageLoad && usize::from(ImageCall::of(func, load).image) == place
    })
}

fn assumed_format(class: NumericClass, is_narrow: bool) -> VulkanFormat {
    let channels = if is_narrow { "R32" } else { "R32G32B32A32" };
    let number = match class {
        NumericClass::Float => "SFLOAT",
        NumericClass::Uint => "UINT",
        NumericClass::Sint => "SINT",
    };
    VulkanFormat::from_name(&format!("{channels}_{number}"))
        .expect("the table of formats has these")
}

/// Whether a storage image can do all that the shader does.
fn is_native(format: Format, usage: Usage, api: Api) -> bool {
    let width = format.components().next().map_or(0, |first| first.width);
    let is_core = match (format.components().len(), width) {
        (1, 32) => true,
        _ if usage.read && usage.written => false,
        (4, 16) => !matches!(format.kind(), NumberKind::Unorm | NumberKind::Snorm),
        (count, _) => width == 32 || (count, width) == (4, 8),
    };
    Support::of(format).stores && !usage.atomic && (is_core || api != Api::WebGpu)
}

impl Texels {
    fn access(self, b: &Builder, inst: &Inst, call: &ImageCall, target: &Target) -> Value {
        let (size, bytes) = (self.size(b), self.format.block_bytes());
        let (mut active, mut index, mut pitch) = (b.val::<bool>(inst.args[0]), b.lit(0), b.lit(1));
        for (coordinate, size) in call.vector(Operand::Coordinates).zip(size) {
            let coordinate = b.val::<u32>(coordinate);
            (active, index) = (active & coordinate.lt(size), index + coordinate * pitch);
            pitch = pitch * size;
        }
        let (word, shift) = match bytes {
            ..4 => (index >> (4 / bytes).ilog2(), (index * (8 * bytes)) & 31),
            _ => (index * (bytes / 4), b.lit(0)),
        };
        let word = word + if self.has_size { BindingKind::SIZE_WORDS } else { 0 };
        let access = Access { coherent: call.coherent, ..Access::atomic(self.memory, call.atomic) };
        let count = bytes.div_ceil(4) as usize;
        let channel = |at: usize| if self.is_reversed && at != 3 { 2 - at } else { at };

        match inst.op {
            Op::ImageSize => b.vector(&size.map(|it| it.value)[..inst.ty.word_count()]),
            Op::ImageAtomic => {
                let data = [Operand::Data, Operand::Expected].map(|operand| call[operand]);
                b.atomic(access, active, word, &data.into_iter().flatten().collect::<Vec<_>>())
            }
            Op::ImageStore => {
                let data: Vec<_> = call.vector(Operand::Data).collect();
                let words =
                    formats::encode(self.format, from_fn(|at| b.val(data[channel(at)])), target);
                if bytes < 4 {
                    self.store_part(active, word, words[0], shift);
                } else {
                    b.store(access, active, word, b.vector(&words.map(|it| it.value)[..count]));
                }
                Value::ENTRY
            }
            _ => {
                let loaded = b.load(access, Type::words(count), active, word);
                let words: [U32; 4] =
                    from_fn(|at| b.val::<u32>(b.extract(loaded, at.min(count - 1))) >> shift);
                let components = formats::decode(self.format, &words, target);
                b.vector(&from_fn::<_, 4, _>(|at| components[channel(at)].value))
            }
        }
    }

    /// The size along each coordinate.
    fn size(self, b: &Builder) -> [U32<'_>; 3] {
        let Memory::Buffer(place) = self.memory else { unreachable!("`choose` gives buffers") };
        if self.has_size {
            let size = b.load(Access::new(self.memory), Type::Vec3, b.lit(true), b.lit(0u32));
            return from_fn(|axis| b.val(b.extract(size, axis)));
        }
        let words = b.val::<u32>(b.emit(Op::BufferLength, Type::B32, &[Value::ZERO], place.into()));
        let texels = match self.format.block_bytes() {
            bytes @ ..4 => words * (4 / bytes),
            bytes => words.binary(Op::UDiv, bytes / 4),
        };
        [texels, b.lit(1), b.lit(1)]
    }

    /// Other invocations may write the rest of the word.
    fn store_part(self, active: Bool, word: U32, bits: U32, shift: U32) {
        let (b, mask) = (active.builder, (1u32 << (8 * self.format.block_bytes())) - 1);
        let kept = !(b.lit(mask) << shift);
        b.atomic(Access::atomic(self.memory, AtomicOp::And), active, word, &[kept.value]);
        b.atomic(Access::atomic(self.memory, AtomicOp::Or), active, word, &[(bits << shift).value]);
    }
}
