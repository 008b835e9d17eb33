//! Does the input assembler's work in a mesh shader: finds each thread's vertex and primitive.

use super::Shape;
use crate::ir::{Access, Builder, BuiltIn, GeometryInput, GroupSize, Memory, Op, Type, U32, Value};
use crate::resources::Binder;
use crate::{Assembly, BindingKind, Joining, MeshDraw, Primitive};

pub struct Assembler<'a> {
    b: &'a Builder,
    shape: Shape,
    thread: U32<'a>,
    /// The draw's primitives, the first of them that is this group's, and how many are.
    total: U32<'a>,
    first: U32<'a>,
    pub count: U32<'a>,
    /// The first instance of the geometry shader that this group runs.
    first_invocation: U32<'a>,
    vertex: U32<'a>,
    base_vertex: U32<'a>,
    base_instance: U32<'a>,
}

fn divide(dividend: U32, divisor: u32) -> (U32, U32) {
    match divisor {
        1 => (dividend, dividend.like(0)),
        _ => (dividend.binary(Op::UDiv, divisor), dividend.binary(Op::URem, divisor)),
    }
}

impl<'a> Assembler<'a> {
    pub fn new(shape: Shape, thread: U32<'a>, binder: &mut Binder) -> Self {
        let (b, draw) = (thread.builder, shape.draw);
        let (assembly, corners) = (draw.assembly, draw.assembly.primitive.vertices());
        let command = Access::new(binder.bind(BindingKind::DrawCommand(draw), false));
        let word = |at: u32| b.val::<u32>(b.load(command, Type::B32, b.lit(true), b.lit(at)));
        let is_indexed = assembly.index_bytes != 0;
        let (vertices, instances, first_vertex) = (word(0), word(1), word(2));

        let group = |axis| b.input::<u32>(Op::GroupId, axis);
        let is_drawn = vertices.ge(corners) & group(1).lt(instances);
        let total = is_drawn.select::<u32>(divide(vertices - corners, assembly.step()).0 + 1, 0);
        let (batch, first_invocation) =
            divide(group(0) + group(2) * MeshDraw::ROW, draw.groups_per_primitive);
        let first = batch * draw.primitives_per_group;
        let mut assembler = Self {
            b,
            shape,
            thread,
            total,
            first,
            count: (total.max(first) - first).min(draw.primitives_per_group),
            first_invocation,
            vertex: b.lit(0),
            base_vertex: if is_indexed { word(3) } else { first_vertex },
            base_instance: word(3 + u32::from(is_indexed)),
        };
        let place = first_vertex + assembler.place_in_draw();
        assembler.vertex = match is_indexed {
            true => read_index(place, assembly, binder) + assembler.base_vertex,
            false => place,
        };
        assembler
    }

    /// Which of the draw's vertices or indices is this thread's.
    fn place_in_draw(&self) -> U32<'a> {
        let assembly = self.shape.draw.assembly;
        let (own, corner) = divide(self.thread, assembly.primitive.vertices());
        let primitive = self.first + own;
        let start = primitive * assembly.step();
        // A hexadecimal digit for each corner, from the right.
        let pick =
            |even: u32, odd: u32| primitive.bit(0).select::<u32>(odd, even) >> (corner << 2) & 0xf;
        match (assembly.joining, assembly.primitive) {
            (Joining::Fan, _) => corner.eq(2).select(0, start + corner + 1),
            (Joining::Strip, Primitive::Triangles) => start + pick(0x210, 0x120),
            (Joining::Strip, Primitive::TrianglesWithAdjacency) => {
                // A neighbour is in the triangle before or after, except at the strip's ends.
                let place = start + pick(0x56_8402, 0x04_8652) - 2;
                let is_before = primitive.eq(0) & corner.eq(1);
                let is_after = (primitive + 1).eq(self.total) & corner.eq(3);
                is_before.select(1, is_after.select::<u32>(place - 1, place))
            }
            _ => start + corner,
        }
    }

    /// What a vertex shader would find in a built-in.
    pub fn built_in(&self, built_in: BuiltIn) -> U32<'a> {
        match built_in {
            BuiltIn::VertexIndex => self.vertex,
            BuiltIn::BaseVertex => self.base_vertex,
            BuiltIn::InstanceIndex => self.b.input::<u32>(Op::GroupId, 1) + self.base_instance,
            BuiltIn::BaseInstance => self.base_instance,
            _ => self.b.lit(0),
        }
    }

    pub fn group_size(&self, size: GroupSize) -> U32<'a> {
        let Shape { draw, instances, setup, .. } = self.shape;
        match size {
            GroupSize::Vertices => self.count * draw.assembly.primitive.vertices(),
            GroupSize::Primitives => self.count * instances,
            GroupSize::Waves => self.b.lit(setup.threads() / setup.lanes),
        }
    }

    pub fn geometry_input(&self, input: GeometryInput) -> U32<'a> {
        let corners = self.shape.draw.assembly.primitive.vertices();
        let (own, invocation) = divide(self.thread, self.shape.instances);
        match input {
            GeometryInput::PrimitiveId => self.first + own,
            GeometryInput::Invocation => self.first_invocation + invocation,
            GeometryInput::Corner(at) if u32::from(at) < corners => own * corners + u32::from(at),
            GeometryInput::Corner(_) => self.b.lit(0),
        }
    }
}

/// An index past the buffer's end is zero, as on the guest.
fn read_index<'a>(place: U32<'a>, assembly: Assembly, binder: &mut Binder) -> U32<'a> {
    let (b, bytes) = (place.builder, u32::from(assembly.index_bytes));
    let memory = binder.bind(BindingKind::Indices, false);
    let Memory::Buffer(slot) = memory else { unreachable!("a binding is a buffer") };
    let length = b.val::<u32>(b.emit(Op::BufferLength, Type::B32, &[Value::ZERO], slot.into()));
    let (at, part) = divide(place, 4 / bytes);
    let word = b.val::<u32>(b.load(Access::new(memory), Type::B32, at.lt(length), at));
    if bytes == 4 { word } else { word.field(part * (8 * bytes), 8 * bytes) }
}
