//! Barriers that not all waves come to, and those that a wave does without.

use super::{GCN, Kernel, WAVE32, subgroups_of};
use crate::ir::Op;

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
fn a_barrier_waits_for_what_a_wave_does_before_it_ends() {
    let code = "v_lshlrev_b32 v10, 2, v0; s_cmp_eq_u32 s6, 2; BRANCH";
    let (wait, write) = ("s_barrier; ds_read_b32 v3, v2; END", "ds_write_b32 v10, v1; END");
    for kernel in KERNELS {
        let last = kernel.threads - 1;
        for arms in [
            format!("s_cbranch_scc1 other; {wait}; other: {write}"),
            format!("s_cbranch_scc0 other; {write}; other: {wait}"),
        ] {
            kernel.check(
                &code.replace("BRANCH", &arms),
                |thread| [thread, 4 * last, 0, 0],
                |thread| [thread, 4 * last, if thread < 2 * kernel.lanes { last } else { 0 }, 0],
            );
        }
    }
}

#[test]
fn waves_meet_at_different_barriers() {
    // Wave 0 doubles a word in one loop, while the others read it in another.
    let code = "v_mov_b32 v10, 0; s_mov_b32 s10, 2; s_cmp_eq_u32 s6, 0; s_cbranch_scc0 read
                write: v_lshlrev_b32 v1, 1, v1; ds_write_b32 v10, v1; s_barrier; s_barrier
                s_sub_u32 s10, s10, 1; s_cbranch_scc0 write; END
                read: s_barrier; ds_read_b32 v3, v10; v_mad_u32_u24 v2, v2, 10, v3; s_barrier
                s_sub_u32 s10, s10, 1; s_cbranch_scc0 read";
    for kernel in KERNELS {
        let output = |thread| if thread < kernel.lanes { [8, 0, 0, 0] } else { [1, 248, 8, 0] };
        kernel.check(code, |_| [1, 0, 0, 0], output);
    }
}

#[test]
fn values_of_every_size_outlast_a_barrier_that_waves_skip() {
    let code = "s_cmp_eq_u32 s6, 1; s_cbranch_scc1 done
                buffer_load_dwordx4 v[12:15], v31, s[0:3], 0 offen; v_cmp_eq_u32 S[12], 0, v1
                v_lshrrev_b64 v[16:17], v2, v[14:15]; s_barrier
                v_lshlrev_b64 v[3:4], v2, v[16:17]; v_cndmask_b32 v1, v13, v15, S[12]; done:";
    let input = |thread: u32| [thread % 2, 4, 0x1234_5678, 0x9abc];
    WAVE32.threads(96).check(code, input, |thread| match thread / 32 {
        1 => input(thread),
        _ => [[0x9abc, 4][thread as usize % 2], 4, 0x1234_5670, 0x9abc],
    });
}

#[test]
fn a_barrier_that_the_whole_group_agrees_on_stays_where_it_is() {
    let barriers = |tested: &str| {
        let code = format!("s_cmp_eq_u32 {tested}, 0; s_cbranch_scc1 on; s_barrier; on:");
        KERNELS[0].count(Op::Barrier, &code, &subgroups_of(32))
    };
    assert_eq!([barriers("s4"), barriers("s6")], [1, 2]);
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
fn a_wave_that_orders_its_own_lanes_is_still_waited_for() {
    let code = "v_lshlrev_b32 v10, 2, v0; s_cmp_eq_u32 s6, 2; s_cbranch_scc0 meet
                v_xor_b32 v11, 4, v10; ds_write_b32 v10, v1; ds_read_b32 v1, v11; ds_write_b32 v10, v1
                meet: s_barrier; ds_read_b32 v3, v2";
    for kernel in KERNELS {
        let last = kernel.threads - 1;
        kernel.check(
            code,
            |thread| [thread, 4 * last, 0, 0],
            |thread| [thread ^ (thread / kernel.lanes / 2), 4 * last, last - 1, 0],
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
