//! AnyPS5's replay payloads: one shader and its state, as base64 in a file of its own or in a log.
//!
//! The layout changes often, and forks differ. The start is the same in all of them, so what
//! follows the guest memory is read only as far as it makes sense.

mod fields;
mod graphics;
mod pixel;
mod reader;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;

use serde_json::{Value, json};

use self::graphics::{Graphics, Vertex};
use self::pixel::Pixel;
use self::reader::{Reader, Result};
pub use self::text::Log;
use crate::request::Request;

const MAGIC: u32 = 0x4150_5335;
const NEWEST_VERSION: u32 = 64;
/// A fork keeps a flag in the top bit of the version.
const VERSION_MASK: u32 = u32::MAX >> 1;

/// Why a payload gives no request.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PayloadError(String);

/// Whether a file is named as AnyPS5 and its replay tool name theirs.
pub fn has_its_extension(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["req", "b64"].iter().any(|own| it.eq_ignore_ascii_case(own)))
}

/// The stages, in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Compute,
    Vertex,
    Hull,
    Domain,
    Geometry,
    Pixel,
    Local,
    Mesh,
}

/// A piece of code, with the user data that it starts with.
#[derive(Clone)]
struct Program {
    kind: Kind,
    address: u64,
    code: Vec<u32>,
    user_data_base: u32,
    user_data: Vec<u32>,
}

struct Payload<'a> {
    version: u32,
    program: Program,
    wave_size: u32,
    /// The request's field of that name.
    compute: Option<Value>,
    pixel: Option<Pixel>,
    vertex: Option<Vertex>,
    memory: Vec<(u64, &'a [u8])>,
    /// `FLOAT_MODE`, `DX10_CLAMP` and `IEEE_MODE`.
    modes: Option<(u32, bool, bool)>,
    graphics: Graphics,
    scratch_words: u32,
    /// The size of a point, in a draw of points.
    point_size: Option<f32>,
    /// What no field of a request holds.
    details: Vec<String>,
    /// What may have been misread, or cannot be passed on.
    assumed: Vec<String>,
}

/// `may_end_at` says whether the text of the payload could stop after so many bytes.
fn read(bytes: &[u8], may_end_at: impl Fn(usize) -> bool) -> Result<Request> {
    let mut reader = Reader::new(bytes);
    let mut payload = Payload::read_start(&mut reader)?;
    match payload.read_rest(&mut reader) {
        Err(error) => payload.assumed.push(format!("defaults for the rest, since {error}")),
        Ok(()) if may_end_at(reader.position()) => {}
        // These versions may end in one more flag.
        Ok(()) if matches!(reader.version, 21 | 63..) && may_end_at(reader.position() + 1) => {}
        Ok(()) => {
            let count = bytes.len() - reader.position();
            payload.assumed.push(format!("that its last {count} bytes do not matter"));
        }
    }
    payload.into_request()
}

impl Program {
    /// Its user data comes later.
    fn read(r: &mut Reader) -> Result<Self> {
        use Kind::*;
        let number = r.u8()?;
        let kinds = [Compute, Vertex, Hull, Domain, Geometry, Pixel, Local, Mesh];
        let kind = *kinds.get(usize::from(number)).ok_or_else(|| r.unknown("stage", number))?;
        let (address, code) = (r.u64()?, r.words()?);
        let _header = (r.u64()?, r.bytes()?);
        Ok(Self { kind, address, code, user_data_base: 0, user_data: Vec::new() })
    }
}

impl<'a> Payload<'a> {
    /// Up to the end of the guest memory.
    fn read_start(r: &mut Reader<'a>) -> Result<Self> {
        if r.u32()? != MAGIC {
            return Err(PayloadError("it does not start as an AnyPS5 payload does".into()));
        }
        let (version, mut assumed) = (r.u32()? & VERSION_MASK, Vec::new());
        r.version = version;
        if !(1..=NEWEST_VERSION).contains(&version) {
            assumed.push(format!("that version {version} is laid out as version {NEWEST_VERSION}"));
            r.version = NEWEST_VERSION;
        }
        let program = Program::read(r.enter("the shader"))?;
        let wave_size = r.enter("the user data").u32()?;
        Ok(Self {
            version,
            program: Program { user_data_base: r.u32()?, user_data: r.words()?, ..program },
            wave_size,
            compute: r.enter("the compute state").optional(read_compute)?,
            pixel: r.enter("the pixel state").optional(Pixel::read)?,
            vertex: r.enter("the vertex state").optional(Vertex::read)?,
            memory: r.enter("the guest memory").list(|r| Ok((r.u64()?, r.bytes()?)))?,
            modes: None,
            graphics: Graphics::default(),
            scratch_words: 0,
            point_size: None,
            details: Vec::new(),
            assumed,
        })
    }

    fn read_rest(&mut self, r: &mut Reader) -> Result<()> {
        if r.version >= 13 && r.enter("the float mode").bool()? {
            self.modes = Some((r.u32()?, r.bool()?, r.bool()?));
            if r.bool()? {
                self.assumed.push("that FP16_OVFL is off".into());
            }
        }
        self.read_host(r.enter("the device"))?;
        let [set, binding, offset, size] = r.enter("the layout").u32s()?;
        self.details.push(format!(
            "its bindings were in set {set} from {binding}, with {size} bytes of push constants \
             from {offset}"
        ));
        self.graphics = r.enter("the pipeline").optional(Graphics::read)?.unwrap_or_default();
        self.read_trailer(r.enter("the trailer"))
    }

    fn read_host(&mut self, r: &mut Reader) -> Result<()> {
        let [vulkan, _spirv, subgroup_size, _address_abi] = r.u32s()?;
        let (_capabilities, _extensions) = (r.words()?, r.list(Reader::bytes)?);
        let barycentrics = if r.bool()? { "with" } else { "without" };
        let _limits = (r.u32s::<5>()?, r.optional(Reader::u32s::<11>)?);
        let _tessellation_limits = r.optional(Reader::u32s::<7>)?;
        let (major, minor) = (vulkan >> 22 & 0x7f, vulkan >> 12 & 0x3ff);
        self.details.push(format!(
            "its device had Vulkan {major}.{minor} and subgroups of {subgroup_size}, \
             {barycentrics} barycentrics"
        ));
        Ok(())
    }

    /// Most of it is switches of AnyPS5's own, given here by their first version and their size.
    fn read_trailer(&mut self, r: &mut Reader) -> Result<()> {
        let (is_compute, is_vertex) = (self.compute.is_some(), self.vertex.is_some());
        r.skip(&[(2, 1)])?;
        if is_compute && let Some(size) = r.since(3, Reader::u32s::<3>)?.filter(|it| *it != [0; 3])
        {
            self.assumed.push(format!("whole workgroups, though the last has {size:?} threads"));
        }
        r.skip(&[(6, 1), (9, 4)])?;
        if is_compute {
            self.scratch_words = r.since(10, Reader::u32)?.unwrap_or(0);
        }
        r.skip(&[(12, 1), (16, 1), (17, 5), (18, 1)])?;
        r.skip(&[(22, 1)])?;
        r.since(26, Reader::words)?;
        r.skip(&[(32, 1), (35, if is_vertex { 5 } else { 1 }), (36, 1), (41, 1)])?;
        if is_vertex && r.version >= 43 {
            let (is_point_list, [size, _least, _greatest]) = (r.bool()?, r.u32s()?);
            self.point_size = is_point_list.then_some(f32::from_bits(size));
        }
        r.skip(&[(44, 1), (45, 5), (48, 1), (51, 1), (52, 1), (53, 1), (54, 2)])?;
        r.skip(&[(56, if is_compute { 8 } else { 0 }), (57, 5), (62, 1)])?;
        if let Some(control @ 1..) = r.since(64, Reader::u32)? {
            self.details.push(format!("its point sprite control is {control:#x}"));
        }
        Ok(())
    }
}

fn read_compute(r: &mut Reader) -> Result<Value> {
    let [x, y, z, lds_words] = r.u32s()?;
    let ([id_x, id_y, id_z, tg_size], thread_id_dims) = (r.bools()?, r.u32()?);
    Ok(json!({
        "threads": [x, y, z],
        "group_id": [id_x, id_y, id_z],
        "tg_size": tg_size,
        "thread_id_dims": thread_id_dims.max(1),
        "lds_bytes": 4 * u64::from(lds_words),
    }))
}
