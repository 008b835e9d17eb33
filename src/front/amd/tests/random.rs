//! Random programs give what their direct execution gives, whichever strategy they get.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use super::generator::Generator;
use super::wave::{SLOTS, Wave};
use crate::exec::testing::{self, words};
use crate::testing::assemble;
use crate::{Isa, Options, Strategy as WaveStrategy, Target, WaveSize};

const PROGRAM_WORDS: usize = 1024;
const OUTPUT: u32 = 0x100000;

/// Returns how many programs ended, and how many of those ran one lane at a time.
fn check(wave: WaveSize, wild: bool) -> (usize, usize) {
    // `PROPTEST_CASES` asks for more.
    let count = ProptestConfig::default().cases as usize / 2;
    let mut runner = TestRunner::deterministic();
    let cases = (prop::collection::vec(any::<u8>(), 10..150), any::<[u32; 2]>(), any::<bool>());
    let cases: Vec<_> =
        (0..count).map(|_| cases.new_tree(&mut runner).unwrap().current()).collect();
    let programs: Vec<_> = (cases.iter().enumerate())
        .map(|(name, case)| Generator::program(name, &case.0, wave == WaveSize::Wave64, wild))
        .collect();
    let padding = format!(";.p2align {};", (4 * PROGRAM_WORDS).ilog2());
    let source: String = programs.iter().map(|lines| lines.join(";") + &padding).collect();
    let code = assemble(Isa::Rdna2, wave, &source);
    assert_eq!(code.len(), count * PROGRAM_WORDS);

    let (mut ended, mut alone) = (0, 0);
    for ((lines, code), &(_, [s4, s5], is_partial)) in
        programs.iter().zip(code.chunks(PROGRAM_WORDS)).zip(&cases)
    {
        let lanes = wave.lanes() as usize;
        let threads = if is_partial { lanes - 5 } else { lanes };
        let Some(stored) = Wave::new(lanes, threads).run(lines, &[("s4", s4), ("s5", s5)]) else {
            continue;
        };
        let json = json!({
            "isa": "rdna2",
            "wave_size": lanes,
            "code": words(code),
            "user_data": words(&[OUTPUT, (4 * SLOTS as u32) << 16, 64, 0x0101_6fac, s4, s5]),
            "compute": { "threads": [threads, 1, 1] },
            "memory": [{ "address": OUTPUT, "words": format!("0*{}", stored.len()) }],
            "expect": { "memory": [{ "address": OUTPUT, "words": words(&stored) }] },
        });
        let request = testing::request(json);
        let run = |subgroup_size, force_waves| {
            let target = Target { subgroup_size, ..Target::default() };
            let options = Options { force_waves, ..Options::new(target) };
            testing::try_interpret(&request, &options).unwrap_or_else(|error| {
                panic!("{threads} threads, s4 {s4:#x}, s5 {s5:#x}:\n{}\n{error}", lines.join("\n"))
            })
        };
        run(64, true);
        alone += usize::from(run(16, false).modules[0].strategy() == WaveStrategy::Lane);
        ended += 1;
    }
    assert!(ended > count * 3 / 4, "only {ended} of {count} programs end");
    (ended, alone)
}

#[test]
fn what_compilers_write_runs_one_lane_at_a_time() {
    for wave in [WaveSize::Wave32, WaveSize::Wave64] {
        let (ended, alone) = check(wave, false);
        assert_eq!(alone, ended);
    }
}

#[test]
fn stray_masks_and_jumps_keep_their_meaning() {
    for wave in [WaveSize::Wave32, WaveSize::Wave64] {
        let (ended, alone) = check(wave, true);
        assert!((ended / 10..ended * 9 / 10).contains(&alone), "{alone} of {ended} run alone");
    }
}
