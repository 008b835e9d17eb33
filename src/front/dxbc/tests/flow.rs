//! Jumps and calls. The differential tests have many more of them.

use serde_json::{Value, json};

use super::assemble::assemble;
use super::{check, interpret, parse, request};
use crate::differential::{Program, dxbc};

pub fn requests() -> Vec<Value> {
    (0..8).map(|seed| dxbc::Program::generate(seed).settle(true).unwrap()).collect()
}

#[test]
fn jumps_and_calls_go_where_they_should() {
    requests().iter().for_each(check);
}

#[test]
fn thousands_of_exits_in_a_row_do_not_nest() {
    let exit = |number| format!("ieq r0.x, vThreadID.x, l({number}); retc_nz r0.x;");
    let source = format!(
        "dcl_uav_raw u0; dcl_temps 1; dcl_thread_group 2, 1, 1; {} store_raw u0.x, l(0), vThreadID.x; ret",
        (1..3000).rev().map(exit).collect::<String>()
    );
    let bindings = |words| json!([{ "register": "u0", "words": words }]);
    let fields = json!({ "bindings": bindings("9"), "dispatch": [1, 1, 1], "expect": { "bindings": bindings("0") } });
    let bytes = assemble(&source);
    crate::dxbc::compile(&bytes, &<_>::default()).unwrap();
    interpret(&parse(&request(&[bytes], fields)), "");
}
