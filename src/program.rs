//! What `lift` takes: guest code, and the state that fixes its entry registers and arithmetic.

use std::fmt;

use crate::{DomainState, GeometryState, HullState, NggState, StreamOut, VertexState};

/// A guest instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Isa {
    /// The PS4 (gfx7).
    Gcn2,
    /// The PS4 Pro: GCN2 with SDWA, DPP, 16-bit and packed maths.
    Gcn2Neo,
    /// The PS5: gfx1013, plus the instructions that only gfx1030 has.
    Rdna2,
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gcn2 => "gcn2",
            Self::Gcn2Neo => "gcn2-neo",
            Self::Rdna2 => "rdna2",
        })
    }
}

/// The pipeline stage that a program runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// A compute shader.
    Compute,
    /// A vertex shader.
    Vertex,
    /// A pixel shader, which Vulkan calls a fragment shader.
    Pixel,
    /// A guest's vertex program before tessellation. Its module is a vertex shader.
    Local,
    /// A hull shader, which Vulkan calls a tessellation control shader.
    Hull,
    /// A domain shader, which Vulkan calls a tessellation evaluation shader.
    Domain,
    /// A guest's vertex program before a geometry shader. Its module is a vertex shader.
    Export,
    /// A geometry shader.
    Geometry,
    /// A mesh shader, or a guest's NGG program.
    Mesh,
}

impl Stage {
    /// Whether its lanes are pixels in squares of four, across which derivatives are taken.
    pub(crate) fn has_quads(self) -> bool {
        self == Self::Pixel
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Compute => "compute",
            Self::Vertex => "vertex",
            Self::Pixel => "pixel",
            Self::Local => "local",
            Self::Hull => "hull",
            Self::Domain => "domain",
            Self::Export => "export",
            Self::Geometry => "geometry",
            Self::Mesh => "mesh",
        })
    }
}

/// How many lanes a guest wave has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaveSize {
    /// 32 lanes; RDNA2 only.
    Wave32,
    /// 64 lanes.
    Wave64,
}

impl WaveSize {
    /// The number of lanes.
    pub const fn lanes(self) -> u32 {
        match self {
            Self::Wave32 => 32,
            Self::Wave64 => 64,
        }
    }
}

/// The registers that launch a compute shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ComputeState {
    /// The workgroup size (`COMPUTE_NUM_THREAD_X/Y/Z`).
    pub threads: [u32; 3],
    /// `TGID_X/Y/Z_EN`: each enabled id takes the next SGPR after the user data.
    pub group_id: [bool; 3],
    /// `TG_SIZE_EN`: one more SGPR holds the number of waves and this wave's index.
    pub tg_size: bool,
    /// How many of v0, v1 and v2 hold the thread id.
    pub thread_id_dims: u32,
    /// The size of the local data share.
    pub lds_bytes: u32,
}

impl ComputeState {
    /// A workgroup of the given size, with the thread id in v0, no system SGPRs and no LDS.
    pub fn new(threads: [u32; 3]) -> Self {
        Self { threads, group_id: [false; 3], tg_size: false, thread_id_dims: 1, lds_bytes: 0 }
    }
}

/// The registers that launch a pixel shader. The others are [pipeline state](crate::PixelPipeline).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PixelState {
    /// `SPI_PS_INPUT_ENA`: the inputs that are loaded.
    pub input_ena: u32,
    /// `SPI_PS_INPUT_ADDR`: the inputs that have registers.
    pub input_addr: u32,
    /// `EXTRA_LDS_SIZE` in bytes: the local data share that comes before the parameters.
    pub lds_bytes: u32,
}

impl PixelState {
    /// A shader with registers for just these inputs, and no LDS of its own.
    pub fn new(input_ena: u32) -> Self {
        Self { input_ena, input_addr: input_ena, lds_bytes: 0 }
    }
}

/// A stage, with the registers that are particular to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StageState {
    /// A compute shader.
    Compute(ComputeState),
    /// A vertex program whose vertices go straight to the rasteriser.
    Vertex(VertexState),
    /// A PS4 vertex program that writes its vertices to LDS, for a hull program.
    Local(VertexState),
    /// A PS4 vertex program that writes its vertices to the ring of a geometry program.
    Export(VertexState),
    /// A pixel shader.
    Pixel(PixelState),
    /// A hull program. On the PS5 it starts with the local program.
    Hull(HullState),
    /// A domain program.
    Domain(DomainState),
    /// A PS4 geometry program, which comes with its [copy shader](Program::copy).
    Geometry(GeometryState),
    /// A PS5 NGG program that makes or drops primitives, as a mesh shader.
    Mesh(NggState),
}

impl StageState {
    /// The stage alone.
    pub fn stage(&self) -> Stage {
        match self {
            Self::Compute(_) => Stage::Compute,
            Self::Vertex(_) => Stage::Vertex,
            Self::Local(_) => Stage::Local,
            Self::Export(_) => Stage::Export,
            Self::Pixel(_) => Stage::Pixel,
            Self::Hull(_) => Stage::Hull,
            Self::Domain(_) => Stage::Domain,
            Self::Geometry(_) => Stage::Geometry,
            Self::Mesh(_) => Stage::Mesh,
        }
    }
}

/// A further piece of a program's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Part<'a> {
    /// The machine code from its entry point on.
    pub code: &'a [u32],
    /// The guest address of `code[0]`.
    pub address: u64,
}

impl<'a> Part<'a> {
    /// The code at an address.
    pub fn new(code: &'a [u32], address: u64) -> Self {
        Self { code, address }
    }

    pub(crate) fn overlaps(&self, other: Self) -> bool {
        self.index(other.address).or(other.index(self.address)).is_some()
    }

    /// The index of the word at `address`.
    #[inline]
    fn index(&self, address: u64) -> Option<usize> {
        let index = address.wrapping_sub(self.address) / 4;
        (index < self.code.len() as u64).then_some(index as usize)
    }
}

/// A guest program. It holds nothing that changes from draw to draw.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Program<'a> {
    /// The instruction set of `code`.
    pub isa: Isa,
    /// The machine code from its entry point on. Constant data and padding may follow it.
    pub code: &'a [u32],
    /// The guest address of `code[0]`.
    pub address: u64,
    /// The back half of a merged program, which `code` jumps to with `s_setpc_b64`. Offsets in
    /// errors and notes count as if it followed `code`.
    pub back: Option<Part<'a>>,
    /// The copy shader of a PS4 geometry program.
    pub copy: Option<Part<'a>>,
    /// Where guest memory has the routine that the program calls through its user data, as
    /// [`find_fetch_shader`](Self::find_fetch_shader) gives it. The shader then serves every draw
    /// whose user data points to the same code, at any address.
    pub fetch_shader: Option<u64>,
    /// The stage and its registers.
    pub state: StageState,
    /// The number of lanes in a wave.
    pub wave_size: WaveSize,
    /// The number of the first user SGPR.
    pub user_data_base: u32,
    /// How many user SGPRs there are. The system SGPRs follow them.
    pub user_data_count: u32,
    /// `PGM_RSRC1.FLOAT_MODE`: rounding in bits 3:0, denormals in bits 7:4.
    pub float_mode: u8,
    /// `PGM_RSRC1.DX10_CLAMP`: the clamp modifier turns NaN into zero.
    pub dx10_clamp: bool,
    /// `PGM_RSRC1.IEEE_MODE`: signalling NaNs propagate, and output modifiers are ignored.
    pub ieee_mode: bool,
    /// Private memory per lane. Above 0, the wave's scratch offset takes the last system SGPR.
    pub scratch_bytes: u32,
    /// What the last program before the rasteriser streams out, unless it is an NGG program.
    pub stream_out: StreamOut,
}

impl<'a> Program<'a> {
    /// A wave64 program at address `0x10000`, with no user data and the usual float mode (`0xc0`).
    pub fn new(isa: Isa, code: &'a [u32], state: StageState) -> Self {
        Self {
            isa,
            code,
            address: 0x10000,
            back: None,
            copy: None,
            fetch_shader: None,
            state,
            wave_size: WaveSize::Wave64,
            user_data_base: 0,
            user_data_count: 0,
            float_mode: 0xc0,
            dx10_clamp: true,
            ieee_mode: false,
            scratch_bytes: 0,
            stream_out: StreamOut::default(),
        }
    }

    /// The index of the word at `address`, with the back half after the front.
    #[inline]
    pub(crate) fn index(&self, address: u64) -> Option<usize> {
        let in_front = Part::new(self.code, self.address).index(address);
        in_front.or_else(|| Some(self.code.len() + self.back?.index(address)?))
    }

    /// What errors and notes call an address.
    #[inline]
    pub(crate) fn offset(&self, address: u64) -> u32 {
        let outside = address.wrapping_sub(self.address) as u32;
        self.index(address).map_or(outside, |index| 4 * index as u32)
    }
}

/// Read access to the guest's address space.
///
/// Memory is copied rather than lent, because guest threads write it at any time.
pub trait GuestMemory {
    /// Fills `words` from `address`, a multiple of four. Returns false if any of it is unreadable.
    fn read(&self, address: u64, words: &mut [u32]) -> bool;
}

impl<F: Fn(u64, &mut [u32]) -> bool> GuestMemory for F {
    fn read(&self, address: u64, words: &mut [u32]) -> bool {
        self(address, words)
    }
}

/// Guest memory of which nothing is readable, for code that comes on its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoMemory;

impl GuestMemory for NoMemory {
    fn read(&self, _address: u64, _words: &mut [u32]) -> bool {
        false
    }
}
