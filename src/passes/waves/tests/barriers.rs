//! Barriers that not all waves come to, and those that a wave does without.

use super::{GCN, Kernel, WAVE32, subgroups_of};
use crate::NoteKind;

const KERNELS: [Kernel; 2] = [Kernel { threads: 192, ..GCN }, Kernel { threads: 96, ..WAVE32 }];

#[test]
fn a_wave_that_has_ended_is_not_waited_for() {
    let code = "s_cmp_eq_u32 s6, 0; s_cbranch_scc0 stay; END; stay:
                v_lshlrev_b32 v10, 2, v0; ds_write_b32 v10, v1; s_barrier
                v_mad_i32_i24 v10, v0, -4, v2; ds_read_b32 v3, v10";
    for kernel in KERNELS {
        let last = kernel.threads + kernel.lanes - 1;
        kernel.check(
            code,
            |thread| [thread, 4 * last, 7, 0],
            |thread| [thread, 4 * last, if thread < kernel.lanes { 7 } else { last - thread }, 0],
        );
    }
}

#[test]
fn waves_may_leave_a_loop_with_barriers_one_by_one() {
    // Wave `n` goes round `n + 1` times, and each round it sees how many threads have come by.
    let code = "v_mov_b32 v10, 0; ds_write_b32 v10, v10; s_barrier; v_mov_b32 v11, 1
                again: ds_add_u32 v10, v11; s_barrier; ds_read_b32 v1, v10; s_barrier
                v_mad_u32_u24 v2, v2, 2, v1; s_sub_u32 s6, s6, 1; s_cbranch_scc0 again";
    for kernel in KERNELS {
        let output = |thread: u32| {
            [[3, 3, 0, 0], [5, 11, 0, 0], [6, 28, 0, 0]][(thread / kernel.lanes) as usize]
                .map(|waves| waves * kernel.lanes)
        };
        kernel.check(code, |_| [0; 4], output);
    }
}

#[test]
fn a_barrier_that_some_waves_skip_gets_a_note() {
    let notes = |skipped: &str| {
        let code =
            format!("s_cmp_eq_u32 {skipped}, 0; s_cbranch_scc1 on; s_barrier; on: s_barrier");
        let module = KERNELS[0].compile(&code, &subgroups_of(32)).unwrap();
        module.notes().iter().any(|note| note.kind == NoteKind::SkippedBarrier)
    };
    assert!(notes("s6"));
    assert!(!notes("s4"));
}

#[test]
fn a_wave_sums_through_lds_without_barriers() {
    let code = "v_lshlrev_b32 v10, 2, v0; s_mov_b32 s10, 4
                again: ds_write_b32 v10, v1; v_xor_b32 v11, s10, v10; ds_read_b32 v11, v11
                v_mad_u32_u24 v1, v1, 1, v11; s_lshl_b32 s10, s10, 1
                s_cmp_lt_u32 s10, 128; s_cbranch_scc1 again";
    for kernel in [GCN, GCN.threads(128), WAVE32.threads(96)] {
        kernel.check(
            code,
            |thread| [thread, 0, 0, 0],
            |thread| [thread / 32 * 1024 + 496, 0, 0, 0],
        );
    }
}

#[test]
fn a_wave_sees_what_its_other_lanes_wrote_to_a_buffer() {
    let code = "buffer_store_dword v0, v31, s[0:3], 0 offen offset:4; s_waitcnt vmcnt(0)
                v_xor_b32 v10, 63 * 16, v31; buffer_load_dword v1, v10, s[0:3], 0 offen offset:4 glc
                v_mov_b32 v2, v0";
    GCN.check(code, |_| [0; 4], |lane| [63 - lane, lane, 0, 0]);
}
