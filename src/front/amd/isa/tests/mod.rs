mod llvm;

use super::example::Dice;
use super::*;
use crate::{ErrorKind, Isa, Phase, WaveSize};

const ISAS: [Isa; 3] = [Isa::Gcn2, Isa::Gcn2Neo, Isa::Rdna2];

fn text(isa: Isa, words: &[u32]) -> String {
    let inst = decode(isa, words).unwrap();
    assert_eq!(inst.words(), words.len());
    disassemble(&inst, WaveSize::Wave64, None).to_string()
}

fn valu(isa: Isa, words: &[u32]) -> ValuInst {
    let Kind::Valu(inst) = decode(isa, words).unwrap().kind else {
        panic!("not a vector ALU instruction")
    };
    inst
}

/// The registers in the order of their visit: `<` is a read, `>` a write, and `~` a partial one.
fn registers(isa: Isa, wave: WaveSize, words: &[u32]) -> String {
    let mut list = Vec::new();
    decode(isa, words).unwrap().for_each_register(wave, |registers, usage| {
        let sign = ['<', '>', '~'][usage as usize];
        list.push(match registers {
            Registers::Scalar { first, count } => format!("{sign}s{}*{count}", first.0),
            Registers::Vector { first, count } => format!("{sign}v{}*{count}", first.0),
            Registers::Scc => format!("{sign}scc"),
        });
    });
    list.join(" ")
        .replace("*1", "")
        .replace("s126", "exec")
        .replace("s106", "vcc")
        .replace("s124", "m0")
}

#[test]
fn every_row_has_an_example_that_needs_all_its_words() {
    for isa in ISAS {
        for row in rows(isa) {
            let words = example(isa, row);
            let inst = decode(isa, &words).unwrap();
            assert_eq!((inst.row(), inst.words()), (row, words.len()));
            let error = decode(isa, &words[..words.len() - 1]).unwrap_err();
            assert_eq!(error.reason(), "the code ends before the instruction does");
        }
    }
}

#[test]
fn neo_keeps_every_gcn2_instruction() {
    for row in rows(Isa::Gcn2) {
        let words = example(Isa::Gcn2, row);
        assert_eq!(
            decode(Isa::Gcn2Neo, &words).unwrap().kind,
            decode(Isa::Gcn2, &words).unwrap().kind
        );
    }
}

#[test]
fn neo_has_additions_that_gcn2_lacks() {
    let cases: [(&[u32], &str); 9] = [
        (&[0x6402_0702], "v_add_f16_e32 v1, v2, v3"),
        (&[0xd264_9801, 0x0002_0702], "v_add_f16_e64 v1, v2, v3 op_sel:[1,0,1] clamp"),
        (&[0xd2db_0001, 0x0412_0702], "v_add3_u32 v1, v2, v3, v4"),
        (&[0xd283_0001, 0x8412_0702], "v_mad_f16 v1, v2, v3, -v4"),
        (&[0xcc10_4201, 0x1801_f102], "v_pk_mul_f16 v1, v2, 0.15915494 neg_hi:[0,1]"),
        (
            &[0xcc21_0901, 0x0c12_0702],
            "v_mad_mixlo_f16 v1, |v2|, v3, v4 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
        ),
        (
            &[0x7e02_02f9, 0x0009_1502],
            "v_mov_b32_sdwa v1, sext(v2) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1",
        ),
        (
            &[0x7e02_02fa, 0xaf01_4202],
            "v_mov_b32_dpp v1, v2 row_bcast:15 row_mask:0xa bank_mask:0xf",
        ),
        (
            &[0xf088_0f01, 0xc061_0408],
            "image_sample_d_g16 v[4:5], v[8:10], s[4:11], s[12:15] dmask:0xf a16 d16",
        ),
    ];
    for (words, expected) in cases {
        assert_eq!(text(Isa::Gcn2Neo, words), expected);
        assert_ne!(
            decode(Isa::Gcn2, words)
                .map(|inst| disassemble(&inst, WaveSize::Wave64, None).to_string()),
            Ok(expected.into())
        );
    }
}

#[test]
fn an_operation_has_one_shape_in_every_encoding() {
    let shape = |inst: ValuInst| (inst.op, inst.dst, inst.sdst, inst.src);
    // v_add_i32 and v_add_co_u32: v1, vcc, v2, v3.
    assert_eq!(
        shape(valu(Isa::Gcn2, &[0x4a02_0702])),
        shape(valu(Isa::Rdna2, &[0xd70f_6a01, 0x0002_0702]))
    );
    // v_mac_f32 v1, v2, v3 and v_mad_f32 v1, v2, v3, v1.
    assert_eq!(
        shape(valu(Isa::Gcn2, &[0x3e02_0702])),
        shape(valu(Isa::Rdna2, &[0xd541_0001, 0x0406_0702]))
    );
    // v_madmk_f32 v1, v2, K, v3 and v_mad_f32 with a literal.
    assert_eq!(
        shape(valu(Isa::Gcn2, &[0x4002_0702, 99])),
        shape(valu(Isa::Rdna2, &[0xd541_0001, 0x040d_ff02, 99]))
    );
}

#[test]
fn sopk_constants_are_extended_by_their_type() {
    for (word, literal) in
        [(0xb001_ffff, u32::MAX), (0xb181_8000, 0xffff_8000), (0xb481_8000, 0x8000)]
    {
        let Kind::Salu(inst) = decode(Isa::Gcn2, &[word]).unwrap().kind else {
            panic!("not scalar")
        };
        assert!(inst.src.contains(&Operand::Literal));
        assert_eq!(inst.literal, literal);
    }
}

#[test]
fn constants_take_the_width_of_their_operand() {
    let inverse = Operand::Float(InlineFloat::InverseTwoPi);
    let cases = [
        (Operand::Int(-1), Type::F16x2, 0xffff_ffff),
        (Operand::Int(-2), Type::F64, u64::MAX - 1),
        (inverse, Type::F16x2, 0x3118),
        (inverse, Type::B32, 0x3e22_f983),
        (inverse, Type::U64, 0x3fc4_5f30_6dc9_c882),
        (Operand::Literal, Type::F64, 0x8000_0001 << 32),
        (Operand::Literal, Type::I64, 0xffff_ffff_8000_0001),
        (Operand::Literal, Type::B64, 0x8000_0001),
    ];
    for (operand, ty, bits) in cases {
        assert_eq!(operand.constant(ty, 0x8000_0001), Some(bits), "{operand:?} as {ty:?}");
    }
}

#[test]
fn words_that_only_llvm_refuses_are_accepted() {
    for unused in [0x80, 0xff, 0xd1] {
        assert_eq!(
            text(Isa::Rdna2, &[0xd503_0001, 0x0002_0702 | unused << 18]),
            "v_add_f32_e64 v1, v2, v3"
        );
    }
    assert_eq!(
        text(Isa::Rdna2, &[0xf408_1a00, 0xfa00_0000]),
        "s_load_dwordx4 s[104:107], s[0:1], 0x0"
    );
    assert!(matches!(valu(Isa::Rdna2, &[0x7c02_06fa, 0xff00_1b02]).form, Form::Dpp(_)));
}

#[test]
fn errors_name_their_cause() {
    let cases: [(Isa, &[u32], &str); 7] = [
        (Isa::Gcn2, &[0xfc00_0000], ": 0xfc000000 starts no gcn2 instruction"),
        (Isa::Rdna2, &[0x1a00_0000 + (1 << 25)], ": rdna2 has no VOP2 opcode 14"),
        (Isa::Gcn2, &[0xbe80_037d], " (s_mov_b32): 125 is not a valid source operand"),
        (
            Isa::Gcn2,
            &[0xbeff_0400],
            " (s_mov_b64): 2 registers from s127 run past the last register",
        ),
        (
            Isa::Rdna2,
            &[0xe038_0000, 0x8000_fd00],
            " (buffer_load_dwordx4): 4 registers from v253 run past the last register",
        ),
        (
            Isa::Gcn2,
            &[0xd206_0001, 0x0002_06ff, 5],
            " (v_add_f32): this encoding cannot have a literal",
        ),
        (Isa::Rdna2, &[0xf088_0f0a, 0, 0], " (image_sample_d): it lists too few address registers"),
    ];
    for (isa, words, expected) in cases {
        assert_eq!(decode(isa, words).unwrap_err().to_string(), format!("cannot decode{expected}"));
    }
}

#[test]
fn registers_include_implicit_operands() {
    use WaveSize::{Wave32, Wave64};
    let cases: [(&str, Isa, WaveSize, &[u32], &str); 14] = [
        ("s_addc_u32", Isa::Gcn2, Wave64, &[0x8200_0201], "<scc <s1 <s2 >s0 >scc"),
        (
            "s_and_saveexec_b64",
            Isa::Gcn2,
            Wave64,
            &[0xbe80_246a],
            "<exec*2 <vcc*2 >s0*2 >scc >exec*2",
        ),
        ("s_cmov_b32", Isa::Gcn2, Wave64, &[0xbe80_0501], "<scc <s1 <s0 ~s0"),
        ("s_mov_b64", Isa::Rdna2, Wave64, &[0xbefd_047d], ""),
        ("s_cbranch_vccz", Isa::Rdna2, Wave32, &[0xbf86_0001], "<vcc"),
        ("v_cmpx_lt_f32", Isa::Gcn2, Wave64, &[0x7c22_0702], "<exec*2 <v2 <v3 >vcc*2 >exec*2"),
        ("v_cmpx_lt_f32", Isa::Rdna2, Wave32, &[0x7c22_0702], "<exec <v2 <v3 >exec"),
        (
            "v_div_fmas_f32",
            Isa::Rdna2,
            Wave32,
            &[0xd56f_0001, 0x0412_0702],
            "<exec <vcc <v2 <v3 <v4 >v1",
        ),
        ("v_movrels_b32", Isa::Rdna2, Wave32, &[0x7e02_8702], "<exec <m0 >v1"),
        ("v_mov_b32", Isa::Rdna2, Wave32, &[0x7e02_02f9, 0x0006_1502], "<exec <v2 ~v1"),
        ("ds_read2_b32", Isa::Gcn2, Wave64, &[0xd8dc_0100, 0x0400_0002], "<exec*2 <m0 <v2 >v4*2"),
        (
            "buffer_load_short_d16",
            Isa::Rdna2,
            Wave32,
            &[0xe090_1000, 0x8001_0402],
            "<exec <s4*4 <v2 ~v4",
        ),
        (
            "buffer_atomic_cmpswap",
            Isa::Rdna2,
            Wave32,
            &[0xe0c4_4000, 0x0901_0400],
            "<exec <s4*4 <s9 <v4*2 >v4",
        ),
        (
            "image_sample",
            Isa::Rdna2,
            Wave32,
            &[0xf080_050a, 0x0061_0408, 3],
            "<exec <s4*8 <s12*4 <v8 <v3 >v4*2",
        ),
    ];
    for (mnemonic, isa, wave, words, expected) in cases {
        assert_eq!(decode(isa, words).unwrap().mnemonic(), mnemonic);
        assert_eq!(registers(isa, wave, words), expected, "{mnemonic}");
    }
}

#[test]
fn random_words_give_an_error_or_registers_that_exist() {
    let mut dice = Dice(1);
    for isa in ISAS {
        let mut decoded = 0;
        for turn in 0..300_000 {
            // Every other turn favours ones, and so the ends of the register files.
            let words = [(); 5]
                .map(|()| dice.word() | if turn % 2 == 0 { 0 } else { dice.word() & 0x03ff_ffff });
            let inst = match decode(isa, &words) {
                Ok(inst) => inst,
                Err(error) => {
                    assert_eq!((error.kind(), error.phase()), (ErrorKind::Invalid, Phase::Decode));
                    continue;
                }
            };
            decoded += 1;
            assert_eq!(decode(isa, &words[..inst.words()]), Ok(inst));
            assert!(
                disassemble(&inst, WaveSize::Wave64, None).to_string().starts_with(inst.mnemonic())
            );
            inst.for_each_register(WaveSize::Wave64, |registers, _| {
                let fits = match registers {
                    Registers::Scalar { first, count } => {
                        first.index() + usize::from(count) <= Sgpr::COUNT
                    }
                    Registers::Vector { first, count } => {
                        first.index() + usize::from(count) <= Vgpr::COUNT
                    }
                    Registers::Scc => true,
                };
                assert!(fits, "{isa} {words:08x?}: {registers:?}");
            });
        }
        assert!(decoded > 100_000);
    }
}
