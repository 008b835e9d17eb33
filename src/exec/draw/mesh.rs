//! Turns a request's draw into the dispatch of an NGG program's mesh shader.

use crate::request::draw::Draw;
use crate::{MeshDraw, Module};

/// What a host binds and dispatches in place of a draw.
pub struct MeshCall {
    /// A `VkDrawIndirectCommand` or a `VkDrawIndexedIndirectCommand`.
    pub command: Vec<u32>,
    pub indices: Vec<u32>,
    pub groups: [u32; 3],
}

impl MeshCall {
    /// Gives nothing unless one of the modules is from an NGG program.
    pub fn new(draw: &Draw, modules: &[Module]) -> Result<Option<Self>, String> {
        let Some(mesh) = modules.iter().find_map(Module::mesh_draw) else { return Ok(None) };
        if draw.primitive_restart {
            return Err("a mesh shader cannot restart a strip; draw a list".into());
        }
        Ok(Some(Self::of(draw, mesh)))
    }

    fn of(draw: &Draw, mesh: MeshDraw) -> Self {
        let listed = Some(draw.indices.len() as u32).filter(|&count| count > 0);
        let vertices = draw.vertices.or(listed).unwrap_or(mesh.assembly.primitive.vertices());
        let mut command = vec![vertices, draw.instances];
        command.extend(listed.map(|_| 0));
        command.extend([draw.base_vertex as u32, draw.base_instance]);
        let bytes = usize::from(mesh.assembly.index_bytes.max(1));
        let pack = |indices: &[u32]| {
            let mask = u32::MAX >> (32 - 8 * bytes);
            indices
                .iter()
                .zip((0..).step_by(8 * bytes))
                .map(|(index, at)| (index & mask) << at)
                .sum()
        };
        let indices = draw.indices.chunks(4 / bytes).map(pack).collect();
        Self { command, indices, groups: mesh.groups(vertices, draw.instances) }
    }
}
