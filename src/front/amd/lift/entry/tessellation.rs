//! The entry state of local, hull and domain programs.
//!
//! Each patch is the only one of its group, and the rings start at their places in
//! [`PatchMemory`].

use super::{geometry, invalid, lds_words};
use crate::front::amd::isa::Sgpr;
use crate::front::amd::lift::{Lifter, unsupported};
use crate::ir::{
    BuiltIn, GeometryModes, Modes, Op, PatchMemory, Setup, Tessellation, U32, VertexInput,
};
use crate::{DomainState, Error, HullState, Isa, NggState, Program, VertexState};

const MAX_POINTS: u32 = 32;
/// What a geometry half is launched with. Of a line or a point, the last vertex is repeated.
const INPUT_VERTICES: u32 = 3;

fn with_all_lds(modes: Modes, threads: u32) -> Setup {
    let shared_words = PatchMemory::OFF_CHIP / 4;
    Setup { modes, group_size: [threads, 1, 1], shared_words, ..Setup::default() }
}

pub fn local_setup(vertex: Setup) -> Setup {
    with_all_lds(vertex.modes, 1)
}

pub fn hull_setup(isa: Isa, state: &HullState) -> Result<Setup, Error> {
    let HullState { input_points, output_points, .. } = *state;
    let mut counts = [input_points, output_points].into_iter();
    if let Some(points) = counts.find(|points| !(1..=MAX_POINTS).contains(points)) {
        return Err(invalid(format!("a patch has 1 to {MAX_POINTS} control points, not {points}")));
    }
    if isa != Isa::Rdna2 && state.draw_words != <_>::default() {
        return Err(invalid(format!("on {isa}, only the local program has the bases of a draw")));
    }
    let threads = if isa == Isa::Rdna2 { input_points.max(output_points) } else { output_points };
    Ok(with_all_lds(Modes::Hull(Tessellation { input_points, ..<_>::default() }), threads))
}

pub fn domain_setup(program: &Program, state: &DomainState) -> Result<Setup, Error> {
    let alone = with_all_lds(Modes::Domain(<_>::default()), 1);
    if state.feeds_geometry && program.isa == Isa::Rdna2 {
        return Err(invalid("on rdna2, a geometry shader is a half of the domain program".into()));
    }
    let Some(ngg) = &state.ngg else { return Ok(alone) };
    if program.isa != Isa::Rdna2 {
        return Err(invalid(format!("{} has no NGG", program.isa)));
    }
    let setup = Setup { shared_words: lds_words(ngg.lds_bytes)?, ..alone };
    let Some(geometry) = &ngg.geometry else { return Ok(setup) };
    geometry::check(geometry, geometry::MAX_EMITTED)?;
    let (max_vertices, lanes) = (geometry.max_vertices, program.wave_size.lanes());
    if max_vertices > lanes {
        return Err(unsupported(format!(
            "after a domain program, a geometry shader emits one wave of vertices at most: \
             {lanes}, not {max_vertices}"
        )));
    }
    let (output, invocations) = (geometry.output, geometry.instances);
    let modes = GeometryModes { output, max_vertices, invocations, ..<_>::default() };
    let threads = max_vertices.max(INPUT_VERTICES);
    Ok(Setup { modes: Modes::Geometry(modes), group_size: [threads, 1, 1], ..setup })
}

impl<'b> Lifter<'b> {
    fn fill_vgprs(&mut self, first: u8, values: &[U32<'b>]) {
        self.set_entry_vgprs((first..).zip(values.iter().copied()));
    }

    /// `GS_ALLOC_REQ` in a domain program. A geometry half emits each primitive that it exports.
    /// Without one, the wave has a single vertex, and so cannot judge a primitive.
    pub(in crate::front::amd::lift) fn allocate_tessellated(
        &self,
        ngg: &NggState,
    ) -> Result<(), Error> {
        if ngg.geometry.is_some() || self.sgpr(Sgpr::M0).constant() == Some(1 << 12 | 1) {
            return Ok(());
        }
        Err(unsupported("a domain program without a geometry half cannot cull its primitives"))
    }

    fn tagged(&self, constant: u32) -> U32<'b> {
        self.b.input(Op::Tagged, constant.into())
    }

    /// It starts like a vertex program, except that v1 is the vertex's index in its group, and
    /// v2 has the first step rate.
    pub(super) fn enter_local(&mut self, state: &VertexState) {
        self.enter_vertex(state);
        self.fill_vgprs(1, &[self.tagged(0)]);
        if state.vgpr_comp_cnt >= 2 {
            self.fill_vgprs(
                2,
                &[self.b.input(Op::VertexInput, VertexInput::Stepped0.to_immediate())],
            );
        }
    }

    pub(super) fn enter_hull(&mut self, state: &HullState, first_system: Sgpr) {
        let (b, lane) = (self.b, self.lane_id());
        self.fill_vgprs(0, &[b.read_built_in(BuiltIn::PrimitiveId, 0), (lane & 31) << 8]);
        let [off_chip, factors] =
            [PatchMemory::OFF_CHIP, PatchMemory::FACTORS].map(|base| self.tagged(base));
        if self.program.isa == Isa::Rdna2 {
            let id = |input: VertexInput| b.input(Op::VertexInput, input.to_immediate());
            self.fill_vgprs(2, &[id(VertexInput::Vertex), lane]);
            self.fill_vgprs(5, &[id(VertexInput::Instance)]);
            self.set_sgpr(Sgpr(2), off_chip);
            self.set_sgpr(Sgpr(3), b.lit(state.input_points | state.output_points << 8 | 1 << 28));
            self.set_sgpr(Sgpr(4), factors);
        } else {
            let bases = state.off_chip.then_some(off_chip).into_iter().chain([factors]);
            for (base, register) in bases.zip(first_system.0..) {
                self.set_sgpr(Sgpr(register), base);
            }
        }
        self.set_mask(Sgpr::EXEC, self.launched());
    }

    pub(super) fn enter_domain(&mut self, state: &DomainState, first_system: Sgpr) {
        let b = self.b;
        let [u, v] = [0, 1].map(|axis| b.read_built_in(BuiltIn::TessCoord, axis));
        let patch = b.read_built_in(BuiltIn::PrimitiveId, 0);
        self.fill_vgprs(if state.ngg.is_some() { 5 } else { 0 }, &[u, v, b.lit(0), patch]);
        let off_chip = self.tagged(PatchMemory::OFF_CHIP);
        if let Some(ngg) = &state.ngg {
            self.set_sgpr(Sgpr(4), off_chip);
            self.enter_one_primitive(ngg, patch);
        } else if state.off_chip {
            // In the vertex stage it follows the registers of stream-out, of which there is one
            // even if that is off.
            let before = match state.feeds_geometry {
                true => 0,
                false => self.program.stream_out.system_sgprs().max(1),
            };
            self.set_sgpr(first_system.dword(before), off_chip);
        }
        self.set_mask(Sgpr::EXEC, self.launched());
    }

    /// With a geometry shader, the group counts the vertices and primitives that may come out.
    fn enter_one_primitive(&mut self, ngg: &NggState, patch: U32<'b>) {
        let b = self.b;
        let (mut in_wave, mut in_group) = (1, 1);
        if let Some(geometry) = &ngg.geometry {
            (in_wave, in_group) = (INPUT_VERTICES, geometry.max_vertices);
            let offsets = [1 << 16, 2].map(|index| b.lit(ngg.item_size.wrapping_mul(index)));
            self.fill_vgprs(0, &offsets);
            self.fill_vgprs(2, &[patch, b.read_built_in(BuiltIn::InvocationId, 0)]);
        }
        self.set_sgpr(Sgpr(2), b.lit(in_group << 12 | in_group << 22));
        self.set_sgpr(Sgpr(3), b.lit(in_wave | 1 << 8 | 1 << 28));
    }
}
