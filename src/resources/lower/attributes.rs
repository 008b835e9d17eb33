//! Turns a vertex shader's loads into the host's vertex inputs, where those read the same.

use super::shape::Shape;
use super::{Request, Resources};
use crate::descriptor::{Encoding, NumberKind};
use crate::ir::{BuiltIn, Op, Payload, Space, U32, Value, Varying};
use crate::passes::formats;
use crate::{Format, Swizzle, VertexAttribute};

/// What every Vulkan device allows.
const MAX_ATTRIBUTES: usize = 16;
const MAX_OFFSET: u32 = 2047;
const MAX_STRIDE: u64 = 2048;

/// Whether every device reads it from a vertex buffer, with its components in order.
fn is_vertex_format(format: Format) -> bool {
    use NumberKind::*;
    let widths: Vec<_> = format.components().map(|component| component.width).collect();
    let is_regular = matches!(
        widths[..],
        [32, ..] | [8] | [8, 8] | [8, 8, 8, 8] | [16] | [16, 16] | [16, 16, 16, 16]
    );
    is_regular
        && format.encoding() == Encoding::Plain
        && matches!(format.kind(), Unorm | Snorm | Uint | Sint | Float)
}

impl<'b> Resources<'b> {
    /// What a load from the plan's buffer `index` gives, if a vertex input can stand for it.
    pub(super) fn read_attribute(&mut self, index: usize, request: &Request<'b>) -> Option<Value> {
        let buffer = &self.plan.buffers[index];
        let is_load = request.op == Op::GuestLoad && request.access.space == Space::IndexedBuffer;
        if self.attributes.is_none() || !is_load || buffer.usage.written {
            return None;
        }
        let (b, shape) = (self.b, Shape::from_key(self.b, self.plan.isa, self.shape_words(buffer)));
        let (format, dst_sel) = match request.access.payload {
            Payload::Words => (Format::unsigned(request.bytes()), Swizzle::IDENTITY),
            Payload::Formatted { format, d16: false } => shape.selection(format)??,
            _ => return None,
        };
        let [offset, scalar_offset, _, element] =
            [0, 1, 2, 3].map(|at| b.val::<u32>(b.extract(request.place, at)));
        let offset = u32::try_from(offset.constant()? + scalar_offset.constant()?).ok()?;
        let stride = shape.stride.constant().filter(|&stride| stride <= MAX_STRIDE)? as u32;
        let component_bytes = format.block_bytes() / format.components().len() as u32;
        let is_aligned = !shape.unaligned && (offset | stride).is_multiple_of(component_bytes);
        let is_linear = (shape.swizzled | shape.adds_lane).value == Value::FALSE;
        if !is_vertex_format(format) || !is_aligned || !is_linear || offset > MAX_OFFSET {
            return None;
        }
        let location = self.place_attribute(VertexAttribute {
            location: 0,
            buffer: index as u32,
            offset,
            stride,
            format: format.vulkan()?,
            per_instance: self.host_index(element)? == BuiltIn::InstanceIndex,
        })?;

        let (class, count) = (format.numeric_class(), format.components().len() as u8);
        let input = b.declare_input(Varying::location(location, class, count));
        let mut components = formats::decode(format, &[b.lit(0); 4], self.target);
        for (component, at) in components.iter_mut().zip(0..count) {
            *component = b.read_input(input, at);
        }
        Some(request.gives(formats::swizzle(class, dst_sel, components)))
    }

    /// The built-in that `element` is, if a vertex buffer can step with it.
    fn host_index(&self, element: U32) -> Option<BuiltIn> {
        let func = self.b.func();
        let input = Some(&func[element.value]).filter(|inst| inst.op == Op::Input)?;
        [BuiltIn::VertexIndex, BuiltIn::InstanceIndex]
            .into_iter()
            .find(|&it| func.varying(input).is(it))
    }

    /// The location of an attribute, which equal ones share.
    fn place_attribute(&mut self, attribute: VertexAttribute) -> Option<u32> {
        let attributes = self.attributes.as_mut()?;
        let is_equal =
            |known: &VertexAttribute| VertexAttribute { location: 0, ..*known } == attribute;
        let location = attributes.iter().position(is_equal).unwrap_or(attributes.len());
        if location == attributes.len() && location < MAX_ATTRIBUTES {
            attributes.push(VertexAttribute { location: location as u32, ..attribute });
        }
        Some(attributes.get(location)?.location)
    }
}
