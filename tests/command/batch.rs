//! `compile` on many files, and the completions.

use serde_json::json;

use super::{Desk, SAXPY, assert_has};

fn dumps() -> Desk {
    let desk = Desk::new();
    (0..40).for_each(|at| desk.put(&format!("in/{at:02}.json"), SAXPY));
    for at in 0..5 {
        let code = format!("bf800000*{} fffffff{at}", at + 1);
        desk.put_variant(&format!("in/bad{at}.json"), json!({ "code": code }));
    }
    desk.put("in/a-cut.json", &SAXPY[..100]);
    desk
}

#[test]
fn it_ends_with_the_failures_by_cause() {
    let desk = dumps();
    let err = desk.exits(1, "compile in -o out --jobs 4 --quiet").err.replace('\\', "/");
    let (files, summary) = err.split_once("40 compiled, 6 failed\n").expect(&err);
    assert_eq!(files.lines().count(), 6, "{files}");
    let causes: Vec<_> = summary.lines().filter_map(|it| it.split_once(" failed: ")).collect();
    assert_eq!(causes.iter().map(|it| it.0).collect::<Vec<_>>(), ["5", "1"], "{summary}");
    assert_has(summary, "in/bad0.json, in/bad1.json, in/bad2.json, and 2 more");
    assert_has(summary, "-> 0x0004  .long 0xfffffff0");
    let outputs = desk.files_in("out");
    assert_eq!(outputs.len(), 40);
    assert!(outputs.iter().all(|name| desk.get(&format!("out/{name}")) == desk.get("out/00.spv")));
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let desk = dumps();
    let report = desk.json(1, "compile in -o out --json -j 1");
    assert_eq!(report, desk.json(1, "compile in -o out --json -j 8"));
    assert_eq!((&report["compiled"], &report["causes"][0]["count"]), (&json!(40), &json!(5)));
    assert_has(report["files"][0]["outputs"][0].as_str().unwrap(), "00.spv");
    assert_has(report["files"][40]["error"].as_str().unwrap(), "bad JSON");
}

#[test]
fn each_shell_has_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&Desk::new().exits(0, &format!("completions {shell}")).out, "save-request");
    }
}
