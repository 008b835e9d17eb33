//! Random programs give what a model of the guest gives, however they are compiled and run.
//!
//! `WAVELIFT_SEEDS=1000..2000` runs other programs than the first few. docs/differential-testing.md
//! has the method.

mod amd;
pub mod dxbc;
mod shrink;
mod way;

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use crate::exec::vulkan;
use crate::request::AnyRequest;
use way::{Host, Way};

const SUBGROUP_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];
/// A search stops after so many, since they often have one cause.
const MAX_FAILURES: usize = 5;
const INDEPENDENT: &str = "with independent threads, as a compiler writes them";

/// A generated program: a list of parts, any of which can be taken out.
pub trait Program: Clone {
    fn generate(seed: u64) -> Self;

    /// What it is counted as.
    fn class(&self) -> String;

    fn len(&self) -> usize;

    /// Leaves those that the rest cannot do without.
    fn remove(&mut self, parts: Range<usize>);

    fn with_threads(&self, at_most: u32) -> Self;

    /// Takes out each part that leaves the result open, and gives a request that expects what the
    /// model does with the rest. There is none if the program does not end.
    fn settle(&mut self, on_device: bool) -> Option<Value>;

    fn listing(&self) -> String;

    /// Whether the lane proof holds, for a program whose threads are known to be independent.
    fn is_proven(&self, _request: &AnyRequest) -> Option<bool> {
        None
    }
}

fn parse(json: &Value) -> AnyRequest {
    AnyRequest::parse(json.to_string().as_bytes()).unwrap()
}

fn seeds(by_default: u64) -> Range<u64> {
    let Ok(given) = std::env::var("WAVELIFT_SEEDS") else { return 0..by_default };
    let ends = given.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    ends.expect("WAVELIFT_SEEDS is a range, such as 0..1000")
}

/// Runs each program in the ways that its seed gives, and prints how much was done.
fn search<P: Program>(seeds: Range<u64>, ways: impl Fn(u64, &P) -> Vec<Way>) {
    let (mut tally, mut failures) = (BTreeMap::<String, usize>::new(), Vec::new());
    let mut unproven = Vec::new();
    let mut count = |what: &str, more: usize| *tally.entry(what.into()).or_default() += more;
    for seed in seeds {
        let mut program = P::generate(seed);
        let (ways, written) = (ways(seed, &program), program.len());
        let Some(json) = program.settle(ways[0].is_on_device()) else {
            count("left out as endless", 1);
            continue;
        };
        count("programs", 1);
        count(&format!("programs of {}", program.class()), 1);
        count("parts", program.len());
        count("parts left out as undetermined", written - program.len());
        let request = parse(&json);
        for way in ways {
            // A driver that crashes takes the test with it, and this file stays.
            let witness = way.is_on_device().then(|| shrink::write(seed, &json));
            let result = way.run(&request);
            witness.into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
            let Ok(module) = result else {
                failures.push(shrink::save(seed, program.clone(), &way));
                break;
            };
            count("runs", 1);
            count(&format!("runs {}", way.class(module.strategy())), 1);
        }
        // Without one of its parts, such as a comparison, a program's threads may see each other.
        if let Some(is_proven) = program.is_proven(&request).filter(|_| program.len() == written) {
            count(INDEPENDENT, 1);
            unproven.extend((!is_proven).then_some(seed));
        }
        if failures.len() >= MAX_FAILURES {
            break;
        }
    }
    tally.iter().for_each(|(what, count)| println!("{count:10} {what}"));
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    if let Some(independent) = tally.get(INDEPENDENT) {
        println!("{:10} of those keep their waves", unproven.len());
        // The proof is not complete, and a miss costs only speed.
        assert!(unproven.len() <= independent.div_ceil(50), "the proof misses {unproven:?}");
    }
}

#[test]
fn amd_programs_match_the_model_on_the_interpreter() {
    search(seeds(120), |seed, program: &amd::Program| {
        // Four seeds in a row are one of each kind of wave.
        let turn = seed as usize / 4;
        let target = ["desktop", "radv-22.3"][turn / SUBGROUP_SIZES.len() % 2];
        let on = |turn| Host::Interpreter(target, SUBGROUP_SIZES[turn % SUBGROUP_SIZES.len()]);
        let usual = [
            Way::new(on(turn + 3)),
            Way::new(on(turn)).in_waves(true),
            Way::new(Host::Interpreter(target, program.kind.lanes)).in_waves(true).unfolded(),
        ];
        let emulated = Way::new(Host::Interpreter("wgpu", 0)).in_waves(true);
        usual.into_iter().chain(turn.is_multiple_of(5).then_some(emulated)).collect()
    });
}

#[test]
fn amd_programs_match_the_model_on_a_device() {
    let Some(device) = vulkan::testing::device() else { return };
    search(seeds(16), |seed, _: &amd::Program| {
        vec![Way::new(Host::Device(device)).in_waves(seed / 4 % 4 == 3)]
    });
}

#[test]
fn dxbc_programs_match_the_model_on_the_interpreter() {
    search(seeds(300), |_, _: &dxbc::Program| {
        let on = |target| Way::new(Host::Interpreter(target, 32));
        // Only the first of these checks the bounds of buffers itself.
        vec![on("desktop"), on("vulkan1.3"), on("vulkan1.3").unfolded()]
    });
}

#[test]
fn dxbc_programs_match_the_model_on_a_device() {
    let Some(device) = vulkan::testing::device() else { return };
    search(seeds(8), |_, _: &dxbc::Program| vec![Way::new(Host::Device(device))]);
}
