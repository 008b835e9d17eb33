use super::*;
use crate::Feature;

/// Draws a target whose pixels start with the floats x and y, counted from 0, in v2 and v3.
/// `expected` gives v20, and the other components are zero.
#[track_caller]
fn draw_grid(asm: &str, [width, height]: [u8; 2], expected: impl Fn(f32, f32) -> f32) -> Strategy {
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let texels: Vec<_> = pixels.map(|(x, y)| [expected(x.into(), y.into()), 0., 0., 0.]).collect();
    draw(
        &format!("{asm}; {EXPORT}"),
        json!({
            "pixel": { "input_ena": 0x302, "baryc_cntl": 1 << 20 },
            // A clipper may cut the triangle along a diagonal of the viewport, and so split quads.
            "draw": { "size": [width, height], "viewports": [[-32, 0, 64, 64, 0, 1]] },
            "expect": colors(&texels),
        }),
    )
}

const WQM: &str = "s_mov_b64 s[20:21], exec; s_wqm_b64 exec, exec;";
const EXACT: &str = "s_mov_b64 exec, s[20:21]";

/// v20 becomes the difference of two quad permutes of v4.
fn difference(minuend: &str, subtrahend: &str) -> String {
    format!(
        "v_mov_b32_dpp v5, v4 quad_perm:[{subtrahend}] bound_ctrl:1
         v_sub_f32_dpp v20, v4, v5 quad_perm:[{minuend}] bound_ctrl:1;"
    )
}

fn across() -> String {
    difference("1,1,3,3", "0,0,2,2")
}

fn features(asm: &str) -> crate::Features {
    let request = request(&format!("{asm}; {EXPORT}"), json!({ "pixel": { "input_ena": 0x302 } }));
    compile(&request, &Options::default()).unwrap()[0].features()
}

#[test]
fn quad_differences_become_derivatives_that_see_the_helpers() {
    let product = "v_mul_f32 v4, v2, v3;";
    let plane = "v_fma_f32 v4, v2, 4.0, v3;";
    type Slope = fn(f32, f32) -> f32;
    let cases: [(_, _, Slope); 4] = [
        (product, across(), |_, y| y),
        (product, difference("2,3,2,3", "0,1,0,1"), |x, _| x),
        (plane, difference("1,1,1,1", "0,0,0,0"), |_, _| 4.),
        (plane, difference("2,2,2,2", "0,0,0,0"), |_, _| 1.),
    ];
    for (value, difference, expected) in cases {
        let asm = format!("{WQM} {value} {difference} {EXACT}");
        assert_eq!(draw_grid(&asm, [3, 3], expected), Strategy::Lane);
        let features = features(&asm);
        assert!(!features.contains(Feature::SubgroupQuad) && !features.contains(Feature::Demote));
    }
}

#[test]
fn any_quad_permute_works_and_reads_zero_from_a_lane_that_is_off() {
    let permute = |selects| {
        format!(
            "v_fma_f32 v4, v3, 2.0, v2; v_add_f32 v4, 1.0, v4
                 ds_swizzle_b32 v20, v4 offset:swizzle(QUAD_PERM,{selects}); s_waitcnt 0"
        )
    };
    draw_grid(&permute("3,0,0,2"), [2, 2], |x, y| [4., 1., 1., 3.][(x + 2. * y) as usize]);
    draw_grid(&permute("2,3,0,1"), [2, 1], |_, _| 0.);
    draw_grid(&format!("{WQM} {}; {EXACT}", permute("2,3,0,1")), [2, 1], |x, _| x + 3.);
}

#[test]
fn the_whole_quad_takes_a_mask_branch_around_a_derivative() {
    let asm = format!(
        "{WQM} v_mul_f32 v4, v2, v2; v_cmp_eq_f32 vcc, 2.0, v2; s_and_saveexec_b64 s[2:3], vcc
         s_cbranch_execz skip
         v_mov_b32_dpp v5, v4 quad_perm:[0,0,2,2] fi:1; v_sub_f32_dpp v20, v4, v5 quad_perm:[1,1,3,3] fi:1
         skip:; {EXACT}"
    );
    assert_eq!(draw_grid(&asm, [4, 2], |x, _| if x == 2. { 5. } else { 0. }), Strategy::Lane);
    assert!(features(&asm).contains(Feature::SubgroupQuad));
}

#[test]
fn a_mask_branch_without_a_quad_operation_is_a_plain_branch() {
    let asm = format!(
        "{WQM} v_mul_f32 v4, v2, v2; v_cmp_eq_f32 vcc, 2.0, v2; s_and_saveexec_b64 s[2:3], vcc
         s_cbranch_execz skip; v_mov_b32 v4, 1.0; skip:; s_or_b64 exec, exec, s[2:3]; {} {EXACT}",
        across()
    );
    assert_eq!(draw_grid(&asm, [4, 1], |x, _| if x < 2. { 1. } else { 8. }), Strategy::Lane);
    assert!(!features(&asm).contains(Feature::SubgroupQuad));
}

#[test]
fn a_quad_goes_round_a_loop_together_if_it_holds_a_derivative() {
    // Pixel x makes x + 1 rounds. Each adds 1 to v4, and then the difference across to v6.
    let asm = format!(
        "{WQM} again:; v_add_f32 v4, 1.0, v4
         v_mov_b32_dpp v5, v4 quad_perm:[0,0,2,2] fi:1; v_sub_f32_dpp v5, v4, v5 quad_perm:[1,1,3,3] fi:1
         v_add_f32 v20, v20, v5; v_cmpx_le_f32 v4, v2; s_cbranch_execnz again; {EXACT}"
    );
    draw_grid(&asm, [4, 2], |x, _| x % 2.);
}

#[test]
fn a_killed_pixel_still_helps_its_quad() {
    let asm = format!(
        "{WQM} v_cmp_gt_f32 vcc, 3.0, v2; s_andn2_b64 s[20:21], s[20:21], vcc; s_cbranch_scc1 alive
         s_mov_b64 exec, 0; exp null off, off, off, off done vm; s_endpgm
         alive:; s_wqm_b64 s[2:3], s[20:21]; s_and_b64 exec, exec, s[2:3]
         v_mul_f32 v4, v2, v2; {} {EXACT}",
        across()
    );
    let expected = |x: f32, _| [0., 0., 0., 5., 9.][x as usize];
    assert_eq!(draw_grid(&asm, [5, 2], expected), Strategy::Lane);
}

#[test]
fn a_kill_without_derivatives_needs_no_quad() {
    let asm = "v_cmp_eq_f32 vcc, 1.0, v2; s_andn2_b64 exec, exec, vcc; s_cbranch_scc1 alive
               exp null off, off, off, off done vm; s_endpgm; alive:; v_mov_b32 v20, 2.0";
    assert_eq!(draw_grid(asm, [3, 1], |x, _| if x == 1. { 0. } else { 2. }), Strategy::Lane);
    assert!(!features(asm).contains(Feature::SubgroupQuad));
}

#[test]
fn votes_and_lane_reads_see_one_quad() {
    let vote = "v_cmp_eq_f32 vcc, 3.0, v2; s_cbranch_vccz none; v_mov_b32 v20, 1.0; none:";
    assert_eq!(draw_grid(vote, [4, 2], |x, _| f32::from(x >= 2.)), Strategy::Small);
    // The helper at x = 3 has no vote.
    draw_grid(vote, [3, 2], |_, _| 0.);
    let count = "s_bcnt1_i32_b64 s2, exec; v_cvt_f32_u32 v20, s2";
    draw_grid(count, [3, 1], |x, _| if x < 2. { 2. } else { 1. });
    draw_grid(&format!("{WQM} {count}; {EXACT}"), [3, 1], |_, _| 4.);
    let first = "s_mov_b64 s[20:21], exec; v_fma_f32 v4, v3, 4.0, v2; v_cmpx_lt_f32 2.0, v4
                 v_readfirstlane_b32 s2, v4; s_mov_b64 exec, s[20:21]; v_mov_b32 v20, s2";
    draw_grid(first, [4, 2], |x, _| if x < 2. { 4. } else { 3. });
}

#[test]
fn whole_wave_code_has_the_lanes_that_hold_no_pixel() {
    // A sum over the wave, to which the other lanes each bring 1, ends in a lane of theirs.
    let steps =
        [1, 2, 4, 8].map(|mask| format!("v_add_f32_dpp v4, v4, v4 row_xmask:{mask};")).concat();
    let asm = format!(
        "s_or_saveexec_b64 s[20:21], -1; v_cndmask_b32 v4, 1.0, v2, s[20:21]; {steps}
         v_readlane_b32 s2, v4, 15; v_readlane_b32 s3, v4, 63; {EXACT}
         v_mov_b32 v20, s2; v_add_f32 v20, s3, v20"
    );
    assert_eq!(draw_grid(&asm, [4, 2], |x, _| if x < 2. { 30. } else { 38. }), Strategy::Small);
}

#[test]
fn a_waterfall_serves_every_pixel() {
    let waterfall = |body: &str| {
        format!(
            "{WQM} v_mul_f32 v4, v2, v2; again:; v_readfirstlane_b32 s2, v2; v_cmp_eq_u32 vcc, s2, v2
             s_and_saveexec_b64 s[4:5], vcc; {body} v_add_f32 v20, s2, v20
             s_xor_b64 exec, exec, s[4:5]; s_cbranch_execnz again; {EXACT}"
        )
    };
    assert_eq!(draw_grid(&waterfall(""), [4, 2], |x, _| x), Strategy::Lane);
    let derivative = "v_mov_b32_dpp v5, v4 quad_perm:[0,0,2,2] fi:1
                      v_sub_f32_dpp v20, v4, v5 quad_perm:[1,1,3,3] fi:1;";
    draw_grid(&waterfall(derivative), [4, 2], |x, _| x + if x < 2. { 1. } else { 5. });
}

#[test]
fn the_pixels_of_a_quad_share_their_lds() {
    let asm = "v_mbcnt_lo_u32_b32 v4, -1, 0; v_lshlrev_b32 v4, 2, v4; ds_write_b32 v4, v2
               v_mov_b32 v6, 16; ds_add_f32 v6, v3; v_xor_b32 v4, 4, v4
               ds_read_b32 v20, v4; ds_read_b32 v6, v6; s_waitcnt 0; v_fma_f32 v20, v6, 4.0, v20";
    let asm = format!("v_mov_b32 v6, 16; v_mov_b32 v7, 0; ds_write_b32 v6, v7; {asm}");
    assert_eq!(draw_grid(&asm, [2, 2], |x, _| 9. - x), Strategy::Small);
}

#[test]
fn an_append_counts_the_pixels_of_every_quad() {
    // The viewport leaves the first lane of some quads to a helper.
    let asm = "s_mov_b32 m0, 4; ds_append v2 gds; exp null off, off, off, off done vm; s_endpgm";
    draw(
        asm,
        json!({
            "draw": { "size": [4, 4], "viewports": [[1, 1, 3, 3, 0, 1]] }, "expect": { "gds": "9" },
        }),
    );
}
