//! Exports. What their targets make of them depends on the pipeline, so lowering decides.

use super::variables::Variable;
use super::{Lifter, unsupported};
use crate::front::amd::isa::ExportInst;
use crate::ir::{Export, ExportTarget, Function, Op, Type, Value};
use crate::{Error, Stage};

impl Lifter<'_> {
    pub(super) fn export(&mut self, inst: &ExportInst) -> Result<(), Error> {
        let (b, exec, stage) = (self.b, self.exec(), self.program.state.stage());
        let belongs = match inst.target {
            ExportTarget::Null => stage != Stage::Compute,
            ExportTarget::Color(_) | ExportTarget::Depth => stage == Stage::Pixel,
            _ => matches!(stage, Stage::Vertex | Stage::Domain | Stage::Geometry | Stage::Mesh),
        };
        if !belongs {
            return Err(unsupported(format!("a {stage} shader cannot export to this target")));
        }
        if inst.valid_mask && stage == Stage::Pixel {
            self.variables.set(Variable::KILLED, (self.covered() & !exec).value);
        }

        let ExportInst { target, compressed, .. } = *inst;
        let mut export = Export { target, mask: 0, compressed, unrounded: 0 };
        let mut words = [Value::ZERO; 4];
        for (at, word) in words.iter_mut().enumerate() {
            // The two bits of a compressed register stand or fall together.
            let Some(register) = inst.component(if compressed { at & 2 } else { at }) else {
                continue;
            };
            export.mask |= 1 << at;
            let (whole, shift) = (self.vgpr(register), 16 * (at as u32 & 1));
            let float = compressed.then(|| unrounded(&b.func(), whole.value, at & 1)).flatten();
            export.unrounded |= u8::from(float.is_some()) << at;
            *word = float.unwrap_or_else(|| if compressed { whole >> shift } else { whole }.value);
        }
        if export.mask != 0 && target != ExportTarget::Null {
            b.emit(Op::Export, Type::Void, &[exec.value, b.vector(&words)], export.to_immediate());
        }
        Ok(())
    }
}

/// The f32 that `v_cvt_pkrtz_f16_f32` made a half of `word` from.
fn unrounded(func: &Function, word: Value, half: usize) -> Option<Value> {
    let args = func.defined_by(Op::InsertField, word)?;
    let is_pair = args[2..].iter().all(|&bits| func.constant(bits) == Some(16));
    Some(func.defined_by(Op::F32ToF16TowardZero, args[half]).filter(|_| is_pair)?[0])
}
