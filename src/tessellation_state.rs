//! The registers of the programs around the tessellator.

use crate::{DrawWords, NggState, Primitive};

/// The registers that launch a hull program. On `rdna2` it is merged with the local program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct HullState {
    /// `VGT_LS_HS_CONFIG.HS_NUM_INPUT_CP`: the control points that a patch starts with.
    pub input_points: u32,
    /// `VGT_LS_HS_CONFIG.HS_NUM_OUTPUT_CP`: the lanes that the hull program runs in.
    pub output_points: u32,
    /// `PGM_RSRC2.OC_LDS_EN`: the off-chip base has an SGPR. A merged program always has one.
    pub off_chip: bool,
    /// The bases of an indirect draw, for the local half of a merged program.
    pub draw_words: DrawWords,
}

impl HullState {
    /// A program with no off-chip base, unless it is merged.
    pub fn new(input_points: u32, output_points: u32) -> Self {
        Self { input_points, output_points, off_chip: false, draw_words: DrawWords::default() }
    }
}

/// The registers that launch a domain program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DomainState {
    /// It starts as an NGG wave, and may have a geometry half. The group's size does not matter.
    pub ngg: Option<NggState>,
    /// `PGM_RSRC2.OC_LDS_EN`: the off-chip base has an SGPR. An NGG program always has one.
    pub off_chip: bool,
    /// It runs as a PS4 export program, and writes its vertices to the ring of a geometry program.
    pub feeds_geometry: bool,
}

/// The tessellator's registers, which the hull program and the domain program must agree on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TessellationPipeline {
    /// `VGT_TF_PARAM`. By default, clockwise triangles in equal steps.
    pub tf_param: u32,
    /// `VGT_HOS_MIN_TESS_LEVEL`: the bits of a float.
    pub min_level: u32,
    /// `VGT_HOS_MAX_TESS_LEVEL`: the bits of a float, by default 64.
    pub max_level: u32,
    /// The factors come after a control word, as under `VGT_SHADER_STAGES_EN.DYNAMIC_HS` on GCN.
    pub control_word: bool,
}

impl TessellationPipeline {
    /// What the tessellator makes.
    pub(crate) fn primitive(&self) -> Primitive {
        match (self.tf_param >> 5 & 7, self.tf_param & 3) {
            (0, _) => Primitive::Points,
            (_, 0) => Primitive::Lines,
            _ => Primitive::Triangles,
        }
    }
}

impl Default for TessellationPipeline {
    fn default() -> Self {
        Self { tf_param: 0x41, min_level: 0, max_level: 64f32.to_bits(), control_word: false }
    }
}
