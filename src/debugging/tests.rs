//! Traces and printf against values that follow from the programs, on the interpreter and on a device.

use serde_json::json;

use super::{Debugging, Printf, Thread};
use crate::exec::Runner;
use crate::exec::testing::{request, try_interpret};
use crate::exec::vulkan::{self, Device, Settings};
use crate::request::{AnyRequest, Request};
use crate::{Options, Target};

/// Thread n goes round a loop n times. Nothing reads any of its results.
const COUNTDOWN: &str = "s_mov_b32 s4, 7; v_mov_b32 v1, 0
    top: v_cmpx_lt_u32 v1, v0; s_cbranch_execz done
    v_add_nc_u32 v1, 1, v1; s_add_u32 s4, s4, -1; s_branch top
    done: s_endpgm";

fn debugged(asm: &str, debugging: Debugging) -> Request {
    let compute = json!({ "threads": [3, 1, 1], "group_id": [true, false, false] });
    let fields = json!({ "isa": "rdna2", "x-asm": asm, "compute": compute, "dispatch": [2, 1, 1] });
    let mut any = AnyRequest::Amd(request(fields).into());
    any.debug(debugging);
    let AnyRequest::Amd(request) = any else { unreachable!() };
    *request
}

fn printing(offset: u32, registers: &str, thread: Option<Thread>) -> Debugging {
    Debugging { printf: vec![Printf::new(offset, registers)], thread, ..<_>::default() }
}

/// The same at any subgroup size, with runs of spaces as one.
fn printed(request: &Request) -> Vec<String> {
    let [narrow, wide] = [8, 128].map(|subgroup_size| {
        let options = Options::new(Target { subgroup_size, ..Target::default() });
        try_interpret(request, &options).unwrap().printed
    });
    assert_eq!(narrow, wide);
    wide.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_trace_follows_a_lane_through_its_wave() {
    let thread = Some(Thread::InGroup([1, 0, 0], 1));
    let lines = printed(&debugged(COUNTDOWN, Debugging { trace: true, thread, ..<_>::default() }));
    let expected = [
        "0x0000 1 s_mov_b32 s4, 7 s4=00000007",
        "0x0004 1 v_mov_b32_e32 v1, 0 v1=00000000",
        "0x0008 1 v_cmpx_lt_u32_e32 v1, v0 exec_lo=00000006 exec_hi=00000000",
        "0x000c 1 s_cbranch_execz 0x1c",
        "0x0010 1 v_add_nc_u32_e32 v1, 1, v1 v1=00000001",
        "0x0014 1 s_add_u32 s4, s4, -1 s4=00000006 scc=1",
        "0x0018 1 s_branch 0x8",
        "0x0008 1 v_cmpx_lt_u32_e32 v1, v0 exec_lo=00000004 exec_hi=00000000",
        "0x000c 0 s_cbranch_execz 0x1c",
        "0x0010 0 v_add_nc_u32_e32 v1, 1, v1 v1=00000001",
        "0x0014 0 s_add_u32 s4, s4, -1 s4=00000005 scc=1",
        "0x0018 0 s_branch 0x8",
        "0x0008 0 v_cmpx_lt_u32_e32 v1, v0 exec_lo=00000000 exec_hi=00000000",
        "0x000c 0 s_cbranch_execz 0x1c",
        "0x001c 0 s_endpgm",
    ];
    assert_eq!(lines[0], "entry: s0=00000001 exec_lo=00000007 exec_hi=00000000 v0=00000001");
    let without_encoding = |line: &str| line.replace("_e32", "");
    let found: Vec<_> = lines[1..].iter().map(|line| without_encoding(line)).collect();
    assert_eq!(found, expected.map(without_encoding));
}

#[test]
fn a_printf_shows_dead_registers_in_the_lanes_that_are_on() {
    let request = debugged(COUNTDOWN, printing(0x10, "S4, scc", None));
    let in_group = |group: u32| {
        [(1, 7, 0), (2, 7, 0), (2, 6, 1)].map(|(thread, s4, scc)| {
            format!("0x0010 group {group},0,0 thread {thread}: s4={s4:08x} scc={scc}")
        })
    };
    let expected = [in_group(0), in_group(1)].concat();
    assert_eq!(printed(&request), expected);

    if vulkan::testing::device().is_some() {
        let device = Device::open(&Settings { printf: true, ..<_>::default() }).unwrap();
        let options = Options::new(device.target().clone());
        let mut found = Runner::Vulkan(&device).run(&request, &options).unwrap().printed;
        let mut expected = expected;
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn a_printf_sees_the_lanes_that_scalars_are_spilt_to() {
    let asm = "s_mov_b32 s4, 1.0; v_writelane_b32 v9, s4, 2; s_endpgm";
    let request = debugged(asm, printing(12, "v[9:9]", Some(Thread::InGroup([0; 3], 2))));
    assert_eq!(printed(&request), ["0x000c group 0,0,0 thread 2: v9=3f800000 (1.0)"]);
}

#[test]
fn what_cannot_be_printed_is_refused() {
    for (debugging, reason) in [
        (printing(2, "v0", None), "no instruction starts at 0x0002"),
        (printing(0, "v256", None), "`v256` is no register"),
        (printing(0, "s[5:4]", None), "`s[5:4]` is no register"),
        (printing(0, " ", None), "takes 1 to 256 registers"),
        (printing(0, "v0", Some(Thread::Pixel([0, 0]))), "not in pixels"),
    ] {
        let error = try_interpret(&debugged(COUNTDOWN, debugging), &<_>::default()).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn names_leave_the_code_as_it_is() {
    const DEBUG_OPCODES: [u32; 5] = [2, 3, 5, 7, 8];
    let asm = "v_cmpx_lt_u32 1, v0; v_lshlrev_b32 v1, 2, v0; v_cvt_f32_u32 v2, v0
        ds_write_b32 v1, v2; s_endpgm";
    let [plain, named] = [false, true].map(|names| {
        let request = debugged(asm, Debugging { names, ..<_>::default() });
        let shader = request.lift(request.state()).unwrap();
        let module =
            shader.compile(shader.plan().default_key(), &<_>::default()).unwrap().remove(0);
        let mut rest = &module.spirv()[5..];
        let heads =
            std::iter::from_fn(|| Some(rest.split_off(..*rest.first()? as usize >> 16)?[0]));
        heads.partition::<Vec<_>, _>(|head| DEBUG_OPCODES.contains(&(head & 0xffff)))
    });
    assert_eq!(plain.1, named.1);
    assert!(plain.0.is_empty() && !named.0.is_empty());
}
