//! What the unit tests share: an assembler.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::{Isa, WaveSize};

/// Pipes `input` through a program, and returns what it prints and what it complains of.
pub fn pipe(command: &mut Command, input: &[u8]) -> (Vec<u8>, String) {
    let name = command.get_program().display().to_string();
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot run {name} (scripts/test.sh installs it): {error}"));
    // These tools read all of their input before they print anything.
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code().is_some(), "{name} crashed: {errors}");
    (output.stdout, errors)
}

/// Runs LLVM's assembler in the given mode, such as `-disassemble`.
pub fn llvm_mc(cpu: &str, wave: WaveSize, mode: &str, input: &str) -> (Vec<u8>, String) {
    let mut command = Command::new("llvm-mc-19");
    command.args(["-triple=amdgcn", &format!("-mcpu={cpu}"), mode]);
    pipe(command.arg(format!("-mattr=+wavefrontsize{}", wave.lanes())), input.as_bytes())
}

/// Assembles a program, which may have labels and data. A `;` ends a line.
pub fn assemble(isa: Isa, wave: WaveSize, source: &str) -> Vec<u32> {
    let cpus: &[&str] = if isa == Isa::Rdna2 { &["gfx1013", "gfx1030"] } else { &["gfx701"] };
    let mut complaints = String::new();
    for cpu in cpus {
        let (object, errors) = llvm_mc(cpu, wave, "-filetype=obj", &source.replace(';', "\n"));
        if errors.is_empty() {
            let mut command = Command::new("llvm-objcopy-19");
            let (text, _) = pipe(command.args(["-Obinary", "-j.text", "-", "-"]), &object);
            return text.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        }
        complaints += &errors;
    }
    panic!("LLVM refuses the program:\n{complaints}")
}
