//! Fits a request's draw to the modules of a pipeline, through the public API alone.

mod attributes;
mod mesh;
mod neighbours;
#[cfg(test)]
mod tests;

pub use attributes::guest_attribute;
pub use mesh::MeshCall;
pub use neighbours::missing_stage;

use crate::request::draw::{Draw, Topology};
use crate::request::{Frame, Surface};
use crate::{BuiltIn, Modes, Module, NumericClass, Place, Primitive, Stage, Varying};

/// The order of the stages in a pipeline.
const ORDER: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Mesh, Stage::Pixel];

/// The index that ends a strip.
pub const RESTART: u32 = u32::MAX;

/// A stage's place in a pipeline. A guest's programs come where their modules will.
pub fn rank(stage: Stage) -> usize {
    ORDER.iter().position(|&other| other == stage).unwrap_or(0)
}

/// The entries of a table that are in use at locations, with those.
pub fn located(table: &[Varying]) -> impl Iterator<Item = (u32, &Varying)> {
    table.iter().filter(|varying| varying.live).filter_map(|varying| match varying.place {
        Place::Location(location) => Some((location, varying)),
        Place::BuiltIn(_) => None,
    })
}

/// A bit for each component of its location that an entry takes.
fn component_mask(varying: &Varying) -> u8 {
    ((1 << varying.components) - 1) << varying.first_component
}

/// A whole pipeline, and how it is drawn. What Vulkan leaves undefined has been refused.
pub struct Drawing<'a> {
    pub draw: &'a Draw,
    /// In pipeline order.
    pub modules: &'a [&'a Module],
    pub topology: Topology,
    pub patch_size: u32,
    pub vertices: u32,
}

impl<'a> Drawing<'a> {
    /// Adds the targets that the pixel shader writes to `frame`.
    pub fn new(
        draw: &'a Draw,
        modules: &'a [&'a Module],
        frame: &mut Frame,
    ) -> Result<Self, String> {
        check_order(modules)?;
        let (usual, count) = match modules.get(1).map(|module| module.modes()) {
            Some(Modes::Hull(modes)) => {
                (Topology::PatchList, draw.patch_size.unwrap_or(modes.input_points.max(1)))
            }
            Some(Modes::Geometry(modes)) => (list_of(modes.input), modes.input.vertices()),
            _ => (Topology::TriangleList, 3),
        };
        let listed = Some(draw.indices.len() as u32).filter(|&count| count > 0);
        let drawing = Self {
            draw,
            modules,
            topology: draw.topology.unwrap_or(usual),
            patch_size: count,
            vertices: draw.vertices.or(listed).unwrap_or(count),
        };
        drawing.check_topology(usual)?;
        modules.windows(2).try_for_each(|pair| check_interface(pair[0], pair[1]))?;
        for (location, output) in located(drawing.pixel_outputs()) {
            frame.add_target(draw, location, output.class);
        }
        frame.targets.iter().try_for_each(|surface| drawing.check_target(surface, frame))?;
        Ok(drawing)
    }

    pub fn module(&self, stage: Stage) -> Option<&'a Module> {
        self.modules.iter().copied().find(|module| module.stage() == stage)
    }

    fn pixel_outputs(&self) -> &'a [Varying] {
        self.module(Stage::Pixel).map_or(&[], Module::outputs)
    }

    /// The outputs of the last stage before rasterisation.
    pub fn vertex_outputs(&self) -> &'a [Varying] {
        let last = self.modules.iter().rfind(|module| module.stage() != Stage::Pixel);
        last.map_or(&[], |module| module.outputs())
    }

    /// Whether that stage writes a built-in.
    pub fn writes(&self, built_in: BuiltIn) -> bool {
        self.vertex_outputs().iter().any(|output| output.place == Place::BuiltIn(built_in))
    }

    /// The channels of a target that the draw changes: those that the shader has values for.
    pub fn write_mask(&self, index: u32) -> u8 {
        let written = located(self.pixel_outputs())
            .filter(|&(location, output)| (location, output.blend_index) == (index, 0))
            .fold(0, |mask, (_, output)| mask | component_mask(output));
        written & self.draw.target(index).write_mask
    }

    /// The index of each vertex of one instance, or none where a strip ends.
    pub fn indices(&self) -> impl Iterator<Item = Option<u32>> {
        (0..self.vertices).map(|at| {
            let index = self.draw.indices.get(at as usize).copied().unwrap_or(at);
            (index != RESTART || !self.draw.primitive_restart)
                .then(|| index.wrapping_add_signed(self.draw.base_vertex))
        })
    }

    fn check_topology(&self, usual: Topology) -> Result<(), String> {
        use Topology::*;
        let list = match self.topology {
            LineStrip => LineList,
            TriangleStrip | TriangleFan => TriangleList,
            LineStripWithAdjacency => LineListWithAdjacency,
            TriangleStripWithAdjacency => TriangleListWithAdjacency,
            _ if self.draw.primitive_restart => {
                return Err("`primitive_restart` needs a strip or a fan".into());
            }
            list => list,
        };
        let takes_any = self.modules.get(1).is_none_or(|next| next.stage() == Stage::Pixel);
        if list == usual || takes_any && list != PatchList {
            return Ok(());
        }
        Err(format!("the shaders cannot take the topology {:?}", self.topology))
    }

    fn check_target(&self, surface: &Surface, frame: &Frame) -> Result<(), String> {
        let (index, format) = (surface.index, surface.format.vulkan);
        let (target, class) = (self.draw.target(index), surface.format.bits.numeric_class());
        let mut outputs = located(self.pixel_outputs()).filter(|&(location, _)| location == index);
        let mut has_second = false;
        for (_, output) in &mut outputs {
            has_second |= output.blend_index == 1;
            if output.class != class {
                return Err(format!("target {index} is {format}, but the shader writes {output}"));
            }
        }
        if target.blends().is_some() && class != NumericClass::Float {
            return Err(format!("target {index} is {format}, which cannot be blended"));
        }
        if target.has_second_source() && !(has_second && frame.targets.len() == 1) {
            return Err("a dual-source blend needs one target, and two outputs to it".into());
        }
        Ok(())
    }

    /// Checks that the draw has the buffers that the shaders read and write.
    pub fn check_buffers(&self) -> Result<(), String> {
        let draw = self.draw;
        let last_vertex = self.indices().flatten().max();
        let last_instance =
            draw.instances.checked_sub(1).map(|last| draw.base_instance.saturating_add(last));
        for (location, input) in located(self.module(Stage::Vertex).map_or(&[], Module::inputs)) {
            let Some(attribute) = draw.attributes.iter().find(|it| it.location == location) else {
                return Err(format!("`attributes` has nothing for the input at {input}"));
            };
            let format = attribute.format;
            if format.bits.numeric_class() != input.class {
                return Err(format!("{} does not fit the input at {input}", format.vulkan));
            }
            let last = if attribute.per_instance { last_instance } else { last_vertex };
            let end = |last| {
                u64::from(last) * u64::from(attribute.stride())
                    + u64::from(format.bits.block_bytes())
            };
            if let Some(last) = last.filter(|&last| end(last) > 4 * attribute.words.len() as u64) {
                return Err(format!("the attribute at location {location} has no element {last}"));
            }
        }
        let mut captures = self.vertex_outputs().iter().filter_map(|output| output.capture);
        let is_bound = |buffer| draw.stream_out.get(buffer as usize).is_some_and(|it| it.len() > 0);
        match captures.find(|capture| !draw.stream_out.is_empty() && !is_bound(capture.buffer)) {
            Some(capture) => Err(format!("`stream_out` has no buffer {}", capture.buffer)),
            None => Ok(()),
        }
    }
}

fn list_of(primitive: Primitive) -> Topology {
    match primitive {
        Primitive::Points => Topology::PointList,
        Primitive::Lines => Topology::LineList,
        Primitive::Triangles => Topology::TriangleList,
        Primitive::LinesWithAdjacency => Topology::LineListWithAdjacency,
        Primitive::TrianglesWithAdjacency => Topology::TriangleListWithAdjacency,
    }
}

fn check_order(modules: &[&Module]) -> Result<(), String> {
    use Stage::*;
    let stages: Vec<_> = modules.iter().map(|module| module.stage()).collect();
    match stages.strip_suffix(&[Pixel]).unwrap_or(&stages) {
        [Mesh] | [Vertex] | [Vertex, Geometry] => Ok(()),
        [Vertex, Hull, Domain] | [Vertex, Hull, Domain, Geometry] => Ok(()),
        _ => {
            let names: Vec<_> = stages.iter().map(Stage::to_string).collect();
            Err(format!("these stages make no pipeline: {}", names.join(", ")))
        }
    }
}

/// Vulkan matches each input with an output that starts where it does, and is at least as wide.
fn check_interface(from: &Module, to: &Module) -> Result<(), String> {
    let key = |it: &Varying| (it.place, it.first_component, it.class, it.rate);
    let is_fed = |input: &Varying| {
        (from.outputs().iter())
            .any(|output| key(output) == key(input) && output.components >= input.components)
    };
    match located(to.inputs()).find(|(_, input)| !is_fed(input)) {
        Some((_, input)) => Err(format!(
            "the {} shader has no output for the {} shader's input at {input}",
            from.stage(),
            to.stage()
        )),
        None => Ok(()),
    }
}
