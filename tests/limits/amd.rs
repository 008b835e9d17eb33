//! Spells a shape out as GCN2 code.

use std::fmt::Write;

use crate::shapes::{REGISTERS, Step, register_count};

/// What decides a branch.
#[derive(Clone, Copy, PartialEq)]
pub enum Branches {
    /// A scalar comparison, for the whole wave.
    Scalar,
    /// Each lane's own comparison, through EXEC.
    Masked,
}

/// s[0:3] is a buffer, s[4:5] a pointer, and s6 what scalar branches compare.
pub const USER_DATA: [u32; 7] = [0x4000, 0, 0x1000, 0x2_7fac, 0x4000, 0, 5];

pub const END: &str = "buffer_store_dword v254, off, s[0:3], 0; s_endpgm";

/// s[8:9] holds the first EXEC. Of the SGPRs after it, these go with the first vector registers.
const SCALARS: std::ops::Range<usize> = 10..72;
/// Deeper levels use these again, which is valid, if not what a compiler would do.
const SAVED_MASKS: std::ops::Range<usize> = 72..104;

pub fn source(steps: &[Step], branches: Branches) -> String {
    let is_masked = branches == Branches::Masked;
    let mut text =
        String::from("s_mov_b64 s[8:9], exec; v_mov_b32 v253, v0; v_add_i32 v254, vcc, s4, v0;");
    let compare = |bound: usize| match branches {
        Branches::Scalar => format!("s_cmp_gt_u32 s6, {bound};"),
        Branches::Masked => format!("v_cmp_lt_u32 vcc, {bound}, v253;"),
    };
    let saved = |depth: usize| {
        let first = SAVED_MASKS.start + 2 * depth % SAVED_MASKS.len();
        format!("s[{first}:{}]", first + 1)
    };
    let (mut open, count) = (Vec::new(), register_count(steps));
    for (here, &step) in steps.iter().enumerate() {
        let opener = match step {
            Step::EndIf | Step::Repeat(_) => open.pop().unwrap(),
            _ => here,
        };
        let mask = saved(open.len());
        open.extend(matches!(step, Step::If(_) | Step::Loop).then_some(here));
        text += &match step {
            Step::If(bound) if is_masked => {
                compare(bound) + &format!("s_and_saveexec_b64 {mask}, vcc; s_cbranch_execz L{here}")
            }
            Step::If(bound) => compare(bound) + &format!("s_cbranch_scc0 L{here}"),
            Step::EndIf if is_masked => format!("L{opener}: s_mov_b64 exec, {mask}"),
            Step::Loop if is_masked => format!("s_mov_b64 {mask}, exec; L{here}:"),
            Step::EndIf | Step::Loop => format!("L{opener}:"),
            Step::Repeat(bound) if is_masked => {
                compare(bound)
                    + "s_and_b64 exec, exec, vcc;"
                    + &format!("s_cbranch_execnz L{opener}; s_mov_b64 exec, {mask}")
            }
            Step::Repeat(bound) => compare(bound) + &format!("s_cbranch_scc1 L{opener}"),
            Step::Return(bound) if is_masked => {
                compare(bound) + "s_andn2_b64 exec, exec, vcc; s_cbranch_execz end"
            }
            Step::Return(bound) => compare(bound) + "s_cbranch_scc1 end",
            Step::Update(register) => update(register, count, branches),
            Step::Follow if is_masked => "flat_load_dwordx2 v[254:255], v[254:255]".into(),
            Step::Follow => "s_load_dwordx2 s[4:5], s[4:5], 0".into(),
            Step::Barrier => "s_barrier".into(),
            Step::Call => call("subroutine", here),
            Step::Store(place) => format!(
                "s_load_dwordx4 s[16:19], s[4:5], {}; buffer_store_dword v0, v0, s[16:19], 0 offen",
                4 * place
            ),
            Step::Label(label) => format!("G{label}:"),
            Step::Goto(label, bound) if is_masked => {
                compare(bound) + &format!("s_cbranch_vccnz G{label}")
            }
            Step::Goto(label, bound) => compare(bound) + &format!("s_cbranch_scc1 G{label}"),
        };
        text.push('\n');
    }
    text += "end: s_mov_b64 exec, s[8:9]; v_xor_b32 v254, s4, v254;";
    for register in 0..count.min(REGISTERS) {
        write!(text, "v_xor_b32 v254, v{register}, v254;").unwrap();
    }
    for register in SCALARS.take(count).filter(|_| !is_masked) {
        write!(text, "v_xor_b32 v254, s{register}, v254;").unwrap();
    }
    let body = update(0, count, branches);
    text + &format!("{END}; subroutine: {body}; s_setpc_b64 s[14:15]")
}

/// `number` is unlike that of any other call. The return address is in s[14:15].
pub fn call(label: &str, number: usize) -> String {
    format!(
        "s_getpc_b64 s[12:13]; C{number}: s_add_u32 s12, s12, {label} - C{number}
        s_addc_u32 s13, s13, 0; s_swappc_b64 s[14:15], s[12:13];"
    )
}

fn update(register: usize, count: usize, branches: Branches) -> String {
    let vector =
        format!("v_mad_u32_u24 v{register}, v{register}, v253, v{};", (register + 1) % count);
    let scalar = SCALARS.start + register;
    vector
        + &match branches {
            Branches::Masked => format!("v_xor_b32 v253, v{register}, v253"),
            _ if SCALARS.contains(&scalar) => {
                format!("s_add_u32 s{scalar}, s{scalar}, s6; s_mul_i32 s6, s6, s{scalar}")
            }
            _ => "s_mul_i32 s6, s6, s6".into(),
        }
}
