//! The entry state of a PS4 geometry program, and of a group of NGG waves.

use super::{invalid, lds_words};
use crate::front::amd::isa::Sgpr;
use crate::front::amd::lift::Lifter;
use crate::ir::{
    GeometryInput, GeometryModes, GroupSize, Modes, Op, Primitive, Setup, U32, VertexInput,
};
use crate::{Error, GeometryState, Isa, NggState};

pub const MAX_EMITTED: u32 = 1024;
/// `VGT_GS_INSTANCE_CNT.CNT` has seven bits.
const MAX_INSTANCES: u32 = 127;

pub fn check(state: &GeometryState, most_vertices: u32) -> Result<(), Error> {
    let GeometryState { output, max_vertices, instances } = *state;
    Err(invalid(
        if !matches!(output, Primitive::Points | Primitive::Lines | Primitive::Triangles) {
            "a geometry shader emits points, lines or triangles".to_owned()
        } else if !(1..=most_vertices).contains(&max_vertices) {
            format!("a geometry shader emits 1 to {most_vertices} vertices, not {max_vertices}")
        } else if !(1..=MAX_INSTANCES).contains(&instances) {
            format!("a geometry shader has 1 to {MAX_INSTANCES} instances, not {instances}")
        } else {
            return Ok(());
        },
    ))
}

/// The input primitive is the pipeline's, and so is left to lowering.
pub fn setup(state: &GeometryState) -> Result<Setup, Error> {
    check(state, MAX_EMITTED)?;
    let GeometryState { output, max_vertices, instances: invocations } = *state;
    let modes = GeometryModes { output, max_vertices, invocations, ..GeometryModes::default() };
    Ok(Setup { modes: Modes::Geometry(modes), group_size: [1; 3], ..Setup::default() })
}

/// The largest group that there is. Lowering picks a size for the pipeline and the host.
pub fn ngg_setup(state: &NggState, isa: Isa) -> Result<Setup, Error> {
    const MOST: u32 = NggState::MAX_THREADS;
    state.geometry.iter().try_for_each(|geometry| check(geometry, MOST))?;
    let NggState { group_vertices, group_primitives, item_size, .. } = *state;
    Err(invalid(if isa != Isa::Rdna2 {
        format!("{isa} has no NGG programs")
    } else if [group_vertices, group_primitives].iter().any(|count| !(1..=MOST).contains(count)) {
        format!(
            "an NGG group has 1 to {MOST} vertices and primitives, not {group_vertices} and \
             {group_primitives}"
        )
    } else if item_size.saturating_mul(group_vertices - 1) > 0xffff {
        format!("{group_vertices} vertices of size {item_size} need offsets of more than 16 bits")
    } else {
        return Ok(Setup {
            modes: Modes::Mesh(<_>::default()),
            group_size: [MOST, 1, 1],
            shared_words: lds_words(state.lds_bytes)?,
            ..Setup::default()
        });
    }))
}

impl<'b> Lifter<'b> {
    fn geometry_input(&self, input: GeometryInput) -> U32<'b> {
        self.b.input(Op::GeometryInput, input.to_immediate())
    }

    /// Vertex n was lane n of the first export wave, and every ring offset is zero. That is also
    /// all that a copy shader needs, since it reads the first vertex.
    pub(super) fn enter_geometry(&mut self, state: &GeometryState) {
        self.set_mask(Sgpr::EXEC, self.launched());
        if self.is_copy_shader() {
            return;
        }
        let place = |vertex: u32| self.b.lit(vertex);
        self.set_entry_vgprs([
            (1, place(1)),
            (2, self.geometry_input(GeometryInput::PrimitiveId)),
            (3, place(2)),
            (4, place(3)),
            (5, place(4)),
            (6, place(5)),
            (7, self.geometry_input(GeometryInput::Invocation)),
        ]);
        self.open_ring(state);
    }

    /// Every lane is on. The program makes its own masks, from the counts in s3.
    pub(super) fn enter_ngg_group(&mut self, state: &NggState) {
        let (b, lanes) = (self.b, self.program.wave_size.lanes());
        let [vertices, primitives, waves] =
            [GroupSize::Vertices, GroupSize::Primitives, GroupSize::Waves]
                .map(|size| b.input::<u32>(Op::GroupSize, size as u64));
        // With a geometry shader, s2 counts the vertices that it may emit, in both fields.
        let emitted = state.geometry.as_ref().map(|geometry| primitives * geometry.max_vertices);
        let group = emitted.unwrap_or(vertices) << 12 | emitted.unwrap_or(primitives) << 22;
        self.set_sgpr(Sgpr(2), group);
        let wave = b.input::<u32>(Op::WaveIndex, 0);
        let own = |count: U32<'b>| (count.max(wave * lanes) - wave * lanes).min(lanes);
        self.set_sgpr(Sgpr(3), own(vertices) | own(primitives) << 8 | wave << 24 | waves << 28);

        let offset = |corner| self.geometry_input(GeometryInput::Corner(corner)) * state.item_size;
        let pair = |first: u8| offset(first).with_field(offset(first + 1), 16, 16);
        let id = |input: VertexInput| b.input::<u32>(Op::VertexInput, input as u64);
        self.set_entry_vgprs([
            (0, pair(0)),
            (1, pair(2)),
            (2, self.geometry_input(GeometryInput::PrimitiveId)),
            (3, self.geometry_input(GeometryInput::Invocation)),
            (4, pair(4)),
            (5, id(VertexInput::Vertex)),
            (8, id(VertexInput::Instance)),
        ]);
        self.set_mask(Sgpr::EXEC, b.lit(true));
    }

    /// `GS_ALLOC_REQ`, from a group that may make any primitives.
    pub(in crate::front::amd::lift) fn allocate_outputs(&self) {
        let request = self.sgpr(Sgpr::M0);
        self.b.op(Op::SetMeshCounts, &[request.field(0, 11).value, request.field(12, 11).value]);
    }
}
