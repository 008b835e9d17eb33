//! Draws rectangle and quad lists, with a geometry shader that makes two triangles of each.

use crate::ir::{
    Bool, Builder, BuiltIn, F32, Function, GeometryModes, Modes, Place, Primitive, Setup, U32,
    Varying,
};
use crate::{Error, ErrorKind, NumericClass, Phase, PrimitiveList};

const LOCATIONS: u32 = 32;

/// An output of the vertex shader, and what the geometry shader makes of it.
struct Link {
    carrier: Varying,
    output: Varying,
}

/// The geometry shader to follow `vertex`, which hands it what only the last stage may write.
pub fn geometry_shader(vertex: &mut Function, list: PrimitiveList) -> Result<Function, Error> {
    let links = hand_over(&mut vertex.varyings.outputs)?;
    let input = match list {
        PrimitiveList::Rectangles => Primitive::Triangles,
        PrimitiveList::Quads => Primitive::LinesWithAdjacency,
    };
    let modes =
        GeometryModes { input, output: Primitive::Triangles, max_vertices: 6, invocations: 1 };
    let b = Builder::new(Setup { modes: Modes::Geometry(modes), ..Setup::default() }, 256);
    let always = b.lit(true);
    let corners = |varying: &Varying, component| {
        let declared = b.declare_input(Varying { invariant: false, ..varying.clone() });
        [0, 1, 2, 3].map(|at: u32| {
            b.read_input_of(declared, component, b.lit(at.min(input.vertices() - 1)))
        })
    };
    let rectangle = (list == PrimitiveList::Rectangles)
        .then(|| Rectangle::new(|axis| corners(&Varying::built_in(BuiltIn::Position), axis)));

    for index in 0..6 {
        for Link { carrier, output } in &links {
            for component in 0..output.components {
                let given = corners(carrier, component);
                let word = match (&rectangle, index) {
                    _ if output.is_of_primitive() => given[0],
                    (Some(rectangle), 3..) => rectangle.other_half(given)[index - 3],
                    _ => given[[0, 1, 2, 0, 2, 3][index]],
                };
                b.write_output(b.declare_output(output.clone()), component, always, word.value);
            }
        }
        b.emit_vertex(always, 0);
        if index == 2 {
            b.end_primitive(always, 0);
        }
    }
    Ok(b.finish())
}

impl Varying {
    fn is_of_primitive(&self) -> bool {
        self.is(BuiltIn::Layer) || self.is(BuiltIn::ViewportIndex)
    }
}

/// Moves the layer and the viewport to free locations, and stream-out to the next stage.
fn hand_over(outputs: &mut [Varying]) -> Result<Vec<Link>, Error> {
    let taken: Vec<_> = outputs.iter().map(|output| output.place).collect();
    let mut free = (0..LOCATIONS).filter(|&at| !taken.contains(&Place::Location(at)));
    let mut links = Vec::new();
    for carrier in outputs.iter_mut().filter(|output| !output.is(BuiltIn::PointSize)) {
        let output = carrier.clone();
        carrier.capture = None;
        if output.is_of_primitive() {
            let reason = "no location is left to hand the layer or the viewport on";
            let at =
                free.next().ok_or_else(|| Error::new(ErrorKind::Limit, Phase::Compile, reason))?;
            *carrier = Varying::location(at, NumericClass::Uint, 1);
        }
        links.push(Link { carrier: carrier.clone(), output });
    }
    Ok(links)
}

/// Says which of three corners has the right angle.
struct Rectangle<'b> {
    is_first: Bool<'b>,
    is_second: Bool<'b>,
}

impl<'b> Rectangle<'b> {
    /// It is the corner whose sides have the least dot product.
    fn new(position: impl Fn(u8) -> [U32<'b>; 4]) -> Self {
        let [x, y, w] = [0, 1, 3].map(|axis| position(axis).map(U32::cast::<f32>));
        let [x, y] = [x, y].map(|axis| [0, 1, 2].map(|at| axis[at].divided_by(w[at])));
        let [first, second, third] = [0, 1, 2].map(|at| {
            let along = |axis: [F32<'b>; 3]| {
                (axis[(at + 1) % 3] - axis[at]) * (axis[(at + 2) % 3] - axis[at])
            };
            (along(x) + along(y)).abs()
        });
        Self { is_first: first.lt(second.min(third)), is_second: second.lt(third) }
    }

    /// A word's values in the second triangle, which winds like the first.
    fn other_half(&self, given: [U32<'b>; 4]) -> [U32<'b>; 3] {
        let [corner, next, last] = [0, 1, 2].map(|step| {
            let later = self.is_second.select::<u32>(given[(step + 1) % 3], given[(step + 2) % 3]);
            self.is_first.select::<u32>(given[step], later).cast::<f32>()
        });
        // An edge along an axis must stay on it exactly.
        let sum = corner.eq(next).select::<f32>(last, next + (last - corner));
        [next, sum, last].map(F32::cast)
    }
}
