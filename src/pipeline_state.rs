//! The fixed-function state around a graphics shader. Changing it never needs another `lift`.

use crate::{
    Assembly, Module, NumericClass, Primitive, Stage, TessellationPipeline, Varying, VertexPipeline,
};

/// What a graphics shader is specialised for. Each stage looks only at its own part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PipelineState {
    /// What is rasterised: points, lines or triangles.
    pub primitive: Primitive,
    /// What the draw gives to a geometry shader or an NGG program.
    pub assembly: Assembly,
    /// The stage before this one. Without it, that stage is taken to write a position and every
    /// parameter that is read, and nothing else.
    pub previous: Option<Neighbour>,
    /// How vertices are fetched, and what their positions mean.
    pub vertex: VertexPipeline,
    /// What a hull program and a domain program see of the tessellator.
    pub tessellation: TessellationPipeline,
    /// A pixel shader's inputs and targets.
    pub pixel: PixelPipeline,
}

/// The side of another module that faces the one being compiled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its stage.
    pub stage: Stage,
    /// What passes between the two.
    pub varyings: Vec<Varying>,
}

impl Neighbour {
    /// A module, as the stage after it sees it.
    pub fn outputs_of(module: &Module) -> Self {
        Self { stage: module.stage(), varyings: module.outputs().to_vec() }
    }
}

/// The registers that connect a pixel shader to the parameters and to the targets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PixelPipeline {
    /// `SPI_PS_INPUT_CNTL_n`. Parameter p is the host's location p. By default, attribute n
    /// reads parameter n.
    pub input_cntl: [u32; 32],
    /// `SPI_BARYC_CNTL`.
    pub baryc_cntl: u32,
    /// `SPI_SHADER_COL_FORMAT`. By default, every target takes four 32-bit components.
    pub col_format: u32,
    /// `SPI_SHADER_Z_FORMAT`.
    pub z_format: u32,
    /// `DB_SHADER_CONTROL`.
    pub db_shader_control: u32,
    /// Where each colour export goes, by its MRT number.
    pub targets: [ColorTarget; 8],
    /// MRT1 is the second source of target 0's blend, and no other target is written.
    pub dual_source: bool,
    /// The shader runs for each sample (`PS_ITER_SAMPLES` is not zero).
    pub per_sample: bool,
}

impl Default for PixelPipeline {
    fn default() -> Self {
        Self {
            input_cntl: std::array::from_fn(|attribute| attribute as u32),
            baryc_cntl: 0,
            col_format: 0x9999_9999,
            z_format: 0,
            db_shader_control: 0,
            targets: std::array::from_fn(|index| ColorTarget::new(index as u8)),
            dual_source: false,
            per_sample: false,
        }
    }
}

/// A host colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ColorTarget {
    /// The output's location, below 8.
    pub location: u8,
    /// The exported component, from 0 to 3, that each of the target's takes.
    pub order: [u8; 4],
    /// What the target holds. Without it, the export format decides, and 32 bits are a float.
    pub class: Option<NumericClass>,
    /// What the shader does to the components after ordering them.
    pub packing: Packing,
}

impl ColorTarget {
    /// A target that takes the components as they are exported.
    pub const fn new(location: u8) -> Self {
        Self { location, order: [0, 1, 2, 3], class: None, packing: Packing::None }
    }
}

/// How a shader fills a target whose format the host lacks. With any but `None`, the output is
/// unsigned. A format's name counts from its top bit, and red is lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Packing {
    /// The host converts the components.
    #[default]
    None,
    /// One word, for an `R32_UINT` target. Components round to nearest.
    Unorm10_11_11,
    /// The same under `CB_COLOR_INFO.ROUND_MODE`, which rounds down.
    Unorm10_11_11Truncated,
    /// One word of unsigned floats, for an `R32_UINT` target.
    Float11_11_10,
    /// Sixteen bits, for an `R16_UINT` target.
    Unorm4_4_4_4,
    /// Each component's bits.
    Uint,
    /// Each component, or 255 if it is larger.
    UintClamp8,
    /// Each component, or 65535 if it is larger.
    UintClamp16,
    /// The low 8 bits of each component.
    UintMask8,
    /// The low 16 bits of each component.
    UintMask16,
}
