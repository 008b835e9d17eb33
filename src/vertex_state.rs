//! The state of a vertex program, and that around the last stage before the rasteriser.

use crate::VulkanFormat;

/// The registers that launch a vertex program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VertexState {
    /// `VGPR_COMP_CNT`: how many of v1, v2 and v3 are loaded. An NGG wave ignores it.
    pub vgpr_comp_cnt: u32,
    /// It starts as a PS5 NGG wave, which must only pass its primitives through.
    pub ngg: bool,
    /// What an indirect draw fills in.
    pub draw_words: DrawWords,
}

/// The words of the user data that an indirect draw fills in. The shader reads the
/// host's draw in their place. By default, all the user data is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DrawWords {
    /// The word that has the base vertex.
    pub base_vertex: Option<u32>,
    /// The word that has the base instance.
    pub base_instance: Option<u32>,
    /// The word that has the index of the draw. A mesh shader takes it to be zero.
    pub draw_index: Option<u32>,
}

impl Default for VertexState {
    /// A PS4 vertex program that has all four ids, and whose user data is all given.
    fn default() -> Self {
        Self { vgpr_comp_cnt: 3, ngg: false, draw_words: DrawWords::default() }
    }
}

/// The registers on either side of the stages that work on vertices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VertexPipeline {
    /// `VGT_INSTANCE_STEP_RATE_0` and `_1`. Zero never steps.
    pub step_rates: [u32; 2],
    /// Loads of attributes become [host vertex inputs](crate::Module::attributes) where they can.
    pub host_inputs: bool,
    /// A kind of list that hosts lack. A vertex program then gets a geometry module after its own.
    pub list: Option<PrimitiveList>,
    /// `PA_CL_VS_OUT_CNTL`: what the positions after the first hold.
    pub out_cntl: u32,
    /// `PA_SU_POINT_SIZE`, for points whose size is not exported. By default, one pixel.
    pub point_size: u32,
    /// Clip-space depth starts at -w (`DX_CLIP_SPACE_DEF` is clear), and the shader moves it to 0.
    pub depth_from_minus_one: bool,
}

impl Default for VertexPipeline {
    fn default() -> Self {
        Self {
            step_rates: [1; 2],
            host_inputs: false,
            list: None,
            out_cntl: 0,
            point_size: 0x0008_0008,
            depth_from_minus_one: false,
        }
    }
}

/// A vertex input of the host's, which stands for a load from a guest buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VertexAttribute {
    /// The input's location.
    pub location: u32,
    /// The place in [`Resolved::buffers`](crate::Resolved::buffers) of the vertex buffer, which is
    /// bound from the start of its [`bytes`](crate::Buffer::bytes).
    pub buffer: u32,
    /// Where it starts within an element, in bytes.
    pub offset: u32,
    /// The bytes from one element to the next.
    pub stride: u32,
    /// A format that every device has for vertex buffers.
    pub format: VulkanFormat,
    /// It steps with the instance, not with the vertex.
    pub per_instance: bool,
}

/// A guest's primitive type that Vulkan does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PrimitiveList {
    /// Three corners of each rectangle. The host draws a `TRIANGLE_LIST`.
    Rectangles,
    /// Four corners of each quad, in order around it. The host draws a `LINE_LIST_WITH_ADJACENCY`.
    Quads,
}
