//! The structures that a hull, domain or geometry shader takes and gives, as a plain function.

use naga::{BinaryOperator, Block, Expression, FunctionArgument, Scalar, Statement, StructMember};

use super::types::{member, scalar_of};
use super::varyings::snake_case;
use super::{Expr, Result, Ty, Writer, check_limit};
use crate::ir::{BuiltIn, Modes, Op, Place, Value, Varying};

/// Direct3D's limits.
const MAX_VERTICES: u32 = 1024;
const STREAMS: usize = 4;

/// A structure with a member for each built-in, after `locations`: rows of four floats' bits.
#[derive(Clone, Default)]
struct Record {
    /// The built-in of each member. `locations` has none.
    members: Vec<Option<BuiltIn>>,
}

/// The input or the output. If it has vertices, they come first.
#[derive(Clone, Default)]
struct Side {
    vertex: Record,
    vertices: Option<u32>,
    rest: Record,
}

#[derive(Clone)]
pub struct Records {
    input: Side,
    output: Side,
    argument: Expr,
    /// The type of the result, and a pointer to it.
    pub result: (Ty, Expr),
    /// In a geometry shader: pointers to the vertex that is being made, and to whether each stream
    /// has a strip open.
    pending: Option<(Expr, Expr)>,
}

impl Record {
    fn index_of(&self, varying: &Varying) -> u32 {
        let wanted = if let Place::BuiltIn(which) = varying.place { Some(which) } else { None };
        self.members.iter().take_while(|&&member| member != wanted).count() as u32
    }
}

impl Writer<'_> {
    pub(super) fn declare_records(&mut self, stage: &str) -> Result {
        let (modes, varyings) = (self.func.setup.modes, &self.func.varyings);
        let is_hull = matches!(modes, Modes::Hull(_));
        let inputs = varyings.inputs.iter().filter(|it| !(is_hull && it.is(BuiltIn::InvocationId)));
        let (of_vertex, others): (Vec<_>, Vec<_>) = inputs.partition(|it| it.belongs_to_vertex());
        let count = of_vertex.first().and_then(|it| it.input_length(&modes));
        let (input, ty, _) =
            self.side(&format!("{stage}Input"), count, &of_vertex, &others, [vec![], vec![]]);
        self.function.arguments.push(FunctionArgument {
            name: Some("input".into()),
            ty,
            binding: None,
        });
        let argument = self.add(Expression::FunctionArgument(0));

        let (word, truth) = (self.vector_type(Scalar::U32, 1), self.vector_type(Scalar::BOOL, 1));
        let (count, extras) = match modes {
            Modes::Hull(modes) => (Some(modes.output_points), [vec![], vec![]]),
            Modes::Geometry(modes) => {
                let of_vertex =
                    vec![member("stream", word, None), member("continues_strip", word, None)];
                (Some(modes.max_vertices), [of_vertex, vec![member("count", word, None)]])
            }
            _ => (None, [vec![], vec![]]),
        };
        check_limit("vertices", count.unwrap_or(0).into(), MAX_VERTICES)?;
        let (of_vertex, others): (Vec<_>, Vec<_>) =
            varyings.outputs.iter().partition(|it| is_of_output_vertex(it, modes));
        let count = count.filter(|_| !is_hull || !of_vertex.is_empty());
        let (output, ty, vertex) =
            self.side(&format!("{stage}Output"), count, &of_vertex, &others, extras);
        let result = (ty, self.local("output", ty, None));
        let pending = vertex.filter(|_| !is_hull).map(|vertex| {
            let streams = self.array_type(truth, Some(STREAMS as u32));
            (self.local("vertex", vertex, None), self.local("has_strip", streams, None))
        });
        self.ports.records = Some(Records { input, output, argument, result, pending });
        Ok(())
    }

    /// Gives the types of the whole and of a vertex too. `extras` are further members of a vertex
    /// and of the whole.
    fn side(
        &mut self,
        name: &str,
        vertices: Option<u32>,
        of_vertex: &[&Varying],
        others: &[&Varying],
        [vertex_extras, extras]: [Vec<StructMember>; 2],
    ) -> (Side, Ty, Option<Ty>) {
        let (mut side, mut members) = (Side { vertices, ..Side::default() }, Vec::new());
        let vertex = vertices.map(|_| {
            let mut fields = Vec::new();
            side.vertex = self.record(of_vertex, &mut fields);
            let vertex =
                self.struct_type(format!("{name}Vertex"), [fields, vertex_extras].concat());
            members.push(member("vertices", self.array_type(vertex, vertices), None));
            vertex
        });
        side.rest = self.record(others, &mut members);
        members.extend(extras);
        if members.is_empty() {
            members.push(member("unused", self.vector_type(Scalar::U32, 1), None));
        }
        (side, self.struct_type(name.into(), members), vertex)
    }

    fn record(&mut self, varyings: &[&Varying], members: &mut Vec<StructMember>) -> Record {
        let mut record = Record::default();
        let ends = varyings.iter().filter_map(|it| match it.place {
            Place::Location(location) => Some(location + 1),
            Place::BuiltIn(_) => None,
        });
        if let Some(rows) = ends.max() {
            let row = self.vector_type(Scalar::F32, 4);
            members.push(member("locations", self.array_type(row, Some(rows)), None));
            record.members.push(None);
        }
        for varying in varyings {
            if let Place::BuiltIn(which) = varying.place
                && !record.members.contains(&Some(which))
            {
                members.push(member(
                    &snake_case(which),
                    self.built_in_type(which, varying.components),
                    None,
                ));
                record.members.push(Some(which));
            }
        }
        record
    }

    fn records(&self) -> &Records {
        self.ports.records.as_ref().expect("only a plain function asks")
    }

    pub(super) fn input_of_record(
        &mut self,
        varying: &Varying,
        vertex: Value,
        component: u8,
    ) -> (Expr, Scalar) {
        let Records { input, argument, .. } = self.records();
        let (holder, index) = self.holder(
            &input.clone(),
            *argument,
            varying,
            varying.belongs_to_vertex().then_some(vertex),
        );
        self.field(holder, index, varying, component)
    }

    pub(super) fn output_of_record(
        &mut self,
        varying: &Varying,
        vertex: Value,
        component: u8,
    ) -> (Expr, Scalar) {
        let Records { output, result, pending, .. } = self.records();
        let vertex = is_of_output_vertex(varying, self.func.setup.modes).then_some(vertex);
        let (holder, index) = match pending {
            Some((pending, _)) => (*pending, output.vertex.index_of(varying)),
            None => self.holder(&output.clone(), result.1, varying, vertex),
        };
        self.field(holder, index, varying, component)
    }

    /// The structure that has a varying, and the number of its member.
    fn holder(
        &mut self,
        side: &Side,
        whole: Expr,
        varying: &Varying,
        vertex: Option<Value>,
    ) -> (Expr, u32) {
        let Some(vertex) = vertex else {
            return (whole, u32::from(side.vertices.is_some()) + side.rest.index_of(varying));
        };
        let vertices = self.part(whole, 0);
        (self.element(vertices, vertex, 0, side.vertices), side.vertex.index_of(varying))
    }

    fn field(
        &mut self,
        holder: Expr,
        index: u32,
        varying: &Varying,
        component: u8,
    ) -> (Expr, Scalar) {
        let member = self.part(holder, index);
        let (whole, scalar) = match varying.place {
            Place::Location(location) => (self.part(member, location), Scalar::F32),
            Place::BuiltIn(which) => (member, scalar_of(which.shape().0)),
        };
        (self.component_of(whole, varying, component), scalar)
    }

    /// Emits a vertex if there is room for it, or ends a strip.
    pub(super) fn on_stream(&mut self, op: Op, stream: u32) {
        let Records { output, result, pending, .. } = self.records().clone();
        let (vertex, streams) = pending.expect("only a geometry shader has streams");
        let has_strip = self.part(streams, stream);
        if op == Op::EmitVertex {
            let (counter, most) = (self.part(result.1, 1), self.word(output.vertices.unwrap_or(0)));
            let index = self.read(counter);
            let condition = self.binary(BinaryOperator::Less, index, most);
            let (accept, ()) = self.nested(|writer| {
                let expr = writer.read(has_strip);
                let marks =
                    [writer.word(stream), writer.add(Expression::As { expr, target: Scalar::U32 })];
                for (member, mark) in (output.vertex.members.len() as u32..).zip(marks) {
                    let pointer = writer.part(vertex, member);
                    writer.assign(pointer, mark);
                }
                let (base, finished, one) =
                    (writer.part(result.1, 0), writer.read(vertex), writer.word(1));
                let place = writer.add(Expression::Access { base, index });
                writer.assign(place, finished);
                let next = writer.binary(BinaryOperator::Add, index, one);
                writer.assign(counter, next);
            });
            self.block.push(Statement::If { condition, accept, reject: Block::new() });
        }
        let is_open = self.int(Value::from_bool(op == Op::EmitVertex));
        self.assign(has_strip, is_open);
    }
}

fn is_of_output_vertex(varying: &Varying, modes: Modes) -> bool {
    matches!(modes, Modes::Geometry(_)) || varying.output_length(&modes).is_some()
}
