//! Past a limit, the command names it within 2 GB and 10 s.

use std::fs;

use serde_json::{Value, json};

use crate::dxbc::{CALL, Code, LABEL, NOP, RET, label};
use crate::shapes::{self, Step};
use crate::{Dialect, Guest, amd, assemble, capped, request, words};

#[track_caller]
fn refuses(command: &str, file: &[u8], reason: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input"), file).unwrap();
    let (status, said) = capped(folder.path(), command.split(' ').chain(["input"]));
    assert!(status == 1 && said.contains(reason), "status {status}: {said}");
}

#[track_caller]
fn refuses_guest(guest: Guest, reason: &str) {
    refuses("compile -o out", &guest.to_bytes(), reason);
}

#[track_caller]
fn refuses_source(source: &str, reason: &str) {
    refuses_guest(Guest::assemble(source), reason);
}

#[track_caller]
fn refuses_request(command: &str, request: Value, reason: &str) {
    refuses(command, request.to_string().as_bytes(), reason);
}

/// A request whose code is `count` times one word, between two sources.
fn repeating(before: &str, instruction: &str, count: usize, after: &str) -> Value {
    let [before, word, after] = [before, instruction, after].map(|it| words(&assemble(it)));
    request(&format!("{before}{}*{count} {after}", word.trim()))
}

#[test]
fn code_size() {
    let nothing = |count| repeating("s_nop 0", "s_nop 0", count, "s_endpgm");
    refuses_request(
        "compile -o out",
        nothing((1 << 22) - 1),
        "4194305 words; the limit is 4194304",
    );
    refuses_request("compile -o out", nothing((1 << 20) - 1), "more than 1048576 instructions");
    let mut code = Code::default();
    (0..1 << 20).for_each(|_| code.push(NOP, &[]));
    refuses_guest(Guest::Dxbc(code.container()), "words; the limit is 1048576");
}

#[test]
fn nesting() {
    let loops = Dialect::Masked.spell(&shapes::nested_loops(257)).unwrap();
    refuses_guest(loops, "loops nest more than 256 deep");
    for steps in [shapes::nested_branches(1023), shapes::nested_loops(1023)] {
        refuses_guest(Dialect::Dxbc.spell(&steps).unwrap(), "nested over 1023 deep");
    }
}

/// Each of `depth` subroutines calls the next `calls` times.
fn amd_calls(depth: usize, calls: usize) -> String {
    let level = |at: usize| {
        let call = |number| amd::call(&format!("S{}", at + 1), at * calls + number);
        format!("S{at}: {} s_setpc_b64 s[14:15];", (0..calls).map(call).collect::<String>())
    };
    (0..depth).map(level).collect::<String>() + &format!("S{depth}: s_setpc_b64 s[14:15]")
}

fn dxbc_calls(depth: usize, calls: usize) -> Guest {
    let mut code = Code::of(&[Step::Call]).unwrap();
    // In place of the subroutine's `ret`.
    code.pop();
    for next in 1..=depth {
        (0..calls).for_each(|_| code.push(CALL, &[label(next)]));
        code.push(RET, &[]);
        code.push(LABEL, &[label(next)]);
    }
    code.push(RET, &[]);
    (0..1000).for_each(|_| code.push(NOP, &[]));
    Guest::Dxbc(code.container())
}

#[test]
fn inlined_calls() {
    refuses_source(&amd_calls(33, 1), "nest more than 32 deep");
    refuses_source(&amd_calls(30, 2), "more than 1048576 instructions, with calls inlined");
    refuses_guest(dxbc_calls(32, 1), "nest over 32 deep");
    refuses_guest(dxbc_calls(30, 2), "more than 16777216 steps to lift");
}

/// Jumps over as many instructions as the bits of s6 that are in `mask` say.
fn computed_jump(mask: u32) -> String {
    format!(
        "s_and_b32 s7, s6, {mask}; s_lshl_b32 s7, s7, 2; s_add_u32 s7, s7, 12
        s_getpc_b64 s[8:9]; s_add_u32 s8, s8, s7; s_addc_u32 s9, s9, 0; s_setpc_b64 s[8:9];"
    )
}

#[test]
fn jumps() {
    let table = |entries: u32| {
        repeating(&computed_jump(entries - 1), "s_nop 0", entries as usize, "s_endpgm")
    };
    refuses_request("compile -o out", table(2048), "at most 1024 entries");
    // Each join may resume any fork.
    let forks = "s_cbranch_i_fork vcc, 0; s_cbranch_join s36;".repeat(20_000);
    refuses_source(&(forks + "s_endpgm"), "more than 524288 targets");
}

/// Each is found only once the one before it has been lifted.
#[test]
#[cfg_attr(debug_assertions, ignore = "takes a minute unless optimised")]
fn jumps_behind_jumps() {
    refuses_source(
        &(computed_jump(0).repeat(5000) + "s_endpgm"),
        "more than 16777216 steps to find",
    );
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes a minute unless optimised")]
fn operations() {
    // An indexed move is a select for each register. This one reads what the last has written,
    // so none folds away.
    let moves = |count| {
        repeating("v_mov_b32 v254, v0; s_mov_b32 m0, s6", "v_movrelsd_b32 v0, v1", count, amd::END)
    };
    let reason = "more than 4194304 operations";
    refuses_request("compile -o out", moves(500_000), reason);
    // On narrow subgroups, each select is there sixteen times.
    refuses_request("compile -o out --force-waves --subgroup-size 4", moves(600), reason);
}

#[test]
fn resources() {
    let buffers = Dialect::Scalar.spell(&(0..4096).map(Step::Store).collect::<Vec<_>>());
    refuses_guest(buffers.unwrap(), "over 4096 resources");
    let chain = repeating(
        "s_nop 0",
        "s_load_dwordx16 s[4:19], s[4:5], 0",
        70_000,
        "v_mov_b32 v254, s4; buffer_store_dword v254, off, s[0:3], 0; s_endpgm",
    );
    refuses_request("compile -o out", chain, "over 262144 words");
}

#[test]
fn a_requests_memory_and_images() {
    let with = |field: &str, value| {
        let mut request = request("bf810000");
        request[field] = value;
        request
    };
    let region = |at: u64| json!({ "address": at << 32, "words": "0*33554432" });
    let memory = with("memory", (1..1000).map(region).collect());
    refuses_request("run", memory, "past the limit of 33554432");
    let image = |at: u64| json!({ "address": at << 32, "format": "R32_UINT", "size": [4096, 4096, 1], "mips": ["0*16777216"] });
    let images = with("images", (1..1000).map(image).collect());
    refuses_request("run", images, "past the limit of 33554432");
}

#[test]
fn a_files_size() {
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("input")).unwrap().set_len(4 << 30).unwrap();
    let (status, said) = capped(folder.path(), ["run", "input"]);
    assert!(status == 1 && said.contains("past the limit of 1 GiB"), "{said}");
}

/// The default is for an optimised build.
#[test]
fn interpreter_steps() {
    let (command, steps) = match cfg!(debug_assertions) {
        true => ("run --max-steps 5000000", 5_000_000),
        false => ("run", 1_000_000_000),
    };
    let reason = format!("past the limit of {steps} steps: a loop never ends, or");
    for endless in [
        "again: buffer_store_dword v0, off, s[0:3], 0; s_branch again",
        "again: s_branch again",
        "again: buffer_load_dword v1, off, s[0:3], 0 glc; v_cmp_ne_u32 vcc, 7, v1
         s_cbranch_vccnz again; buffer_store_dword v0, off, s[0:3], 0; s_endpgm",
    ] {
        refuses(command, &Guest::assemble(endless).to_bytes(), &reason);
    }
    let mut huge = request("bf810000");
    huge["dispatch"] = json!([65535, 65535, 65535]);
    refuses_request(command, huge, &reason);
}
