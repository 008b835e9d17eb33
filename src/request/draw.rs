//! A request's `draw`: the fixed-function state, under Vulkan's names and with its numbers.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::value::{Number, Words};
use super::{MAX_WORDS, RequestError, check_limit, invalid};
use crate::descriptor::{CompareOp, Encoding, Format, VulkanFormat};

/// Vulkan promises 4096 by 4096 pixels and 256 layers; the guests have 8 targets and 16 viewports.
const MAX_SIZE: u32 = 4096;
const MAX_LAYERS: u32 = 256;
pub(super) const MAX_TARGETS: u32 = 8;
pub(crate) const MAX_VIEWPORTS: usize = 16;
const MAX_LOCATIONS: u32 = 32;
const MAX_STREAM_OUT_BUFFERS: usize = 4;
const MAX_PATCH_SIZE: u32 = 32;
const MAX_STRIDE: u32 = 2048;
/// Over all instances.
const MAX_VERTICES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(crate) struct Draw {
    #[serde(deserialize_with = "numbers")]
    pub size: [u32; 2],
    #[serde(deserialize_with = "number")]
    pub layers: u32,
    #[serde(deserialize_with = "number")]
    pub samples: u32,
    /// For each location, its value at the corners of the triangle that stands in for a missing stage.
    pub params: Vec<[[f32; 4]; 3]>,

    /// The shaders give the defaults of this and the two below.
    pub topology: Option<Topology>,
    #[serde(deserialize_with = "optional_number")]
    pub patch_size: Option<u32>,
    #[serde(deserialize_with = "optional_number")]
    pub vertices: Option<u32>,
    #[serde(deserialize_with = "number")]
    pub instances: u32,
    pub base_vertex: i32,
    #[serde(deserialize_with = "number")]
    pub base_instance: u32,
    #[serde(deserialize_with = "number_list")]
    pub indices: Vec<u32>,
    pub primitive_restart: bool,
    pub attributes: Vec<Attribute>,
    /// The workgroups of a mesh shader.
    #[serde(deserialize_with = "numbers")]
    pub groups: [u32; 3],
    /// What each transform feedback buffer starts with.
    pub stream_out: Vec<Words>,

    /// Each is x, y, width, height, least depth and greatest depth.
    pub viewports: Vec<[f32; 6]>,
    pub cull: Cull,
    pub front_face: FrontFace,
    pub depth_clamp: bool,
    pub depth: Option<DepthTest>,
    pub stencil: Option<StencilTest>,
    pub targets: Vec<ColorTarget>,
    pub blend_constant: [f32; 4],
}

impl Default for Draw {
    fn default() -> Self {
        Self {
            size: [1, 1],
            layers: 1,
            samples: 1,
            params: Vec::new(),
            topology: None,
            patch_size: None,
            vertices: None,
            instances: 1,
            base_vertex: 0,
            base_instance: 0,
            indices: Vec::new(),
            primitive_restart: false,
            attributes: Vec::new(),
            groups: [1; 3],
            stream_out: Vec::new(),
            viewports: Vec::new(),
            cull: Cull::None,
            front_face: FrontFace::Clockwise,
            depth_clamp: false,
            depth: None,
            stencil: None,
            targets: Vec::new(),
            blend_constant: [0.0; 4],
        }
    }
}

/// Declares enums whose values, `as i32`, are Vulkan's. The first is the default.
macro_rules! vulkan_enums {
    ($($name:ident { $first:ident, $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
        #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
        pub(crate) enum $name {
            #[default]
            $first,
            $($variant,)*
        }
    )*};
}

vulkan_enums! {
    Topology {
        PointList, LineList, LineStrip, TriangleList, TriangleStrip, TriangleFan,
        LineListWithAdjacency, LineStripWithAdjacency, TriangleListWithAdjacency,
        TriangleStripWithAdjacency, PatchList
    }
    Cull { None, Front, Back, FrontAndBack }
    FrontFace { CounterClockwise, Clockwise }
    StencilOp {
        Keep, Zero, Replace, IncrementAndClamp, DecrementAndClamp, Invert, IncrementAndWrap,
        DecrementAndWrap
    }
    BlendOp { Add, Subtract, ReverseSubtract, Min, Max }
    BlendFactor {
        Zero, One, SrcColor, OneMinusSrcColor, DstColor, OneMinusDstColor, SrcAlpha,
        OneMinusSrcAlpha, DstAlpha, OneMinusDstAlpha, ConstantColor, OneMinusConstantColor,
        ConstantAlpha, OneMinusConstantAlpha, SrcAlphaSaturate, Src1Color, OneMinusSrc1Color,
        Src1Alpha, OneMinusSrc1Alpha
    }
}

impl Topology {
    /// What it is rasterised as, if no later stage makes primitives of its own.
    pub fn rasterised(self) -> crate::Primitive {
        use Topology::*;
        match self {
            PointList => crate::Primitive::Points,
            LineList | LineStrip | LineListWithAdjacency | LineStripWithAdjacency => {
                crate::Primitive::Lines
            }
            _ => crate::Primitive::Triangles,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "CompareOp", rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum CompareName {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

/// A Vulkan colour format whose components each have bits of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlainFormat {
    pub vulkan: VulkanFormat,
    /// The guest format with the same bits.
    pub bits: Format,
    /// Which of red, green, blue and alpha each component is, from the low bits up.
    order: [Option<u8>; 4],
}

impl PlainFormat {
    pub fn named(name: &str) -> Option<Self> {
        let (vulkan, bits) = Format::from_vulkan_name(name)?;
        let letters = name.chars().take_while(|&letter| letter != '_');
        let mut channels: Vec<_> = letters.filter_map(|letter| "RGBA".find(letter)).collect();
        if name.contains("PACK") {
            channels.reverse();
        }
        let order = std::array::from_fn(|at| channels.get(at).map(|&channel| channel as u8));
        let is_plain = bits.encoding() == Encoding::Plain && !channels.is_empty();
        is_plain.then_some(Self { vulkan, bits, order })
    }

    /// The size of a component, or of the word that they are packed into.
    fn alignment(self) -> u32 {
        let is_packed = self.vulkan.name().contains("PACK");
        self.bits.block_bytes() / if is_packed { 1 } else { self.channels().count() as u32 }
    }

    /// The channel of each component.
    pub fn channels(self) -> impl Iterator<Item = usize> {
        self.order.into_iter().flatten().map(usize::from)
    }
}

impl<'de> Deserialize<'de> for PlainFormat {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let name = String::deserialize(input)?;
        Self::named(&name).ok_or_else(|| {
            let reason = "is not the Vulkan name of a colour format, such as R8G8B8A8_UNORM";
            de::Error::custom(format!("`{name:.40}` {reason}"))
        })
    }
}

impl Serialize for PlainFormat {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(&self.vulkan)
    }
}

/// A host vertex input, with a buffer of its own.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(crate) struct Attribute {
    #[serde(deserialize_with = "number")]
    pub location: u32,
    pub format: PlainFormat,
    #[serde(default, deserialize_with = "optional_number")]
    pub stride: Option<u32>,
    #[serde(default)]
    pub per_instance: bool,
    pub words: Words,
}

impl Attribute {
    /// The bytes from one element to the next.
    pub fn stride(&self) -> u32 {
        self.stride.unwrap_or(self.format.bits.block_bytes())
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(crate) struct DepthTest {
    pub clear: f32,
    #[serde(with = "CompareName")]
    pub compare: CompareOp,
    pub write: bool,
}

impl Default for DepthTest {
    fn default() -> Self {
        Self { clear: 1.0, compare: CompareOp::Always, write: true }
    }
}

/// The same for both faces.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(crate) struct StencilTest {
    #[serde(deserialize_with = "number")]
    pub clear: u8,
    #[serde(with = "CompareName")]
    pub compare: CompareOp,
    #[serde(deserialize_with = "number")]
    pub reference: u8,
    pub pass: StencilOp,
    pub fail: StencilOp,
    pub depth_fail: StencilOp,
}

impl Default for StencilTest {
    fn default() -> Self {
        let (pass, fail, depth_fail) = (StencilOp::Replace, StencilOp::Keep, StencilOp::Keep);
        Self { clear: 0, compare: CompareOp::Always, reference: 0, pass, fail, depth_fail }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(crate) struct ColorTarget {
    #[serde(deserialize_with = "number")]
    pub index: u32,
    /// By default, four 32-bit components of the kind that the shader writes.
    pub format: Option<PlainFormat>,
    pub clear: [f64; 4],
    /// A bit each for red, green, blue and alpha.
    #[serde(deserialize_with = "number")]
    pub write_mask: u8,
    pub blend: Option<Blend>,
    /// By default, the same as `blend`.
    pub blend_alpha: Option<Blend>,
}

impl Default for ColorTarget {
    fn default() -> Self {
        let (blend, blend_alpha) = (None, None);
        Self { index: 0, format: None, clear: [0.0; 4], write_mask: 0xf, blend, blend_alpha }
    }
}

impl ColorTarget {
    /// The equations of the colour and of alpha, if it blends.
    pub fn blends(&self) -> Option<[Blend; 2]> {
        let replace = Blend { src: BlendFactor::One, dst: BlendFactor::Zero, op: BlendOp::Add };
        Some([self.blend.unwrap_or(replace), self.blend_alpha.or(self.blend)?])
    }

    pub fn has_second_source(&self) -> bool {
        let factors = self.blends().into_iter().flatten().flat_map(|it| [it.src, it.dst]);
        factors.map(|factor| factor as u8).any(|factor| factor >= BlendFactor::Src1Color as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(crate) struct Blend {
    pub src: BlendFactor,
    pub dst: BlendFactor,
    #[serde(default)]
    pub op: BlendOp,
}

impl Draw {
    /// The texels of one target, over all layers.
    pub fn texels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize * self.layers as usize
    }

    /// One that is not listed covers the targets, with depths from 0 to 1.
    pub fn viewport(&self, index: usize) -> [f32; 6] {
        let whole = [0.0, 0.0, self.size[0] as f32, self.size[1] as f32, 0.0, 1.0];
        self.viewports.get(index).copied().unwrap_or(whole)
    }

    /// Checks what does not depend on the shaders.
    pub(super) fn validate(&self) -> Result<(), RequestError> {
        let within = |field: &str, value: u64, least: u64, most: u64| {
            if (least..=most).contains(&value) {
                return Ok(());
            }
            Err(invalid(format!("draw.{field}"), format!("{value} is not from {least} to {most}")))
        };
        let ensure = |holds: bool, field: &str, reason: &str| {
            if holds { Ok(()) } else { Err(invalid(format!("draw.{field}"), reason)) }
        };
        self.size.iter().try_for_each(|&size| within("size", size.into(), 1, MAX_SIZE.into()))?;
        within("layers", self.layers.into(), 1, MAX_LAYERS.into())?;
        ensure(matches!(self.samples, 1 | 2 | 4 | 8), "samples", "it is not 1, 2, 4 or 8")?;
        let (samples, most) = (self.texels().saturating_mul(self.samples as usize), MAX_WORDS / 4);
        let reason = format!("{samples} samples in all layers are past the limit of {most}");
        ensure(samples <= most, "size", &reason)?;
        within("patch_size", self.patch_size.unwrap_or(1).into(), 1, MAX_PATCH_SIZE.into())?;

        let listed = self.indices.len() as u64;
        let vertices = self.vertices.map_or(listed.max(1), u64::from);
        within("vertices", vertices, 0, if listed == 0 { MAX_VERTICES } else { listed })?;
        within("instances", self.instances.into(), 0, MAX_VERTICES / vertices.max(1))?;
        ensure(self.base_vertex >= 0 || listed > 0, "base_vertex", "below 0, it needs `indices`")?;
        let buffers = self.attributes.iter().map(|it| &it.words).chain(&self.stream_out);
        check_limit("draw", buffers.map(Words::len), MAX_WORDS)?;
        within("stream_out", self.stream_out.len() as u64, 0, MAX_STREAM_OUT_BUFFERS as u64)?;
        for (at, attribute) in self.attributes.iter().enumerate() {
            let (field, location) = (format!("attributes[{at}]"), attribute.location);
            within(&format!("{field}.location"), location.into(), 0, (MAX_LOCATIONS - 1).into())?;
            within(&format!("{field}.stride"), attribute.stride().into(), 0, MAX_STRIDE.into())?;
            let alignment = attribute.format.alignment();
            let is_aligned = attribute.stride().is_multiple_of(alignment);
            ensure(is_aligned, &field, &format!("its stride is not a multiple of {alignment}"))?;
            let is_first = self.attributes[..at].iter().all(|other| other.location != location);
            ensure(is_first, &field, "another has this location")?;
        }

        within("viewports", self.viewports.len() as u64, 0, MAX_VIEWPORTS as u64)?;
        let is_depth = |depth: &f32| (0.0..=1.0).contains(depth);
        for &[x, y, width, height, near, far] in &self.viewports {
            let edges = [x, y, width, height, x + width, y + height];
            let fits = width > 0.0 && edges.iter().all(|edge| edge.abs() <= MAX_SIZE as f32);
            ensure(fits, "viewports", "one has no width, or reaches past 4096")?;
            ensure([near, far].iter().all(is_depth), "viewports", "a depth is not from 0 to 1")?;
        }
        let clear = self.depth.as_ref().map_or(0.0, |depth| depth.clear);
        ensure(is_depth(&clear), "depth.clear", "it is not from 0 to 1")?;
        for (at, target) in self.targets.iter().enumerate() {
            let field = format!("targets[{at}]");
            within(&format!("{field}.index"), target.index.into(), 0, (MAX_TARGETS - 1).into())?;
            within(&format!("{field}.write_mask"), target.write_mask.into(), 0, 15)?;
            let is_first = self.targets[..at].iter().all(|other| other.index != target.index);
            ensure(is_first, &field, "another has this index")?;
        }
        Ok(())
    }
}

fn number<'de, D: Deserializer<'de>, T: TryFrom<u64>>(input: D) -> Result<T, D::Error> {
    Number::deserialize(input).map(|Number(value)| value)
}

fn optional_number<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    Ok(Option::deserialize(input)?.map(|Number(value)| value))
}

fn number_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u32>, D::Error> {
    Ok(Vec::deserialize(input)?.into_iter().map(|Number(value)| value).collect())
}

fn numbers<'de, D: Deserializer<'de>, const N: usize>(input: D) -> Result<[u32; N], D::Error> {
    number_list(input)?.try_into().map_err(|given: Vec<_>| {
        de::Error::custom(format!("expected {N} values, not {}", given.len()))
    })
}
