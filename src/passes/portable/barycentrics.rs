//! Does without barycentrics in a pixel shader that only interpolates with them.
//!
//! The lifter cannot always match the two steps of an interpolation, nor tell that the registers of
//! the weights are dead. Any triangle that has the right value at this pixel serves such a shader, so
//! it gets one whose weights are zero, and whose vertices all have the value that the host interpolates.

use super::{Context, builder_for, replace};
use crate::ir::{
    Attribute, BuiltIn, Function, Input, Inst, Interpolation, Op, PixelInput, Port, Term, Value,
    Varying,
};
use crate::{Error, NoteKind};

/// Whether lifted code computes with the weights, or reads a vertex other than the first.
pub fn are_observed(lifted: &Function) -> bool {
    let is_weight = |&value: &Value| {
        // A move is a select under the mask of all the pixels.
        let is_everywhere =
            |mask: Value| lifted[mask].op == Op::Launched || lifted.is_covered(mask);
        let moved = lifted.defined_by(Op::Select, value).filter(|&[mask, ..]| is_everywhere(mask));
        let inst = &lifted[moved.map_or(value, |operands| operands[1])];
        inst.op == Op::PixelInput
            && matches!(
                PixelInput::from_immediate(inst.imm),
                PixelInput::Barycentric(..) | PixelInput::PullModel(..2)
            )
    };
    lifted.iter().any(|(_, inst)| match inst.op {
        Op::Attribute => matches!(Attribute::from_immediate(inst.imm).term, Term::Vertex(1..)),
        Op::Interpolate | Op::Select | Op::Merge | Op::Param | Op::Exit => false,
        _ => inst.operands().iter().any(is_weight),
    })
}

fn is_weights(input: &Varying) -> bool {
    input.is(BuiltIn::Barycentric) || input.is(BuiltIn::BarycentricLinear)
}

/// Whether an instruction of lowered code reads the weights, or an input that has each vertex.
pub fn is_needed_by(func: &Function, inst: &Inst) -> bool {
    inst.op.names_input()
        && (is_weights(func.varying(inst))
            || func.varying(inst).interpolation == Interpolation::PerVertex)
}

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    if !source.iter().any(|(_, inst)| is_needed_by(source, inst)) {
        return Ok(None);
    }
    let b = builder_for(source);
    let has_perspective = source.varyings.inputs.iter().any(|input| input.is(BuiltIn::Barycentric));
    for input in
        b.varyings().inputs.iter_mut().filter(|it| it.interpolation == Interpolation::PerVertex)
    {
        input.interpolation =
            if has_perspective { Interpolation::Perspective } else { Interpolation::Linear };
    }
    replace(source, &b, |inst| {
        Ok(is_needed_by(source, inst).then(|| {
            cx.note(NoteKind::NoBarycentrics, &b);
            let Port { entry, component } = Port::from_immediate(inst.imm);
            if is_weights(source.varying(inst)) {
                Value::ZERO
            } else {
                b.read_input(Input(entry), component).value
            }
        }))
    })?;
    Ok(Some(b.finish()))
}
