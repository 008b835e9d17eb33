//! Writes to the standard streams and to files.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, process};

use super::Failure;
use crate::Note;

/// Writes to standard output. A reader that has had enough is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Refused(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(json: &serde_json::Value) -> Result<(), Failure> {
    print(format!("{json:#}\n"))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn print_aside(text: impl Display) {
    // A message may quote the input, which must not steer the terminal.
    let mut printable = String::new();
    for letter in text.to_string().chars() {
        match letter.is_control() && letter != '\n' {
            true => printable.extend(letter.escape_debug()),
            false => printable.push(letter),
        }
    }
    let _ = io::stderr().write_all(printable.as_bytes());
}

/// Prints an error, a warning or a note about a file.
pub fn remark(level: &'static str, path: &Path, message: impl Display) {
    let remark = Remark { level, path: path.to_owned(), message: message.to_string() };
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.push(remark),
        None => remark.print(),
    });
}

pub struct Remark {
    level: &'static str,
    path: PathBuf,
    pub message: String,
}

impl Remark {
    pub fn print(&self) {
        print_aside(format_args!("{}: {}: {}\n", self.level, self.path.display(), self.message));
    }
}

thread_local! {
    static HELD: RefCell<Option<Vec<Remark>>> = const { RefCell::new(None) };
}

/// Gives the remarks that `work` makes, unprinted, so that those of several threads do not mix.
pub fn holding_remarks<T>(work: impl FnOnce() -> T) -> (T, Vec<Remark>) {
    let outer = HELD.replace(Some(Vec::new()));
    (work(), HELD.replace(outer).unwrap_or_default())
}

pub fn print_notes(path: &Path, notes: &[Note]) {
    notes.iter().for_each(|note| remark("note", path, note));
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().ok() == Some(a))
}

/// Refuses an output that would replace the input.
pub fn check_apart(output: &Path, input: &Path) -> Result<(), Failure> {
    match is_same_file(output, input) {
        true => Err(Failure::Usage(format!("{} is also the input", output.display()))),
        false => Ok(()),
    }
}

/// Replaces a file whole or not at all, and makes the folders above it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    // A rename would put a file in the place of a device or a pipe, or of a link.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_file_name(format!(".wavelift-{}-{number}.tmp", process::id()));
    let swap = || {
        fs::write(&draft, bytes)?;
        path.metadata().map_or(Ok(()), |old| fs::set_permissions(&draft, old.permissions()))?;
        fs::rename(&draft, &path)
    };
    swap().inspect_err(|_| _ = fs::remove_file(&draft))
}
