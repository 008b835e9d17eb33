//! Moves the samples of a multisampled image, which no copy command can.

use ash::vk;

use super::buffer::Buffer;
use super::commands::Commands;
use super::pipeline::Pipeline;
use super::{Device, Error};
use crate::exec::{Bound, View};
use crate::ir::{Access, Builder, ImageCall, Memory, Op, Operand, Setup, Type};
use crate::module::Interface;
use crate::request::Image;
use crate::{
    Binding, BindingKind, DescriptorSource, ImageBinding, ImageView, Module, NumericClass, Options,
    Swizzle, ViewFormat, ViewType, back,
};

/// A shader that copies between an image and a buffer which has four words for each sample.
pub struct SampleCopy<'d> {
    pipeline: Pipeline<'d>,
    groups: [u32; 3],
}

impl<'d> SampleCopy<'d> {
    /// `view` is one that [`bits_view`] describes.
    pub fn new(
        device: &'d Device,
        image: &Image,
        view: vk::ImageView,
        staging: &mut Buffer,
        op: Op,
    ) -> Result<Self, Error> {
        let module = module(device, image, op).map_err(|error| {
            Error::Dispatch(format!(
                "the samples at {:#x} cannot be copied: {error}",
                image.address
            ))
        })?;
        let bound = [Bound::Buffer(0..staging.words().len()), Bound::Images(Vec::new())];
        let info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        let images = [Vec::new(), vec![info.image_view(view)]];
        let mut pipeline = Pipeline::new(device, &[&module], &bound)?;
        pipeline.compile_compute(&module)?;
        pipeline.write_sets(&bound, staging, &images, &[])?;
        Ok(Self { pipeline, groups: [image.size[0], image.size[1], image.layers] })
    }

    pub fn record(&self, commands: &Commands) {
        self.pipeline.bind(commands.raw, &[]);
        commands.dispatch(self.groups);
    }
}

/// A storage view of all the bits of the image that `other` shows.
pub fn bits_view(image: &Image, other: &View) -> Option<View> {
    let (format, identity) = (image.format.raw(), Swizzle::IDENTITY);
    let view = ImageView {
        address: image.address,
        view_type: ViewType::D2Array,
        vulkan_format: format.vulkan()?,
        swizzle: identity,
        format,
        dst_sel: identity,
        levels: 0..1,
        layers: 0..image.layers,
    };
    Some(View { image: other.image, storage: true, view })
}

/// The contents of the buffer.
pub fn spread(image: &Image) -> Vec<u32> {
    let bytes = &bytemuck::cast_slice::<_, u8>(&image.mips[0])[..image.level_bytes(0) as usize];
    let samples = bytes.chunks(image.format.block_bytes() as usize);
    let padded = |sample: &[u8]| {
        let bytes: [u8; 16] = std::array::from_fn(|at| sample.get(at).copied().unwrap_or(0));
        bytemuck::cast::<_, [u32; 4]>(bytes)
    };
    samples.flat_map(padded).collect()
}

/// The inverse of [`spread`].
pub fn collect(words: &[u32], image: &mut Image) {
    let size = image.format.block_bytes() as usize;
    let samples = bytemuck::cast_slice_mut::<_, u8>(&mut image.mips[0]).chunks_mut(size);
    for (sample, padded) in samples.zip(words.chunks(4)) {
        sample.copy_from_slice(&bytemuck::cast_slice(padded)[..size]);
    }
}

/// A workgroup takes a texel, and each of its threads a sample. `op` is a load or a store.
fn module(device: &Device, image: &Image, op: Op) -> Result<Module, crate::Error> {
    let group_size = [image.samples, 1, 1];
    let b = Builder::new(Setup { group_size, ..Setup::default() }, 0);
    let [x, y, layer] = [0, 1, 2].map(|axis| b.input::<u32>(Op::GroupId, axis));
    let sample = b.input::<u32>(Op::ThreadIndex, 0);
    let index = (((layer * image.size[1] + y) * image.size[0] + x) * image.samples + sample) << 2;
    let (buffer, always, mut call) =
        (Access::new(Memory::Buffer(0)), b.lit(true), ImageCall::new(1));
    call.set_vector(Operand::Coordinates, [x.value, y.value, layer.value]);
    call[Operand::Sample] = Some(sample.value);
    if op == Op::ImageLoad {
        b.store(buffer, always, index, call.emit(op, Type::Vec4, always));
    } else {
        let words = b.load(buffer, Type::Vec4, always, index);
        call.set_vector(Operand::Data, (0..4).map(|at| b.extract(words, at)));
        call.emit(op, Type::Void, always);
    }

    let image = BindingKind::Image(ImageBinding {
        source: DescriptorSource::Resolved(0),
        storage: true,
        view_type: ViewType::D2Array,
        multisampled: true,
        format: ViewFormat::Bits,
        class: NumericClass::Uint,
        level: 0,
    });
    let kinds = [BindingKind::Buffer { index: 0 }, image];
    let binding = |(number, kind)| Binding { set: 0, number, kind, written: true, registers: None };
    let (func, bindings) = (b.finish(), (0..).zip(kinds).map(binding).collect());
    let interface = Interface { bindings, ..Interface::unbound(&func) };
    back::spirv::write(&func, interface, &Options::new(device.target().clone()))
}
