//! Draws triangles with a vertex shader and a pixel shader.
//!
//! All vertices are shaded first. Then each triangle is, in order, a subgroup of quads at a time.

use super::allocation::Allocation;
use super::fragments::{Face, Fragment, Fragments};
use super::invocations::{Components, Invocations, Source};
use super::lanes::Mask;
use super::memory::Memories;
use super::merger::Merger;
use super::raster::{Triangle, mix, sample_position};
use super::subgroup::Subgroup;
use super::{Fault, Interpreter, POISON, Workgroup};
use crate::exec::Dispatch;
use crate::exec::draw::Drawing;
use crate::exec::texels::{read_texel, unpack};
use crate::ir::{BuiltIn, Function, Modes, PixelModes, Place, Setup, Varying};
use crate::request::Frame;
use crate::request::draw::{Cull, FrontFace, Topology};
use crate::{Module, Stage};

/// The outputs of a vertex, by entry.
type Vertex = Vec<Components>;

impl Interpreter {
    /// Says what it cannot draw.
    pub fn check(&self, drawing: &Drawing) -> Result<(), String> {
        use Topology::{TriangleFan, TriangleList, TriangleStrip};
        let mut stages = drawing.modules.iter().map(|module| module.stage());
        let lacking = match stages.find(|stage| !matches!(stage, Stage::Vertex | Stage::Pixel)) {
            Some(stage) => format!("{stage} shaders"),
            None if !drawing.draw.stream_out.is_empty() => "stream-out".into(),
            None if matches!(drawing.topology, TriangleList | TriangleStrip | TriangleFan) => {
                return Ok(());
            }
            None => format!("the topology {:?}", drawing.topology),
        };
        Err(format!("the interpreter has no {lacking}; use `--on vulkan`"))
    }

    /// `funcs` are those of the drawing's modules, which has passed [`check`](Self::check).
    pub fn draw(
        &self,
        funcs: &[&Function],
        subgroup_size: u32,
        drawing: &Drawing,
        dispatch: &mut Dispatch,
        frame: &mut Frame,
    ) -> Result<(), Fault> {
        let mut session = Session { interpreter: self, subgroup_size, steps: 0, dispatch };
        let vertices =
            session.run(funcs[0], drawing.modules[0], |shader| shade_vertices(shader, drawing))?;
        let mut merger = Merger::new(drawing, frame);
        // Without a pixel shader, the tests still run.
        let setup = Setup { modes: Modes::Pixel(<_>::default()), ..Setup::default() };
        let empty = crate::ir::Builder::new(setup, 0).finish();
        let (func, module) = (funcs.get(1).copied(), drawing.modules[drawing.modules.len() - 1]);
        if drawing.writes(BuiltIn::Position) {
            session.run(func.unwrap_or(&empty), module, |shader| {
                let modes = match shader.func.setup.modes {
                    Modes::Pixel(modes) => modes,
                    _ => PixelModes::default(),
                };
                let per_sample = modes.per_sample || shader.func.live_varyings().is_per_sample();
                let early_tests = modes.early_tests;
                let mut painter =
                    Painter { drawing, shader, merger: &mut merger, per_sample, early_tests };
                for instance in vertices.chunks(drawing.vertices.max(1) as usize) {
                    for (id, corners) in (0..).zip(triangles(drawing.topology, instance)) {
                        painter.paint(id, corners)?;
                    }
                }
                Ok(())
            })?;
        }
        merger.resolve(frame);
        Ok(())
    }
}

/// Runs the stages in turn, each with its share of the bindings and push constants.
struct Session<'a> {
    interpreter: &'a Interpreter,
    subgroup_size: u32,
    steps: u64,
    dispatch: &'a mut Dispatch,
}

impl Session<'_> {
    fn run<R>(
        &mut self,
        func: &Function,
        module: &Module,
        work: impl FnOnce(&mut Shader) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let (allocation, size) = (Allocation::new(func), self.subgroup_size);
        let memories = Memories::new(
            self.dispatch,
            Setup { group_size: [size, 1, 1], ..func.setup },
            self.interpreter.is_robust,
        );
        let mut group = Workgroup::new(memories, [1; 3], self.interpreter.max_steps);
        group.steps = self.steps;
        let subgroup = Subgroup::new(func, &allocation, 0, size, false);
        let mut shader = Shader { func, size: size as usize, subgroup, group };
        let result = work(&mut shader);
        self.steps = shader.group.steps;
        // The next stage finds its own first, and the pointers already set.
        self.dispatch.bindings.rotate_left(module.bindings().len());
        self.dispatch.push_constants.rotate_left(module.constants().push_range().len() / 4);
        self.dispatch.pointers.clear();
        result
    }
}

/// A stage that is ready to run.
struct Shader<'a> {
    func: &'a Function,
    size: usize,
    subgroup: Subgroup<'a>,
    group: Workgroup<'a>,
}

impl Shader<'_> {
    /// Runs one subgroup. `first` names its first lane, for a fault.
    fn run(
        &mut self,
        (source, lanes): (Source, usize),
        helpers: Mask,
        first: impl FnOnce() -> String,
    ) -> Result<Invocations, Fault> {
        self.group.invocations = Invocations::new(self.func, source, lanes, helpers);
        self.subgroup.launch(lanes as u32);
        self.group.run(self.func, std::slice::from_mut(&mut self.subgroup)).map_err(
            |(value, reason)| {
                let (stage, offset) = (self.func.setup.modes.stage(), self.func.offset(value));
                Fault { stage, offset, place: format!("thread 0 is {}", first()), reason }
            },
        )?;
        Ok(std::mem::take(&mut self.group.invocations))
    }
}

/// The vertices of each instance in turn, with none where a strip ends.
fn shade_vertices(shader: &mut Shader, drawing: &Drawing) -> Result<Vec<Option<Vertex>>, Fault> {
    let draw = drawing.draw;
    let buffers: Vec<Vec<u32>> =
        draw.attributes.iter().map(|it| it.words.iter().collect()).collect();
    let fetch = |input: &Varying, vertex: u32, instance: u32| {
        let mut components = [0; 8];
        match input.place {
            _ if !input.live => {}
            Place::BuiltIn(BuiltIn::VertexIndex) => components[0] = vertex,
            Place::BuiltIn(BuiltIn::InstanceIndex) => components[0] = instance,
            Place::BuiltIn(BuiltIn::BaseVertex) => components[0] = draw.base_vertex as u32,
            Place::BuiltIn(BuiltIn::BaseInstance) => components[0] = draw.base_instance,
            Place::BuiltIn(_) => {}
            Place::Location(location) => {
                let mut attributes = draw.attributes.iter().zip(&buffers);
                if let Some((attribute, words)) = attributes.find(|(it, _)| it.location == location)
                {
                    let element = if attribute.per_instance { instance } else { vertex };
                    let start = element as usize * attribute.stride() as usize;
                    let channels =
                        unpack(attribute.format, read_texel(words, start, attribute.format));
                    components[..4].copy_from_slice(&channels);
                    components.rotate_left(input.first_component.into());
                }
            }
        }
        components
    };

    let instances = (0..draw.instances).map(|at| draw.base_instance.wrapping_add(at));
    let ids: Vec<_> = instances
        .flat_map(|instance| drawing.indices().map(move |index| Some((index?, instance))))
        .collect();
    let (inputs, mut shaded) = (drawing.modules[0].inputs(), Vec::new());
    for batch in ids.iter().flatten().collect::<Vec<_>>().chunks(shader.size) {
        let lanes = batch.iter().map(|&&(vertex, instance)| {
            inputs.iter().map(|input| fetch(input, vertex, instance)).collect()
        });
        let source = (Source::Vertices(lanes.collect()), batch.len());
        shaded.extend(shader.run(source, 0, || format!("vertex {}", batch[0].0))?.outputs);
    }
    let mut shaded = shaded.into_iter();
    Ok(ids.iter().map(|id| id.and_then(|_| shaded.next())).collect())
}

/// The vertices of each triangle, from the provoking one on.
fn triangles(
    topology: Topology,
    vertices: &[Option<Vertex>],
) -> impl Iterator<Item = [&Vertex; 3]> {
    vertices.split(Option::is_none).flat_map(move |run| {
        (0..).map_while(move |at| {
            let corners = match topology {
                Topology::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
                Topology::TriangleFan => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            let [a, b, c] = corners.map(|corner| run.get(corner).and_then(Option::as_ref));
            Some([a?, b?, c?])
        })
    })
}

/// The entry of a table that is a built-in.
fn entry_of(table: &[Varying], built_in: BuiltIn) -> Option<usize> {
    table.iter().position(|varying| varying.is(built_in))
}

/// Takes triangles from their vertices to the targets.
struct Painter<'a, 'd, 's> {
    drawing: &'a Drawing<'d>,
    shader: &'a mut Shader<'s>,
    merger: &'a mut Merger<'d>,
    per_sample: bool,
    early_tests: bool,
}

impl Painter<'_, '_, '_> {
    /// The values at the three vertices of each clip or cull distance.
    fn distances(&self, which: BuiltIn, corners: [&Vertex; 3]) -> Vec<[f64; 3]> {
        let outputs = self.drawing.vertex_outputs();
        let Some(entry) = entry_of(outputs, which) else { return Vec::new() };
        (0..usize::from(outputs[entry].components))
            .map(|at| corners.map(|vertex| f32::from_bits(vertex[entry][at]).into()))
            .collect()
    }

    /// Gives none for a triangle that is culled.
    fn face(&self, id: u32, corners: [&Vertex; 3]) -> Option<Face> {
        let (draw, outputs) = (self.drawing.draw, self.drawing.vertex_outputs());
        let provoked = |which| entry_of(outputs, which).map_or(0, |entry| corners[0][entry][0]);
        let position = entry_of(outputs, BuiltIn::Position)?;
        let clip =
            corners.map(|vertex| [0, 1, 2, 3].map(|at| f32::from_bits(vertex[position][at])));
        let viewport = draw.viewport(provoked(BuiltIn::ViewportIndex) as usize);
        let triangle = Triangle::new(clip, viewport)?;
        let is_front = triangle.is_clockwise == (draw.front_face == FrontFace::Clockwise);
        let side = if is_front { Cull::Front } else { Cull::Back };
        let is_outside = |distances: &[f64; 3]| distances.iter().all(|&distance| distance < 0.0);
        let layer = provoked(BuiltIn::Layer);
        if draw.cull as u8 & side as u8 != 0
            || layer >= draw.layers
            || self.distances(BuiltIn::CullDistance, corners).iter().any(is_outside)
        {
            return None;
        }
        let inputs = self.shader.func.varyings.inputs.iter().map(|input| {
            let place = |it: &Varying| (it.place, it.first_component);
            let entry = outputs.iter().position(|output| place(output) == place(input));
            corners.map(|vertex| entry.map_or([0; 8], |entry| vertex[entry]))
        });
        let depth_range = [viewport[4].into(), viewport[5].into()];
        Some(Face { triangle, id, is_front, layer, depth_range, inputs: inputs.collect() })
    }

    fn paint(&mut self, id: u32, corners: [&Vertex; 3]) -> Result<(), Fault> {
        let Some(face) = self.face(id, corners) else { return Ok(()) };
        let (draw, triangle) = (self.drawing.draw, &face.triangle);
        let clip_distances = self.distances(BuiltIn::ClipDistance, corners);
        let covers = |point: [f64; 2]| {
            point[0] < draw.size[0].into()
                && point[1] < draw.size[1].into()
                && triangle.covers(point)
                && (draw.depth_clamp || (0.0..=1.0).contains(&triangle.depth(point)))
                && clip_distances.iter().all(|&values| mix(triangle.weights(point), values) >= 0.0)
        };
        let [columns, rows] = [0, 1].map(|axis| {
            let [least, most] = triangle.bounds[axis];
            (least as u32 & !1..draw.size[axis].min(most.ceil() as u32)).step_by(2)
        });
        let passes = if self.per_sample { draw.samples } else { 1 };
        let mut lanes = Vec::new();
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            for pass in 0..passes {
                let sample = self.per_sample.then_some(pass);
                let quad = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|pixel| {
                    let mut fragment = Fragment { pixel, coverage: 0, sample };
                    for at in sample.map_or(0..draw.samples, |only| only..only + 1) {
                        let point = fragment.at(sample_position(draw.samples, at));
                        fragment.coverage |= u32::from(covers(point)) << at;
                    }
                    fragment
                });
                self.shader.group.steps += 16 * u64::from(draw.samples / passes);
                if quad.iter().any(|fragment| fragment.coverage != 0) {
                    lanes.extend(quad);
                }
                if lanes.len() == self.shader.size {
                    self.shade(&face, std::mem::take(&mut lanes))?;
                }
            }
        }
        // Even with no lanes to shade, a draw that is past its steps has to stop.
        if !lanes.is_empty() || self.shader.group.steps > self.shader.group.max_steps {
            lanes.resize(lanes.len().max(4), Fragment { pixel: [0; 2], coverage: 0, sample: None });
            self.shade(&face, lanes)?;
        }
        Ok(())
    }

    /// The place in the merger of each sample in `coverage`, with its number.
    fn samples(&self, face: &Face, fragment: &Fragment, coverage: u32) -> Vec<(u32, usize)> {
        let (draw, [x, y]) = (self.drawing.draw, fragment.pixel);
        let texel = (face.layer * draw.size[1] + y) * draw.size[0] + x;
        let covered = (0..draw.samples).filter(|sample| coverage >> sample & 1 != 0);
        covered.map(|sample| (sample, (texel * draw.samples + sample) as usize)).collect()
    }

    /// Gives those of the fragment's samples that pass the depth and stencil tests.
    fn test(
        &mut self,
        face: &Face,
        fragment: &Fragment,
        depth: Option<f32>,
        reference: Option<u8>,
    ) -> u32 {
        let draw = self.drawing.draw;
        let [near, far] = if draw.depth_clamp { face.depth_range } else { [0.0, 1.0] };
        let mut passed = 0;
        for (sample, at) in self.samples(face, fragment, fragment.coverage) {
            let own = || face.depth(fragment.at(sample_position(draw.samples, sample)));
            let depth =
                depth.unwrap_or_else(own).max(near.min(far) as f32).min(near.max(far) as f32);
            passed |= u32::from(self.merger.test(at, depth, reference)) << sample;
        }
        passed
    }

    fn shade(&mut self, face: &Face, mut lanes: Vec<Fragment>) -> Result<(), Fault> {
        if self.early_tests {
            for fragment in &mut lanes {
                fragment.coverage = self.test(face, fragment, None, None);
            }
        }
        let helpers = lanes.iter().rfold(0, |mask, it| mask << 1 | Mask::from(it.coverage == 0));
        let samples = self.drawing.draw.samples;
        let fragments = Fragments { face: face.clone(), samples, lanes: lanes.clone() };
        let source = (Source::Fragments(fragments.into()), lanes.len());
        let first = || format!("pixel {:?} of triangle {}", lanes[0].pixel, face.id);
        let Invocations { helpers, outputs, .. } = self.shader.run(source, helpers, first)?;

        let table = &self.shader.func.varyings.outputs;
        for (lane, (mut fragment, values)) in lanes.into_iter().zip(outputs).enumerate() {
            let written = |which| entry_of(table, which).map(|entry| values[entry][0]);
            let is_kept = helpers >> lane & 1 == 0;
            fragment.coverage &=
                if is_kept { written(BuiltIn::SampleMask).unwrap_or(!0) } else { 0 };
            if !self.early_tests {
                let depth = written(BuiltIn::Depth).map(f32::from_bits);
                let reference = written(BuiltIn::StencilReference).map(|word| word as u8);
                fragment.coverage = self.test(face, &fragment, depth, reference);
            }
            let color = |target: u32, blend_index: u8| {
                let mut channels = [POISON; 4];
                for (output, words) in table.iter().zip(&values) {
                    if (output.place, output.blend_index) == (Place::Location(target), blend_index)
                    {
                        let count = usize::from(output.components);
                        channels[output.first_component.into()..][..count]
                            .copy_from_slice(&words[..count]);
                    }
                }
                channels
            };
            for (_, at) in self.samples(face, &fragment, fragment.coverage) {
                self.merger.write(at, color);
            }
        }
        Ok(())
    }
}
