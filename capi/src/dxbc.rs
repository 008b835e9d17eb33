//! Direct3D bytecode.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use wavelift::Key;
use wavelift::dxbc::{
    self, Bindable, BoundSize, Container, Placement, Register, Resource, Settings, StreamOutput,
    Variable,
};

use crate::boundary::{Arena, Growable, Owned, free, give, items, put, read_all, text, write};
use crate::cache::WaveliftCache;
use crate::enums::{WaveliftRegisterKind, WaveliftStage};
use crate::error::{Result, WaveliftStatus, guard, invalid};
use crate::mirror::{Choice, Mirror, choices, chosen, mirrors};
use crate::module::WaveliftModules;
use crate::options::WaveliftOptions;

/// A container, as fxc writes it.
#[repr(C)]
pub struct WaveliftBlob {
    bytes: *const c_void,
    count: usize,
}

impl WaveliftBlob {
    unsafe fn bytes<'a>(&self) -> Result<&'a [u8]> {
        items(self.bytes.cast(), self.count, "bytes")
    }

    pub unsafe fn all<'a>(first: *const Self, count: usize) -> Result<Vec<&'a [u8]>> {
        items(first, count, "shaders")?.iter().map(|blob| blob.bytes()).collect()
    }
}

/// A Direct3D register.
#[repr(C)]
pub struct WaveliftRegister {
    kind: MaybeUninit<WaveliftRegisterKind>,
    /// It is 0 before Shader Model 5.1.
    space: u32,
    index: u32,
}

impl WaveliftRegister {
    pub fn of(register: Register) -> Self {
        let kind = MaybeUninit::new(Choice::of(Some(register.class)));
        Self { kind, space: register.space, index: register.index }
    }

    fn read(&self) -> Result<Register> {
        let class = chosen(&self.kind, "kind")?;
        let class = class.ok_or_else(|| invalid("a register's `kind` is NONE".into()))?;
        Ok(Register::new(class, self.index).in_space(self.space))
    }
}

/// Something of a shader's that takes a binding.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WaveliftBindable {
    /// The resource at the register, or the range that starts there.
    Register,
    /// The counter of the unordered access view there.
    Counter,
    /// The instances that the interfaces are linked to.
    ClassInstances,
    /// An array of all registers of that kind, through which instances reach their members. Each
    /// type of texture has one, and the register's index counts those.
    ClassMembers,
}

choices! { WaveliftBindable = WaveliftBindable { Register, Counter, ClassInstances, ClassMembers } }

/// Where the caller wants a binding.
#[repr(C)]
pub struct WaveliftPlacement {
    size: usize,
    what: MaybeUninit<WaveliftBindable>,
    at: WaveliftRegister,
    set: u32,
    number: u32,
    stage: MaybeUninit<WaveliftStage>,
    /// It speaks of `stage` alone, and not of all.
    one_stage: bool,
}

/// The size at which a constant buffer is bound. Reads past it give zeros.
#[repr(C)]
pub struct WaveliftBoundSize {
    size: usize,
    at: WaveliftRegister,
    bytes: u32,
    stage: MaybeUninit<WaveliftStage>,
    /// It speaks of `stage` alone, and not of all.
    one_stage: bool,
}

/// Components of an output that go to a transform feedback buffer.
#[repr(C)]
pub struct WaveliftStreamOutput {
    size: usize,
    semantic: *const c_char,
    semantic_index: u32,
    buffer: u32,
    /// The byte offset within a vertex.
    offset: u32,
    /// The bytes from one vertex to the next.
    stride: u32,
    stream: u8,
    /// Counted from the output's first.
    first_component: u8,
    components: u8,
}

/// How Direct3D's state meets a module.
#[repr(C)]
pub struct WaveliftDxbcSettings {
    size: usize,
    /// Bindings that go elsewhere. The first that fits counts.
    placements: *const WaveliftPlacement,
    placement_count: usize,
    /// Constant buffers that are not bound at the size that they declare.
    bound_sizes: *const WaveliftBoundSize,
    bound_size_count: usize,
    /// What the last stage before the rasteriser writes to transform feedback buffers.
    stream_output: *const WaveliftStreamOutput,
    stream_output_count: usize,
    /// The descriptor sets of `cb`, `t`, `s` and `u`.
    sets: [u32; 4],
    /// The binding of register 0 of each.
    first_bindings: [u32; 4],
    /// What a pixel shader is told when it asks how many samples the rasteriser has.
    rasterizer_samples: u32,
    /// How many descriptors the host binds to each unbounded range. An index past them takes the
    /// last. With -1, nothing keeps such an index within the binding.
    unbounded_length: i32,
    /// The stream of a geometry shader that goes on to the rasteriser.
    rasterized_stream: u8,
    /// Runs a group's accesses to shared memory in lock step, by adding barriers.
    lock_step: bool,
}

unsafe impl Growable for WaveliftPlacement {}
unsafe impl Growable for WaveliftBoundSize {}
unsafe impl Growable for WaveliftStreamOutput {}
unsafe impl Growable for WaveliftDxbcSettings {}

mirrors! {
    WaveliftDxbcSettings = Settings {
        sets, first_bindings, rasterizer_samples, unbounded_length, rasterized_stream, lock_step,
    }
}

impl WaveliftDxbcSettings {
    pub unsafe fn settings(&self) -> Result<Settings> {
        let placement = |given: WaveliftPlacement| {
            let what = match chosen(&given.what, "what")? {
                WaveliftBindable::Register => Bindable::Register(given.at.read()?),
                WaveliftBindable::Counter => Bindable::Counter(given.at.read()?),
                WaveliftBindable::ClassInstances => Bindable::ClassInstances,
                WaveliftBindable::ClassMembers => {
                    Bindable::ClassMembers(given.at.read()?.class, given.at.index)
                }
            };
            let mut placement = Placement::new(what, given.set, given.number);
            placement.stage = given.one_stage.then(|| chosen(&given.stage, "stage")).transpose()?;
            Ok(placement)
        };
        let bound_size = |given: WaveliftBoundSize| {
            let mut bound = BoundSize::new(given.at.read()?, given.bytes);
            bound.stage = given.one_stage.then(|| chosen(&given.stage, "stage")).transpose()?;
            Ok(bound)
        };
        let stream_output = |given: WaveliftStreamOutput| {
            let (name, first) = (text(given.semantic, "semantic")?, given.first_component);
            let place = [given.buffer, given.offset, given.stride];
            let mut output = StreamOutput::new(name, given.semantic_index, 0, place);
            output.components = first..first.saturating_add(given.components);
            output.stream = given.stream;
            Ok(output)
        };
        let mut to = self.apply(Settings::default())?;
        to.placements = read_all(self.placements, self.placement_count, "placements", placement)?;
        to.bound_sizes =
            read_all(self.bound_sizes, self.bound_size_count, "bound_sizes", bound_size)?;
        to.stream_output =
            read_all(self.stream_output, self.stream_output_count, "stream_output", stream_output)?;
        Ok(to)
    }
}

/// Starts with `cb`, `t`, `s` and `u` in sets 0 to 3, each register at the binding of its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_dxbc_settings_init(
    settings: *mut WaveliftDxbcSettings,
) -> WaveliftStatus {
    guard(|| {
        let mut fresh = WaveliftDxbcSettings::empty();
        fresh.show(&Settings::default());
        write(settings, "settings", &fresh)
    })
}

/// Compiles one shader, or links those of one pipeline, given in any order. `cache` and `options`
/// may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_dxbc_compile(
    cache: *const WaveliftCache,
    shaders: *const WaveliftBlob,
    count: usize,
    options: *const WaveliftOptions,
    modules: *mut *mut WaveliftModules,
) -> WaveliftStatus {
    guard(|| {
        WaveliftModules::give(modules, || {
            let shaders = WaveliftBlob::all(shaders, count)?;
            let options = WaveliftOptions::read(options)?;
            let modules = match cache.as_ref() {
                Some(cache) => cache.0.link_dxbc(&shaders, &options)?,
                None => dxbc::link(&shaders, &options)?,
            };
            Ok(WaveliftModules::new(modules, &Key::default(), &options))
        })
    })
}

/// Writes the eight words that link an interface slot to the instance that the source declares
/// under this name. Words 0 to 3 are its constant buffer, row, texture and sampler. For a class's
/// name they are zero, for the caller to set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_dxbc_link_class(
    shader: WaveliftBlob,
    slot: u32,
    name: *const c_char,
    words: *mut u32,
) -> WaveliftStatus {
    guard(|| {
        let (classes, name) = (Container::parse(shader.bytes()?)?.classes()?, text(name, "name")?);
        let linked = classes.instance(name).and_then(|it| classes.link(slot as usize, &it));
        let linked = linked.ok_or_else(|| invalid(format!("no `{name}` fits slot {slot}")))?;
        put(words.cast(), "words", linked)
    })
}

/// A variable in a buffer, or a member of a structure.
#[repr(C)]
pub struct WaveliftVariable {
    size: usize,
    name: *const c_char,
    /// As HLSL writes it, such as "float3x2", less the length of an array.
    type_name: *const c_char,
    members: *const *const WaveliftVariable,
    member_count: usize,
    /// The bytes of its initialiser.
    initial: *const u8,
    initial_count: usize,
    /// Its byte offset in the buffer or the structure.
    offset: u32,
    rows: u32,
    columns: u32,
    /// The length of an array, and otherwise 0.
    elements: u32,
    row_major: bool,
    /// Whether the program reads it.
    used: bool,
}

/// A resource, or an array of them.
#[repr(C)]
pub struct WaveliftResource {
    size: usize,
    /// Its name in the source, or else its register.
    name: *const c_char,
    variables: *const *const WaveliftVariable,
    variable_count: usize,
    first_register: WaveliftRegister,
    /// How many registers it takes, or 0 if it is unbounded.
    count: u32,
    /// The size of a constant buffer or of a structured buffer's element.
    bytes: u32,
}

/// What a container says of itself. It owns all that its pointers lead to.
#[repr(C)]
pub struct WaveliftReflection {
    size: usize,
    hash: u64,
    resources: *const *const WaveliftResource,
    resource_count: usize,
    stage: WaveliftStage,
    /// The shader model's major and minor version.
    model: [u8; 2],
}

fn variable(variable: &Variable, arena: &mut Arena) -> WaveliftVariable {
    WaveliftVariable {
        size: size_of::<WaveliftVariable>(),
        name: arena.text(&variable.name),
        type_name: arena.text(&variable.type_name),
        members: arena.list(&variable.members, self::variable),
        member_count: variable.members.len(),
        initial: arena.keep(variable.default.clone()),
        initial_count: variable.default.len(),
        offset: variable.offset,
        rows: variable.shape.0,
        columns: variable.shape.1,
        elements: variable.elements,
        row_major: variable.row_major,
        used: variable.used,
    }
}

fn resource(resource: &Resource, arena: &mut Arena) -> WaveliftResource {
    WaveliftResource {
        size: size_of::<WaveliftResource>(),
        name: arena.text(&resource.name),
        variables: arena.list(&resource.variables, variable),
        variable_count: resource.variables.len(),
        first_register: WaveliftRegister::of(resource.register),
        count: resource.count.unwrap_or(0),
        bytes: resource.bytes,
    }
}

/// Reads the names of a container's resources, and the layouts of its buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_dxbc_reflect(
    shader: WaveliftBlob,
    reflection: *mut *mut WaveliftReflection,
) -> WaveliftStatus {
    guard(|| {
        give(reflection.cast(), "reflection", || {
            let container = Container::parse(shader.bytes()?)?;
            let resources = container.reflection()?.resources;
            Ok(Owned::new(|arena| WaveliftReflection {
                size: size_of::<WaveliftReflection>(),
                hash: container.hash(),
                resources: arena.list(&resources, resource),
                resource_count: resources.len(),
                stage: Choice::of(container.profile().stage),
                model: container.profile().model.into(),
            }))
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_reflection_free(reflection: *mut WaveliftReflection) {
    free(reflection.cast::<Owned<WaveliftReflection>>());
}
