//! The caller's choices that only Direct3D shaders have.

use super::{Register, RegisterClass};
use crate::{Capture, Semantic, Stage};

/// How Direct3D's state meets a module.
///
/// Of [`Options::pipeline`](crate::Options::pipeline), the primitive, the previous stage and
/// dual-source blending count too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Settings {
    /// The descriptor sets of `cb`, `t`, `s` and `u`. By default, 0 to 3.
    pub sets: [u32; 4],
    /// The binding of each class's register 0. By default, 0.
    pub first_bindings: [u32; 4],
    /// Bindings that go elsewhere. The first that fits counts.
    pub placements: Vec<Placement>,
    /// Constant buffers that are not bound at the size that they declare.
    pub bound_sizes: Vec<BoundSize>,
    /// How many descriptors the host binds to each unbounded range. An index past them takes the
    /// last. Without it, nothing keeps such an index within the binding.
    pub unbounded_length: Option<u32>,
    /// Runs a group's accesses to shared memory in lock step, by adding barriers around each
    /// write. Games that were tested only on wide hardware may need it.
    pub lock_step: bool,
    /// What a pixel shader is told when it asks how many samples the rasteriser has.
    pub rasterizer_samples: u32,
    /// What the last stage before the rasteriser writes to transform feedback buffers.
    pub stream_output: Vec<StreamOutput>,
    /// The stream of a geometry shader that goes on to the rasteriser.
    pub rasterized_stream: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sets: [0, 1, 2, 3],
            first_bindings: [0; 4],
            placements: Vec::new(),
            bound_sizes: Vec::new(),
            unbounded_length: None,
            lock_step: false,
            rasterizer_samples: 1,
            stream_output: Vec::new(),
            rasterized_stream: 0,
        }
    }
}

/// Something of a shader's that takes a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bindable {
    /// A resource, or the range that starts at this register.
    Register(Register),
    /// The counter of an unordered access view, or those of a range.
    Counter(Register),
    /// The instances that the interfaces are linked to.
    ClassInstances,
    /// An array of all registers of a class, through which instances reach their members. Each
    /// type of texture has one; the number counts those of the class.
    ClassMembers(RegisterClass, u32),
}

/// Where the caller wants a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Placement {
    /// The one stage that it speaks of, or else all.
    pub stage: Option<Stage>,
    /// What is placed.
    pub what: Bindable,
    /// The descriptor set.
    pub set: u32,
    /// The number within the set.
    pub number: u32,
}

impl Placement {
    /// A placement for all stages.
    pub const fn new(what: Bindable, set: u32, number: u32) -> Self {
        Self { stage: None, what, set, number }
    }
}

/// The size at which a constant buffer is bound. Reads past it give zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BoundSize {
    /// The one stage that it speaks of, or else all.
    pub stage: Option<Stage>,
    /// The buffer.
    pub register: Register,
    /// Its size. Only whole rows of 16 bytes count, up to 4,096 of them.
    pub bytes: u32,
}

impl BoundSize {
    /// A size for all stages.
    pub const fn new(register: Register, bytes: u32) -> Self {
        Self { stage: None, register, bytes }
    }
}

/// Components of an output that go to a transform feedback buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StreamOutput {
    /// The stream that has the output.
    pub stream: u8,
    /// The output's name.
    pub semantic: Semantic,
    /// The components, counted from the output's first.
    pub components: std::ops::Range<u8>,
    /// Where they go.
    pub capture: Capture,
}

impl StreamOutput {
    /// Writes the first `components` of an output of stream 0 at a byte offset in a buffer, whose
    /// vertices lie `stride` bytes apart.
    pub fn new(name: &str, index: u32, components: u8, [buffer, offset, stride]: [u32; 3]) -> Self {
        let (semantic, capture) =
            (Semantic { name: name.into(), index }, Capture { buffer, offset, stride });
        Self { stream: 0, semantic, components: 0..components, capture }
    }
}
