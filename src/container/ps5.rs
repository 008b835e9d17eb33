//! The PS5's shader header, as games have it and as OpenAGC writes it.

use super::binary::{Binary, Half, PixelInput, Register};
use super::bytes::{Bytes, bits};
use super::{FETCH_SHADER_ALONE, Result, refuse};
use crate::{Isa, Stage, WaveSize};

const HEADER_BYTES: usize = 0x60;
const VERSION: u32 = 0x18;
const CODE_ALIGNMENT: usize = 256;
const SPECIAL_BYTES: usize = 0x30;

/// The places of the header's pointers.
const USER_DATA: usize = 0x08;
const CODE: usize = 0x10;
const CONTEXT_REGISTERS: usize = 0x18;
const SHADER_REGISTERS: usize = 0x20;
const SPECIAL_REGISTERS: usize = 0x28;
const INPUTS: usize = 0x30;
const OUTPUTS: usize = 0x38;

/// `PGM_RSRC1` in the bank of shader registers. `PGM_RSRC2` is next, and the user data after it.
const RSRC1_CS: u32 = 0x212;
const RSRC1_PS: u32 = 0xa;
const RSRC1_GS: u32 = 0x8a;
const RSRC1_ES: u32 = 0xca;
const RSRC1_HS: u32 = 0x10a;
const NUM_THREAD_X: u32 = 0x207;
const COMPUTE_USER_DATA: u32 = 0x240;

const CONTEXT: [(u32, Register); 19] = [
    (0x08f, Register::CbShaderMask),
    (0x1b3, Register::PsInputEna),
    (0x1b4, Register::PsInputAddr),
    (0x1b6, Register::PsInControl),
    (0x1b8, Register::BarycCntl),
    (0x1c4, Register::ZFormat),
    (0x1c5, Register::ColFormat),
    (0x203, Register::DbShaderControl),
    (0x207, Register::VsOutCntl),
    (0x286, Register::MaxTessLevel),
    (0x287, Register::MinTessLevel),
    (0x291, Register::GsOnchipCntl),
    (0x29b, Register::GsOutPrimType),
    (0x2ab, Register::EsgsRingItemsize),
    (0x2ce, Register::GsMaxVertOut),
    (0x2d5, Register::ShaderStagesEn),
    (0x2d6, Register::LsHsConfig),
    (0x2db, Register::TfParam),
    (0x2e4, Register::GsInstanceCnt),
];

/// What the direct resources of a user data layout are, in its order.
const DIRECT_RESOURCES: [&str; 11] = [
    "the GDS counters",
    "the shader resource table",
    "the fetch shader",
    "the stream-out table",
    "the global table",
    "the extended user data",
    "the GS flags",
    "the GDS memory",
    "the vertex buffer table",
    "the stereo offset",
    "the vertex attribute table",
];

/// The zero is in the version, and text has none.
pub fn is_header(file: Bytes) -> bool {
    file.has_at(0, b"1234") && file.has_at(7, &[0])
}

struct Header<'a> {
    file: Bytes<'a>,
    fields: Bytes<'a>,
    /// It leaves the sizes 0, and its pointers count from the start of the file.
    is_openagc: bool,
}

impl<'a> Header<'a> {
    /// Where the pointer that lies at `at` leads. A game's counts from its own place.
    fn follow(&self, at: usize, pointer: u64) -> Option<usize> {
        let base = if self.is_openagc { 0 } else { at as u64 };
        (pointer != 0).then(|| usize::try_from(base.wrapping_add(pointer)).unwrap_or(usize::MAX))
    }

    fn pointer(&self, at: usize) -> Option<usize> {
        self.follow(at, self.fields.u64(at))
    }

    fn table(&self, what: &str, pointer: usize, length: usize) -> Result<Bytes<'a>> {
        match self.pointer(pointer) {
            Some(at) => self.file.part(what, at, length),
            None if length == 0 => Ok(Bytes(&[])),
            None => refuse(format!("the header is damaged: it has no pointer to {what}")),
        }
    }

    /// Offsets in a bank, with their values.
    fn registers(&self, what: &str, pointer: usize, count: u8) -> Result<Vec<(u32, u32)>> {
        let length = match self.pointer(pointer) {
            // Some of its files leave out the count; the table then runs up to the next.
            Some(at) if self.is_openagc && count == 0 => {
                let others = [CODE, SHADER_REGISTERS, SPECIAL_REGISTERS, INPUTS, OUTPUTS];
                let starts = others.into_iter().filter_map(|other| self.pointer(other));
                starts.filter(|&start| start >= at).min().map_or(0, |next| next - at)
            }
            _ => 8 * usize::from(count),
        };
        Ok(pairs(self.table(what, pointer, length)?))
    }

    /// A game keeps its code apart. A file that joins the two has it after the header.
    fn code(&self) -> Result<Vec<u32>> {
        let [header_bytes, code_bytes] = [0x40, 0x44].map(|at| self.fields.u32(at) as usize);
        let file_bytes = self.file.0.len();
        let aligned = header_bytes.next_multiple_of(CODE_ALIGNMENT);
        let (at, length) = match self.pointer(CODE) {
            Some(at) if self.is_openagc => (at, file_bytes.saturating_sub(at)),
            Some(at) => (at, code_bytes),
            None if self.is_openagc || file_bytes == header_bytes => {
                return refuse("it is a shader header without its code, which must follow it");
            }
            None if aligned + code_bytes <= file_bytes => (aligned, code_bytes),
            None => (header_bytes, code_bytes),
        };
        self.file.part("the code", at, length)?.code()
    }

    fn direct_resources(&self) -> Result<Vec<String>> {
        let Some(at) = self.pointer(USER_DATA) else { return Ok(Vec::new()) };
        let layout = self.file.part("the user data layout", at, 0x36)?;
        let Some(list_at) = self.follow(at, layout.u64(0)) else { return Ok(Vec::new()) };
        let list =
            self.file.part("the direct resources", list_at, 2 * usize::from(layout.u16(0x2c)))?;
        let indices = list.0.as_chunks().0.iter().map(|&index| u16::from_le_bytes(index));
        let used = indices.zip(DIRECT_RESOURCES).filter(|&(index, _)| index != u16::MAX);
        Ok(used.map(|(index, what)| format!("user data {index} is for {what}")).collect())
    }
}

fn pairs(table: Bytes) -> Vec<(u32, u32)> {
    table.0.chunks_exact(8).map(|pair| (Bytes(pair).u32(0), Bytes(pair).u32(4))).collect()
}

pub fn read(file: Bytes) -> Result<Binary> {
    let fields = file.part("the header", 0, HEADER_BYTES)?;
    if fields.u32(4) != VERSION {
        return refuse(format!("the header has version {:#x}, not {VERSION:#x}", fields.u32(4)));
    }
    let header = Header { file, fields, is_openagc: fields.u64(0x40) == 0 };
    let shader = header.registers("the shader registers", SHADER_REGISTERS, fields.u8(0x5c))?;
    let mut context =
        header.registers("the context registers", CONTEXT_REGISTERS, fields.u8(0x5b))?;
    let (stage, half, rsrc1) = match fields.u8(0x5a) {
        0 => (Stage::Compute, None, RSRC1_CS),
        1 => (Stage::Pixel, None, RSRC1_PS),
        2 => (Stage::Mesh, None, RSRC1_GS),
        // OpenAGC once gave this number to plain vertex programs.
        3 if shader.iter().any(|&(at, _)| at == RSRC1_ES) => (Stage::Vertex, None, RSRC1_ES),
        3 => (Stage::Hull, None, RSRC1_HS),
        4 => (Stage::Mesh, Some(Half::Front), RSRC1_GS),
        5 => (Stage::Hull, Some(Half::Front), RSRC1_HS),
        6 => (Stage::Mesh, Some(Half::Back), RSRC1_GS),
        7 => (Stage::Hull, Some(Half::Back), RSRC1_HS),
        8 => return refuse(FETCH_SHADER_ALONE),
        other => return refuse(format!("the header has the unknown shader type {other}")),
    };
    let format = if header.is_openagc { "an OpenAGC shader file" } else { "a PS5 shader header" };
    let mut binary = Binary::new(format, Isa::Rdna2, stage, header.code()?);
    binary.half = half;
    if header.is_openagc {
        binary.usual_wave = WaveSize::Wave32;
    }
    binary.scratch_bytes = Some(4 * u32::from(fields.u16(0x54)));
    binary.details = header.direct_resources()?;

    let user_data = if stage == Stage::Compute { COMPUTE_USER_DATA } else { rsrc1 + 2 };
    for (at, value) in shader {
        let register = match (at.wrapping_sub(rsrc1), at.wrapping_sub(NUM_THREAD_X)) {
            (0, _) => Register::Rsrc1,
            (1, _) => Register::Rsrc2,
            (_, axis @ ..3) => Register::NumThread(axis as u8),
            _ => {
                if let index @ ..32 = at.wrapping_sub(user_data) {
                    binary.details.push(format!("user data {index} is set to {value:08x}"));
                }
                continue;
            }
        };
        binary.registers.insert(register, value);
    }
    if header.pointer(SPECIAL_REGISTERS).is_some() {
        let special = header.table("the special registers", SPECIAL_REGISTERS, SPECIAL_BYTES)?;
        binary.registers.insert(Register::DispatchInitiator, special.u32(0x10));
        context.extend([0x08, 0x20].map(|at| (special.u32(at), special.u32(at + 4))));
    }
    for (at, value) in context {
        let known = CONTEXT.iter().find(|&&(offset, _)| offset == at);
        binary.registers.extend(known.map(|&(_, register)| (register, value)));
    }
    if stage == Stage::Pixel {
        let length = (fields.u32(0x50) as usize).saturating_mul(4);
        let input = |semantic| PixelInput {
            flat: bits(semantic, 22, 1) == 1,
            custom: bits(semantic, 24, 1) == 1,
            halves: bits(semantic, 20, 2),
        };
        binary.pixel_inputs =
            header.table("the inputs", INPUTS, length)?.words().map(input).collect();
    }
    Ok(binary)
}
