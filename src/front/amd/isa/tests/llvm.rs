//! Checks the table, the decoder and the text against LLVM's assembler and disassembler.

use std::collections::{BTreeMap, BTreeSet};

use super::super::example::{Dice, Shape, varied};
use super::super::*;
use crate::{Isa, WaveSize};

fn llvm_mc(cpu: &str, wave: WaveSize, mode: &str, input: &str) -> (String, String) {
    let (output, errors) = crate::testing::llvm_mc(cpu, wave, mode, input);
    (String::from_utf8(output).unwrap(), errors)
}

/// Translates each line in one run. A line that LLVM refuses gives `None`.
fn each_line(
    cpu: &str,
    wave: WaveSize,
    mode: &str,
    marker: &str,
    lines: &[String],
) -> Vec<Option<String>> {
    let input: String = lines.iter().map(|line| format!("{line}\n{marker}\n")).collect();
    let (output, _) = llvm_mc(cpu, wave, mode, &input);
    let mut results = Vec::new();
    let mut current = None;
    for line in output.lines().map(str::trim).filter(|line| !line.starts_with('.')) {
        if line.starts_with("s_sleep 0x7777") {
            results.push(current.take());
        } else if !line.is_empty() {
            current.get_or_insert(line.to_owned());
        }
    }
    assert_eq!(results.len(), lines.len());
    results
}

fn assemble(cpu: &str, wave: WaveSize, lines: &[String]) -> Vec<Option<Vec<u32>>> {
    let words = |line: String| {
        let list = line.split_once("encoding: [")?.1.trim_end_matches(']');
        let bytes =
            list.split(',').map(|byte| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok());
        let bytes: Vec<u8> = bytes.collect::<Option<_>>()?;
        Some(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    };
    let output = each_line(cpu, wave, "-show-encoding", "s_sleep 0x7777", lines);
    output.into_iter().map(|line| words(line?)).collect()
}

fn llvm_text<'a>(
    cpu: &str,
    wave: WaveSize,
    code: impl Iterator<Item = &'a [u32]>,
) -> Vec<Option<String>> {
    let bytes = |words: &[u32]| {
        format!("{:?}", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    };
    let lines: Vec<_> = code.map(bytes).collect();
    each_line(cpu, wave, "-disassemble", &bytes(&[0xbf8e_7777]), &lines)
}

struct Sample {
    row: &'static Row,
    shape: Shape,
    words: Vec<u32>,
    /// `None` if the decoder refuses the words.
    text: Option<String>,
}

/// A plain instruction and many random ones, for each encoding of each opcode.
fn samples(isa: Isa, wave: WaveSize) -> Vec<Sample> {
    let mut dice = Dice(0x9e37_79b9_7f4a_7c15 + u64::from(wave.lanes()));
    let mut samples = Vec::new();
    for row in rows(isa) {
        for shape in Shape::all(isa, row) {
            for turn in 0..if row.op == Op::Export { 100 } else { 10 } {
                let dice = if turn == 0 { &mut Dice::PLAIN.clone() } else { &mut dice };
                let mut words = varied(isa, row, shape, dice);
                let text = decode(isa, &words).ok().map(|inst| {
                    assert_eq!(inst.row(), row);
                    words.truncate(inst.words());
                    disassemble(&inst, wave, None).to_string()
                });
                samples.push(Sample { row, shape, words, text });
            }
        }
    }
    samples
}

/// Checks that our text assembles to its words, and returns the encodings that had one do so.
fn round_trip(isa: Isa, cpu: &str, wave: WaveSize) -> BTreeSet<(&'static str, Shape)> {
    let samples = samples(isa, wave);
    let lines: Vec<_> =
        samples.iter().map(|sample| sample.text.clone().unwrap_or_default()).collect();
    let mut passed = BTreeSet::new();
    let mut faults = BTreeMap::new();
    let mut refused = Vec::new();
    for (sample, words) in samples.iter().zip(assemble(cpu, wave, &lines)) {
        let key = (sample.row.mnemonic, sample.shape);
        match words {
            Some(words) if words == sample.words => _ = passed.insert(key),
            Some(words) => {
                _ = faults.insert(
                    key,
                    format!("{:08x?} {:?} gave {words:08x?}", sample.words, sample.text),
                )
            }
            None => refused.push(sample),
        }
    }
    // Many samples break a rule of LLVM's. That is an excuse only if LLVM's own text fails too.
    if isa == Isa::Rdna2 {
        let texts = llvm_text(cpu, wave, refused.iter().map(|sample| &sample.words[..]));
        let texts: Vec<_> = texts.into_iter().map(Option::unwrap_or_default).collect();
        for ((sample, text), words) in refused.iter().zip(&texts).zip(assemble(cpu, wave, &texts)) {
            let is_fused_legacy = text.starts_with("v_fma") && text.contains("legacy");
            // gfx1030 has no names for some of gfx1013's formats.
            let is_unnamed_format = cpu == "gfx1030" && text.contains("format:");
            if words.as_ref() == Some(&sample.words) && !is_fused_legacy && !is_unnamed_format {
                let fault = format!("{:08x?} {:?} should be {text}", sample.words, sample.text);
                faults.insert((sample.row.mnemonic, sample.shape), fault);
            }
        }
    }
    assert!(faults.is_empty(), "{cpu}:\n{}", faults.into_values().collect::<Vec<_>>().join("\n"));
    passed
}

/// The encodings, other than SDWA and DPP, that never made the round trip.
fn unchecked(isa: Isa, passed: &BTreeSet<(&'static str, Shape)>) -> Vec<String> {
    let encodings = rows(isa)
        .flat_map(|row| Shape::all(isa, row).into_iter().map(|shape| (row.mnemonic, shape)));
    encodings
        .filter(|key| key.1 <= Shape::Long && !passed.contains(key))
        .map(|(name, shape)| format!("{name}{}", if shape == Shape::Long { "_e64" } else { "" }))
        .collect()
}

#[test]
fn gcn2_round_trips() {
    let passed = round_trip(Isa::Gcn2, "gfx701", WaveSize::Wave64);
    let unknown_to_llvm = [
        "s_mov_regrd_b32",
        "s_mov_fed_b32",
        "s_getreg_regrd_b32",
        "v_readfirstlane_b32_e64",
        "v_mov_fed_b32",
        "v_mov_fed_b32_e64",
        "v_readlane_b32_e64",
        "v_writelane_b32_e64",
        "ds_condxchg32_rtn_b128",
    ];
    assert_eq!(unchecked(Isa::Gcn2, &passed), unknown_to_llvm);
}

fn rdna2_round_trips(wave: WaveSize) {
    let mut passed = round_trip(Isa::Rdna2, "gfx1013", wave);
    passed.extend(round_trip(Isa::Rdna2, "gfx1030", wave));
    let mut unchecked = unchecked(Isa::Rdna2, &passed);
    unchecked.retain(|name| !(name.starts_with("image_sample") && name.ends_with("_a")));
    assert_eq!(unchecked, ["v_readfirstlane_b32_e64"]);
    for shape in [Shape::Sdwa, Shape::Dpp, Shape::Dpp8] {
        assert!(passed.contains(&("v_mov_b32", shape)) && passed.contains(&("v_add_f16", shape)));
    }
}

#[test]
fn rdna2_round_trips_in_wave32() {
    rdna2_round_trips(WaveSize::Wave32);
}

#[test]
fn rdna2_round_trips_in_wave64() {
    rdna2_round_trips(WaveSize::Wave64);
}

/// For each encoding: its fixed bits, and where the bits of its opcode go, lowest first.
const OPCODE_FIELDS: [(u32, &[(u32, u32)]); 19] = [
    (0x0000_0000, &[(25, 6)]),
    (0x7e00_0000, &[(9, 8)]),
    (0x7c00_0000, &[(17, 8)]),
    (0x8000_0000, &[(23, 7)]),
    (0xbe80_0000, &[(8, 8)]),
    (0xbf00_0000, &[(16, 7)]),
    (0xbf80_0000, &[(16, 7)]),
    (0xc800_0000, &[(16, 2)]),
    (0xcc00_4000, &[(16, 7)]),
    (0xd400_0000, &[(16, 10)]),
    (0xd800_0000, &[(17, 9)]),
    (0xdc00_0000, &[(14, 3), (18, 7)]),
    (0xe000_0000, &[(14, 1), (18, 8)]),
    (0xe800_0000, &[(16, 3), (53, 1)]),
    (0xf000_0100, &[(18, 7), (0, 1)]),
    (0xf000_0300, &[(18, 7), (0, 1)]),
    (0xf000_9f00, &[(18, 7), (0, 1)]),
    (0xf400_0000, &[(18, 8)]),
    (0xf800_0000, &[]),
];

#[test]
fn every_opcode_that_llvm_disassembles_is_in_the_table() {
    let mut code = Vec::new();
    for (fixed, fields) in OPCODE_FIELDS {
        for number in 0..1u64 << fields.iter().map(|field| field.1).sum::<u32>() {
            let (mut bits, mut rest) = (u64::from(fixed), number);
            for &(first, count) in fields {
                bits |= (rest & ((1 << count) - 1)) << first;
                rest >>= count;
            }
            // LLVM wants zero in unused fields, and a vector register or NULL in some others.
            for operands in [0, 0x100, 0x7e, 0x100 << 32, 0x7d_0000 << 32, 0x2_0000 << 32] {
                code.push([(bits | operands) as u32, ((bits | operands) >> 32) as u32]);
            }
        }
    }
    let mut seen = BTreeSet::new();
    for cpu in ["gfx1013", "gfx1030"] {
        let texts = llvm_text(cpu, WaveSize::Wave64, code.iter().map(|words| &words[..]));
        for (words, text) in code.iter().zip(texts) {
            // `v_illegal` is LLVM's name for a word of zeros.
            let Some(text) = text.filter(|text| text != "v_illegal") else {
                continue;
            };
            let name =
                text.split(' ').next().unwrap().trim_end_matches("_e32").trim_end_matches("_e64");
            let ours = match decode(Isa::Rdna2, words) {
                Ok(inst) => inst.mnemonic().to_owned(),
                Err(error) => error.instruction().unwrap_or(error.reason()).to_owned(),
            };
            let unfused =
                name.replace("fmac_legacy", "mac_legacy").replace("fma_legacy", "mad_legacy");
            assert_eq!(ours, unfused, "{cpu}: {words:08x?}");
            seen.insert(ours);
        }
    }
    let unseen: Vec<_> = rows(Isa::Rdna2)
        .map(|row| row.mnemonic)
        .filter(|name| !seen.contains(*name) && !name.ends_with("_a"))
        .collect();
    assert!(unseen.is_empty(), "the search missed {unseen:?}");
}

#[test]
fn typed_buffer_formats_are_spelled_as_llvm_spells_them() {
    for (isa, cpu) in [(Isa::Gcn2, "gfx701"), (Isa::Rdna2, "gfx1013")] {
        let line = |format| format!("tbuffer_load_format_x v1, off, s[4:7], 0 format:{format}");
        let lines: Vec<_> = (0..128).map(line).collect();
        let spelled = each_line(cpu, WaveSize::Wave64, "-assemble", "s_sleep 0x7777", &lines);
        for (words, text) in assemble(cpu, WaveSize::Wave64, &lines).into_iter().zip(spelled) {
            assert_eq!(Some(super::text(isa, &words.unwrap())), text);
        }
    }
}

#[test]
fn a_listing_assembles_back() {
    let code = [0xbeeb_03ff, 3, 0xbf85_0002, 0xbf82_fffe, 0xdead_beef, 0xbf81_0000, 7];
    let instructions =
        [0, 2, 3, 5].map(|start| (start, decode(Isa::Gcn2, &code[start..]).unwrap()));
    let text = listing(&code, &instructions, WaveSize::Wave64);
    let expected = "    .long 0xbeeb03ff, 0x00000003 ; s_mov_b32 vcc_hi, 0x3
.L0008:
    s_cbranch_scc1 .L0014
    s_branch .L0008
    .long 0xdeadbeef
.L0014:
    s_endpgm
    .long 0x00000007
";
    assert_eq!(text, expected);
    let (output, errors) = llvm_mc("gfx701", WaveSize::Wave64, "-show-encoding", &text);
    assert_eq!(errors, "");
    assert_eq!(output.matches("encoding:").count(), 3);
}
