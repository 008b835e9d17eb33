//! What compiling gives.

use std::ffi::c_char;

use wavelift::{
    Binding, BindingKind, DescriptorSource, Key, Modes, Module, Options, Place, Target, Varying,
};

use crate::boundary::{Arena, Growable, Owned, borrow, free, give, put};
use crate::dxbc::WaveliftRegister;
use crate::enums::*;
use crate::error::{Result, WaveliftStatus, guard, invalid};
use crate::mirror::Choice;
use crate::target::WaveliftFeatures;

/// What a binding holds. It is a storage buffer unless it says otherwise.
#[repr(u32)]
pub enum WaveliftBindingKind {
    /// The draw's buffer `index`.
    Buffer,
    /// An array of the draw's `count` buffers from `index` on.
    Buffers,
    /// A sampled image or a storage image, or an array of them.
    Image,
    /// A sampler, or an array of them.
    Sampler,
    /// A uniform or storage texel buffer: a typed buffer of Direct3D's.
    TexelBuffer,
    /// A uniform buffer: a constant buffer of Direct3D's, of which the module may read `bytes`.
    UniformBuffer,
    /// A raw or structured buffer of Direct3D's, bound at the exact size of its view.
    StorageBuffer,
    /// The one word that is the counter of an unordered access view.
    Counter,
    /// A uniform buffer of `bytes`, with wavelift_dxbc_link_class() of each interface slot in turn.
    ClassInstances,
    /// wavelift_directory_words().
    Directory,
    /// `bytes` of zeros, which take the descriptors that the directory lacked.
    DirectoryMisses,
    /// The `bytes` of wavelift_draw_constants() that follow the push constants.
    Constants,
    /// Maps guest pages to device addresses.
    PageTable,
    /// `bytes` of zeros, which take the pages that the page table lacked.
    Misses,
    /// The 64 KiB of the global data share.
    Gds,
    /// The draw that a mesh shader stands for: a `VkDrawIndirectCommand`, or with indices a
    /// `VkDrawIndexedIndirectCommand`.
    DrawCommand,
    /// That draw's index buffer.
    Indices,
    /// `bytes` for each workgroup, with any contents: LDS that shared memory cannot hold.
    SharedMemory,
}

/// Where the guest's descriptors of an image or a sampler binding are.
#[repr(u32)]
pub enum WaveliftSource {
    /// The binding is of another kind.
    None,
    /// It is the draw's image or sampler `index`.
    Draw,
    /// The binding is a partly bound array, with the elements of the directory's list `index`.
    Directory,
    /// In the binding's Direct3D registers.
    Registers,
}

/// A descriptor that a module uses.
#[repr(C)]
pub struct WaveliftBinding {
    size: usize,
    set: u32,
    number: u32,
    kind: WaveliftBindingKind,
    /// The `VkDescriptorType`.
    descriptor_type: u32,
    /// Its number of descriptors, or 0 for an array whose length the host chooses.
    count: u32,
    source: WaveliftSource,
    index: u32,
    bytes: u32,
    /// An image's `VkImageViewType`.
    view_type: u32,
    /// The type in which the shader sees an image's components.
    numeric_class: WaveliftClass,
    sampler_mode: WaveliftSamplerMode,
    /// The first Direct3D register that it stands for. For an AMD shader, its kind is `NONE`.
    first_register: WaveliftRegister,
    /// Whether the module may write through it.
    written: bool,
    /// Whether an image has several samples in a texel.
    multisampled: bool,
}

/// An input or output of a graphics stage.
#[repr(C)]
pub struct WaveliftVarying {
    size: usize,
    /// Its name in the source, such as "TEXCOORD", or NULL.
    semantic: *const c_char,
    semantic_index: u32,
    built_in: WaveliftBuiltIn,
    /// Unless it is built in: a vertex attribute, a slot between two stages, or a colour target.
    location: u32,
    numeric_class: WaveliftClass,
    /// The transform feedback buffer that an output is written to, or -1.
    capture_buffer: i32,
    /// Its byte offset within a vertex there.
    capture_offset: u32,
    /// The bytes from one vertex to the next there.
    capture_stride: u32,
    first_component: u8,
    /// More than four make an array over the next locations.
    components: u8,
    /// One for the second source of a dual-source blend.
    blend_index: u8,
    /// The vertex stream of a geometry shader's output.
    stream: u8,
    /// False for an input that nothing reads. The module leaves it out, so nothing need feed it.
    live: bool,
}

/// A vertex input of the host's, which stands for a load from a guest buffer.
#[repr(C)]
pub struct WaveliftAttribute {
    size: usize,
    location: u32,
    /// The draw's buffer that it comes from, which is bound from the start of its `bytes`.
    buffer: u32,
    /// Where it starts within an element, in bytes.
    offset: u32,
    stride: u32,
    /// A `VkFormat` that every device has for vertex buffers.
    format: i32,
    /// It steps with the instance, not with the vertex.
    per_instance: bool,
}

/// What the library keeps of a module.
pub struct WaveliftModuleData {
    pub module: Module,
    pub target: Target,
}

/// A SPIR-V module with the entry point "main", and what a host needs to know to run it.
#[repr(C)]
pub struct WaveliftModule {
    size: usize,
    data: *const WaveliftModuleData,
    spirv: *const u32,
    spirv_count: usize,
    bindings: *const *const WaveliftBinding,
    binding_count: usize,
    inputs: *const *const WaveliftVarying,
    input_count: usize,
    outputs: *const *const WaveliftVarying,
    output_count: usize,
    /// Where the inputs of an AMD vertex shader come from, with the pipeline's `host_inputs`.
    attributes: *const *const WaveliftAttribute,
    attribute_count: usize,
    /// Sentences that say where its results may differ from the hardware's.
    notes: *const *const c_char,
    note_count: usize,
    /// The hash of the shader that it was made from.
    shader_hash: u64,
    /// What the device must offer, and have enabled, to run it.
    features: WaveliftFeatures,
    /// The host stage that it runs in.
    stage: WaveliftStage,
    /// The same as a `VkShaderStageFlagBits`.
    vulkan_stage: u32,
    strategy: WaveliftStrategy,
    /// The subgroup size that the pipeline must require, with full subgroups, or 0 if any will do.
    subgroup_size: u32,
    /// The size of a host workgroup. A compute shader has as many groups as on the guest.
    group_size: [u32; 3],
    /// The control points that a tessellation stage reads.
    patch_points: u32,
    /// How many of a draw's primitives a workgroup of an NGG program takes.
    primitives_per_group: u32,
    /// Above 1, each instance of its geometry shader has a workgroup of its own.
    groups_per_primitive: u32,
    /// Where in the push constants wavelift_draw_constants() starts.
    push_offset: u32,
    /// How many of its bytes go there.
    push_bytes: u32,
    /// How many words it gives in all.
    constant_count: u32,
}

/// The modules of one variant, in pipeline order. A compute shader has one. It owns all that its
/// pointers lead to.
#[repr(C)]
pub struct WaveliftModules {
    size: usize,
    modules: *const *const WaveliftModule,
    count: usize,
    /// The key that they were compiled for.
    key: *const u32,
    key_count: usize,
}

unsafe impl Growable for WaveliftBinding {}
unsafe impl Growable for WaveliftVarying {}

impl WaveliftModules {
    pub fn new(modules: Vec<Module>, key: &Key, options: &Options) -> Owned<Self> {
        let describe = |module, arena: &mut _| WaveliftModule::new(module, &options.target, arena);
        Owned::new(|arena| Self {
            size: size_of::<Self>(),
            count: modules.len(),
            modules: arena.list(modules, describe),
            key: arena.keep(key.words().to_vec()),
            key_count: key.words().len(),
        })
    }

    pub unsafe fn give(out: *mut *mut Self, make: impl FnOnce() -> Result<Owned<Self>>) -> Result {
        give(out.cast(), "modules", make)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_modules_free(modules: *mut WaveliftModules) {
    free(modules.cast::<Owned<WaveliftModules>>());
}

impl WaveliftModule {
    fn new(module: Module, target: &Target, arena: &mut Arena) -> Self {
        let (constants, push) = (module.constants(), module.constants().push_range());
        let overflow = 4 * constants.sources().len() as u32 - push.len() as u32;
        let notes = module.notes().iter().map(|note| arena.text(&note.to_string())).collect();
        let (vulkan_stage, patch_points) = match module.modes() {
            Modes::Vertex => (0x1, 0),
            Modes::Hull(modes) => (0x2, modes.input_points),
            Modes::Domain(modes) => (0x4, modes.input_points),
            Modes::Geometry(_) => (0x8, 0),
            Modes::Pixel(_) => (0x10, 0),
            Modes::Compute => (0x20, 0),
            Modes::Mesh(_) => (0x80, 0),
            other => unreachable!("the C API has no stage for {other:?}"),
        };
        Self {
            size: size_of::<Self>(),
            spirv: module.spirv().as_ptr(),
            spirv_count: module.spirv().len(),
            bindings: arena.list(module.bindings(), |it, _| WaveliftBinding::new(it, overflow)),
            binding_count: module.bindings().len(),
            inputs: arena.list(module.inputs(), WaveliftVarying::new),
            input_count: module.inputs().len(),
            outputs: arena.list(module.outputs(), WaveliftVarying::new),
            output_count: module.outputs().len(),
            attributes: arena.list(module.attributes(), |it, _| WaveliftAttribute {
                size: size_of::<WaveliftAttribute>(),
                location: it.location,
                buffer: it.buffer,
                offset: it.offset,
                stride: it.stride,
                format: it.format.number(),
                per_instance: it.per_instance,
            }),
            attribute_count: module.attributes().len(),
            notes: arena.keep(notes),
            note_count: module.notes().len(),
            shader_hash: module.provenance().hash,
            features: WaveliftFeatures::of(module.features()),
            stage: Choice::of(module.stage()),
            vulkan_stage,
            strategy: Choice::of(module.strategy()),
            subgroup_size: module.subgroup_size().unwrap_or(0),
            group_size: module.group_size(),
            patch_points,
            primitives_per_group: module.mesh_draw().map_or(0, |it| it.primitives_per_group),
            groups_per_primitive: module.mesh_draw().map_or(0, |it| it.groups_per_primitive),
            push_offset: push.start,
            push_bytes: push.len() as u32,
            constant_count: constants.sources().len() as u32,
            data: arena.keep(vec![WaveliftModuleData { module, target: target.clone() }]),
        }
    }

    pub unsafe fn data<'a>(pointer: *const Self) -> Result<&'a WaveliftModuleData> {
        borrow(pointer, "module")?;
        borrow((*pointer).data, "module->data")
    }
}

impl WaveliftBinding {
    fn new(binding: &Binding, overflow_bytes: u32) -> Self {
        use WaveliftBindingKind as To;
        let (kind, bytes) = match binding.kind {
            BindingKind::Buffer { .. } => (To::Buffer, 0),
            BindingKind::Buffers { .. } => (To::Buffers, 0),
            BindingKind::Image(_) => (To::Image, 0),
            BindingKind::Sampler(_) => (To::Sampler, 0),
            BindingKind::TexelBuffer(_) => (To::TexelBuffer, 0),
            BindingKind::UniformBuffer { bytes, .. } => (To::UniformBuffer, bytes),
            BindingKind::StorageBuffer => (To::StorageBuffer, 0),
            BindingKind::Counter => (To::Counter, 4),
            BindingKind::ClassInstances { bytes, .. } => (To::ClassInstances, bytes),
            BindingKind::Directory => (To::Directory, 0),
            BindingKind::DirectoryMisses => {
                (To::DirectoryMisses, 4 * wavelift::Directory::MISS_WORDS as u32)
            }
            BindingKind::Constants => (To::Constants, overflow_bytes),
            BindingKind::PageTable => (To::PageTable, 0),
            BindingKind::Misses => (To::Misses, 4 * wavelift::PageTable::MISS_WORDS as u32),
            BindingKind::Gds => (To::Gds, 64 << 10),
            BindingKind::DrawCommand(_) => (To::DrawCommand, 0),
            BindingKind::Indices => (To::Indices, 0),
            BindingKind::SharedMemory { bytes_per_group, .. } => {
                (To::SharedMemory, bytes_per_group)
            }
            other => unreachable!("the C API has no kind for {other:?}"),
        };
        let buffers = binding.kind.buffers();
        let mut to = Self {
            set: binding.set,
            number: binding.number,
            kind,
            descriptor_type: descriptor_type(binding.kind),
            count: (buffers.len() as u32).max(1),
            source: WaveliftSource::None,
            index: buffers.start,
            bytes,
            written: binding.written,
            ..Self::empty()
        };
        if let Some(registers) = binding.registers {
            to.first_register = WaveliftRegister::of(registers.first);
            to.count = registers.count.unwrap_or(0);
        }
        let source = match binding.kind {
            BindingKind::Image(image) | BindingKind::TexelBuffer(image) => {
                (to.view_type, to.multisampled) = (image.view_type as u32, image.multisampled);
                to.numeric_class = Choice::of(Some(image.class));
                image.source
            }
            BindingKind::Sampler(sampler) => {
                to.sampler_mode = Choice::of(sampler.mode);
                sampler.source
            }
            _ => return to,
        };
        (to.source, to.index, to.count) = match source {
            DescriptorSource::Resolved(index) => (WaveliftSource::Draw, index, 1),
            DescriptorSource::Directory(list) => (WaveliftSource::Directory, list, 0),
            _ => (WaveliftSource::Registers, 0, to.count),
        };
        to
    }
}

fn descriptor_type(kind: BindingKind) -> u32 {
    match kind {
        BindingKind::Sampler(_) => 0,
        BindingKind::Image(image) => 2 + u32::from(image.storage),
        BindingKind::TexelBuffer(view) => 4 + u32::from(view.storage),
        BindingKind::UniformBuffer { .. } | BindingKind::ClassInstances { .. } => 6,
        _ => 7,
    }
}

impl WaveliftVarying {
    fn new(varying: &Varying, arena: &mut Arena) -> Self {
        let mut to = Self {
            numeric_class: Choice::of(Some(varying.class)),
            capture_buffer: -1,
            first_component: varying.first_component,
            components: varying.components,
            blend_index: varying.blend_index,
            stream: varying.stream,
            live: varying.live,
            ..Self::empty()
        };
        match varying.place {
            Place::BuiltIn(which) => to.built_in = Choice::of(Some(which)),
            Place::Location(location) => to.location = location,
            other => unreachable!("the C API has no place for {other:?}"),
        }
        if let Some(semantic) = &varying.semantic {
            (to.semantic, to.semantic_index) = (arena.text(&semantic.name), semantic.index);
        }
        if let Some(capture) = varying.capture {
            to.capture_buffer = capture.buffer.cast_signed();
            (to.capture_offset, to.capture_stride) = (capture.offset, capture.stride);
        }
        to
    }
}

/// Writes the three counts for `vkCmdDrawMeshTasksEXT`, for the mesh shader of an NGG program and
/// a draw's count of vertices or indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_mesh_groups(
    module: *const WaveliftModule,
    vertices: u32,
    instances: u32,
    groups: *mut u32,
) -> WaveliftStatus {
    guard(|| {
        let draw = WaveliftModule::data(module)?.module.mesh_draw();
        let draw = draw.ok_or_else(|| invalid("`module` is not of an NGG program".into()))?;
        put(groups.cast(), "groups", draw.groups(vertices, instances))
    })
}
