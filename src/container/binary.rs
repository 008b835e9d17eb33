//! What a shader file says, whatever its form.

use std::collections::BTreeMap;

use super::bytes::bits;
use super::{Result, refuse};
use crate::{Isa, Stage, WaveSize};

/// The system SGPRs that come before the user data of a merged program.
pub const MERGED_SGPRS: u32 = 8;

/// A register that bears on a request, by AMD's name less its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Register {
    Rsrc1,
    Rsrc2,
    NumThread(u8),
    DispatchInitiator,
    PsInputEna,
    PsInputAddr,
    PsInControl,
    BarycCntl,
    ZFormat,
    ColFormat,
    CbShaderMask,
    DbShaderControl,
    VsOutCntl,
    ShaderStagesEn,
    GsOutPrimType,
    GsOnchipCntl,
    GsMaxVertOut,
    GsInstanceCnt,
    EsgsRingItemsize,
    LsHsConfig,
    TfParam,
    MaxTessLevel,
    MinTessLevel,
}

/// A part of a program that takes two files. A PS4 geometry program's back is its copy shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Front,
    Back,
}

/// How a pixel shader wants an attribute.
#[derive(Clone, Copy, Debug, Default)]
pub struct PixelInput {
    pub flat: bool,
    /// It reads the values at the vertices.
    pub custom: bool,
    /// A bit for each f16 half.
    pub halves: u32,
}

/// The registers that a fetch shader fills with an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexInput {
    pub first: u8,
    pub count: u8,
}

pub struct Binary {
    /// The kind of file, in words.
    pub format: &'static str,
    pub isa: Isa,
    /// [`Stage::Mesh`] stands for any NGG program.
    pub stage: Stage,
    /// Nothing says where its code ends.
    pub is_bare: bool,
    /// The stage is only the hardware's, in which a domain program may run too.
    pub is_stage_open: bool,
    /// Which half it is, until it is joined to the other.
    pub half: Option<Half>,
    pub code: Vec<u32>,
    pub back: Option<Vec<u32>>,
    pub fetch: Option<Vec<u32>>,
    pub registers: BTreeMap<Register, u32>,
    /// For code that shows no size, where no register gives one.
    pub usual_wave: WaveSize,
    pub scratch_bytes: Option<u32>,
    /// One past the last user SGPR that a usage slot names.
    pub slots_end: u32,
    /// The user SGPR that points to the vertex buffers' descriptors.
    pub vertex_buffers: Option<u8>,
    pub vertex_inputs: Option<Vec<VertexInput>>,
    pub pixel_inputs: Vec<PixelInput>,
    /// What else the file says, for people.
    pub details: Vec<String>,
    pub assumed: Vec<String>,
}

impl Binary {
    pub fn new(format: &'static str, isa: Isa, stage: Stage, code: Vec<u32>) -> Self {
        Self {
            format,
            isa,
            stage,
            is_bare: false,
            is_stage_open: false,
            half: None,
            code,
            back: None,
            fetch: None,
            registers: BTreeMap::new(),
            usual_wave: WaveSize::Wave64,
            scratch_bytes: None,
            slots_end: 0,
            vertex_buffers: None,
            vertex_inputs: None,
            pixel_inputs: Vec::new(),
            details: Vec::new(),
            assumed: Vec::new(),
        }
    }

    pub fn register(&self, register: Register) -> Option<u32> {
        self.registers.get(&register).copied()
    }

    /// The `count` bits of a register from bit `first`.
    pub fn field(&self, register: Register, first: u32, count: u32) -> Option<u32> {
        self.register(register).map(|word| bits(word, first, count))
    }

    /// RDNA's graphics stages have twice as many as the others.
    pub fn max_user_sgprs(&self) -> u32 {
        if self.isa == Isa::Rdna2 && self.stage != Stage::Compute { 32 } else { 16 }
    }

    /// `PGM_RSRC2.USER_SGPR`, with `USER_SGPR_MSB` where the stage has it.
    pub fn user_sgprs(&self) -> Option<u32> {
        let word = self.register(Register::Rsrc2)?;
        Some(bits(word, 1, 5) | bits(word, 27, (self.max_user_sgprs() > 16).into()) << 5)
    }

    /// One program of two halves, in either order. The back half has the program's registers.
    pub fn join(self, other: Self) -> Result<Self> {
        if other.half.is_none() || other.half == self.half || other.stage != self.stage {
            return refuse("it is not the other half of this program");
        }
        let (mut front, back) =
            if self.half == Some(Half::Front) { (self, other) } else { (other, self) };
        if back.isa == Isa::Gcn2Neo {
            front.isa = back.isa;
        }
        if front.isa == Isa::Rdna2 {
            front.registers.extend(back.registers);
            front.scratch_bytes = front.scratch_bytes.max(back.scratch_bytes);
            front.details.extend(back.details);
        }
        Ok(Self { half: None, back: Some(back.code), ..front })
    }
}
