//! Calls, jump tables, forks and indexed registers, with results worked out from the manuals.

use serde_json::json;

use crate::exec::testing::{interpret, request, run_on_device, words};
use crate::request::Request;
use crate::testing::assemble;
use crate::{
    ComputeState, ErrorKind, Isa, NoMemory, NoteKind, Program, StageState, WaveSize, lift, measure,
};

/// Stores v1 for each thread, and ends.
const STORE: &str = "buffer_store_dword v1, v0, s[40:43], 0 idxen; s_endpgm";

/// One wave64 with `input` in s4, whose v1 must come to `expected` of the lane.
fn program(isa: &str, source: &str, input: u32, expected: impl Fn(u32) -> u32) -> Request {
    let expected: Vec<u32> = (0..64).map(expected).collect();
    let source = format!("s_mov_b64 s[40:41], s[0:1]; s_mov_b64 s[42:43], s[2:3]; {source}");
    request(json!({
        "isa": isa,
        "x-asm": source.replace("STORE", STORE),
        "user_data": words(&[0x1000, 4 << 16, 64, 0x0101_6fac, input]),
        "memory": [{ "address": 0x1000, "words": "ffffffff*64" }],
        "expect": { "memory": [{ "address": 0x1000, "words": words(&expected) }] },
    }))
}

#[track_caller]
fn check(isa: &str, source: &str, input: u32, expected: impl Fn(u32) -> u32) {
    let request = program(isa, source, input, expected);
    interpret(&request, 16);
    interpret(&request, 64);
    run_on_device(&request);
}

fn refusal(source: &str) -> crate::Error {
    let request = program("rdna2", source, 0, |_| 0);
    lift(&request.program(), request.state()).unwrap_err()
}

#[test]
fn a_subroutine_returns_to_each_of_its_callers() {
    let source = "v_mov_b32 v1, v0
        s_call_b64 s[8:9], twice
        s_getpc_b64 s[12:13]; here: s_add_u32 s12, s12, double-here; s_addc_u32 s13, s13, 0
        s_swappc_b64 s[10:11], s[12:13]
        STORE
        twice: s_call_b64 s[10:11], double; s_call_b64 s[10:11], double; s_setpc_b64 s[8:9]
        double: v_lshl_add_u32 v1, v1, 1, 1; s_setpc_b64 s[10:11]";
    check("rdna2", source, 0, |lane| 8 * lane + 7);
}

#[test]
fn a_jump_table_reaches_each_case() {
    let source = "s_cmp_gt_u32 s4, 2; s_cbranch_scc1 other
        s_getpc_b64 s[8:9]; here: s_lshl_b32 s5, s4, 2; s_add_u32 s5, s5, table-here
        s_load_dword s5, s[8:9], s5; s_waitcnt 0
        s_add_u32 s8, s8, s5; s_addc_u32 s9, s9, 0; s_setpc_b64 s[8:9]
        zero: v_or_b32 v1, 1, v1
        one: v_or_b32 v1, 2, v1; s_branch end
        two: v_or_b32 v1, 4, v1
        other: v_or_b32 v1, 8, v1
        end: STORE
        table: .long zero-here, one-here, two-here";
    for isa in ["gcn2", "rdna2"] {
        for (case, expected) in [(0, 3), (1, 2), (2, 12), (3, 8), (u32::MAX, 8)] {
            check(isa, source, case, |_| expected);
        }
    }
}

#[test]
fn a_computed_jump_reaches_each_case() {
    let source = "s_and_b32 s4, s4, 3; s_lshl_b32 s4, s4, 2
        s_getpc_b64 s[8:9]; s_add_u32 s4, s4, 16; s_add_u32 s8, s8, s4; s_addc_u32 s9, s9, 0
        s_setpc_b64 s[8:9]
        v_or_b32 v1, 1, v1; v_or_b32 v1, 2, v1; v_or_b32 v1, 4, v1; v_or_b32 v1, 8, v1
        STORE";
    for case in 0..4 {
        check("gcn2", source, case, |_| 15 >> case << case);
    }
}

#[test]
fn a_loop_may_have_two_entries() {
    let source = "v_mov_b32 v1, v0; s_bitcmp1_b32 s4, 0; s_cbranch_scc1 second
        first: v_lshlrev_b32 v1, 1, v1
        second: v_add_nc_u32 v1, 1, v1
        s_add_u32 s5, s5, 1; s_cmp_lt_u32 s5, 3; s_cbranch_scc1 first
        STORE";
    check("rdna2", source, 0, |lane| 8 * lane + 7);
    check("rdna2", source, 1, |lane| 4 * lane + 7);
}

#[test]
fn a_fork_runs_the_smaller_side_first_and_a_join_the_other() {
    let source = "v_cmp_gt_u32 vcc, s4, v0; s_mov_b32 s36, 0; s_mov_b32 s37, 0
        s_mov_b64 s[38:39], exec
        s_cbranch_i_fork vcc, pass
        s_add_u32 s37, s37, 1; v_or_b32 v1, s37, v1; v_or_b32 v1, 16, v1; s_branch join
        pass: s_add_u32 s37, s37, 1; v_or_b32 v1, s37, v1; v_or_b32 v1, 32, v1
        join: s_cbranch_join s36
        s_mov_b64 exec, s[38:39]; STORE";
    check("gcn2", source, 0, |_| 16 | 1);
    check("gcn2", source, 64, |_| 32 | 1);
    check("gcn2", source, 10, |lane| if lane < 10 { 32 | 1 } else { 16 | 2 });
    check("gcn2", source, 50, |lane| if lane < 50 { 32 | 2 } else { 16 | 1 });
}

#[test]
fn a_subvector_loop_runs_each_half_that_has_lanes() {
    let source = "v_cmpx_le_u32 s4, v0
        s_subvector_loop_begin s8, end
        start: s_add_u32 s9, s9, 1; v_mov_b32 v1, s9
        s_subvector_loop_end s8, start
        end: v_or_b32 v1, 8, v1; s_mov_b64 exec, -1; STORE";
    check("rdna2", source, 4, |lane| if lane < 4 { 0 } else { 8 | (1 + lane / 32) });
    check("rdna2", source, 40, |lane| if lane < 40 { 0 } else { 8 | 1 });
    check("rdna2", source, 64, |_| 0);
}

#[test]
fn m0_indexes_vector_registers_that_no_instruction_names() {
    let source = "v_mov_b32 v3, 7; s_mov_b32 m0, s4; v_movreld_b32 v2, v0
        s_add_u32 m0, s4, 1; v_movrels_b32 v1, v1; v_xor_b32 v1, v1, v3; STORE";
    for index in [0, 2, 100] {
        check("gcn2", source, index, |lane| lane ^ 7);
    }
    check("gcn2", source, 1, |_| 0);
}

#[test]
fn m0_indexes_scalar_registers() {
    let source = "s_mov_b32 s10, 1; s_mov_b32 s11, 2; s_mov_b32 s12, 4; s_mov_b32 m0, s4
        s_movrels_b32 s5, s10; s_lshl_b32 s5, s5, 4; s_movreld_b32 s10, s5
        s_or_b32 s5, s10, s11; s_or_b32 s5, s5, s12; v_mov_b32 v1, s5; STORE";
    for (index, expected) in [(0, 0x16), (1, 0x25), (2, 0x43)] {
        check("rdna2", source, index, |_| expected);
    }
}

#[test]
fn a_mask_that_is_spilled_to_lanes_needs_no_wave() {
    let source = "v_cmp_gt_u32 vcc, 40, v0; s_and_saveexec_b64 s[8:9], vcc
        v_writelane_b32 v9, s8, 0; v_writelane_b32 v9, s9, 1; s_mov_b64 s[8:9], 0
        s_cbranch_execz end; v_mov_b32 v1, 5
        end: v_readlane_b32 s10, v9, 0; v_readlane_b32 s11, v9, 1; s_mov_b64 exec, s[10:11]; STORE";
    let request = program("rdna2", source, 0, |lane| if lane < 40 { 5 } else { 0 });
    interpret(&request, 4);
    assert_eq!(lift(&request.program(), &NoMemory).unwrap().lanes.needs_wave(), None);
}

#[test]
fn a_return_through_memory_is_assumed_and_noted() {
    let source = "s_call_b64 s[8:9], callee; STORE
        callee: s_load_dwordx2 s[8:9], s[0:1], 0; s_setpc_b64 s[8:9]";
    let request = program("rdna2", source, 0, |_| 0);
    let notes = lift(&request.program(), &NoMemory).unwrap().notes;
    assert!(notes.as_slice().iter().any(|note| note.kind == NoteKind::AssumedReturn));
}

#[test]
fn what_cannot_be_followed_is_refused_by_name() {
    let error = refusal("v_readfirstlane_b32 s8, v0; s_mul_i32 s8, s8, s4; s_setpc_b64 s[8:9]");
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!((error.offset(), error.instruction()), (Some(16), Some("s_setpc_b64")));

    assert_eq!(refusal("again: s_call_b64 s[8:9], again; s_endpgm").kind(), ErrorKind::Limit);
    assert_eq!(refusal("s_rfe_b64 s[0:1]").instruction(), Some("s_rfe_b64"));
    assert_eq!(refusal("s_nop 0; s_code_end").kind(), ErrorKind::Invalid);
}

#[test]
fn measure_finds_the_last_end_and_the_hash_that_lift_gives() {
    let source = "s_cbranch_scc1 far; s_endpgm; far: v_mov_b32 v0, 0x1234; s_endpgm; .long -1, -1";
    let code = assemble(Isa::Rdna2, WaveSize::Wave64, source);
    let memory = |address: u64, words: &mut [u32]| {
        let found =
            code.get((address as usize - 0x10000) / 4..).and_then(|rest| rest.get(..words.len()));
        found.inspect(|found| words.copy_from_slice(found)).is_some()
    };
    let extent = measure(Isa::Rdna2, 0x10000, &memory).unwrap();
    assert_eq!(extent.code, code[..5]);
    let state = StageState::Compute(ComputeState::new([64, 1, 1]));
    let shader = lift(&Program::new(Isa::Rdna2, &extent.code, state), &memory).unwrap();
    assert_eq!(shader.hash(), extent.hash);
    assert_eq!(measure(Isa::Rdna2, 0x10000, &NoMemory).unwrap_err().kind(), ErrorKind::Unreadable);
}
