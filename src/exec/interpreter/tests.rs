use super::{Fault, Interpreter, POISON};
use crate::exec::{Bound, Dispatch};
use crate::ir::{Function, Level, verify};

const SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

/// Runs a body in which `%t` is the thread's index, over two workgroups and one buffer of zeros.
fn try_run(threads: u32, subgroup_size: u32, body: &str) -> Result<Vec<u32>, Fault> {
    let setup = format!("setup group_size {threads} 1 1, shared_words {threads}, private_words 2");
    let func: Function = format!("{setup}\n%t = thread_index\n{body}").parse().unwrap();
    verify(&func, Level::Host).unwrap();
    let words = threads as usize;
    let mut dispatch = Dispatch {
        groups: [1, 2, 1],
        arena: vec![0; words + 2],
        pointers: vec![words],
        push_constants: vec![7, 8],
        bindings: vec![Bound::Buffer(0..words), Bound::Buffer(words..words + 2)],
        ..Dispatch::default()
    };
    Interpreter { max_steps: 1 << 20, ..Interpreter::default() }.run(
        &func,
        subgroup_size,
        &mut dispatch,
    )?;
    Ok(dispatch.arena[..words].to_vec())
}

/// Checks `%r` in each thread, against a function of the thread's index and the subgroup size.
#[track_caller]
fn check(threads: u32, body: &str, expected: impl Fn(u32, u32) -> u32) {
    for size in SIZES {
        let got = try_run(threads, size, &format!("{body}\nstore[buffer0] true, %t, %r")).unwrap();
        assert_eq!(got, Vec::from_iter((0..threads).map(|t| expected(t, size))), "size {size}");
    }
}

#[track_caller]
fn fault(size: u32, body: &str) -> String {
    let fault = try_run(8, size, body).unwrap_err();
    format!("{:#x}: {}", fault.offset, fault.reason)
}

#[test]
fn lanes_leave_a_loop_with_their_own_values() {
    let body = "
        loop true
            %i = param 0, %next
            %a = param 0, %b
            %b = param 1, %sum
            %sum = iadd %a, %b
            %next = iadd %i, 1
            %again = ult %i, %t
        repeat %again
        %r = exit %a";
    check(21, body, |t, _| (0..t).fold((0, 1), |(a, b), _| (b, a + b)).0);
}

#[test]
fn values_from_outside_last_through_nested_loops() {
    let body = "
        %step = imul %t, 3
        loop true
            %outer = param 0, %outer_next
            %total = param 0, %inner_total
            loop true
                %inner = param 0, %inner_next
                %sum = param %total, %sum_next
                %sum_next = iadd %sum, %step
                %inner_next = iadd %inner, 1
                %bits = and %t, 3
                %more = ult %inner, %bits
            repeat %more
            %inner_total = exit %sum_next
            %outer_next = iadd %outer, 1
            %again = ult %outer_next, 2
        repeat %again
        %r = exit %inner_total";
    check(10, body, |t, _| 2 * (t % 4 + 1) * 3 * t);
}

#[test]
fn subgroup_operations_see_the_active_lanes() {
    let body = "
        %bit = and %t, 1
        %odd = ieq %bit, 1
        if %odd
            %mask = ballot[0] true
        else
            %other = shuffle %t, %t
            %first = read_lane %other, 0
        endif
        %r = merge %mask, %first";
    check(128, body, |t, size| match t % 2 {
        1 => 0xaaaa_aaaa >> (32 - size.min(32)),
        _ if t < size => 0,
        _ => POISON,
    });
}

#[test]
fn lanes_reconverge_and_the_last_subgroup_is_partial() {
    let body = "
        %c = ult %t, 3
        if %c
            fence
        endif
        %mask = ballot[0] true
        %r = bit_count %mask";
    check(22, body, |t, size| size.min(22 - t / size * size));
}

#[test]
fn only_a_barrier_shows_what_later_subgroups_wrote() {
    let body = |barrier| {
        format!(
            "store[shared] true, %t, %t\n{barrier}\n%i = isub 39, %t\n%r = load.b32[shared] true, %i"
        )
    };
    check(40, &body("barrier"), |t, _| 39 - t);
    check(40, &body(""), |t, size| if (39 - t) / size <= t / size { 39 - t } else { POISON });
}

#[test]
fn private_memory_is_the_threads_own_and_starts_as_poison() {
    let body = "
        %old = load.vec2[private] true, 0
        store[private] true, 1, %t
        %new = load.b32[private] true, 1
        %word = extract[1] %old
        %r = xor %word, %new";
    check(9, body, |t, _| POISON ^ t);
}

#[test]
fn an_access_that_is_switched_off_gives_zero() {
    check(6, "%in = ult %t, 2\n%r = load.b32[pushconstants] %in, %t", |t, _| {
        [7, 8, 0][t.min(2) as usize]
    });
}

#[test]
fn atomics_reach_device_memory_through_relocated_pointers() {
    let body = "
        %base = load.b64[buffer1] true, 0
        %old = atomic.b64[device add] true, %base, 0x40000000u64
        %swapped = atomic.b32[buffer0 compareswap] true, 2, 9, %t";
    assert_eq!(try_run(5, 4, body).unwrap(), [0x8000_0000, 2, 9, 0, 0]);
}

#[test]
fn what_a_device_leaves_undefined_is_a_fault() {
    let under = |limit, then, otherwise| {
        format!("%c = ult %t, {limit}\nif %c\n{then} @0x10\nelse\n{otherwise} @0x20\nendif")
    };
    let faults = [
        fault(4, "%v = load.vec2[buffer0] true, %t @0x8"),
        fault(4, "store[device] true, 64u64, %t"),
        fault(4, "%q = udiv 1, %t"),
        fault(8, &under(4, "barrier", "fence")),
        fault(8, &under(4, "wave_barrier", "fence")),
        fault(4, &under(4, "barrier", "fence")),
        fault(4, &under(4, "barrier", "barrier")),
        fault(4, &under(2, "%v = read_lane %t, 3", "fence")),
        fault(4, "%u = not %t\n%v = read_lane %u, %t"),
        fault(4, "loop true @0x30\nrepeat true"),
    ];
    insta::assert_snapshot!(faults.join("\n"), @r"
    0x8: thread 7 accesses words 7..9 of buffer0, which has 8
    0x0: thread 0 accesses the unmapped address 0x40
    0x0: thread 0 divides by zero
    0x10: thread 4 does not reach this barrier with its subgroup
    0x10: thread 4 does not reach this barrier with its subgroup
    0x10: subgroup 1 ends without this barrier
    0x20: subgroup 1 waits at this barrier, subgroup 0 at the one at 0x10
    0x10: subgroup 0 reads its inactive lane 3
    0x0: the lanes of a subgroup disagree on which one to read
    0x30: the run is past the limit of 1048576 steps: a loop never ends, or there is too much work
    ");
}

#[test]
fn deep_nesting_needs_no_stack() {
    let open: String =
        (0..5000).map(|i| format!("%c{i} = ieq %t, {}\nif %c{i}\nelse\n", i + 2)).collect();
    let body = format!("{open}store[buffer0] true, %t, 1\n{}", "endif\n".repeat(5000));
    assert_eq!(try_run(4, 4, &body).unwrap(), [1, 1, 0, 0]);
}

#[test]
fn lanes_that_meet_in_shared_memory_need_a_barrier() {
    let body = |between: &str| {
        format!(
            "%other = xor %t, 1\nstore[shared] true, %t, %t  @0x4\n{between}
             %r = load.b32[shared] true, %other  @0x8"
        )
    };
    check(8, &body("wave_barrier"), |thread, _| thread ^ 1);
    assert_eq!(
        fault(4, &body("")),
        "0x8: no barrier orders shared word 1 after another lane's access at 0x4"
    );
}
