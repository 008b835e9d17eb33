//! A record of the passes that a shader goes through.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::ir::Function;

#[derive(Debug)]
pub struct Journal(Mutex<Pages>);

#[derive(Debug)]
struct Pages {
    passes: Vec<Pass>,
    since: Instant,
}

#[derive(Debug)]
pub struct Pass {
    pub name: String,
    pub time: Duration,
    /// What it left.
    pub func: Function,
}

impl Default for Journal {
    fn default() -> Self {
        Self(Mutex::new(Pages { passes: Vec::new(), since: Instant::now() }))
    }
}

impl Journal {
    fn pages(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends a pass. The next one does not pay for the copy.
    pub fn record(&self, name: &str, func: &Function) {
        let mut pages = self.pages();
        let (time, mut func) = (pages.since.elapsed(), func.clone());
        func.debug = None;
        pages.passes.push(Pass { name: name.to_owned(), time, func });
        pages.since = Instant::now();
    }

    /// Does some work. Gives the passes that it recorded, and the time after the last of them.
    pub fn follow<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Pass>, Duration) {
        self.pages().since = Instant::now();
        let result = work();
        let mut pages = self.pages();
        let rest = pages.since.elapsed();
        (result, std::mem::take(&mut pages.passes), rest)
    }
}
