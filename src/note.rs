//! Notes: where a result may differ from the hardware's.

use std::fmt;

/// A way in which a module approximates its guest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoteKind {
    /// A jump whose target could not be traced was taken for the return of its subroutine.
    AssumedReturn,
    /// The float mode depends on the path taken; the mode at entry was used.
    VaryingFloatMode,
    /// A buffer's range check may let an access pass that lies past its records. Without device
    /// addresses, such an access is out of range.
    BufferEndsAtRecords,
    /// An instruction rounds to nearest even, where the guest's mode rounds another way.
    DirectedRounding,
    /// The guest starts to keep denormals part way through; they are still flushed.
    DenormalModeChange,
    /// The manual does not say how a dot product of halves rounds; each sum rounds to nearest.
    DotProductRounding,
    /// A clock does not run at the guest's rate. Without a host clock, it counts its own readings.
    Clock,
    /// The target cannot be told to keep or to flush denormals as the guest does.
    HostDenormals,
    /// The target does not promise rounding to even, signed zeros, infinities and NaN.
    HostFloatRules,
    /// The target does not promise that a fused multiply-add rounds once.
    HostFma,
    /// `ds_ordered_count` serves the waves as they come, not in the order of their launch.
    UnorderedCount,
    /// No host view can stand for a T# in the way that an instruction uses it. It acts as null.
    UnusableImage,
    /// Outside a pixel shader, a sample that takes its level from its quad reads the first level.
    NoDerivatives,
    /// The shader filters a format that hosts lack: within one level, and with no border colour.
    ShaderFilter,
    /// A gather or a texel offset that hosts lack is measured in one level, perhaps the wrong one.
    TexelLevel,
    /// A pixel shader's line stipple coordinate is zero.
    LineStipple,
    /// An input has no output of its name in the stage before, and reads zero.
    UnlinkedInput,
    /// Vulkan cannot say whether a page of a tiled buffer is mapped, so each is said to be.
    BufferResidency,
    /// The number of the rasteriser's samples is the one that the options give.
    RasterizerSamples,
    /// Samples are taken to lie in the standard pattern for their number.
    StandardSamplePositions,
    /// A storage image or a texel buffer has no format in [`Portable`](crate::Portable).
    AssumedFormat,
    /// The shader computes a level of detail, without the sampler's bias, limits and anisotropy.
    ComputedDetail,
    /// A sample of integers reads the first level.
    FirstLevel,
    /// An input that is asked for at a sample or at the centroid is taken where it is declared.
    DeclaredSampling,
    /// The target has no barycentrics. They read as zero, and each vertex has the pixel's own value,
    /// which is right for a shader that only interpolates with them.
    NoBarycentrics,
    /// WGSL has no fence. Coherent accesses are atomic, but nothing orders them between workgroups.
    NoFence,
    /// WGSL cannot ask for the depth and stencil tests to come before the shader.
    LateTests,
    /// The target draws each point as one pixel.
    PointSize,
    /// The device must be asked for more than one of WebGPU's default limits allows.
    PastDefaultLimits,
}

impl fmt::Display for NoteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AssumedFormat => "a typed view is taken to have 32-bit components",
            Self::ComputedDetail => "a level of detail is computed without the sampler's state",
            Self::FirstLevel => "a sample of integers reads the first level",
            Self::DeclaredSampling => "an input is interpolated only where it is declared",
            Self::NoBarycentrics => "the barycentrics are taken to serve only for interpolation",
            Self::NoFence => "nothing orders accesses between workgroups",
            Self::LateTests => "the depth and stencil tests may come after the shader",
            Self::PointSize => "a point has one pixel, whatever its size",
            Self::PastDefaultLimits => "it needs a device with more than WebGPU's default limits",
            Self::UnlinkedInput => "an input that the stage before does not write reads zero",
            Self::BufferResidency => "every page of a tiled buffer counts as mapped",
            Self::RasterizerSamples => "the rasteriser has as many samples as the options say",
            Self::StandardSamplePositions => "samples are taken to lie in the standard pattern",
            Self::AssumedReturn => "a jump to an untraced address was taken for a return",
            Self::DirectedRounding => "a result rounds to nearest, not as the float mode says",
            Self::DenormalModeChange => {
                "denormals are flushed, as at entry, though the mode keeps them"
            }
            Self::DotProductRounding => "a dot product of halves rounds after each sum",
            Self::Clock => "a clock does not run at the guest's rate",
            Self::BufferEndsAtRecords => "an access past a buffer's records is out of range",
            Self::VaryingFloatMode => "the float mode depends on the path; the first one was used",
            Self::HostDenormals => "the device decides whether denormals are kept or flushed",
            Self::HostFloatRules => "the device decides rounding, signed zeros, infinities and NaN",
            Self::HostFma => "the device decides whether a fused multiply-add rounds once",
            Self::UnusableImage => "an image cannot be used this way on a host, and acts as null",
            Self::NoDerivatives => "a sample has no derivatives, and starts from the first level",
            Self::ShaderFilter => {
                "a format that hosts lack is filtered in one level, with no border"
            }
            Self::TexelLevel => "a gather or a texel offset may be measured in the wrong level",
            Self::UnorderedCount => "an ordered count serves the waves in any order",
            Self::LineStipple => "the line stipple coordinate is zero",
        })
    }
}

/// An approximation, and the first place that needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Note {
    /// What is approximated.
    pub kind: NoteKind,
    /// The byte offset of a guest instruction, unless it concerns the whole shader.
    pub offset: Option<u32>,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset {
            Some(offset) => write!(f, "at {offset:#x}: {}", self.kind),
            None => self.kind.fmt(f),
        }
    }
}

/// The first note of each kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes(Vec<Note>);

impl Notes {
    pub fn add(&mut self, kind: NoteKind, offset: Option<u32>) {
        if self.0.iter().all(|note| note.kind != kind) {
            self.0.push(Note { kind, offset });
        }
    }

    pub fn as_slice(&self) -> &[Note] {
        &self.0
    }
}
