//! The fixed-function state around a graphics shader.

use std::mem::MaybeUninit;

use wavelift::{ColorTarget, Neighbour, PipelineState};

use crate::boundary::{Growable, write};
use crate::enums::{
    WaveliftClass, WaveliftJoining, WaveliftList, WaveliftPacking, WaveliftPrimitive,
};
use crate::error::{Result, WaveliftStatus, guard};
use crate::mirror::{Mirror, mirrors, nested};
use crate::module::WaveliftModule;

/// A host colour attachment.
#[repr(C)]
pub struct WaveliftColorTarget {
    /// What the target holds. With `NONE`, the export format decides, and 32 bits are a float.
    numeric_class: MaybeUninit<WaveliftClass>,
    /// What the shader does to the components after ordering them.
    packing: MaybeUninit<WaveliftPacking>,
    /// The exported component, from 0 to 3, that each of the target's takes.
    order: [u8; 4],
    /// The output's location, below 8.
    location: u8,
}

/// What a graphics shader is specialised for. Each stage looks only at its own part, and changing
/// it never needs another lift.
#[repr(C)]
pub struct WaveliftPipeline {
    size: usize,
    /// The module before this stage. Without it, that stage is taken to write a position and every
    /// parameter that is read.
    previous: *const WaveliftModule,
    /// What is rasterised: points, lines or triangles.
    primitive: MaybeUninit<WaveliftPrimitive>,

    /// What the draw gives to a geometry shader or an NGG program.
    input_primitive: MaybeUninit<WaveliftPrimitive>,
    /// Which vertices those share.
    joining: MaybeUninit<WaveliftJoining>,
    /// The size of an index: 1, 2 or 4, or 0 in a draw without indices.
    index_bytes: u8,

    /// `VGT_INSTANCE_STEP_RATE_0` and `_1`. Zero never steps.
    step_rates: [u32; 2],
    /// Loads of attributes become host vertex inputs where they can.
    host_inputs: bool,
    /// A kind of list that hosts lack. A vertex program then gets a geometry module after its own.
    list: MaybeUninit<WaveliftList>,
    /// `PA_CL_VS_OUT_CNTL`: what the positions after the first hold.
    out_cntl: u32,
    /// `PA_SU_POINT_SIZE`, for points whose size is not exported. By default, one pixel.
    point_size: u32,
    /// Clip-space depth starts at -w (`DX_CLIP_SPACE_DEF` is clear), and the shader moves it to 0.
    depth_from_minus_one: bool,

    /// `VGT_TF_PARAM`. By default, clockwise triangles in equal steps.
    tf_param: u32,
    /// `VGT_HOS_MIN_TESS_LEVEL`: the bits of a float.
    min_level: u32,
    /// `VGT_HOS_MAX_TESS_LEVEL`: the bits of a float, by default 64.
    max_level: u32,
    /// The factors come after a control word, as under `VGT_SHADER_STAGES_EN.DYNAMIC_HS` on GCN.
    control_word: bool,

    /// `SPI_PS_INPUT_CNTL_n`. Parameter p is the host's location p. By default, attribute n
    /// reads parameter n.
    input_cntl: [u32; 32],
    /// `SPI_BARYC_CNTL`.
    baryc_cntl: u32,
    /// `SPI_SHADER_COL_FORMAT`. By default, every target takes four 32-bit components.
    col_format: u32,
    /// `SPI_SHADER_Z_FORMAT`.
    z_format: u32,
    /// `DB_SHADER_CONTROL`.
    db_shader_control: u32,
    /// Where each colour export goes, by its MRT number.
    targets: [WaveliftColorTarget; 8],
    /// MRT1 is the second source of target 0's blend, and no other target is written.
    dual_source: bool,
    /// The shader runs for each sample (`PS_ITER_SAMPLES` is not zero).
    per_sample: bool,
}

unsafe impl Growable for WaveliftPipeline {}

nested!(WaveliftColorTarget = ColorTarget);

mirrors! {
    WaveliftColorTarget = ColorTarget { numeric_class = class, packing, order, location }
    WaveliftPipeline = PipelineState {
        primitive, input_primitive = assembly.primitive, joining = assembly.joining,
        index_bytes = assembly.index_bytes,
        step_rates = vertex.step_rates, host_inputs = vertex.host_inputs, list = vertex.list,
        out_cntl = vertex.out_cntl, point_size = vertex.point_size,
        depth_from_minus_one = vertex.depth_from_minus_one, tf_param = tessellation.tf_param,
        min_level = tessellation.min_level, max_level = tessellation.max_level,
        control_word = tessellation.control_word, input_cntl = pixel.input_cntl,
        baryc_cntl = pixel.baryc_cntl, col_format = pixel.col_format, z_format = pixel.z_format,
        db_shader_control = pixel.db_shader_control, targets = pixel.targets,
        dual_source = pixel.dual_source, per_sample = pixel.per_sample,
    }
}

impl WaveliftPipeline {
    pub unsafe fn state(&self) -> Result<PipelineState> {
        let mut state = self.apply(PipelineState::default())?;
        if !self.previous.is_null() {
            let previous = WaveliftModule::data(self.previous)?;
            state.previous = Some(Neighbour::outputs_of(&previous.module));
        }
        Ok(state)
    }
}

/// Starts with triangles, attribute n from parameter n, and eight targets of four floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_pipeline_init(pipeline: *mut WaveliftPipeline) -> WaveliftStatus {
    guard(|| {
        let mut fresh = WaveliftPipeline::empty();
        fresh.show(&PipelineState::default());
        write(pipeline, "pipeline", &fresh)
    })
}
