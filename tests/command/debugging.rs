//! Traces, printf, names, graphs, and the code around an error.

use std::process::Command;

use serde_json::json;

use super::{Desk, assert_has, gradient};

const LOOPS: &str = include_str!("../dxbc/rules/nested_loops.json");

#[test]
fn a_trace_leaves_the_results_alone() {
    let desk = Desk::new();
    desk.put("loops.json", LOOPS);
    for (file, last) in [("collatz.json", "s_endpgm"), ("loops.json", "ret")] {
        let out = desk.exits(0, &format!("run {file} --trace --lane 3")).out;
        assert!(out.ends_with(&format!("{last}\n{file}: passed\n")), "{out}");
        assert_has(&out, "=00000003");
        assert_eq!(
            desk.json(0, &format!("run {file} --trace --json")),
            desk.json(0, &format!("run {file} --json"))
        );
    }
    assert_has(&desk.exits(0, "run saxpy.json --trace --lane 999").err, "no lane has printed");
    assert_has(&desk.exits(2, "run saxpy.json --lane 1").err, "need `--trace`");
}

#[test]
fn a_pixel_is_chosen_by_its_place() {
    let desk = Desk::new();
    desk.put("draw.json", &gradient(json!({})));
    let out = desk.exits(0, "run draw.json --printf 0:m0 --lane 1,0").out;
    assert_eq!(out, "0x0000 pixel 1,0: m0=00000000\ndraw.json: passed\n");
    assert_has(&desk.exits(1, "run draw.json --trace --lane 1").err, "`--lane X,Y`");
}

#[test]
fn a_stopped_run_keeps_its_trace_and_shows_the_code() {
    let desk = Desk::new();
    desk.put_variant("endless.json", json!({ "code": "bf800000 bf82fffe" }));
    let printed = desk.exits(1, "run endless.json --trace --max-steps 100000");
    assert_has(&printed.out, "0x0004  1  s_branch 0x0");
    assert_has(&printed.err, "  -> 0x000");
}

#[test]
fn modules_with_names_and_printf_are_valid() {
    let desk = Desk::new();
    desk.put("loops.json", LOOPS);
    desk.put("draw.json", &gradient(json!({})));
    for (arguments, parts) in [
        ("collatz.json --printf 0:v0,exec", ["OpLine", "NonSemantic.DebugPrintf", "\"buffer0\""]),
        ("draw.json --printf 0:s0", ["OpSource", "pixel %u,%u", "\"output0\""]),
        ("loops.json", ["OpLine", "endloop", "\"iadd_"]),
    ] {
        let compile = format!("compile {arguments} --debug-names -o");
        let text = desk.exits(0, &format!("{compile} - --emit spirv-asm")).out;
        parts.iter().for_each(|part| assert_has(&text, part));
        desk.exits(0, &format!("{compile} out.spv"));
        let mut judge = Command::new("spirv-val");
        let verdict = judge.args(["--target-env", "vulkan1.3"]).arg(desk.path("out.spv")).output();
        let verdict = verdict.expect("scripts/test.sh installs spirv-val");
        assert!(verdict.status.success(), "{verdict:?}");
    }
}

#[test]
fn the_graph_has_a_block_for_each_run_of_code() {
    let desk = Desk::new();
    desk.put_variant("branch.json", json!({ "code": "bf840002 bf800000 bf82fffd bf810000" }));
    let out = desk.exits(0, "compile branch.json -o - --emit cfg").out;
    let block_of = |text: &str| {
        let line = out.lines().find(|line| line.contains(text)).expect(&out);
        line.split_whitespace().next().unwrap()
    };
    let [test, body, end] = ["s_cbranch_scc0 0xc", "s_nop", "s_endpgm"].map(block_of);
    assert_has(&out, &format!("{test} -> {body} [label=\"scc = 1\"]"));
    assert_has(&out, &format!("{test} -> {end} [label=\"scc = 0\"]"));
    assert_has(&out, &format!("{body} -> {test} "));
    assert_eq!(out.matches(" -> ").count(), 3);
    assert_has(&desk.exits(0, "disasm branch.json --offsets").out, "\n0x0008  s_branch 0x0\n");

    desk.put("loops.json", LOOPS);
    let out = desk.exits(0, "compile loops.json -o - --emit cfg").out;
    assert_has(&out, "[label=\"yes\"]");
    assert_has(&out, "endloop\\l\"];");
}
