//! Fetches and shades vertices, and streams them out.

use super::assembly::Primitive;
use super::invocations::Source;
use super::{Fault, Shader, Vertex};
use crate::exec::draw::Drawing;
use crate::exec::texels::{read_texel, unpack};
use crate::ir::{BuiltIn, Place, Varying};

/// The vertices of each instance in turn, with none where a strip ends.
pub fn shade(shader: &mut Shader, drawing: &Drawing) -> Result<Vec<Option<Vertex>>, Fault> {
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

/// Captures primitives for as long as every buffer has room for all their vertices.
pub fn stream_out<'a>(
    outputs: &[Varying],
    primitives: impl Iterator<Item = Primitive<'a>>,
    buffers: &mut [Vec<u32>],
) {
    let captured = || {
        outputs
            .iter()
            .enumerate()
            .filter_map(|(entry, it)| Some((entry, it.components, it.capture?)))
    };
    let room = captured().map(|(.., capture)| {
        buffers.get(capture.buffer as usize).map_or(0, Vec::len) * 4
            / capture.stride.max(1) as usize
    });
    let room = room.min().unwrap_or(0);
    let fitting =
        primitives.enumerate().take_while(|(at, it)| (at + 1) * it.vertices.len() <= room);
    for (at, vertex) in fitting.flat_map(|(_, primitive)| primitive.vertices).enumerate() {
        for (entry, components, capture) in captured() {
            let start = (at * capture.stride as usize + capture.offset as usize) / 4;
            let place = buffers[capture.buffer as usize].iter_mut().skip(start);
            place.zip(&vertex[entry][..components.into()]).for_each(|(word, value)| *word = *value);
        }
    }
}
