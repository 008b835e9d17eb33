//! The PS4's forms: code with an `OrbShdr` footer, and the `.sb` file around it.

use super::binary::{Binary, Half, PixelInput, Register, VertexInput};
use super::bytes::{Bytes, bits};
use super::{Result, refuse};
use crate::{Isa, Stage};

/// `s_mov_b32 vcc_hi, N`, with which most programs say where their footer is.
const MARKER: [u8; 4] = 0xbeeb_03ff_u32.to_le_bytes();
const FOOTER_BYTES: usize = 28;
const OUTER_HEADER_BYTES: usize = 0x24;
const FILE_HEADER_BYTES: usize = 16;
/// Where `PGM_LO`, `PGM_RSRC1` and the stage's own registers are in a stage header.
const CODE_OFFSET_AT: usize = 8;
const RSRC1_AT: usize = 16;
const STAGE_REGISTERS_AT: usize = 24;
const USER_SGPRS: u8 = 16;

/// The stage of each type in a footer.
const FOOTER_STAGES: [Stage; 10] = {
    use Stage::*;
    [Pixel, Vertex, Export, Local, Compute, Geometry, Geometry, Hull, Domain, Domain]
};
const COPY_SHADER: usize = 6;
const VERTEX_BUFFER_TABLE: u8 = 0x17;

struct Footer {
    at: usize,
    kind: usize,
    code_bytes: usize,
}

impl Footer {
    /// Text that mentions the signature has no such type and length after it.
    fn at(code: Bytes, at: usize) -> Option<Self> {
        if !code.has_at(at, b"OrbShdr") {
            return None;
        }
        let word = code.part("the footer", at, FOOTER_BYTES).ok()?.u32(8);
        let (kind, code_bytes) = (bits(word, 2, 4) as usize, (word >> 8) as usize);
        (kind < FOOTER_STAGES.len() && (1..=at).contains(&code_bytes)).then_some(Self {
            at,
            kind,
            code_bytes,
        })
    }

    /// Some programs have no marker, or a wrong one.
    fn find(code: Bytes) -> Option<Self> {
        let places = footer_by_marker(code).into_iter().chain((0..code.0.len()).step_by(4));
        places.filter_map(|at| Self::at(code, at)).next()
    }
}

pub fn footer_by_marker(code: Bytes) -> Option<usize> {
    let start = code.part("the marker", 0, 8).ok().filter(|start| start.has_at(0, &MARKER))?;
    (start.u32(4) as usize).checked_add(1)?.checked_mul(8)
}

/// Also true of a damaged footer that the marker points to.
pub fn has_footer(code: Bytes) -> bool {
    footer_by_marker(code).is_some_and(|at| code.has_at(at, b"OrbShdr"))
        || Footer::find(code).is_some()
}

pub fn read_code(code: Bytes) -> Result<Binary> {
    Ok(program(code)?.0)
}

/// The first program in `code`, and what follows its footer.
fn program(code: Bytes) -> Result<(Binary, Bytes)> {
    let Some(Footer { at, kind, code_bytes }) = Footer::find(code) else {
        return refuse("the `OrbShdr` footer is missing, cut short or damaged");
    };
    let footer = code.part("the footer", at, FOOTER_BYTES)?;
    let [masks_bytes, slots_bytes] = [12, 13].map(|field| 4 * usize::from(footer.u8(field)));
    let Some(slots_at) = at.checked_sub(masks_bytes + slots_bytes) else {
        return refuse("the footer is damaged: its usage slots lie before the code");
    };
    // Constants may lie between the code and the slots.
    let words = code.part("the code", 0, slots_at.max(code_bytes))?.code()?;
    let mut binary = Binary::new("PS4 code with a footer", Isa::Gcn2, FOOTER_STAGES[kind], words);
    if binary.stage == Stage::Geometry {
        binary.half = Some(if kind == COPY_SHADER { Half::Back } else { Half::Front });
    }
    binary.details.push(format!("hash {:016x}", footer.u64(16)));
    for &slot in code.part("the usage slots", slots_at, slots_bytes)?.0.as_chunks().0 {
        add_slot(&mut binary, slot);
    }
    Ok((binary, Bytes(&code.0[at + FOOTER_BYTES..])))
}

fn add_slot(binary: &mut Binary, [kind, slot, first, flags]: [u8; 4]) {
    let resource_words = if flags & 1 == 0 { 4 } else { 8 };
    let (words, holds) = match kind {
        0 => (resource_words, format!("resource {slot}")),
        1 => (4, format!("sampler {slot}")),
        2 => (4, format!("constant buffer {slot}")),
        3 => (4, format!("vertex buffer {slot}")),
        4 => (resource_words, format!("writable resource {slot}")),
        5 | 6 => (1, format!("constant {slot}")),
        7..=9 => (1, "a range of the GDS".into()),
        0xa => (u32::from(flags) + 1, "the shader resource table".into()),
        0xd => (1, "the ES-GS size".into()),
        0x12..=0x1e => (2, format!("a pointer to {}", POINTEES[usize::from(kind - 0x12)])),
        _ => (1, format!("a value of kind {kind:#x}")),
    };
    let (place, start) = match first.checked_sub(USER_SGPRS) {
        Some(start) => ("extended user data ", u32::from(start)),
        None => ("s", u32::from(first)),
    };
    binary.details.push(format!("{place}[{start}:{}] holds {holds}", start + words - 1));
    if first < USER_SGPRS {
        binary.slots_end = binary.slots_end.max((start + words).min(USER_SGPRS.into()));
        if kind == VERTEX_BUFFER_TABLE {
            binary.vertex_buffers = Some(first);
        }
    }
}

/// What the slots from kind 0x12 on point to.
const POINTEES: [&str; 13] = [
    "the fetch shader",
    "resources",
    "internal resources",
    "samplers",
    "constant buffers",
    "vertex buffers",
    "stream-out buffers",
    "writable resources",
    "the global table",
    "the extended user data",
    "tables of resources",
    "tables of internal resources",
    "tables of writable resources",
];

fn file_header_at(file: Bytes) -> Option<usize> {
    // The zero is the high byte of the major version, which text does not have.
    [0, OUTER_HEADER_BYTES]
        .into_iter()
        .find(|&at| file.has_at(at, b"Shdr") && file.0.get(at + 5).is_none_or(|&high| high == 0))
}

pub fn is_file(file: Bytes) -> bool {
    file_header_at(file).is_some()
}

/// The registers that follow `PGM_RSRC2` in a stage header, as far as they are of use.
fn stage_registers(stage: Stage) -> &'static [Option<Register>] {
    use Register::*;
    match stage {
        Stage::Vertex => &[None, None, Some(VsOutCntl)],
        Stage::Pixel => &[
            Some(ZFormat),
            Some(ColFormat),
            Some(PsInputEna),
            Some(PsInputAddr),
            Some(PsInControl),
            Some(BarycCntl),
            Some(DbShaderControl),
            Some(CbShaderMask),
        ],
        Stage::Compute => &[Some(NumThread(0)), Some(NumThread(1)), Some(NumThread(2))],
        Stage::Geometry => &[None, Some(GsOutPrimType), Some(GsInstanceCnt)],
        Stage::Hull => &[Some(TfParam), Some(MaxTessLevel), Some(MinTessLevel)],
        _ => &[],
    }
}

pub fn read_file(file: Bytes) -> Result<Binary> {
    use Stage::*;
    let at = file_header_at(file).unwrap_or_default();
    let file_header = file.part("the file header", at, FILE_HEADER_BYTES)?;
    let (kind, at) = (usize::from(file_header.u8(8)), at + FILE_HEADER_BYTES);
    let stages = [Vertex, Pixel, Geometry, Compute, Export, Local, Hull];
    let Some(&stage) = stages.get(kind.wrapping_sub(1)) else {
        return refuse(format!("the file header has the unknown shader type {kind}"));
    };
    let own_registers = stage_registers(stage);
    let header = file.part("the stage header", at, STAGE_REGISTERS_AT + 4 * own_registers.len())?;
    let code_at = at.saturating_add(header.u32(CODE_OFFSET_AT) as usize);
    file.part("the code", code_at, bits(header.u32(0), 0, 23) as usize)?;

    let (mut binary, rest) = program(Bytes(&file.0[code_at..]))?;
    binary.format = "a PS4 .sb file";
    // Only the footer tells a domain program from a vertex program.
    if !(binary.stage == Domain && matches!(stage, Vertex | Export)) {
        binary.stage = stage;
    }
    binary.half = None;
    if file_header.u8(11) == 2 {
        binary.isa = Isa::Gcn2Neo;
    }
    binary.scratch_bytes = Some(4 * u32::from(header.u16(6)));
    let registers = [Some(Register::Rsrc1), Some(Register::Rsrc2)].iter().chain(own_registers);
    for (register, value) in registers.zip(Bytes(&header.0[RSRC1_AT..]).words()) {
        binary.registers.extend(register.map(|register| (register, value)));
    }

    // The usage slots come before the inputs. The footer has them too.
    let inputs = |count_at: usize, size: usize| {
        let count = usize::from(file.part("the stage header", at + count_at, 4)?.u8(0));
        file.part("the inputs", at + count_at + 4 + 4 * usize::from(header.u8(3)), size * count)
    };
    match stage {
        Vertex => {
            let input = |&[_, first, count, _]: &[u8; 4]| VertexInput { first, count };
            binary.vertex_inputs =
                Some(inputs(0x24, 4)?.0.as_chunks().0.iter().map(input).collect());
        }
        Pixel => {
            let input = |&bytes| pixel_input(u16::from_le_bytes(bytes).into());
            binary.pixel_inputs = inputs(0x38, 2)?.0.as_chunks().0.iter().map(input).collect();
        }
        Geometry => binary.back = Some(copy_shader(rest)?),
        _ => {}
    }
    Ok(binary)
}

fn pixel_input(semantic: u32) -> PixelInput {
    let halves = bits(semantic, 14, 2);
    // With f16 halves, bit 12 is part of a default value.
    let custom = halves == 0 && bits(semantic, 12, 1) == 1;
    PixelInput { flat: bits(semantic, 10, 1) == 1, custom, halves }
}

/// Finds the copy shader in what follows a geometry program, past any padding.
fn copy_shader(rest: Bytes) -> Result<Vec<u32>> {
    let start = rest.words().position(|word| word.to_le_bytes() == MARKER);
    let start = start.or_else(|| rest.words().position(|word| word != 0));
    match start.map(|start| program(Bytes(&rest.0[4 * start..]))) {
        Some(Ok((copy, _))) => Ok(copy.code),
        _ => refuse("no copy shader with a footer follows the geometry program"),
    }
}
