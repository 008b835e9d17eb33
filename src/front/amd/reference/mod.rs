//! Runs every ALU opcode on edge values, against a reference in plain Rust.
//!
//! The reference was written from AMD's manuals, CLRX's pages and Mesa's errata. It shares nothing
//! with the lifter or the IR's evaluator, and must stay that way. Any NaN stands for any other.

pub mod case;
mod compare;
mod convert;
mod division;
mod float;
mod harness;
mod integer;
mod model;
mod number;
pub mod operands;
mod relative;
mod scalar;
mod vector;
pub mod wave;

use case::Case;
use model::{Mode, Model};
use operands::Dice;

use super::isa::{Encoding, Row, Trait, Type, rows};
use crate::Isa;

/// The opcodes of the ALUs' encodings that are no function of their operands, by part of the name.
const LEFT_OUT: [&[&str]; 6] = [
    // They steer the program.
    &["branch", "pc_b64", "s_call", "s_rfe", "subvector_loop", "setvskip"],
    // They cross lanes.
    &["readlane", "readfirstlane", "writelane", "permlane"],
    // They index the registers, and `relative` has them.
    &["movrel", "swaprel"],
    // They reach the hardware's own registers.
    &["getreg", "setreg"],
    // They read a pixel's attributes.
    &["interp"],
    // They have no result.
    &["s_waitcnt", "s_version"],
];

/// What compilers ask for: f32 denormals are flushed, and the others kept.
const USUAL: Mode = Mode {
    isa: Isa::Rdna2,
    lanes: 64,
    denormals: 0b11_00,
    ieee: false,
    dx10_clamp: true,
    on_device: false,
    host_denormals: None,
};

fn model(case: &Case) -> Option<Model> {
    if case.is_scalar() { scalar::model(case) } else { vector::model(case) }
}

pub fn is_computed(row: &Row) -> bool {
    use Encoding::*;
    matches!(row.encoding, Sop1 | Sop2 | Sopk | Sopc | Vop1 | Vop2 | Vopc | Vop3 | Vop3p)
        && !LEFT_OUT.into_iter().flatten().any(|part| row.mnemonic.contains(part))
}

/// Checks the opcodes that are `wanted`, plain and with modifiers.
fn check(mode: Mode, wanted: fn(&Row) -> bool) {
    let dice = &mut Dice::new();
    let rows = rows(mode.isa).filter(|row| is_computed(row) && wanted(row));
    let cases = rows.flat_map(|row| [Case::plain(row), Case::modified(mode.isa, row, dice)]);
    harness::check(mode, cases.flatten().collect());
}

/// Whether the float mode can matter. One form of each compare stands for the others.
fn uses_floats(row: &Row) -> bool {
    let is_other_form = row.encoding == Encoding::Vopc && !row.mnemonic.starts_with("v_cmp_");
    (row.signature.result.is_float() || row.signature.sources[0].is_float()) && !is_other_form
}

/// Whether the wave's size can matter.
fn uses_lanes(row: &Row) -> bool {
    let signature = row.signature;
    [signature.result, signature.sources[2]].contains(&Type::Mask)
        || signature.has(Trait::CarryOut)
        || ["exec_b32", "mbcnt", "div_fmas"].iter().any(|part| row.mnemonic.contains(part))
}

#[test]
fn every_opcode_has_a_reference() {
    let all = [Isa::Gcn2, Isa::Gcn2Neo, Isa::Rdna2].into_iter().flat_map(rows);
    let lacking = all.filter(|row| is_computed(row) && model(&Case::plain(row)[0]).is_none());
    assert_eq!(lacking.map(|row| row.mnemonic).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn gcn2() {
    check(Mode { isa: Isa::Gcn2, ..USUAL }, |_| true);
}

#[test]
fn gcn2_neo() {
    check(Mode { isa: Isa::Gcn2Neo, ..USUAL }, |_| true);
}

#[test]
fn rdna2() {
    check(USUAL, |_| true);
}

#[test]
fn rdna2_in_wave32() {
    check(Mode { lanes: 32, ..USUAL }, uses_lanes);
}

#[test]
fn ieee_mode_with_every_denormal_kept() {
    check(Mode { denormals: 0b11_11, ieee: true, dx10_clamp: false, ..USUAL }, uses_floats);
}

#[test]
fn every_denormal_flushed() {
    check(Mode { denormals: 0, ..USUAL }, uses_floats);
}

#[test]
fn denormals_flushed_one_way() {
    check(Mode { isa: Isa::Gcn2, denormals: 0b01_10, ..USUAL }, uses_floats);
}
