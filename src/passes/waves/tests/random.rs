//! Random programs, which must give what the model does with every strategy and subgroup size.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::step::{Below, Dpp, Fetch, PADDING, Slot, Step};
use super::{GCN, Kernel, WAVE32, WAVE64, model, run_on_interpreter};
use crate::Isa;
use crate::exec::testing;
use crate::request::Request;

const REGISTER: std::ops::Range<usize> = 0..4;

/// Holds in no lane, in a few, in many or in all.
fn below() -> impl Strategy<Value = Below> {
    (REGISTER, select(&[0, 3, 8, 100, 200, 256])).prop_map(|(a, limit)| Below(a, limit))
}

fn own_lane() -> BoxedStrategy<Step> {
    prop_oneof![
        3 => [REGISTER; 3].prop_map(|[dst, a, b]| Step::Mix(dst, a, b)),
        1 => [REGISTER; 2].prop_map(|[dst, a]| Step::XorScalar(dst, a)),
    ]
    .boxed()
}

fn cross_lane(isa: Isa) -> BoxedStrategy<Step> {
    let two = || [REGISTER; 2];
    let common = prop_oneof![
        own_lane(),
        two().prop_map(|[dst, a]| Step::XorScalar(dst, a)),
        [REGISTER; 3].prop_map(|[dst, a, lane]| Step::ReadLane(dst, a, lane)),
        two().prop_map(|[dst, a]| Step::ReadFirstLane(dst, a)),
        (two(), 0..64usize).prop_map(|([dst, a], lane)| Step::WriteLane(dst, a, lane)),
        below().prop_map(Step::Ballot),
        REGISTER.prop_map(Step::CountBelow),
        two().prop_map(|[dst, a]| Step::SelectByMask(dst, a)),
        (two(), any::<u16>()).prop_map(|([dst, a], pattern)| Step::Swizzle(dst, a, pattern)),
    ];
    if isa != Isa::Rdna2 {
        return common.boxed();
    }
    let fetch = || {
        any::<[bool; 2]>().prop_map(|[inactive, bound_control]| Fetch { inactive, bound_control })
    };
    let control = prop_oneof![
        any::<u8>().prop_map(Dpp::Quad),
        (1..16usize).prop_map(Dpp::ShiftLeft),
        (1..16usize).prop_map(Dpp::ShiftRight),
        (1..16usize).prop_map(Dpp::Rotate),
        select(&[Dpp::Mirror, Dpp::HalfMirror]),
        (0..16usize).prop_map(Dpp::Share),
        (0..16usize).prop_map(Dpp::Xor),
    ];
    let masks = prop_oneof![Just([15; 2]), [0..16u8, 0..16]];
    prop_oneof![
        9 => common,
        1 => [REGISTER; 3].prop_map(|[dst, a, at]| Step::Gather(dst, a, at)),
        1 => [REGISTER; 3].prop_map(|[dst, a, at]| Step::Scatter(dst, a, at)),
        3 => (two(), control, masks, fetch())
            .prop_map(|([dst, a], control, masks, fetch)| Step::Dpp(dst, a, control, masks, fetch)),
        1 => (two(), any::<(u32, bool)>())
            .prop_map(|([dst, a], (selects, inactive))| Step::Dpp8(dst, a, selects, inactive)),
        1 => (two(), any::<(u64, bool)>(), fetch())
            .prop_map(|([dst, a], (selects, across), fetch)| Step::Permlane(dst, a, selects, across, fetch)),
    ]
    .boxed()
}

/// Mostly the lane's own word, so that some programs need no barrier.
fn data_share() -> BoxedStrategy<Step> {
    let slot = || {
        prop_oneof![
            3 => Just(Slot(0, 0)),
            1 => (0..PADDING).prop_map(|offset| Slot(0, offset)),
            1 => (0..32usize).prop_map(|flip| Slot(flip, 0)),
        ]
    };
    prop_oneof![
        (REGISTER, slot()).prop_map(|(dst, slot)| Step::Read(dst, slot)),
        (slot(), REGISTER).prop_map(|(slot, a)| Step::Write(slot, a)),
        (slot(), REGISTER).prop_map(|(slot, a)| Step::Add(slot, a)),
    ]
    .boxed()
}

fn nested(leaf: BoxedStrategy<Step>) -> BoxedStrategy<Step> {
    leaf.prop_recursive(3, 12, 3, |inner| {
        let body = || vec(inner.clone(), 1..4);
        prop_oneof![
            4 => (below(), any::<bool>(), body()).prop_map(|(test, skips, body)| Step::If(test, skips, body)),
            1 => (below(), body()).prop_map(|(test, body)| Step::IfAny(test, body)),
            2 => (REGISTER, body()).prop_map(|(count, body)| Step::While(count, body)),
            1 => body().prop_map(|body| Step::Repeat(2, body)),
        ]
    })
    .boxed()
}

/// Barriers stand only where every wave that has not ended comes to them.
fn program(isa: Isa) -> impl Strategy<Value = Vec<Step>> {
    let whole = move || vec(cross_lane(isa), 1..4);
    let anything = prop_oneof![
        10 => cross_lane(isa),
        3 => data_share(),
        1 => whole().prop_map(Step::WholeWave),
        1 => whole().prop_map(Step::WholeQuads),
        1 => below().prop_map(Step::EndIfAny),
    ];
    let through_memory = prop_oneof![own_lane(), data_share()];
    let exchange =
        ([REGISTER; 2], 0..70usize).prop_map(|([dst, a], by)| Step::Exchange(dst, a, by));
    let programs = |leaf| {
        let outer = prop_oneof![5 => nested(leaf), 1 => exchange.clone()];
        let repeated = vec(outer.clone(), 1..4).prop_map(|body| Step::Repeat(3, body));
        vec(prop_oneof![6 => outer, 1 => repeated], 1..8)
    };
    prop_oneof![3 => programs(anything.boxed()), 1 => programs(through_memory.boxed())]
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer or another search.
fn search(cases: u32, run: fn(&Request)) {
    let kernels = (select(&[GCN, WAVE64, WAVE32]), select(&[30, 32, 50, 64, 70, 96, 128, 192]));
    let cases_of = |(kernel, threads): (Kernel, u32)| {
        (Just(kernel.threads(threads)), program(kernel.isa), any::<u64>().no_shrink())
    };
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner = TestRunner::new(proptest::test_runner::contextualize_config(config));
    let outcome = runner.run(&kernels.prop_flat_map(cases_of), |(kernel, steps, seed)| {
        run(&testing::request(model::request(kernel, &steps, seed)));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn random_programs_match_the_model_on_the_interpreter() {
    search(100, run_on_interpreter);
}

#[test]
fn random_programs_match_the_model_on_a_device() {
    search(20, |request| _ = testing::run_on_device(request));
}
