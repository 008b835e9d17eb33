//! How a draw's vertices make primitives, and how a mesh shader is dispatched for a draw.

use crate::Primitive;

/// Which vertices the primitives of a draw share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Joining {
    /// None.
    #[default]
    List,
    /// Each goes on from the one before it.
    Strip,
    /// All are triangles around the first vertex.
    Fan,
}

/// What a draw gives to a geometry shader or an NGG program. The orders are Vulkan's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Assembly {
    /// The kind of primitive. A geometry shader looks at nothing else.
    pub primitive: Primitive,
    /// Which vertices they share.
    pub joining: Joining,
    /// The size of an index: 1, 2 or 4, or 0 in a draw without indices.
    pub index_bytes: u8,
}

impl Assembly {
    /// Primitives without indices.
    pub const fn new(primitive: Primitive, joining: Joining) -> Self {
        Self { primitive, joining, index_bytes: 0 }
    }

    /// How many more vertices each primitive after the first takes.
    pub const fn step(self) -> u32 {
        match (self.joining, self.primitive) {
            (Joining::List, primitive) => primitive.vertices(),
            (_, Primitive::TrianglesWithAdjacency) => 2,
            _ => 1,
        }
    }

    /// How many primitives these many vertices make.
    pub fn primitives(self, vertices: u32) -> u32 {
        vertices.checked_sub(self.primitive.vertices()).map_or(0, |rest| rest / self.step() + 1)
    }
}

/// How the workgroups of an NGG program's mesh shader divide a draw between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MeshDraw {
    /// The draws that the module was compiled for.
    pub assembly: Assembly,
    /// How many of a draw's primitives a workgroup takes.
    pub primitives_per_group: u32,
    /// Above 1, each instance of the geometry shader has a workgroup of its own.
    pub groups_per_primitive: u32,
}

impl MeshDraw {
    /// The workgroups along x, after which they go on along z. Every device has these many.
    pub const ROW: u32 = 65535;

    /// The counts for `vkCmdDrawMeshTasksEXT`, from a draw's count of vertices or indices.
    /// Workgroups beyond these do nothing.
    pub fn groups(&self, vertices: u32, instances: u32) -> [u32; 3] {
        let batches = self.assembly.primitives(vertices).div_ceil(self.primitives_per_group);
        let groups = batches.saturating_mul(self.groups_per_primitive);
        [groups.min(Self::ROW), instances, groups.div_ceil(Self::ROW)]
    }
}
