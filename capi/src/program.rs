//! Guest programs and guest memory.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use wavelift::{
    ComputeState, DomainState, DrawWords, GeometryState, GuestMemory, HullState, Isa, NggState,
    Part, PixelState, Primitive, Program, Stage, StageState, VertexState, WaveSize,
};

use crate::boundary::{Growable, items, put, read, write};
use crate::enums::{WaveliftIsa, WaveliftPrimitive, WaveliftStage};
use crate::error::{Result, WaveliftStatus, guard, invalid};
use crate::mirror::{Mirror, chosen, mirrors};

/// Copies `count` words of guest memory from `address`, a multiple of four. It returns false if any
/// of them is unreadable. NULL stands for memory of which nothing is readable.
pub type WaveliftRead = Option<
    unsafe extern "C" fn(context: *mut c_void, address: u64, words: *mut u32, count: usize) -> bool,
>;

pub struct Memory(pub WaveliftRead, pub *mut c_void);

impl GuestMemory for Memory {
    fn read(&self, address: u64, words: &mut [u32]) -> bool {
        self.0.is_some_and(|read| unsafe { read(self.1, address, words.as_mut_ptr(), words.len()) })
    }
}

/// Machine code from its entry point on, and the guest address of its first word.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WaveliftCode {
    words: *const u32,
    count: usize,
    address: u64,
}

/// A guest program, with the state that fixes its entry registers and arithmetic. It holds nothing
/// that changes from draw to draw. A stage ignores the fields of the others.
#[repr(C)]
pub struct WaveliftProgram {
    size: usize,
    isa: MaybeUninit<WaveliftIsa>,
    /// The guest's stage. `MESH` is a PS5 NGG program that makes or drops primitives.
    stage: MaybeUninit<WaveliftStage>,
    code: WaveliftCode,
    /// The back half of a merged program, if it has any words.
    back: WaveliftCode,
    /// The copy shader of a PS4 geometry program.
    copy: WaveliftCode,
    /// What wavelift_find_fetch_shader() gives, or 0.
    fetch_shader: u64,
    /// 32 or 64.
    wave_size: u32,
    /// The number of the first user SGPR.
    user_data_base: u32,
    /// How many user SGPRs there are. The system SGPRs follow them.
    user_data_count: u32,
    /// `PGM_RSRC1.FLOAT_MODE`.
    float_mode: u8,
    /// `PGM_RSRC1.DX10_CLAMP`.
    dx10_clamp: bool,
    /// `PGM_RSRC1.IEEE_MODE`.
    ieee_mode: bool,
    /// Private memory per lane. Above 0, the wave's scratch offset takes the last system SGPR.
    scratch_bytes: u32,
    /// The local data share of a compute or NGG program, or a pixel shader's `EXTRA_LDS_SIZE`.
    lds_bytes: u32,
    /// `VGT_STRMOUT_VTX_STRIDE_n`, or 0 without `SO_BASEn_EN`.
    stream_out_strides: [u32; 4],
    /// How many user SGPRs a copy shader has before those of stream-out.
    copy_user_sgprs: u32,

    /// Compute: `COMPUTE_NUM_THREAD_X/Y/Z`.
    threads: [u32; 3],
    /// Compute: how many of v0, v1 and v2 hold the thread id.
    thread_id_dims: u32,
    /// Compute: `TGID_X/Y/Z_EN`.
    group_id: [bool; 3],
    /// Compute: `TG_SIZE_EN`.
    tg_size: bool,

    /// Pixel: `SPI_PS_INPUT_ENA`.
    input_ena: u32,
    /// Pixel: `SPI_PS_INPUT_ADDR`.
    input_addr: u32,

    /// Vertex, local, export: `VGPR_COMP_CNT`.
    vgpr_comp_cnt: u32,
    /// Any program that starts with vertices: the word of the user data that an indirect draw puts
    /// its base vertex in, or -1.
    base_vertex: i32,
    /// The same for the base instance.
    base_instance: i32,
    /// The same for the index of the draw.
    draw_index: i32,
    /// Vertex, domain: it starts as a PS5 NGG wave.
    ngg: bool,

    /// Hull, domain: `PGM_RSRC2.OC_LDS_EN`.
    off_chip: bool,
    /// Domain: it runs as a PS4 export program, and writes to the ring of a geometry program.
    feeds_geometry: bool,
    /// Hull: `VGT_LS_HS_CONFIG.HS_NUM_INPUT_CP`.
    input_points: u32,
    /// Hull: `VGT_LS_HS_CONFIG.HS_NUM_OUTPUT_CP`.
    output_points: u32,

    /// Geometry, NGG: `VGT_GS_OUT_PRIM_TYPE`.
    output: MaybeUninit<WaveliftPrimitive>,
    /// Geometry, NGG: `VGT_GS_MAX_VERT_OUT`. It is 0 in an NGG program with no geometry shader.
    max_vertices: u32,
    /// Geometry, NGG: `VGT_GS_INSTANCE_CNT.CNT`, or 1 where that is off.
    instances: u32,
    /// NGG: `VGT_GS_ONCHIP_CNTL.ES_VERTS_PER_SUBGRP`.
    group_vertices: u32,
    /// NGG: `VGT_GS_ONCHIP_CNTL.GS_PRIMS_PER_SUBGRP`.
    group_primitives: u32,
    /// NGG: `VGT_ESGS_RING_ITEMSIZE`.
    item_size: u32,
}

unsafe impl Growable for WaveliftProgram {}

mirrors! {
    WaveliftProgram = Program<'static> {
        isa, user_data_base, user_data_count, float_mode, dx10_clamp, ieee_mode, scratch_bytes,
        stream_out_strides = stream_out.strides, copy_user_sgprs = stream_out.copy_user_sgprs,
    }
    WaveliftProgram = ComputeState { threads, group_id, tg_size, thread_id_dims, lds_bytes }
    WaveliftProgram = PixelState { input_ena, input_addr, lds_bytes }
    WaveliftProgram = VertexState { vgpr_comp_cnt, ngg }
    WaveliftProgram = HullState { input_points, output_points, off_chip }
    WaveliftProgram = DomainState { off_chip, feeds_geometry }
    WaveliftProgram = DrawWords { base_vertex, base_instance, draw_index }
    WaveliftProgram = GeometryState { output, max_vertices, instances }
    WaveliftProgram = NggState { group_vertices, group_primitives, item_size, lds_bytes }
}

impl WaveliftProgram {
    pub unsafe fn read<'a>(pointer: *const Self) -> Result<Program<'a>> {
        let given = read(pointer, "program")?;
        let part = |code: WaveliftCode, name| -> Result<_> {
            Ok(Part::new(items(code.words, code.count, name)?, code.address))
        };
        let mut program = given.apply(Program::new(Isa::Rdna2, &[], given.state()?))?;
        Part { code: program.code, address: program.address, .. } = part(given.code, "code")?;
        program.back = Some(part(given.back, "back")?).filter(|it| !it.code.is_empty());
        program.copy = Some(part(given.copy, "copy")?).filter(|it| !it.code.is_empty());
        program.fetch_shader = (given.fetch_shader != 0).then_some(given.fetch_shader);
        program.wave_size = match given.wave_size {
            32 => WaveSize::Wave32,
            64 => WaveSize::Wave64,
            other => return Err(invalid(format!("`wave_size` is 32 or 64, not {other}"))),
        };
        Ok(program)
    }

    fn state(&self) -> Result<StageState> {
        let vertex = || -> Result<_> {
            let mut state = self.apply(VertexState::default())?;
            state.draw_words = self.apply(state.draw_words)?;
            Ok(state)
        };
        let geometry = || self.apply(GeometryState::new(Primitive::Triangles, 0));
        let ngg = || -> Result<_> {
            let mut state = self.apply(NggState::new(0, 0))?;
            state.draw_words = self.apply(state.draw_words)?;
            state.geometry = (self.max_vertices > 0).then(geometry).transpose()?;
            Ok(state)
        };
        Ok(match chosen(&self.stage, "stage")? {
            Stage::Compute => StageState::Compute(self.apply(ComputeState::new([1; 3]))?),
            Stage::Vertex => StageState::Vertex(vertex()?),
            Stage::Local => StageState::Local(vertex()?),
            Stage::Export => StageState::Export(vertex()?),
            Stage::Pixel => StageState::Pixel(self.apply(PixelState::new(0))?),
            Stage::Hull => {
                let mut state = self.apply(HullState::new(0, 0))?;
                state.draw_words = self.apply(state.draw_words)?;
                StageState::Hull(state)
            }
            Stage::Domain => {
                let mut state = self.apply(DomainState::default())?;
                state.ngg = self.ngg.then(ngg).transpose()?;
                StageState::Domain(state)
            }
            Stage::Geometry => StageState::Geometry(geometry()?),
            Stage::Mesh => StageState::Mesh(ngg()?),
            other => unreachable!("the C API has no {other} stage"),
        })
    }
}

/// Starts a wave64 program at address 0x10000, with no code, no user data and the usual float mode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_program_init(
    program: *mut WaveliftProgram,
    isa: MaybeUninit<WaveliftIsa>,
    stage: MaybeUninit<WaveliftStage>,
) -> WaveliftStatus {
    guard(|| {
        chosen(&stage, "stage")?;
        let compute = ComputeState::new([1; 3]);
        let usual = Program::new(chosen(&isa, "isa")?, &[], StageState::Compute(compute.clone()));
        let mut fresh = WaveliftProgram { stage, ..Growable::empty() };
        (fresh.code.address, fresh.wave_size) = (usual.address, usual.wave_size.lanes());
        fresh.show(&usual);
        fresh.show(&compute);
        fresh.show(&VertexState::default());
        fresh.show(&DrawWords::default());
        fresh.show(&GeometryState::new(Primitive::Triangles, 0));
        fresh.show(&NggState::new(0, 0));
        write(program, "program", &fresh)
    })
}

/// A program as it lies in guest memory.
#[repr(C)]
pub struct WaveliftExtent {
    size: usize,
    /// How many words it has.
    count: usize,
    /// The hash that its shader will have.
    hash: u64,
    /// It reads its own address, which then belongs beside the hash in the host's key.
    uses_address: bool,
}

unsafe impl Growable for WaveliftExtent {}

/// Reads the program at `address`, up to the first end that no branch passes over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_measure(
    isa: MaybeUninit<WaveliftIsa>,
    address: u64,
    read: WaveliftRead,
    context: *mut c_void,
    extent: *mut WaveliftExtent,
) -> WaveliftStatus {
    guard(|| {
        let found = wavelift::measure(chosen(&isa, "isa")?, address, &Memory(read, context))?;
        let (count, hash, uses_address) = (found.code.len(), found.hash, found.uses_address);
        write(extent, "extent", &WaveliftExtent { size: 0, count, hash, uses_address })
    })
}

/// Finds the address of the fetch shader that a program calls through this user data, or gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_find_fetch_shader(
    program: *const WaveliftProgram,
    user_data: *const u32,
    count: usize,
    address: *mut u64,
) -> WaveliftStatus {
    guard(|| {
        let user_data = items(user_data, count, "user_data")?;
        let found = WaveliftProgram::read(program)?.find_fetch_shader(user_data);
        put(address, "address", found.unwrap_or(0))
    })
}
