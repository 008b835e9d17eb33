//! The moves whose register numbers have M0 added to them.

use serde_json::json;

use crate::exec::testing::{interpret, request, run_on_device};

/// Where in M0 an offset is: its first bit, if the operand has one.
type Offset = Option<u32>;

/// The instruction, its width in registers, and the offsets of its source and its destination.
const MOVES: [(&str, usize, Offset, Offset); 10] = [
    ("s_movrels_b32 s16, s20", 1, Some(0), None),
    ("s_movrels_b64 s[16:17], s[20:21]", 2, Some(0), None),
    ("s_movreld_b32 s16, s20", 1, None, Some(0)),
    ("s_movreld_b64 s[16:17], s[20:21]", 2, None, Some(0)),
    ("s_movrelsd_2_b32 s16, s20", 1, Some(0), Some(16)),
    ("v_movrels_b32 v16, v20", 1, Some(0), None),
    ("v_movreld_b32 v16, v20", 1, None, Some(0)),
    ("v_movrelsd_b32 v16, v20", 1, Some(0), Some(0)),
    ("v_movrelsd_2_b32 v16, v20", 1, Some(0), Some(16)),
    ("v_swaprel_b32 v16, v20", 1, Some(0), Some(16)),
];

#[test]
fn each_moves_the_registers_that_m0_picks() {
    for (instruction, width, source, destination) in MOVES {
        let m0: usize = if destination == Some(16) { 3 << 16 | 1 } else { 2 };
        let offset = |first: Offset| first.map_or(0, |first| m0 >> first & 0x3ff);
        let (from, to) = (4 + offset(source), offset(destination));
        // Registers 16 to 23 start with their own numbers.
        let mut registers: Vec<_> = (16..24).collect();
        match instruction.contains("swap") {
            true => registers.swap(from, to),
            false => registers.copy_within(from..from + width, to),
        }

        let file = &instruction[..1];
        let mut lines: Vec<_> =
            (16..24).map(|n| format!("{file}_mov_b32 {file}{n}, {n}")).collect();
        lines.push(format!("s_mov_b32 m0, s4; {instruction}"));
        lines.extend((0..8).map(|i| {
            let (register, offset) = (16 + i, 4 * i);
            format!("v_mov_b32 v1, {file}{register}; buffer_store_dword v1, off, s[0:3], {offset}")
        }));
        lines.push("s_endpgm".into());
        let expected: String = registers.iter().map(|word| format!("{word:x} ")).collect();
        let request = request(json!({
            "isa": "rdna2",
            "x-asm": lines,
            "user_data": format!("100000 0 20 31016fac {m0:x}"),
            "memory": [{ "address": "0x100000", "words": "0*8" }],
            "expect": { "memory": [{ "address": "0x100000", "words": expected }] },
        }));
        println!("{instruction}");
        interpret(&request, 32);
        run_on_device(&request);
    }
}
