//! Hardware registers, special sources, clocks and `s_setvskip`.

use super::*;
use crate::ErrorKind;

#[test]
fn hardware_registers_describe_the_wave() {
    let read = |before, field| {
        format!("{before}; s_getreg_b32 s8, hwreg(HW_REG_{field}); v_mov_b32 v4, s8")
    };
    let set_field = "v_readfirstlane_b32 s8, v1; s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s8";
    for guest in [GCN2, RDNA2] {
        guest.check(&[
            (&read("", "MODE"), &[], 0x1c0),
            (&read("", "MODE, 6, 3"), &[], 7),
            (&read(set_field, "MODE"), &[0xfd], 0x1d0),
            (&read("s_cmp_eq_u32 0, 0", "STATUS, 0, 1"), &[], 1),
            (&read("v_cmp_eq_u32 vcc, 1, v1", "STATUS, 9, 2"), &[0], 2),
            (&read("v_cmp_eq_u32 vcc, 1, v1", "STATUS, 9, 2"), &[1], 0),
            (&read("", "LDS_ALLOC, 12, 9"), &[], 4),
        ]);
    }
    let write = "s_setreg_imm32_b32 hwreg(HW_REG_FLAT_SCR_HI), 0xf0";
    RDNA2.check(&[(&read(write, "FLAT_SCR_HI"), &[], 0xf0)]);
}

#[test]
fn flags_can_be_sources() {
    RDNA2.check(&[
        ("s_cmp_eq_u32 0, 0; v_mov_b32 v4, src_scc", &[], 1),
        ("v_cmp_eq_u32 vcc, 1, v1; v_mov_b32 v4, src_vccz", &[0], 1),
        ("v_cmp_eq_u32 vcc, 1, v1; v_mov_b32 v4, src_vccz", &[1], 0),
        ("s_mov_b64 exec, 0; s_mov_b32 s8, src_execz; s_mov_b64 exec, 1; v_mov_b32 v4, s8", &[], 1),
    ]);
}

#[test]
fn a_register_without_a_meaning_is_refused_by_name() {
    for register in ["HW_REG_TRAPSTS", "HW_REG_HW_ID1", "40"] {
        let code = format!("s_getreg_b32 s8, hwreg({register}); v_mov_b32 v4, s8");
        let error = RDNA2.compile(&code, &Target::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert_eq!(error.instruction(), Some("s_getreg_b32"));
    }
}

#[test]
fn vskip_switches_off_vector_instructions_alone() {
    let skipping = |body, after| {
        format!("v_readfirstlane_b32 s8, v1; s_setvskip s8, 3; {body}; s_setvskip 0, 0; {after}")
    };
    let vector = skipping("v_mov_b32 v4, 7", "");
    let scalar = skipping("s_mov_b32 s9, 7", "v_mov_b32 v4, s9");
    let compare = skipping("s_mov_b64 vcc, 1; v_cmp_eq_u32 vcc, 0, v1", "v_mov_b32 v4, vcc_lo");
    GCN2.check(&[
        (&vector, &[8, 0, 0, 5], 5),
        (&vector, &[7, 0, 0, 5], 7),
        (&scalar, &[8], 7),
        (&compare, &[8], 1),
        (&compare, &[7], 0),
    ]);
}

#[test]
fn a_wait_for_a_clock_ends() {
    for read in ["s_memtime", "s_memrealtime"] {
        let code = format!(
            "{read} s[8:9]; 1: {read} s[10:11]; s_sub_u32 s10, s10, s8; s_cmpk_lt_u32 s10, 1000
            s_cbranch_scc1 1b; v_min_u32_e64 v4, s10, 1000"
        );
        let cases: &[Case] = &[(&code, &[], 1000)];
        RDNA2.check(cases);
        let (runner, target) = (Runner::Interpreter(Interpreter::default()), Target::default());
        let no_clock = Target { subgroup_clock: false, ..target };
        RDNA2.check_on("without a clock", runner, &no_clock, cases, false);
        assert_eq!(RDNA2.notes(&code), [NoteKind::Clock]);
    }
}
