//! The `scale` field of a request.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::ResolutionScale;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Scale {
    factor: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    targets: Option<bool>,
    #[serde(default, deserialize_with = "places")]
    images: Vec<u32>,
}

fn places<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u32>, D::Error> {
    let places = Vec::deserialize(input)?;
    match places.iter().find(|&&place| place >= u128::BITS) {
        Some(place) => Err(de::Error::custom(format!("{place} is not below {}", u128::BITS))),
        None => Ok(places),
    }
}

impl From<&Scale> for ResolutionScale {
    fn from(scale: &Scale) -> Self {
        let images = scale.images.iter().fold(0, |all, place| all | 1 << place);
        Self { factor: scale.factor, targets: scale.targets.unwrap_or(true), images }
    }
}
