//! A domain program, as an evaluation shader.

use smallvec::SmallVec;

use super::super::captures::Captures;
use super::super::vertex_outputs::VertexOutputs;
use super::geometry::Handover;
use super::{pages, row, tessellator, unsupported};
use crate::ir::{
    Bool, BuiltIn, Class, Export, Inst, Memory, Modes, Op, Tessellation, Update, Value,
};
use crate::passes::sync::is_shared;
use crate::{Error, Isa, Options, Shader};

pub struct DomainStage<'a> {
    launched: Bool<'a>,
    outputs: VertexOutputs<'a>,
    captures: Captures<'a>,
    /// Before RDNA, its LDS is that of the hull program.
    lds_has_patch: bool,
    /// What it gives its geometry half, in place of exports.
    handover: Option<Handover>,
}

impl<'a> DomainStage<'a> {
    pub fn begin(
        shader: &'a Shader,
        launched: Bool<'a>,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let (b, source, isa) = (launched.builder, &shader.func, shader.source.isa);
        let modes = tessellator(&options.pipeline.tessellation)?;
        b.set_modes(Modes::Domain(Tessellation { input_points: pages::SLOTS, ..modes }));
        let lds_has_patch = isa != Isa::Rdna2;
        if let Some((value, _)) = source.iter().find(|(_, inst)| lds_has_patch && writes_lds(inst))
        {
            return Err(
                unsupported("a domain program cannot change its patch").at(source.offset(value))
            );
        }
        let has_geometry = matches!(source.setup.modes, Modes::Geometry(_));
        let handover = has_geometry.then(|| Handover::find(source)).transpose()?;
        let outputs = VertexOutputs::new(b, isa, source, options)?;
        Ok(Self { launched, outputs, captures: Captures::new(b, source), lds_has_patch, handover })
    }

    /// Leaves out what the geometry half does.
    pub fn divert(&self, value: Value, inst: &Inst) -> Option<Value> {
        let (b, handover) = (self.launched.builder, self.handover.as_ref()?);
        if let Some(first) = handover.first_word(value) {
            let [active, _, data, _] = inst.args;
            for (at, word) in (0..b.inst(data).ty.word_count()).zip(first..) {
                let (output, active) = (b.declare_output(row(word / 4)), b.val::<bool>(active));
                b.write_output(output, word as u8 % 4, self.launched & active, b.extract(data, at));
            }
            return Some(Value::ENTRY);
        }
        let is_later =
            handover.is_geometry(value) && (inst.op.class() == Class::Effect || is_shared(inst));
        is_later.then(|| super::geometry::switched_off(b, inst))
    }

    pub fn lower(&self, inst: &Inst) -> Result<Option<Value>, Error> {
        let (b, [first, second, ..]) = (self.launched.builder, inst.args);
        Ok(match inst.op {
            // Only a geometry half has instances.
            Op::Input if b.func().varying(inst).is(BuiltIn::InvocationId) => Some(Value::ZERO),
            Op::PatchLoad => Some(pages::read(b.val(first)).value),
            Op::Load if self.lds_has_patch && is_shared(inst) => {
                let words = (0..inst.ty.word_count() as u32).map(|at| {
                    let word = pages::read(b.val::<u32>(second) + at);
                    b.val::<bool>(first).select::<u32>(word, 0).value
                });
                Some(b.vector(&words.collect::<SmallVec<[_; 4]>>()))
            }
            Op::Export => {
                let active = self.launched & b.val::<bool>(first);
                self.outputs.write(Export::from_immediate(inst.imm), active, second);
                Some(Value::ENTRY)
            }
            _ => self.captures.lower(inst, self.launched)?,
        })
    }
}

pub(super) fn writes_lds(inst: &Inst) -> bool {
    match inst.op {
        Op::ShareAtomic => Update::on_memory(inst.imm).1 == Memory::Shared,
        op => op == Op::Store && is_shared(inst),
    }
}
