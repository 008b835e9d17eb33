//! The face and the coordinates of a cube map lookup.

use crate::ir::{Bool, F32};

/// A direction, and the face of a cube that it points at. Ties go to z, and then to y.
pub struct Cube<'b> {
    direction: [F32<'b>; 3],
    z_is_major: Bool<'b>,
    y_is_major: Bool<'b>,
}

impl<'b> Cube<'b> {
    pub fn new(x: F32<'b>, y: F32<'b>, z: F32<'b>) -> Self {
        let z_is_major = z.abs().ge(x.abs()) & z.abs().ge(y.abs());
        Self { direction: [x, y, z], z_is_major, y_is_major: y.abs().ge(x.abs()) }
    }

    /// Picks from the values for the positive and the negative face of each axis.
    fn by_face(&self, faces: [[F32<'b>; 2]; 3]) -> F32<'b> {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let [positive, negative] = faces[axis];
            self.direction[axis].lt(0.0).select(negative, positive)
        });
        self.z_is_major.select(z, self.y_is_major.select(y, x))
    }

    pub fn face(&self) -> F32<'b> {
        let ids = [[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]];
        self.by_face(ids.map(|pair| pair.map(|id| self.direction[0].number(id))))
    }

    pub fn s(&self) -> F32<'b> {
        let [x, _, z] = self.direction;
        self.by_face([[-z, z], [x, x], [x, -x]])
    }

    pub fn t(&self) -> F32<'b> {
        let [_, y, z] = self.direction;
        self.by_face([[-y, -y], [z, -z], [-y, -y]])
    }

    pub fn twice_major_axis(&self) -> F32<'b> {
        self.by_face(self.direction.map(|axis| [axis; 2])) * 2.0
    }
}
