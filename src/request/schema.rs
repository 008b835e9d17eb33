//! The fields of a request file and their defaults, as JSON has them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer, MapAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::RequestError;
use super::draw::Draw;
use super::frame::FrameResult;
use super::geometry::{Geometry, Mesh, StreamOut};
use super::pipeline::Pipeline;
use super::pixel::Pixel;
use super::registers::BindingResult;
use super::scale::Scale;
use super::tessellation::Tessellation;
use super::value::{Axes, Number, Pattern, Words};
use super::vertex::Vertex;
use crate::program::{Isa, Stage, WaveSize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestFile {
    #[serde(default = "number::<1, _>", deserialize_with = "version")]
    version: Number<u32>,
    #[serde(deserialize_with = "isa", serialize_with = "name")]
    pub(super) isa: Isa,
    #[serde(deserialize_with = "stage", serialize_with = "name")]
    pub(super) stage: Stage,
    #[serde(default = "wave_size::default", with = "wave_size")]
    pub(super) wave_size: WaveSize,
    pub(super) code: Words,
    #[serde(default = "number::<0x10000, _>")]
    pub(super) code_address: Number<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) back: Option<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) copy: Option<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fetch: Option<Part>,
    #[serde(default)]
    pub(super) user_data: Words,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) user_data_count: Option<Number<u32>>,
    #[serde(default)]
    pub(super) user_data_base: Number<u32>,
    #[serde(default = "usual_float_mode")]
    pub(super) float_mode: Number<u8>,
    #[serde(default = "yes")]
    pub(super) dx10_clamp: bool,
    #[serde(default)]
    pub(super) ieee_mode: bool,
    #[serde(default)]
    pub(super) scratch_bytes: Number<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) compute: Option<Compute>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) vertex: Option<Vertex>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pixel: Option<Pixel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tessellation: Option<Tessellation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) geometry: Option<Geometry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) mesh: Option<Mesh>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stream_out: Option<StreamOut>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) scale: Option<Scale>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pipeline: Option<Pipeline>,
    #[serde(default)]
    pub(super) memory: Vec<Region>,
    #[serde(default)]
    pub(super) gds: Words,
    #[serde(default)]
    pub(super) images: Vec<Image>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) dispatch: Option<Axes<Number<u32>>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) linked: Vec<Annotated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) draw: Option<Draw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) expect: Option<Results>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Compute {
    pub(super) threads: Axes<Number<u32>>,
    #[serde(default)]
    pub(super) group_id: Axes<bool>,
    #[serde(default)]
    pub(super) tg_size: bool,
    #[serde(default = "number::<1, _>")]
    pub(super) thread_id_dims: Number<u32>,
    #[serde(default)]
    pub(super) lds_bytes: Number<u32>,
}

/// A further piece of the program. By default it follows the piece before it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Part {
    pub(super) code: Words,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) code_address: Option<Number<u64>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Region {
    pub(super) address: Number<u64>,
    pub(super) words: Words,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Image {
    pub(super) address: Number<u64>,
    pub(super) format: String,
    pub(super) size: Axes<Number<u32>>,
    #[serde(default = "number::<1, _>")]
    pub(super) layers: Number<u32>,
    #[serde(default = "number::<1, _>")]
    pub(super) samples: Number<u32>,
    pub(super) mips: Vec<Words>,
}

/// The shape of both `expect` and the printed state after a run.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(super) struct Results {
    pub(super) memory: Vec<RegionResult>,
    pub(super) gds: Words<Pattern>,
    pub(super) images: Vec<ImageResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) bindings: Vec<BindingResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) targets: Vec<FrameResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) depth: Option<FrameResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stencil: Option<FrameResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) stream_out: Vec<FrameResult>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct RegionResult {
    pub(super) address: Number<u64>,
    pub(super) words: Words<Pattern>,
    #[serde(default, deserialize_with = "tolerance", skip_serializing_if = "Option::is_none")]
    pub(super) tolerance: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct ImageResult {
    pub(super) address: Number<u64>,
    pub(super) mips: Vec<Words<Pattern>>,
    #[serde(default, deserialize_with = "tolerance", skip_serializing_if = "Option::is_none")]
    pub(super) tolerance: Option<f64>,
}

mod wave_size {
    use super::*;

    pub(super) fn default() -> WaveSize {
        WaveSize::Wave64
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<WaveSize, D::Error> {
        match Number::<u32>::deserialize(input)?.0 {
            32 => Ok(WaveSize::Wave32),
            64 => Ok(WaveSize::Wave64),
            lanes => Err(de::Error::custom(format!("a wave has 32 or 64 lanes, not {lanes}"))),
        }
    }

    pub(super) fn serialize<S: Serializer>(size: &WaveSize, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_u32(size.lanes())
    }
}

fn isa<'de, D: Deserializer<'de>>(input: D) -> Result<Isa, D::Error> {
    one_of(input, [Isa::Gcn2, Isa::Gcn2Neo, Isa::Rdna2])
}

pub(super) fn stage<'de, D: Deserializer<'de>>(input: D) -> Result<Stage, D::Error> {
    use Stage::*;
    one_of(input, [Compute, Vertex, Pixel, Local, Hull, Domain, Export, Geometry, Mesh])
}

/// The choice that prints as the given string.
pub(super) fn one_of<'de, D: Deserializer<'de>, T: Copy + fmt::Display, const N: usize>(
    input: D,
    choices: [T; N],
) -> Result<T, D::Error> {
    let (given, names) = (String::deserialize(input)?, choices.map(|choice| choice.to_string()));
    match names.iter().position(|name| *name == given) {
        Some(at) => Ok(choices[at]),
        None => {
            Err(de::Error::custom(format!("`{given:.40}` is not one of: {}", names.join(", "))))
        }
    }
}

pub(super) fn name<S: Serializer>(
    choice: &impl fmt::Display,
    output: S,
) -> Result<S::Ok, S::Error> {
    output.collect_str(choice)
}

pub(super) fn version<'de, D: Deserializer<'de>>(input: D) -> Result<Number<u32>, D::Error> {
    match Number::deserialize(input)? {
        Number(1) => Ok(Number(1)),
        Number(other) => Err(de::Error::custom(format!("expected 1, not {other}"))),
    }
}

pub(super) fn tolerance<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    match Option::deserialize(input)? {
        Some(negative) if negative < 0.0 => Err(de::Error::custom("it cannot be negative")),
        tolerance => Ok(tolerance),
    }
}

fn number<const VALUE: u32, T: From<u32>>() -> Number<T> {
    Number(VALUE.into())
}

fn usual_float_mode() -> Number<u8> {
    Number(0xc0)
}

fn yes() -> bool {
    true
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the schema has only string keys")
}

/// An error names the field's path, its line and its column.
pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, RequestError> {
    let mut json = serde_json::Deserializer::from_str(text);
    let file = serde_path_to_error::deserialize(&mut json);
    file.map(|Annotated(file)| file).map_err(|error| RequestError::Invalid(error.to_string()))
}

/// A request with `x-` notes among its fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Annotated<T = RequestFile>(pub(super) T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Annotated<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Annotated<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(SkipNotes(map))).map(Annotated)
            }
        }

        input.deserialize_map(Visitor(PhantomData))
    }
}

/// An object less its `x-` keys.
struct SkipNotes<A>(A);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for SkipNotes<A> {
    type Error = A::Error;

    fn next_key_seed<K: de::DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.0.next_key::<String>()? {
            if !key.starts_with("x-") {
                return seed.deserialize(key.into_deserializer()).map(Some);
            }
            self.0.next_value::<de::IgnoredAny>()?;
        }
        Ok(None)
    }

    fn next_value_seed<V: de::DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}
