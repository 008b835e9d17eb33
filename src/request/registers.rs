//! What a Direct3D request binds to registers.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::draw::CompareName;
use super::schema::{self, one_of, tolerance};
use super::value::{Axes, Number, Pattern, Words};
use super::{Image, MAX_WORDS, RequestError, check_limit, invalid};
use crate::descriptor::{CompareOp, Format};
use crate::dxbc::{Register, RegisterClass};
use crate::{Isa, SamplerDescriptor, Stage};

pub(super) const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

/// A register, of one stage or else of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub register: Register,
    pub stage: Option<Stage>,
}

/// What is bound to a register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    /// A constant, raw or structured buffer.
    Words {
        words: Vec<u32>,
        counter: Option<u32>,
    },
    /// A typed buffer, as one row of texels.
    Texels(Image),
    Texture(Image),
    Sampler(SamplerDescriptor),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Entry {
    register: Named<Register>,
    stage: Option<Named<Stage>>,
    words: Option<Words>,
    counter: Option<Number<u32>>,
    format: Option<String>,
    size: Option<Axes<Number<u32>>>,
    layers: Option<Number<u32>>,
    samples: Option<Number<u32>>,
    mips: Option<Vec<Words>>,
    filter: Option<FilterName>,
    address: Option<AddressName>,
    compare: Option<Compare>,
}

/// The words of a binding, in `expect` or in the printed state.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct BindingResult {
    register: Named<Register>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<Named<Stage>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<Words<Pattern>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mips: Vec<Words<Pattern>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter: Option<Number<u32>>,
    #[serde(default, deserialize_with = "tolerance", skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
}

/// A value that JSON has as its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Named<T>(pub T);

impl<T: std::fmt::Display> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Named<Register> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map(Self).map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Named<Stage> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        one_of(input, STAGES).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum FilterName {
    Point,
    Linear,
}

/// In the order of an S#'s numbers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum AddressName {
    Wrap,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
struct Compare(#[serde(with = "CompareName")] CompareOp);

impl Entry {
    fn contents(&self, place: &str) -> Result<Contents, RequestError> {
        use RegisterClass::*;
        let class = self.register.0.class;
        let (kind, fields): (_, &[_]) = match class {
            Sampler => ("a sampler", &["filter", "address", "compare"]),
            ConstantBuffer => ("a constant buffer", &["words"]),
            _ if self.mips.is_some() => {
                ("a texture", &["format", "size", "layers", "samples", "mips"])
            }
            _ if self.format.is_some() => ("a typed buffer", &["format", "words"]),
            Resource => ("a buffer", &["words"]),
            Uav => ("a buffer", &["words", "counter"]),
        };
        let mut given = self.fields().into_iter().filter(|field| field.1);
        if let Some((field, _)) = given.find(|(field, _)| !fields.contains(field)) {
            return Err(invalid(place, format!("{kind} has no `{field}`")));
        }
        let needs = |field: &str| invalid(place, format!("{kind} needs `{field}`"));
        if class == Sampler {
            return Ok(Contents::Sampler(self.sampler()));
        }
        if let Some(mips) = &self.mips {
            let image = schema::Image {
                address: Number(0),
                format: self.format.clone().ok_or_else(|| needs("format"))?,
                size: self.size.ok_or_else(|| needs("size"))?,
                layers: self.layers.unwrap_or(Number(1)),
                samples: self.samples.unwrap_or(Number(1)),
                mips: mips.clone(),
            };
            return Image::new(place, &image).map(Contents::Texture);
        }
        let words = self.words.as_ref().filter(|words| words.len() > 0);
        let words = words.ok_or_else(|| needs("words"))?.iter().collect();
        match &self.format {
            Some(name) => row_of_texels(name, words).map(Contents::Texels).ok_or_else(|| {
                invalid(place, format!("`{name:.40}` is no format of which `words` has a texel"))
            }),
            None => Ok(Contents::Words { words, counter: self.counter.map(|counter| counter.0) }),
        }
    }

    fn fields(&self) -> [(&'static str, bool); 10] {
        [
            ("words", self.words.is_some()),
            ("counter", self.counter.is_some()),
            ("format", self.format.is_some()),
            ("size", self.size.is_some()),
            ("layers", self.layers.is_some()),
            ("samples", self.samples.is_some()),
            ("mips", self.mips.is_some()),
            ("filter", self.filter.is_some()),
            ("address", self.address.is_some()),
            ("compare", self.compare.is_some()),
        ]
    }

    fn sampler(&self) -> SamplerDescriptor {
        let (address, linear) =
            (self.address.map_or(0, |it| it as u32), self.filter.map_or(0, |it| it as u32));
        plain_sampler(linear, address, self.compare.map_or(0, |it| it.0 as u32))
    }
}

/// The runners take samplers as S#s. This one reaches all levels.
pub(crate) const fn plain_sampler(linear: u32, address: u32, compare: u32) -> SamplerDescriptor {
    let filters = (linear * 0b0101) << 20 | ((linear + 1) * 0b0101) << 24;
    SamplerDescriptor::new(Isa::Rdna2, [(address * 0o111) | compare << 12, 0xfff << 12, filters, 0])
}

/// An image of as many texels in a row as `words` holds.
pub(crate) fn row_of_texels(format: &str, words: Vec<u32>) -> Option<Image> {
    let (vulkan_format, format) = Format::from_vulkan_name(format)?;
    let size = [4 * words.len() as u32 / format.block_bytes(), 1, 1];
    let image =
        Image { address: 0, vulkan_format, format, size, layers: 1, samples: 1, mips: vec![words] };
    (size[0] > 0 && format.block_size() == [1, 1]).then_some(image)
}

pub(super) fn read(entries: &[Entry]) -> Result<Vec<(Slot, Contents)>, RequestError> {
    let words =
        entries.iter().flat_map(|entry| entry.words.iter().chain(entry.mips.iter().flatten()));
    check_limit("bindings", words.map(Words::len), MAX_WORDS)?;
    let mut seen = rustc_hash::FxHashSet::default();
    let binding = |(at, entry): (usize, &Entry)| {
        let (place, register, stage) =
            (format!("bindings[{at}]"), entry.register.0, entry.stage.map(|it| it.0));
        if !seen.insert((register, stage)) {
            return Err(invalid(place, format!("{register} is bound twice")));
        }
        Ok((Slot { register, stage }, entry.contents(&place)?))
    };
    entries.iter().enumerate().map(binding).collect()
}

impl BindingResult {
    pub(super) fn slot(&self) -> Slot {
        Slot { register: self.register.0, stage: self.stage.map(|stage| stage.0) }
    }

    pub(super) fn of((slot, contents): &(Slot, Contents)) -> Self {
        let exactly = |words: &Vec<u32>| words.iter().copied().map(Some).collect();
        Self {
            register: Named(slot.register),
            stage: slot.stage.map(Named),
            words: contents.words().map(exactly),
            mips: contents.mips().iter().map(exactly).collect(),
            counter: contents.counter().map(Number),
            tolerance: None,
        }
    }
}

impl Contents {
    pub(super) fn words(&self) -> Option<&Vec<u32>> {
        match self {
            Self::Words { words, .. } => Some(words),
            Self::Texels(row) => row.mips.first(),
            _ => None,
        }
    }

    pub(super) fn mips(&self) -> &[Vec<u32>] {
        if let Self::Texture(image) = self { &image.mips } else { &[] }
    }

    pub(super) const fn counter(&self) -> Option<u32> {
        if let Self::Words { counter, .. } = *self { counter } else { None }
    }
}
