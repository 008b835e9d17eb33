//! Sizes a mesh workgroup for the pipeline's primitives, within the guest's limits and the host's.

use crate::ir::{MeshModes, Modes, Setup};
use crate::passes::stages::invalid;
use crate::{Assembly, Error, Joining, MeshDraw, NggState, Options, Primitive, Shader, StageState};

/// Each primitive of a group has vertices of its own, so a group needs no search for shared ones.
#[derive(Clone, Copy)]
pub struct Shape {
    pub draw: MeshDraw,
    /// The instances of the geometry shader that one group runs for each primitive.
    pub instances: u32,
    pub modes: MeshModes,
    pub setup: Setup,
}

impl Shape {
    /// Gives nothing for a shader that is not a group of NGG waves.
    pub fn of(shader: &Shader, options: &Options) -> Result<Option<Self>, Error> {
        let StageState::Mesh(state) = &shader.source.state else { return Ok(None) };
        Self::new(state, shader.func.setup, options).map(Some)
    }

    fn new(state: &NggState, lifted: Setup, options: &Options) -> Result<Self, Error> {
        let (assembly, host) = (options.pipeline.assembly, &options.target.graphics);
        check(state, assembly)?;
        let corners = assembly.primitive.vertices();
        let limit = (NggState::MAX_THREADS.min(host.max_mesh_invocations))
            .min(host.max_mesh_vertices.min(host.max_mesh_primitives));
        let geometry = state.geometry.as_ref();
        let (emitted, all) = geometry.map_or((1, 1), |it| (it.max_vertices, it.instances));
        let instances = if emitted * all <= limit { all } else { 1 };
        let most = if instances == all { state.group_primitives } else { 1 };
        let threads_each = corners.max(emitted * instances);
        let primitives = most.min(state.group_vertices / corners).min(limit / threads_each).max(1);

        let max_primitives = primitives * instances * emitted;
        let modes = MeshModes {
            output: geometry.map_or(assembly.primitive, |it| it.output),
            max_vertices: if geometry.is_some() { max_primitives } else { primitives * corners },
            max_primitives,
        };
        // Whole subgroups, so that every invocation gets to the end, where the counts are set.
        let unit = lifted.lanes.max(options.target.subgroup_size.min(128));
        let setup = Setup {
            modes: Modes::Mesh(modes),
            group_size: [(primitives * threads_each).next_multiple_of(unit), 1, 1],
            // The end needs a word for each vertex, once the guest is done, and one for the counts.
            shared_words: lifted.shared_words.max(modes.max_vertices) + 1,
            ..lifted
        };
        let groups_per_primitive = all / instances;
        let draw = MeshDraw { assembly, primitives_per_group: primitives, groups_per_primitive };
        Ok(Self { draw, instances, modes, setup })
    }
}

fn check(state: &NggState, assembly: Assembly) -> Result<(), Error> {
    let Assembly { primitive, joining, index_bytes } = assembly;
    Err(invalid(if !matches!(index_bytes, 0 | 1 | 2 | 4) {
        format!("an index has 1, 2 or 4 bytes, not {index_bytes}")
    } else if joining == Joining::Fan && primitive != Primitive::Triangles {
        "only triangles make a fan".to_owned()
    } else if primitive.vertices() > 3 && state.geometry.is_none() {
        "primitives with adjacency need a geometry shader".to_owned()
    } else if primitive.vertices() > state.group_vertices {
        format!("a group of {} vertices cannot hold one primitive", state.group_vertices)
    } else {
        return Ok(());
    }))
}
