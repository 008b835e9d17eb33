//! The `pipeline` field of a request: what a draw and linked programs would otherwise tell.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::geometry::PrimitiveName;
use super::schema;
use crate::{
    Assembly, BuiltIn, Capture, Joining, Neighbour, NumericClass, PipelineState, Primitive, Stage,
    Varying,
};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(super) struct Pipeline {
    #[serde(with = "PrimitiveName")]
    primitive: Primitive,
    assembly: Input,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous: Option<Previous>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Input {
    #[serde(with = "PrimitiveName")]
    primitive: Primitive,
    #[serde(with = "JoiningName")]
    joining: Joining,
    index_bytes: u8,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Joining", rename_all = "snake_case")]
enum JoiningName {
    List,
    Strip,
    Fan,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Previous {
    #[serde(deserialize_with = "schema::stage", serialize_with = "schema::name")]
    stage: Stage,
    #[serde(default)]
    locations: Vec<u32>,
    #[serde(default)]
    built_ins: Vec<BuiltInName>,
    #[serde(default)]
    streams_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct BuiltInName(BuiltIn);

impl<'de> Deserialize<'de> for BuiltInName {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let name = String::deserialize(input)?;
        let found = BuiltIn::ALL.iter().find(|built_in| format!("{built_in:?}") == name);
        found.copied().map(Self).ok_or_else(|| {
            de::Error::custom(format!("`{name:.40}` is not a built-in, such as Position or Layer"))
        })
    }
}

impl Serialize for BuiltInName {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(&format_args!("{:?}", self.0))
    }
}

impl Pipeline {
    pub(super) fn apply(&self, state: &mut PipelineState) {
        let Input { primitive, joining, index_bytes } = self.assembly;
        state.primitive = self.primitive;
        state.assembly = Assembly { primitive, joining, index_bytes };
        if let Some(previous) = &self.previous {
            state.previous.get_or_insert_with(|| previous.neighbour());
        }
    }
}

impl Previous {
    fn neighbour(&self) -> Neighbour {
        let capture = self.streams_out.then_some(Capture { buffer: 0, offset: 0, stride: 0 });
        let built_ins = self.built_ins.iter().map(|name| Varying::built_in(name.0));
        let others = self.locations.iter().map(|&at| Varying::location(at, NumericClass::Float, 4));
        let varyings = built_ins.chain(others).map(|varying| Varying { capture, ..varying });
        Neighbour { stage: self.stage, varyings: varyings.collect() }
    }
}
