//! Writes to the standard streams and to files.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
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
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}

/// Prints an error, a warning or a note about a file.
pub fn remark(level: &str, path: &Path, message: impl Display) {
    print_aside(format_args!("{level}: {}: {message}\n", path.display()));
}

pub fn print_notes(path: &Path, notes: &[Note]) {
    notes.iter().for_each(|note| remark("note", path, note));
}

/// Replaces a file whole or not at all, and makes the folders above it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would put a file in the place of a device or a pipe, or of a link.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = path.with_file_name(format!(".wavelift-{}.tmp", process::id()));
    fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, &path)).inspect_err(|_| {
        let _ = fs::remove_file(&draft);
    })
}
