//! Which strategy a shader gets, and what its module says of that.

use super::{GCN, Kernel, WAVE32, WAVE64, count, subgroups_of};
use crate::ir::{self, Builder, Op};
use crate::{ErrorKind, Feature, Options, Strategy, Target};

const BROADCAST: &str = "v_readlane_b32 s10, v1, 5; v_mov_b32 v2, s10";

#[test]
fn the_subgroup_size_decides_between_native_and_packed() {
    for (kernel, size, strategy, invocations) in [
        (GCN.threads(100), 4, Strategy::Packed, 8),
        (GCN.threads(100), 32, Strategy::Packed, 64),
        (GCN.threads(100), 64, Strategy::Native, 128),
        (GCN.threads(1), 128, Strategy::Native, 128),
        (WAVE32.threads(70), 32, Strategy::Native, 96),
        (WAVE32.threads(70), 64, Strategy::Native, 128),
    ] {
        let module = kernel.compile(BROADCAST, &subgroups_of(size)).unwrap();
        assert_eq!((module.strategy(), module.subgroup_size()), (strategy, Some(size)));
        assert_eq!(module.group_size(), [invocations, 1, 1]);
        assert!(module.features().contains(Feature::MaximalReconvergence));
    }
}

#[test]
fn a_lane_that_is_chosen_at_run_time_takes_a_feature() {
    let chosen = "v_cmpx_lt_u32 vcc, 7, v1; v_readfirstlane_b32 s10, v1; v_mov_b32 v2, s10";
    for (code, is_needed) in [(BROADCAST, false), (chosen, true)] {
        let module = GCN.compile(code, &subgroups_of(64)).unwrap();
        assert_eq!(module.features().contains(Feature::DynamicBroadcast), is_needed, "{code}");
    }
}

#[test]
fn a_module_names_the_instruction_that_needs_the_wave() {
    let own = "v_lshlrev_b32 v10, 2, v0; ds_write_b32 v10, v1";
    let one = "v_mov_b32 v10, 0; ds_add_u32 v10, v1";
    let many: String =
        (0..120).map(|row| format!("ds_write_b32 v10, v1 offset:{row} * 256;")).collect();
    for (code, culprit) in [
        (BROADCAST.into(), Some("v_readlane_b32")),
        ("ds_swizzle_b32 v1, v1 offset:0x801b".into(), Some("ds_swizzle_b32")),
        ("ds_append v1".into(), Some("ds_append")),
        (format!("{own}; ds_read_b32 v2, v10 offset:4"), Some("ds_read_b32")),
        (format!("{own}; ds_read_b32 v2, v10"), None),
        (format!("{own}; ds_read_b32 v2, v10 offset:256"), None),
        (format!("{own}; s_barrier; ds_read_b32 v2, v10 offset:4"), None),
        (format!("{own}; {many}; ds_read_b32 v2, v10"), None),
        (format!("{own}; {many}; ds_read_b32 v2, v10 offset:25 * 1024 + 4"), Some("ds_read_b32")),
        (format!("{one}; ds_sub_u32 v10, v2"), None),
        (format!("{one}; ds_max_u32 v10, v2"), Some("ds_max_u32")),
    ] {
        let module = GCN.compile(&code, &subgroups_of(32)).unwrap();
        assert_eq!(module.forced_by().map(|place| place.mnemonic), culprit, "{code}");
        assert_eq!(module.strategy() == Strategy::Lane, culprit.is_none(), "{code}");
        assert_eq!(module.subgroup_size().is_none(), culprit.is_none(), "{code}");
    }
}

#[test]
fn a_group_that_is_too_large_for_the_host_is_packed_if_that_helps() {
    let small = |subgroup_size| {
        Options::new(Target { subgroup_size, max_invocations: 256, ..Target::default() })
    };
    let module = GCN.threads(1024).compile("", &small(16)).unwrap();
    assert_eq!((module.strategy(), module.forced_by()), (Strategy::Packed, None));
    assert_eq!(module.group_size(), [256, 1, 1]);
    assert_eq!(GCN.threads(1024).compile("", &small(32)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(GCN.compile(BROADCAST, &subgroups_of(24)).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn thread_ids_follow_the_lanes_in_a_group_of_any_shape() {
    let code = "v_mov_b32 v3, v2; v_mov_b32 v2, v1; v_mov_b32 v1, v0
                v_mad_u32_u24 v5, v3, 3, v2; v_mad_u32_u24 v5, v5, 5, v1
                v_readfirstlane_b32 s10, v5; v_mov_b32 v4, s10; v_lshlrev_b32 v5, 4, v5
                buffer_store_dwordx4 v[1:4], v5, s[0:3], 0 offen; s_endpgm";
    for kernel @ Kernel { lanes, .. } in [GCN.threads(105), WAVE32.threads(105)] {
        let ids = |thread| [thread % 5, thread / 5 % 3, thread / 15, thread / lanes * lanes];
        let mut json = kernel.expecting("", |_| [0; 4], ids);
        json["x-asm"] = code.into();
        json["compute"] = serde_json::json!({ "threads": [5, 3, 7], "thread_id_dims": 3 });
        super::run_everywhere(json);
    }
}

#[test]
fn packing_shuffles_only_between_the_parts_that_a_pattern_can_reach() {
    let shuffles = |code| WAVE64.count(Op::Shuffle, code, &subgroups_of(4));
    assert_eq!(shuffles("v_mov_b32_dpp v1, v1 row_xmask:8"), 0);
    assert_eq!(shuffles("v_mov_b32_dpp v1, v1 quad_perm:[1,0,3,2]"), 16);
    assert_eq!(shuffles("v_mov_b32_dpp v1, v1 row_ror:1"), 32);
    assert_eq!(shuffles("ds_bpermute_b32 v1, v2, v1"), 128);
}

#[test]
fn packing_repeats_a_branch_that_lanes_take_on_their_own() {
    let setup = ir::Setup { group_size: [64, 1, 1], lanes: 64, shared_words: 64, ..<_>::default() };
    let build = |inside: &dyn Fn(&Builder) -> ir::Value| {
        let b = Builder::new(setup, 64);
        let lane = b.input::<u32>(Op::LaneId, 0);
        b.begin_if(lane.bit(0).value);
        let odd = inside(&b);
        b.begin_else();
        let merged = b.merge(b.end_if(), odd, lane.value);
        b.store(ir::Access::new(ir::Memory::Shared), b.lit(true), lane, merged);
        super::super::pack::pack(&b.finish(), 16, None)
    };
    let packed = build(&|b| (b.input::<u32>(Op::LaneId, 0) * 3).value).unwrap();
    assert!(ir::verify(&packed, ir::Level::Host).is_ok());
    assert_eq!([Op::If, Op::Merge, Op::Store].map(|op| count(&packed, op)), [4; 3]);
    let vote = build(&|b| b.input::<u32>(Op::LaneId, 0).bit(1).ballot(0).value);
    assert_eq!(vote.unwrap_err().kind(), ErrorKind::Internal);
}

#[test]
fn a_flat_access_that_may_be_a_retry_loop_in_lds_needs_no_wave() {
    for access in ["flat_store_byte v[2:3], v1", "flat_atomic_dec v1, v[2:3], v1 glc"] {
        let code = format!("v_lshlrev_b32 v2, 2, v0; v_mov_b32 v3, v1; {access}");
        let module = GCN.compile(&code, &subgroups_of(32)).unwrap();
        assert_eq!(module.strategy(), Strategy::Lane, "{access}");
    }
}
