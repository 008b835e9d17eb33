//! Saves a colour target as a PNG file.

use std::path::Path;

use super::{FileError, output};
use crate::NumericClass;
use crate::exec::texels::{pack, read_texel, unpack};
use crate::request::Frame;
use crate::request::draw::PlainFormat;

/// Saves the target with this index, or else the first. Layers come one below the other.
pub fn save(path: &Path, frame: &Frame, index: Option<u32>) -> Result<(), FileError> {
    let surface = index.map_or(frame.targets.first(), |index| frame.target(index));
    let surface = surface.ok_or("`--image` finds no such colour target")?;
    let bytes = PlainFormat::named(match surface.format.bits.numeric_class() {
        _ if surface.format.vulkan.name().contains("SRGB") => "R8G8B8A8_SRGB",
        NumericClass::Float => "R8G8B8A8_UNORM",
        _ => "R8G8B8A8_UINT",
    });
    let bytes = bytes.expect("the table of formats has these");
    let [width, height, layers] = frame.size;
    let pixels: Vec<_> = (0..(width * height * layers) as usize)
        .map(|at| at * surface.format.bits.block_bytes() as usize)
        .map(|start| unpack(surface.format, read_texel(&surface.words, start, surface.format)))
        .flat_map(|channels| (pack(bytes, channels) as u32).to_le_bytes())
        .collect();

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height * layers);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(output::replace(path, &file)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?)
}
