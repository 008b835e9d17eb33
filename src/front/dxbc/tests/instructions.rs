//! Single instructions, on values that the compiler cannot fold.

use serde_json::{Value, json};

use super::assemble::assemble;
use super::{request, words};

const ALL: u32 = u32::MAX;

/// Runs `body` with `inputs` in r1 to r3, and expects r0. `u1` is a word that starts as 12.
fn run(body: &str, inputs: &[u32], expected: [u32; 4]) -> Value {
    let source = format!(
        "dcl_resource_raw t0; dcl_uav_raw u0; dcl_uav_raw u1; dcl_temps 4; dcl_thread_group 1, 1, 1
         dcl_indexableTemp 0, 3, 2; dcl_indexableTemp 1, 1, 1; dcl_tgsm_raw g0, 8; dcl_tgsm_raw g1, 4
         ld_raw r1.xyzw, l(0), t0.xyzw; ld_raw r2.xyzw, l(16), t0.xyzw; ld_raw r3.xyzw, l(32), t0.xyzw
         {body}
         store_raw u0.xyzw, l(0), r0.xyzw; ret"
    );
    let fields = json!({
        "x-note": body,
        "bindings": [
            { "register": "t0", "words": words(inputs.iter().copied()) },
            { "register": "u0", "words": "deadbeef*4" },
            { "register": "u1", "words": "c" },
        ],
        "dispatch": [1, 1, 1],
        "expect": { "bindings": [{ "register": "u0", "words": words(expected) }] },
    });
    request(&[assemble(&source)], fields)
}

fn singles<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    numbers.map(f32::to_bits)
}

fn doubles(numbers: &[f64]) -> Vec<u32> {
    numbers
        .iter()
        .flat_map(|number| [number.to_bits() as u32, (number.to_bits() >> 32) as u32])
        .collect()
}

fn two_doubles(numbers: [f64; 2]) -> [u32; 4] {
    doubles(&numbers).try_into().unwrap()
}

/// The old value, and then what the atomic has left of 12.
fn atomic(name: &str, operand: u32, new: u32) -> Value {
    let body =
        format!("imm_atomic_{name} r0.x, u1, l(0), r1.x; sync_uglobal; ld_raw r0.y, l(0), u1.xxxx");
    run(&body, &[operand], [12, new, 0, 0])
}

cases! {
    dp2_ignores_the_last_two_components: run("dp2 r0.yw, r1.xyzw, r2.xyzw", &singles([1.0, 2.0, 9.0, 9.0, 3.0, 4.0, 9.0, 9.0]), singles([0.0, 11.0, 0.0, 11.0]));
    dp3_takes_modifiers: run("dp3_sat r0.x, -|r1.xyzw|, r2.xyzw", &singles([-1.0, 2.0, 0.5, 9.0, -0.25, -0.25, 1.0, 9.0]), singles([0.25, 0.0, 0.0, 0.0]));
    round_z_truncates: run("round_z r0.xyzw, r1.xyzw", &singles([1.75, -1.75, -0.5, 3.0]), singles([1.0, -1.0, -0.0, 3.0]));
    ilt_is_signed: run("ilt r0.xyzw, r1.xyzw, l(0, 0, 5, 5)", &[ALL, 0, 4, 5], [ALL, 0, ALL, 0]);
    ine_compares_bits: run("ine r0.xyzw, r1.xyzw, l(0)", &[0, 1, 1 << 31, ALL], [0, ALL, ALL, ALL]);
    not_inverts_words_and_conditions: run("not r0.xy, r1.xyxx; ieq r0.zw, r1.xxxy, l(5); not r0.zw, r0.xyzw", &[5, 0], [!5, ALL, 0, ALL]);
    umin_and_umax_are_unsigned: run("umin r0.xy, r1.xyxx, l(7); umax r0.zw, r1.xxxy, l(7)", &[ALL, 3], [7, 3, ALL, 7]);
    integer_negation_is_a_twos_complement: run("iadd r0.x, -r1.x, r1.y; imad r0.y, r1.x, r1.y, -r1.y; imax r0.z, -r1.x, l(-9)", &[3, 10], [7, 20, -3i32 as u32, 0]);
    msad_skips_zero_bytes_and_saturates: run("msad r0.xy, r1.xxxx, r1.yyyy, r1.zwzz", &[0x0500_0a01, 0x01ff_0c01, 100, ALL - 2], [106, ALL, 0, 0]);
    sources_are_read_before_the_destination_is_written: run("mov r0.xyzw, r1.xyzw; mov r0.xyzw, r0.wzyx", &[1, 2, 3, 4], [4, 3, 2, 1]);
    debugging_instructions_do_nothing: run("nop; debug_break; abort; mov r0.x, r1.x", &[8], [8, 0, 0, 0]);

    dge_and_dne_know_nan: run("dge r0.xz, r1.xyzw, r2.xyzw; dne r0.yw, r1.xyzw, r2.xyzw", &doubles(&[2.0, f64::NAN, 2.0, f64::NAN]), [ALL, 0, 0, ALL]);
    dmov_saturates_and_swaps: run("dmov_sat r0.xyzw, -r1.zwxy", &doubles(&[-0.25, -7.0]), two_doubles([1.0, 0.25]));
    dmovc_tests_the_second_component_for_the_second_double: run("dmovc r0.zw, r3.xyxx, r1.xyzw, r2.xyzw", &[doubles(&[1.0, 2.0, 3.0, 4.0]), vec![0, 1]].concat(), two_doubles([0.0, 2.0]));
    drcp_is_exact_where_it_can_be: run("drcp r0.xyzw, r1.xyzw", &doubles(&[8.0, 3.0]), two_doubles([0.125, 1.0 / 3.0]));
    a_conversion_to_the_second_double_takes_the_first_component: run("itod r0.zw, r1.yxxx", &[1, -6i32 as u32], two_doubles([0.0, -6.0]));

    imm_atomic_and: atomic("and", 6, 4);
    imm_atomic_or: atomic("or", 6, 14);
    imm_atomic_xor: atomic("xor", 6, 10);
    imm_atomic_imax: atomic("imax", ALL, 12);
    imm_atomic_imin: atomic("imin", ALL, ALL);
    imm_atomic_umax: atomic("umax", ALL, ALL);
    imm_atomic_umin: atomic("umin", 3, 3);
    atomic_cmp_store_needs_a_match: run(
        "atomic_cmp_store u1, l(0), r1.y, l(1); atomic_cmp_store u1, l(0), r1.x, r1.y; sync_uglobal; ld_raw r0.x, l(0), u1.xxxx",
        &[12, 20],
        [20, 0, 0, 0],
    );

    an_index_past_an_indexable_temporary_reaches_no_other: run(
        "mov x1[0].x, l(5); mov x0[2].xy, l(6, 7, 0, 0); mov x0[r1.x + 1].xy, l(9)
         mov r0.x, x1[0].x; mov r0.y, x0[r1.x + 1].x; mov r0.zw, x0[r1.x + 0].xxxy",
        &[2],
        [5, 0, 6, 7],
    );
    an_address_past_shared_memory_reaches_no_other: run(
        "store_raw g1.x, l(0), l(5); store_raw g0.xy, l(0), l(6, 7, 0, 0); store_raw g0.x, r1.x, l(9); sync_g
         ld_raw r0.x, l(0), g1.xxxx; ld_raw r0.y, r1.x, g0.xxxx; ld_raw r0.zw, l(0), g0.xxyx",
        &[8],
        [5, 0, 7, 6],
    );
}
