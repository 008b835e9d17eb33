//! Control flow, memory and subgroups on a device.

use super::{compile, parse};
use crate::exec::vulkan::{Device, testing};
use crate::exec::{Bound, Dispatch};
use crate::ir::AtomicOp;

/// Both buffers cover the whole arena, so they alias.
fn dispatch(arena: &[u32]) -> Dispatch {
    Dispatch {
        groups: [1; 3],
        arena: arena.to_vec(),
        push_constants: vec![70, 71],
        bindings: vec![Bound::Buffer(0..arena.len()); 2],
        ..Dispatch::default()
    }
}

fn run(device: &Device, text: &str, mut dispatch: Dispatch) -> Vec<u32> {
    device.run(&compile(&parse(text), device.target()).unwrap(), &mut dispatch).unwrap();
    dispatch.arena
}

#[test]
fn nested_loops_and_branches_carry_their_values() {
    let Some(device) = testing::device() else { return };
    let text = "
        setup group_size 32 1 1
        %i = thread_index
        %start = iadd %i, 1
        loop true
            %n = param %start, %next
            %steps = param 0, %counted
            %a = param 1, %b
            %b = param 2, %a
            %bit = and %n, 1
            %even = ieq %bit, 0
            if %even
                loop true
                    %m = param %n, %half
                    %total = param %steps, %more
                    %half = ushr %m, 1
                    %more = fadd %total, 1.0
                    %low = and %half, 1
                    %again = ieq %low, 0
                repeat %again
                %odd = exit %half
                %after = exit %more
            else
                %one = ieq %n, 1
                if %one
                else
                    %triple = imul %n, 3
                    %up = iadd %triple, 1
                endif
                %grown = merge %n, %up
            endif
            %next = merge %odd, %grown
            %counted = merge %after, %steps
            %go = ult 1, %next
        repeat %go
        %halvings = exit %counted
        %swapped = exit %a
        %whole = f_to_u %halvings
        %both = vector.vec2 %whole, %swapped
        %at = shl %i, 1
        store[buffer0] true, %at, %both";
    let expected = (1..=32u32).flat_map(|mut n| {
        let (mut halvings, mut rounds) = (0, 0);
        while rounds == 0 || n > 1 {
            halvings += n.trailing_zeros();
            n = if n % 2 == 0 || n == 1 { n >> n.trailing_zeros() } else { 3 * n + 1 };
            rounds += 1;
        }
        [halvings, 2 - rounds % 2]
    });
    assert_eq!(run(device, text, dispatch(&[0; 64])), expected.collect::<Vec<_>>());
}

#[test]
fn raw_bits_pass_through_float_selects_and_phis() {
    let Some(device) = testing::device() else { return };
    let text = "
        setup group_size 4 1 1
        %i = thread_index
        %raw = load.b32[buffer0] true, %i
        %never = ieq %raw, 0
        %f = u_to_f32 %i
        %chosen = select %never, %f, %raw
        if %never
            %g = fadd %chosen, 1.0
            store[buffer0] true, 8, %g
        endif
        %merged = merge %g, %chosen
        %h = fmul %merged, 2.0
        store[buffer0] %never, 8, %h
        %at = iadd %i, 4
        store[buffer0] true, %at, %merged";
    let raw = [0x7f80_0001, 0xffc1_2345, 1, 0x807f_ffff];
    assert_eq!(run(device, text, dispatch(&[&raw[..], &[0; 5]].concat()))[4..8], raw);
}

#[test]
fn every_memory_keeps_what_active_accesses_store() {
    let Some(device) = testing::device() else { return };
    for memory in ["shared", "private", "buffer1", "buffer1 coherent", "device", "device coherent"]
    {
        for (ty, words) in [("b32", 1), ("b64", 2), ("vec2", 2), ("vec3", 3), ("vec4", 4)] {
            // The first place is aligned to any vector, the second to none.
            for place in [16, 17] {
                let index = if memory.starts_with("device") { "%address" } else { "%index" };
                let text = format!(
                    "setup shared_words 32, private_words 32
                    %base = load.b64[buffer0] true, 4
                    %address = iadd %base, {}u64
                    %zero = group_id[0]
                    %aligned = shl %zero, 2
                    %index = iadd %aligned, {place}
                    %yes = ieq %zero, 0
                    %no = ieq %zero, 1
                    %data = load.{ty}[buffer0] true, 0
                    %other = load.{ty}[buffer0] true, 1
                    store[{memory}] %yes, {index}, %data
                    store[{memory}] %no, {index}, %other
                    %on = load.{ty}[{memory}] %yes, {index}
                    %off = load.{ty}[{memory}] %no, {index}
                    store[buffer0] true, 8, %on
                    store[buffer0] %yes, 12, %off",
                    4 * place
                );
                let mut arena = [9; 24];
                arena[..6].copy_from_slice(&[1, 2, 3, 4, 0, 0]);
                let found = run(device, &text, Dispatch { pointers: vec![4], ..dispatch(&arena) });
                arena.copy_within(..words, 8);
                arena[12..12 + words].fill(0);
                if !matches!(memory, "shared" | "private") {
                    arena.copy_within(..words, place);
                }
                assert_eq!(found, arena, "{text}");
            }
        }
    }
}

#[test]
fn aliased_buffers_see_each_other() {
    let Some(device) = testing::device() else { return };
    let text = "
        %before = load.b32[buffer1] true, 0
        %pushed = load.b32[pushconstants] true, 1
        store[buffer0] true, 0, %pushed
        fence
        %after = load.b32[buffer1] true, 0
        store[buffer0] true, 1, %before
        store[buffer0] true, 2, %after";
    for text in [text, &text.replace("fence", "")] {
        assert_eq!(run(device, text, dispatch(&[5, 0, 0])), [71, 5, 71]);
    }
}

#[test]
fn atomics_give_the_old_value_and_leave_the_new() {
    let Some(device) = testing::device() else { return };
    let places = [("shared", 32), ("buffer1", 32), ("buffer1", 64), ("device", 32), ("device", 64)];
    for (memory, width) in places {
        let mask = u64::MAX >> (64 - width);
        let (old, data) = (0x8000_0001_8000_0ff0 & mask, 0x3_7000_003c & mask);
        let mut text = "setup shared_words 64\n%base = load.b64[buffer0] true, 0\n".to_owned();
        let mut expected = vec![0; 2];
        let suffix = if width == 64 { "u64" } else { "" };
        for op in AtomicOp::ALL {
            let (name, at) = (format!("{op:?}").to_lowercase(), expected.len());
            let index = if memory == "device" { format!("%at{at}") } else { at.to_string() };
            let compared = if op == AtomicOp::CompareSwap {
                format!(", {old}{suffix}")
            } else {
                String::new()
            };
            text += &format!(
                "%at{at} = iadd %base, {}u64
                store[{memory}] true, {index}, {old}{suffix}
                %old{at} = atomic.b{width}[{memory} {name}] true, {index}, {data}{suffix}{compared}
                %new{at} = load.b{width}[{memory}] true, {index}
                store[buffer0] true, {at}, %new{at}
                store[buffer0] true, {}, %old{at}\n",
                4 * at,
                at + 2
            );
            // `old` is negative, and `data` positive.
            let new = mask
                & match op {
                    AtomicOp::Swap | AtomicOp::CompareSwap | AtomicOp::UMin | AtomicOp::SMax => {
                        data
                    }
                    AtomicOp::UMax | AtomicOp::SMin => old,
                    AtomicOp::Add => old.wrapping_add(data),
                    AtomicOp::Sub => old.wrapping_sub(data),
                    AtomicOp::And => old & data,
                    AtomicOp::Or => old | data,
                    AtomicOp::Xor => old ^ data,
                };
            expected.extend([new, new >> 32, old, old >> 32].map(|word| word as u32));
        }
        let dispatch = Dispatch { pointers: vec![0], ..dispatch(&vec![0; expected.len()]) };
        assert_eq!(run(device, &text, dispatch), expected, "{text}");
    }
}

#[test]
fn a_barrier_shows_the_group_its_stores() {
    let Some(device) = testing::device() else { return };
    let text = "
        setup group_size 8 4 2, shared_words 64
        %i = thread_index
        %x = thread_id[0]
        %y = thread_id[1]
        %z = thread_id[2]
        %groups = group_count[1]
        %xy = insert_field %x, %y, 8, 8
        %xyz = insert_field %xy, %z, 16, 8
        %all = insert_field %xyz, %groups, 24, 8
        store[shared] true, %i, %all
        barrier
        %mirror = isub 63, %i
        %seen = load.b32[shared] true, %mirror
        store[buffer0] true, %i, %seen";
    let expected: Vec<_> =
        (0..64).rev().map(|i| u32::from_le_bytes([i % 8, i / 8 % 4, i / 32, 3])).collect();
    assert_eq!(run(device, text, Dispatch { groups: [1, 3, 1], ..dispatch(&[0; 64]) }), expected);
}

#[test]
fn subgroup_operations_see_every_lane() {
    let Some(device) = testing::device() else { return };
    let lanes = device.target().subgroup_size;
    let text = format!(
        "setup group_size {} 1 1, lanes {lanes}
        %lane = lane_id
        %wave = wave_index
        %first = imul %wave, {lanes}
        %i = iadd %first, %lane
        %third = ieq %i, 2
        %any = any %third
        %vote = select %any, 1, 0
        %mask = ballot[0] %third
        wave_barrier
        %read = read_lane %i, %wave
        %partner = xor %lane, 1
        %swapped = shuffle %i, %partner
        %all = vector.vec4 %vote, %mask, %read, %swapped
        %at = shl %i, 2
        store[buffer0] true, %at, %all",
        2 * lanes
    );
    let expected = |i| if i < lanes { [1, 4, 0, i ^ 1] } else { [0, 0, lanes + 1, i ^ 1] };
    let expected: Vec<_> = (0..2 * lanes).flat_map(expected).collect();
    assert_eq!(run(device, &text, dispatch(&vec![9; expected.len()])), expected);
}
