//! Gives a vertex shader the parameters of its draw, and turns its y round.

use smallvec::SmallVec;

use super::{Context, builder_for, replace};
use crate::ir::{BuiltIn, Function, Modes, Op, Port, Type, Value};
use crate::{BindingKind, Error};

/// The words of [`BindingKind::DrawParameters`].
const PARAMETERS: [BuiltIn; 3] = [BuiltIn::BaseVertex, BuiltIn::BaseInstance, BuiltIn::DrawIndex];

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    if source.setup.modes != Modes::Vertex {
        return Ok(None);
    }
    let (b, mut place) = (builder_for(source), None);
    replace(source, &b, |inst| {
        Ok(match inst.op {
            Op::Input => {
                PARAMETERS.iter().position(|&it| source.varying(inst).is(it)).map(|word| {
                    let place =
                        *place.get_or_insert_with(|| cx.bind(BindingKind::DrawParameters, false));
                    b.extract(
                        b.emit(Op::UniformRow, Type::Vec4, &[Value::ZERO; 2], place.into()),
                        word,
                    )
                })
            }
            Op::Output
                if cx.options.portable.flip_y && source.varying(inst).is(BuiltIn::Position) =>
            {
                let ([active, vertex, data, _], port) = (inst.args, Port::from_immediate(inst.imm));
                let word = |at| match b.val::<f32>(b.extract(data, at)) {
                    y if usize::from(port.component) + at == 1 => (-y).value,
                    other => other.value,
                };
                let words: SmallVec<[_; 4]> = (0..b.inst(data).ty.word_count()).map(word).collect();
                Some(b.emit(inst.op, inst.ty, &[active, vertex, b.vector(&words)], inst.imm))
            }
            _ => None,
        })
    })?;
    Ok(Some(b.finish()))
}
