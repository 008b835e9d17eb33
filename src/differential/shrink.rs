//! Makes a failing program small, and saves it as a request file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::way::Way;
use super::{Program, parse};

/// A program that fails, as its request too.
struct Failure<P> {
    program: P,
    json: Value,
    error: String,
}

impl<P: Program> Failure<P> {
    /// The model judges each candidate anew, so taking a part out never makes a failure of a race.
    fn of(mut program: P, way: &Way) -> Option<Self> {
        let json = program.settle(way.is_on_device())?;
        let error = way.run(&parse(&json)).err()?;
        Some(Self { program, json, error })
    }

    /// Returns whether the candidate fails too, and has taken its place.
    fn try_instead(&mut self, candidate: P, way: &Way) -> bool {
        Self::of(candidate, way).map(|smaller| *self = smaller).is_some()
    }

    /// Tries without each run of `length` parts, from the last to the first.
    fn drop_parts(&mut self, length: usize, way: &Way) {
        let mut end = self.program.len();
        while end > 0 {
            let (start, mut candidate) = (end.saturating_sub(length), self.program.clone());
            candidate.remove(start..end);
            if candidate.len() < self.program.len() {
                self.try_instead(candidate, way);
            }
            end = start.min(self.program.len());
        }
    }

    fn drop_threads(&mut self, way: &Way) {
        let counts = [1, 2, 4, 8, 16, 33, 64];
        counts.into_iter().any(|count| self.try_instead(self.program.with_threads(count), way));
    }
}

/// Gives a report with the command that replays the failure.
pub fn save<P: Program>(seed: u64, program: P, way: &Way) -> String {
    let Some(mut failure) = Failure::of(program, way) else {
        return format!("seed {seed} fails only now and then with `{way}`");
    };
    for lengths in [[16, 8, 4, 2, 1], [5, 3, 2, 1, 1]] {
        lengths.into_iter().for_each(|length| failure.drop_parts(length, way));
        failure.drop_threads(way);
    }
    let Failure { program, mut json, error } = failure;
    let listing = program.listing();
    json["x-asm"] = listing.lines().map(str::trim).collect();
    format!("seed {seed}: {error}\n{listing}wavelift run {} {way}", write(seed, &json).display())
}

pub fn write(seed: u64, json: &Value) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/differential");
    let path = folder.join(format!("{}-{seed}.json", json["isa"].as_str().unwrap()));
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(&path, format!("{json:#}\n")).unwrap();
    path
}
