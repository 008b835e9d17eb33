//! Lowers a group of NGG waves to a mesh workgroup.
//!
//! A host wants the counts from the whole workgroup at once, and before any output, whereas one of
//! the guest's waves sends them when it likes. So everything is held back until the end: the
//! counts in shared memory, and each thread's exports in private memory.

mod assembler;
mod shape;

use std::cell::RefCell;

use super::vertex_inputs::VertexInputs;
use super::vertex_outputs::VertexOutputs;
use crate::ir::{
    Access, Bool, Builder, BuiltIn, Export, ExportTarget, GeometryInput, GroupSize, Inst, Memory,
    Op, Type, U32, Value, Varying,
};
use crate::resources::Binder;
use crate::{Error, Options, Shader};
use assembler::Assembler;
pub use shape::Shape;

const PRIVATE: Access = Access::new(Memory::Private);
const SHARED: Access = Access::new(Memory::Shared);
/// In the word of a primitive export, above three indices of nine bits that are ten apart.
const NULL_PRIMITIVE: u32 = 31;

pub struct Mesh<'a> {
    b: &'a Builder,
    shape: Shape,
    thread: U32<'a>,
    assembler: Assembler<'a>,
    inputs: VertexInputs<'a>,
    outputs: VertexOutputs<'a>,
    /// The private word that holds the thread's primitive.
    primitive: U32<'a>,
    /// Each output of the thread's vertex, and its first private word.
    held: RefCell<Vec<(Varying, u32)>>,
}

impl<'a> Mesh<'a> {
    pub fn begin(
        shader: &Shader,
        shape: Shape,
        thread: U32<'a>,
        binder: &mut Binder,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let b = thread.builder;
        let mesh = Self {
            b,
            shape,
            thread,
            assembler: Assembler::new(shape, thread, binder),
            inputs: VertexInputs::new(b, &shader.func, options),
            outputs: VertexOutputs::new(b, shader.source.isa, &shader.func, options)?,
            primitive: b.lit(b.reserve_private(1)),
            held: RefCell::default(),
        };
        b.store(PRIVATE, b.lit(true), mesh.primitive, b.lit(1u32 << NULL_PRIMITIVE).value);
        // The guest launches no group without a primitive.
        b.begin_if(mesh.has_work().value);
        Ok(mesh)
    }

    fn has_work(&self) -> Bool<'a> {
        self.assembler.count.ne(0)
    }

    /// The shared word that holds both counts.
    fn counts(&self) -> U32<'a> {
        self.b.lit(self.shape.setup.shared_words - 1)
    }

    pub fn lower(&self, inst: &Inst) -> Option<Value> {
        let (b, assembler, [x, y, ..]) = (self.b, &self.assembler, inst.args);
        Some(match inst.op {
            Op::GroupSize => assembler.group_size(GroupSize::from_immediate(inst.imm)).value,
            Op::GeometryInput => {
                assembler.geometry_input(GeometryInput::from_immediate(inst.imm)).value
            }
            Op::SetMeshCounts => {
                let both = b.val::<u32>(x) | b.val::<u32>(y) << 16;
                b.store(SHARED, b.lit(true), self.counts(), both.value);
                Value::ENTRY
            }
            Op::Export => {
                self.hold(Export::from_immediate(inst.imm), b.val(x), y);
                Value::ENTRY
            }
            _ => return self.inputs.lower_from(inst, |built_in| assembler.built_in(built_in)),
        })
    }

    fn hold(&self, export: Export, active: Bool, data: Value) {
        let b = self.b;
        if export.target == ExportTarget::Primitive {
            return b.store(PRIVATE, active, self.primitive, b.extract(data, 0));
        }
        let mut held = self.held.borrow_mut();
        self.outputs.split(export, data, &mut |varying, component, words| {
            let known = held.iter().find(|(other, _)| *other == varying).map(|&(_, first)| first);
            let first = known.unwrap_or_else(|| {
                let first = b.reserve_private(varying.components.into());
                held.push((varying, first));
                first
            });
            b.store(PRIVATE, active, b.lit(first + u32::from(component)), words);
        });
    }

    fn load(&self, access: Access, active: Bool, index: U32) -> U32<'a> {
        self.b.val(self.b.load(access, Type::B32, active, index))
    }

    /// Thread n writes vertex n and primitive n.
    pub fn end(&self) {
        let (b, thread, modes) = (self.b, self.thread, self.shape.modes);
        b.begin_else();
        b.end_if();
        b.op(Op::Barrier, &[]);
        let counts = self.load(SHARED, self.has_work(), self.counts());
        let vertices = (counts & 0xffff).min(modes.max_vertices);
        let primitives = vertices.eq(0).select::<u32>(0, (counts >> 16).min(modes.max_primitives));
        b.op(Op::SetMeshCounts, &[vertices.value, primitives.value]);
        let (has_vertex, has_primitive) = (thread.lt(vertices), thread.lt(primitives));

        let word = self.load(PRIVATE, b.lit(true), self.primitive);
        let corners = &[0, 10, 20].map(|at| word.field(at, 9))[..modes.output.vertices() as usize];
        let is_null =
            corners.iter().fold(word.bit(NULL_PRIMITIVE), |null, at| null | at.ge(vertices));
        let corners: Vec<_> =
            corners.iter().map(|&at| is_null.select::<u32>(0, at).value).collect();
        let components = corners.len() as u8;
        let indices = Varying { components, ..Varying::built_in(BuiltIn::PrimitiveIndices) };
        let write = |varying: Varying, component, active: Bool, words| {
            b.write_output_of(b.declare_output(varying), component, active, thread, words);
        };
        write(indices, 0, has_primitive, b.vector(&corners));
        let culled = is_null.select::<u32>(1, 0).value;
        write(Varying::built_in(BuiltIn::CullPrimitive), 0, has_primitive, culled);

        for (varying, first) in self.held.take() {
            let own = |at: u8| self.load(PRIVATE, b.lit(true), b.lit(first + u32::from(at))).value;
            if varying.belongs_to_vertex() {
                let words: Vec<_> = (0..varying.components).map(own).collect();
                for (word, at) in words.into_iter().zip(0..) {
                    write(varying.clone(), at, has_vertex, word);
                }
            } else {
                // A host has the layer and the viewport per primitive: those of its first vertex.
                b.store(SHARED, has_vertex, thread, own(0));
                b.op(Op::Barrier, &[]);
                let provoked = self.load(SHARED, has_primitive, b.val(corners[0]));
                b.op(Op::Barrier, &[]);
                write(varying, 0, has_primitive, provoked.value);
            }
        }
    }
}
