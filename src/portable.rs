//! Targets other than Vulkan, and what their modules depend on besides the key.

use rustc_hash::FxHashMap;

use crate::dxbc::Register;
use crate::{Feature, Features, Format, Resolved, Swizzle, Target, VulkanFormat};

/// The interface through which a host runs its modules. All but Vulkan need the `naga` feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// Modules are SPIR-V.
    #[default]
    Vulkan,
    /// WebGPU, in a browser or through wgpu.
    WebGpu,
    /// Metal.
    Metal,
    /// Direct3D 12.
    Direct3D12,
    /// OpenGL 4.6.
    OpenGl,
}

impl Api {
    /// What naga cannot write in its language, whatever a [`Target`] says.
    pub(crate) const fn never_has(self) -> &'static [Feature] {
        use Feature::{DescriptorIndexing, Float64, SparseResidency};
        match self {
            Self::Vulkan => &[],
            Self::WebGpu | Self::Direct3D12 => &[SparseResidency],
            Self::Metal => &[SparseResidency, Float64],
            Self::OpenGl => &[SparseResidency, DescriptorIndexing],
        }
    }
}

/// What a module for any [`Api`] but Vulkan has in its code, and a Vulkan host gives with a draw.
///
/// With the [`Key`](crate::Key), it names a variant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Portable {
    /// Negates the position's y, which a Vulkan host does with its viewport.
    pub flip_y: bool,
    /// A buffer that is written overlaps another, so all are reached through the page table.
    pub aliased: bool,
    /// The formats of Direct3D's typed views. Typed buffers and unordered access views need one.
    pub formats: Vec<(Register, VulkanFormat)>,
    /// For each of a draw's images that has a format.
    pub(crate) images: Vec<Option<KnownImage>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KnownImage {
    pub format: Format,
    pub dst_sel: [Swizzle; 4],
    /// The first of the draw's images that shows the same texels.
    pub first_alias: usize,
}

impl Portable {
    /// Takes the formats and swizzles of a draw's images, and which of its resources are aliased.
    pub fn set_draw(&mut self, draw: &Resolved) {
        let mut first_aliases = FxHashMap::default();
        self.images.clear();
        self.images.extend(draw.images().iter().enumerate().map(|(at, image)| {
            let (format, layers) = (image.format()?, (image.base_layer(), image.layer_count()));
            let texels = (image.address(), image.base_level(), layers, format.block_bytes());
            let first_alias = *first_aliases.entry(texels).or_insert(at);
            Some(KnownImage { format, dst_sel: image.dst_sel(), first_alias })
        }));

        let buffers = draw.buffers().iter().map(|buffer| (buffer.bytes(), buffer.is_written()));
        let mut buffers: Vec<_> = buffers.filter(|(bytes, _)| !bytes.is_empty()).collect();
        buffers.sort_by_key(|(bytes, _)| bytes.start);
        let (mut end, mut written_end) = (0, 0);
        self.aliased = buffers.into_iter().any(|(bytes, is_written)| {
            let overlaps = bytes.start < if is_written { end } else { written_end };
            end = end.max(bytes.end);
            written_end = written_end.max(if is_written { bytes.end } else { 0 });
            overlaps
        });
    }
}

impl Target {
    /// The targets of [`named`](Self::named) that are not Vulkan's. `least` is the least of those.
    pub(crate) fn portable(name: &str, least: Self) -> Option<Self> {
        use Feature::*;
        let (api, extras): (_, &[_]) = match name {
            "webgpu" => (Api::WebGpu, &[]),
            "wgpu" => (Api::WebGpu, &[VertexStores]),
            "metal" => (Api::Metal, &[VertexStores]),
            "d3d12" => (Api::Direct3D12, &[VertexStores, CullDistance]),
            "opengl" => (Api::OpenGl, &[VertexStores, CullDistance]),
            _ => return None,
        };
        let common = [Demote, PixelStores, SampleRateShading, DualSourceBlend, ClipDistance];
        let features = extras.iter().fold(Features::of(&common), |all, &it| all.with(it, true));
        let mut target = Self {
            api,
            subgroup_size: 0,
            shared_memory_bytes: 32 << 10,
            max_invocations: 1024,
            max_group_size: [1024, 1024, 64],
            max_storage_buffers: 16,
            push_constant_bytes: 0,
            subgroup_operations: true,
            cube_arrays: true,
            float64: name == "wgpu",
            descriptor_indexing: matches!(name, "wgpu" | "d3d12"),
            ..least
        };
        target.graphics.features = features;
        Some(target)
    }
}
