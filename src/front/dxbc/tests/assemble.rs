//! Builds containers from text, for what HLSL cannot ask for.
//!
//! The syntax is Microsoft's, except that a declaration lists its bare words as numbers, and
//! lines may be joined by `;`. A number after a colon is the choice that a declaration makes.

use crate::front::dxbc::Container;
use crate::front::dxbc::opcode::Opcode;
use crate::front::dxbc::operand::File;

pub const COMPUTE_5_0: u32 = 0x5_0050;
pub const PIXEL_5_0: u32 = 0x0_0050;
pub const VERTEX_5_0: u32 = 0x1_0050;
pub const GEOMETRY_5_0: u32 = 0x2_0050;

/// An element of a signature: the numbers of its system value and its type, and its mask.
pub type Element = [u32; 3];

/// The bits of an instruction's first word that a suffix sets.
const SUFFIXES: [(&str, u32); 7] = [
    ("", 0),
    ("_z", 0),
    ("_nz", 1 << 18),
    ("_sat", 1 << 13),
    ("_g", 1 << 12),
    ("_g_t", 3 << 11),
    ("_uglobal", 1 << 14),
];

/// A container with one chunk.
pub fn container(tag: &[u8; 4], words: &[u32]) -> Vec<u8> {
    chunks(&[(tag, words)])
}

fn chunks(chunks: &[(&[u8; 4], &[u32])]) -> Vec<u8> {
    let (mut header, mut body) = (vec![0, 0, 0, 0, 1, 0, chunks.len() as u32], Vec::new());
    let end = |body: &[u32]| 4 * (8 + chunks.len() + body.len()) as u32;
    for (tag, words) in chunks {
        header.push(end(&body));
        body.extend([u32::from_le_bytes(**tag), 4 * words.len() as u32].iter().chain(*words));
    }
    header[5] = end(&body);
    let all = header.iter().chain(&body).flat_map(|word| word.to_le_bytes());
    b"DXBC".iter().copied().chain(all).collect()
}

/// Element n is `An`, in register n.
fn signature(elements: &[Element]) -> Vec<u32> {
    let (count, name) = (elements.len() as u32, 8 + 24 * elements.len() as u32);
    let records =
        (0..).zip(elements).flat_map(|(at, &[value, ty, mask])| [name, at, value, ty, at, mask]);
    [count, 8].into_iter().chain(records).chain([b'A'.into()]).collect()
}

/// A compute shader.
pub fn assemble(source: &str) -> Vec<u8> {
    container(b"SHEX", &program(COMPUTE_5_0, source))
}

pub fn assemble_stage(
    version: u32,
    inputs: &[Element],
    outputs: &[Element],
    source: &str,
) -> Vec<u8> {
    let code = program(version, source);
    chunks(&[(b"ISGN", &signature(inputs)), (b"OSGN", &signature(outputs)), (b"SHEX", &code)])
}

fn program(version: u32, source: &str) -> Vec<u32> {
    let mut words = vec![version, 0];
    for line in source.split([';', '\n']).map(str::trim).filter(|line| !line.is_empty()) {
        let (name, operands) = line.split_once(' ').unwrap_or((line, ""));
        let (name, choice) = name.split_once(':').map_or((name, 0), |it| (it.0, literal(it.1)));
        let spelt = |&opcode: &Opcode| {
            let suffix = name.strip_prefix(opcode.name())?;
            Some((opcode, SUFFIXES.iter().find(|known| known.0 == suffix)?.1))
        };
        let exact = Opcode::ALL.iter().find(|opcode| opcode.name() == name).and_then(spelt);
        let (opcode, controls) = exact.or_else(|| Opcode::ALL.iter().find_map(spelt)).expect(line);
        let start = words.len();
        words.push(opcode as u32 | controls | choice << 11);
        for (at, text) in split(operands).into_iter().enumerate() {
            if text.starts_with(|it: char| it.is_ascii_digit()) {
                words.push(literal(text));
            } else {
                operand(text, at == 0 || opcode.operands()[at] == b'd', &mut words);
            }
        }
        words[start] |= ((words.len() - start) as u32) << 24;
    }
    words[1] = words.len() as u32;
    words
}

/// Splits at the commas that are outside parentheses.
fn split(text: &str) -> Vec<&str> {
    let mut is_inside = false;
    let parts = text.split(|letter| {
        is_inside = letter == '(' || is_inside && letter != ')';
        letter == ',' && !is_inside
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn literal(text: &str) -> u32 {
    match text.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).expect(text),
        None if text.contains('.') => text.parse::<f32>().expect(text).to_bits(),
        None => text.parse::<i64>().expect(text) as u32,
    }
}

/// One letter selects a component even in a destination, which comes to the same.
fn operand(text: &str, is_masked: bool, words: &mut Vec<u32>) {
    if let Some(list) = text.strip_prefix("l(").and_then(|rest| rest.strip_suffix(')')) {
        let values = split(list);
        words.push((File::Literal as u32) << 12 | if values.len() == 1 { 1 } else { 2 });
        return words.extend(values.into_iter().map(literal));
    }
    let modifiers = u32::from(text.starts_with('-')) | u32::from(text.contains('|')) << 1;
    let text = text.trim_matches(['-', '|']);
    let (register, letters) =
        text.rsplit_once('.').filter(|parts| !parts.1.contains(']')).unwrap_or((text, ""));
    let letters: Vec<_> =
        letters.chars().map(|letter| "xyzw".find(letter).unwrap() as u32).collect();
    let selection = match letters[..] {
        [] => 0,
        [one] => 2 | 2 << 2 | one << 4,
        _ if is_masked => 2 | letters.iter().fold(0, |mask, at| mask | 1 << at) << 4,
        _ => 2 | 1 << 2 | letters.iter().rfold(0, |swizzle, at| swizzle << 2 | at) << 4,
    };
    let (name, indices) =
        register.split_at(register.find(|it: char| !it.is_alphabetic()).unwrap_or(register.len()));
    let file = (0..64).filter_map(File::from_number).find(|file| file.name() == name).expect(text);

    let start = words.len();
    words.push((file as u32) << 12 | selection | u32::from(modifiers != 0) << 31);
    words.extend((modifiers != 0).then_some(1 | modifiers << 6));
    for (axis, index) in indices.split(['[', ']']).filter(|index| !index.is_empty()).enumerate() {
        let (relative, offset) = index.split_once(" + ").unwrap_or(("", index));
        words[start] += 1 << 20;
        words.push(literal(offset));
        if !relative.is_empty() {
            words[start] |= 3 << (22 + 3 * axis);
            operand(relative, false, words);
        }
    }
}

/// A container in which `change` has chosen each instruction's opcode, from it and the next.
pub fn with_opcodes(mut bytes: Vec<u8>, change: impl Fn(Opcode, Opcode) -> Opcode) -> Vec<u8> {
    let code = Container::parse(&bytes).unwrap().decode().unwrap();
    let start = bytes.windows(4).position(|tag| tag == b"SHEX" || tag == b"SHDR").unwrap() + 8;
    for [instruction, next] in code.instructions.array_windows() {
        bytes[start + 4 * instruction.offset as usize] =
            change(instruction.opcode, next.opcode) as u8;
    }
    bytes
}
