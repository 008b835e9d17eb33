//! Works through many files on all cores, and sums up why some failed.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::path::{self, Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::context::{self, Located};
use super::output::{self, Remark};
use super::{Failure, FileError};

/// As much as a main thread has on Linux.
const STACK_BYTES: usize = 8 << 20;
/// How many files of each cause are named in the summary.
const EXAMPLES: usize = 3;

/// What became of one file.
pub struct Entry {
    file: PathBuf,
    remarks: Vec<Remark>,
    /// The files that were written.
    result: Result<Vec<PathBuf>, Refusal>,
}

struct Refusal {
    message: String,
    /// The disassembly around it.
    lines: String,
    /// What it has in common with others of its kind.
    cause: String,
}

impl Entry {
    /// Gives nothing if `work` does, for a file that is passed over.
    pub fn of(
        file: &Path,
        work: impl FnOnce() -> Option<Result<Vec<PathBuf>, FileError>>,
    ) -> Option<Self> {
        let (result, remarks) = output::holding_remarks(|| contain(|| work().transpose()));
        let result = result.transpose()?.map_err(Refusal::new);
        Some(Self { file: file.to_owned(), remarks, result })
    }
}

/// Makes a panic an error, so that a fault of wavelift's own costs only one file.
pub fn contain<T>(work: impl FnOnce() -> Result<T, FileError>) -> Result<T, FileError> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref().copied()).and_then(|text| text.lines().last());
        Err(format!("a bug in wavelift: {}", text.unwrap_or("it panicked")).into())
    })
}

impl Refusal {
    fn new(error: FileError) -> Self {
        let Located { error, lines } = Located::of(error);
        let message = error.to_string();
        let cause = match context::refusal(&error) {
            Some(error) if let Some(mnemonic) = error.instruction() => {
                format!("{mnemonic}: {}", in_general(error.reason()))
            }
            Some(error) => in_general(error.reason()),
            None => in_general(&message),
        };
        Self { message, lines, cause }
    }
}

/// The first line of a message, without its numbers and paths.
fn in_general(message: &str) -> String {
    let without_number = |piece: &str| {
        let token = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
        let is_word_of_code = token.len() >= 8 && token.chars().all(|it| it.is_ascii_hexdigit());
        match is_word_of_code || token.starts_with(|it: char| it.is_ascii_digit()) {
            true => format!("N{}", &piece[token.len()..]),
            false => piece.to_owned(),
        }
    };
    let word = |word: &str| match word.contains(path::is_separator) {
        true => format!("FILE{}", &word[word.trim_end_matches([':', ',']).len()..]),
        false => word
            .split_inclusive(|it: char| !it.is_alphanumeric() && it != '_')
            .map(without_number)
            .collect(),
    };
    message.lines().next().unwrap_or_default().split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// Gives the entries in the order of their jobs. A terminal shows how far it has come.
pub fn run<Job: Sync>(
    jobs: &[Job],
    threads: Option<NonZero<usize>>,
    work: impl Fn(&Job) -> Option<Entry> + Sync,
) -> Result<Vec<Entry>, Failure> {
    if let [job] = jobs {
        return Ok(work(job).into_iter().collect());
    }
    let threads = threads.map_or(0, |threads| threads.get().min(jobs.len()));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| Failure::Refused(format!("cannot start threads: {error}")))?;
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left");
    let bar = ProgressBar::new(jobs.len() as u64)
        .with_style(style.expect("the template is well formed"))
        .with_finish(ProgressFinish::AndClear);
    let step = |job| {
        let entry = work(job);
        bar.inc(1);
        entry
    };
    // Shaders differ in size a thousandfold, so each is a task of its own.
    Ok(pool.install(|| jobs.par_iter().with_max_len(1).filter_map(step).collect()))
}

pub struct Report(pub Vec<Entry>);

impl Report {
    fn refusals(&self) -> impl Iterator<Item = (&Path, &Refusal)> {
        self.0.iter().filter_map(|entry| Some((&*entry.file, entry.result.as_ref().err()?)))
    }

    /// The commonest comes first.
    fn causes(&self) -> Vec<Vec<(&Path, &Refusal)>> {
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        self.refusals().for_each(|it| by_cause.entry(&it.1.cause).or_default().push(it));
        let mut causes: Vec<_> = by_cause.into_values().collect();
        causes.sort_by_key(|files| std::cmp::Reverse(files.len()));
        causes
    }

    /// A batch shows the disassembly once for each cause, not for each file.
    pub fn print(&self, is_batch: bool, with_notes: bool) {
        for Entry { file, remarks, result } in &self.0 {
            remarks.iter().filter(|_| with_notes).for_each(Remark::print);
            if let Err(Refusal { message, lines, .. }) = result {
                let lines = if is_batch { "" } else { lines };
                output::remark("error", file, format_args!("{message}{lines}"));
            }
        }
        if !is_batch {
            return;
        }
        let failed = self.refusals().count();
        output::print_aside(format_args!("{} compiled, {failed} failed\n", self.0.len() - failed));
        for files in self.causes() {
            let (count, Refusal { cause, lines, .. }) = (files.len(), files[0].1);
            let named = files.iter().take(EXAMPLES).map(|(file, _)| file.display().to_string());
            let more = (count > EXAMPLES).then(|| format!("and {} more", count - EXAMPLES));
            let named = named.chain(more).collect::<Vec<_>>().join(", ");
            output::print_aside(format_args!("\n{count} failed: {cause}\n  {named}{lines}\n"));
        }
    }

    pub fn to_json(&self) -> Value {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let file = |Entry { file, remarks, result }: &Entry| {
            json!({
                "file": text(file),
                "outputs": result.iter().flatten().map(|path| text(path)).collect::<Value>(),
                "error": result.as_ref().err().map(|refusal| &refusal.message),
                "notes": remarks.iter().map(|remark| &*remark.message).collect::<Value>(),
            })
        };
        let cause = |files: Vec<(&Path, &Refusal)>| {
            let names: Value = files.iter().map(|(file, _)| text(file)).collect();
            json!({ "cause": files[0].1.cause, "count": files.len(), "files": names })
        };
        let failed = self.refusals().count();
        json!({
            "compiled": self.0.len() - failed,
            "failed": failed,
            "files": self.0.iter().map(file).collect::<Value>(),
            "causes": self.causes().into_iter().map(cause).collect::<Value>(),
        })
    }

    pub fn finish(&self) -> Result<(), Failure> {
        self.refusals().next().map_or(Ok(()), |_| Err(Failure::Reported))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_keeps_names_and_loses_numbers_and_paths() {
        let message =
            "v_cvt_f32_u32 reads ffffffff at 0x10..0x20, 3 times in wave32: a/b1.bin: no\nmore";
        assert_eq!(
            in_general(message),
            "v_cvt_f32_u32 reads N at N..N, N times in wave32: FILE: no"
        );
    }

    #[test]
    fn a_panic_fails_one_file() {
        let work = |&job: &u32| {
            Entry::of(Path::new("file"), || {
                assert!(job != 1, "job {job}");
                Some(Ok(Vec::new()))
            })
        };
        let Ok(entries) = run(&[0, 1, 2], None, work) else { panic!("no threads") };
        let json = Report(entries).to_json();
        assert_eq!(json["compiled"], 2);
        assert_eq!(json["files"][1]["error"], "a bug in wavelift: job 1");
    }
}
