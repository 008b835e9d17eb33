//! Times a piece of work on a machine that has other things to do.

use std::hint::black_box;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use clap::Args;

const MIN_RUNS: u32 = 5;
/// More runs are made for as long as this.
const PATIENCE: Duration = Duration::from_millis(50);
/// How long threads work together in one run, so that starting them does not count.
const SHIFT: Duration = Duration::from_millis(5);

#[derive(Args, Clone, Copy)]
pub struct Stopwatch {
    /// Make exactly this many runs, as for a profiler
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroU32>,
    /// Compile on this many threads at once, and give the time that each takes
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
}

impl Stopwatch {
    /// The least time of several runs, on this thread alone.
    pub fn alone<T>(self, mut work: impl FnMut() -> T) -> Duration {
        let (first, mut least) = (Instant::now(), Duration::MAX);
        let wants_more = |&made: &u32| match self.runs {
            Some(runs) => made < runs.get(),
            None => made < MIN_RUNS || first.elapsed() < PATIENCE,
        };
        for _ in (0..).take_while(wants_more) {
            let start = Instant::now();
            black_box(work());
            least = least.min(start.elapsed());
        }
        least
    }

    /// The same, while all the other jobs do that work too.
    pub fn together<T>(self, work: impl Fn() -> T + Sync) -> Duration {
        let alone = self.alone(&work);
        if self.jobs == 1 {
            return alone;
        }
        let repeats = SHIFT.as_nanos().div_ceil(alone.as_nanos().max(1)) as u32;
        let shift = || (0..repeats).for_each(|_| drop(black_box(work())));
        let all =
            || std::thread::scope(|scope| (0..self.jobs).for_each(|_| drop(scope.spawn(shift))));
        self.alone(all) / repeats
    }
}
