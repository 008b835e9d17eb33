//! SDWA, `op_sel` and packed operands.

use super::*;

const BYTES: u32 = 0x8463_c221;
const OLD: u32 = 0xaabb_ccdd;

#[test]
fn sdwa_picks_and_extends_a_source() {
    RDNA2.check(&[
        ("v_mov_b32_sdwa v4, v1 src0_sel:BYTE_0", &[BYTES], 0x21),
        ("v_mov_b32_sdwa v4, v1 src0_sel:BYTE_3", &[BYTES], 0x84),
        ("v_mov_b32_sdwa v4, sext(v1) src0_sel:BYTE_1", &[BYTES], 0xffff_ffc2),
        ("v_mov_b32_sdwa v4, sext(v1) src0_sel:BYTE_2", &[BYTES], 0x63),
        ("v_mov_b32_sdwa v4, sext(v1) src0_sel:WORD_1", &[BYTES], 0xffff_8463),
        ("v_sub_nc_u32_sdwa v4, v1, v1 src0_sel:WORD_0 src1_sel:BYTE_0", &[BYTES], 0xc200),
        ("s_mov_b32 s9, 0x300; v_or_b32_sdwa v4, s9, 8 src0_sel:BYTE_1", &[], 11),
        ("v_cvt_f32_f16_sdwa v4, -v1 src0_sel:WORD_1", &[0x4000_0000], f(-2.0)),
        ("v_cvt_f32_i32_sdwa v4, sext(v1) src0_sel:BYTE_3", &[BYTES], f(-124.0)),
        (
            "v_cmp_eq_u32_sdwa s[8:9], v1, v2 src0_sel:BYTE_2 src1_sel:DWORD
            v_cndmask_b32 v4, 0, 1, s[8:9]",
            &[BYTES, 0x63],
            1,
        ),
    ]);
}

#[test]
fn sdwa_places_a_result() {
    let places = [
        ("BYTE_0", "PRESERVE", 0xaabb_cc81),
        ("BYTE_1", "PAD", 0x0000_8100),
        ("BYTE_1", "SEXT", 0xffff_8100),
        ("BYTE_2", "PRESERVE", 0xaa81_ccdd),
        ("BYTE_3", "SEXT", 0x8100_0000),
        ("WORD_0", "SEXT", 0x0000_7081),
        ("WORD_0", "PRESERVE", 0xaabb_7081),
        ("WORD_1", "PAD", 0x7081_0000),
        ("WORD_1", "PRESERVE", 0x7081_ccdd),
        ("DWORD", "PRESERVE", 0x1234_7081),
    ]
    .map(|(part, rest, expected)| {
        (format!("v_mov_b32_sdwa v4, v1 dst_sel:{part} dst_unused:UNUSED_{rest}"), expected)
    });
    let inputs: &[u32] = &[0x1234_7081, 0, 0, OLD];
    RDNA2.check(&places.each_ref().map(|(code, expected)| (code.as_str(), inputs, *expected)));
}

#[test]
fn a_16_bit_result_keeps_the_other_half_on_rdna() {
    RDNA2.check(&[
        ("v_add_f16 v4, v1, v1", &[0x3c00, 0, 0, OLD], 0xaabb_4000),
        ("v_cvt_f16_f32 v4, v1", &[f(1.0), 0, 0, OLD], 0xaabb_3c00),
        ("v_add_nc_u16 v4, v1, v1", &[0x8001, 0, 0, OLD], 0xaabb_0002),
        ("v_mad_u16 v4, v1, v1, v1 op_sel:[1,0,1,1]", &[0x0003_0005, 0, 0, OLD], 0x0012_ccdd),
        ("v_fma_f16 v4, v1, v1, -v1 op_sel:[1,1,0,0]", &[0x4000_3c00, 0, 0, OLD], 0xaabb_4200),
    ]);
    GCN2.check(&[("v_cvt_f16_f32 v4, v1", &[f(1.0), 0, 0, OLD], 0x3c00)]);
}

#[test]
fn op_sel_picks_a_half_for_a_32_bit_result() {
    // LLVM 19 has no syntax for this `v_alignbit_b32 v4, v1, v2, v3 op_sel:[0,0,1,0]`.
    let align = ".long 0xd54e2004, 0x040e0501";
    RDNA2.check(&[
        ("v_mad_i32_i16 v4, v1, v1, v2 op_sel:[1,0,0,0]", &[0xffff_0005, 7], 2),
        ("v_pack_b32_f16 v4, v1, -v1 op_sel:[1,0,0]", &[0x4000_3c00], 0xbc00_4000),
        (align, &[0x12, 0x3456_789a, 0x0008_0004], 0x1234_5678),
    ]);
}

#[test]
fn packed_operands_pick_and_negate_each_half() {
    let (one_two, three_four) = (0x4000_3c00, 0x4400_4200);
    RDNA2.check(&[
        ("v_pk_add_f16 v4, v1, v2", &[one_two, three_four], 0x4600_4400),
        (
            "v_pk_add_f16 v4, v1, v2 op_sel:[1,0] op_sel_hi:[0,0]",
            &[one_two, three_four],
            0x4400_4500,
        ),
        ("v_pk_add_f16 v4, v1, v2 neg_lo:[1,0] neg_hi:[0,1]", &[one_two, three_four], 0xc000_4000),
        ("v_pk_mul_f16 v4, v1, 2.0 op_sel_hi:[1,0]", &[one_two], 0x4400_4000),
        ("v_pk_add_u16 v4, v1, 1", &[0x0005_ffff], 0x0005_0000),
        ("v_pk_lshlrev_b16 v4, v1, v2", &[0x0011_0004, 0x8001_1234], 0x0002_2340),
        ("v_dot2_f32_f16 v4, v1, v2, 1.0 neg_hi:[1,0,0]", &[one_two, three_four], f(-4.0)),
    ]);
}

#[test]
fn a_mix_reads_each_source_in_its_own_width() {
    let inputs: &[u32] = &[0xc000_3c00, f(3.0), 0x3800, OLD];
    RDNA2.check(&[
        ("v_fma_mix_f32 v4, v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,1]", inputs, f(-5.5)),
        ("v_fma_mix_f32 v4, |v1|, v2, -v3 op_sel:[1,0,0] op_sel_hi:[1,0,1]", inputs, f(5.5)),
        ("v_fma_mixlo_f16 v4, v1, v2, v3 op_sel_hi:[1,0,1]", inputs, 0xaabb_4300),
        ("v_fma_mixhi_f16 v4, v1, v2, v3 op_sel_hi:[1,0,1] clamp", inputs, 0x3c00_ccdd),
    ]);
}

#[test]
fn neo_has_the_same_parts_in_its_own_encodings() {
    let inputs: &[u32] = &[0xb800_3400, 0x3a00, f(1.0), OLD];
    Guest { isa: "gcn2-neo", ..GCN2 }.check(&[
        // v_add_f16 v4, v1, v2 op_sel:[1,0,1] clamp
        (".long 0xd2649804, 0x00020501", inputs, 0x3400_ccdd),
        // v_mad_mixlo_f16 v4, |v1|, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,1,0]
        (".long 0xcc210904, 0x1c0e0501", inputs, 0xaabb_3d80),
        // v_mov_b32_sdwa v4, sext(v1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3
        (".long 0x7e0802f9, 0x000b1501", inputs, 0xffb8_ccdd),
    ]);
}
