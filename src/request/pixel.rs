//! The `pixel` field of a request.

use serde::{Deserialize, Serialize};

use super::value::{Number, Words};
use super::{RequestError, check_limit};
use crate::{ColorTarget, NumericClass, Packing, PixelPipeline, PixelState};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(super) struct Pixel {
    input_ena: Number<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_addr: Option<Number<u32>>,
    lds_bytes: Number<u32>,
    input_cntl: Words,
    baryc_cntl: Number<u32>,
    col_format: Number<u32>,
    z_format: Number<u32>,
    db_shader_control: Number<u32>,
    targets: Vec<Target>,
    dual_source: bool,
    per_sample: bool,
}

impl Default for Pixel {
    fn default() -> Self {
        Self {
            input_ena: Number(0x2),
            input_addr: None,
            lds_bytes: Number(0),
            input_cntl: Words::default(),
            // `FRONT_FACE_ALL_BITS`, which compilers for the PC count on.
            baryc_cntl: Number(1 << 24),
            col_format: Number(0x9),
            z_format: Number(0),
            db_shader_control: Number(0),
            targets: Vec::new(),
            dual_source: false,
            per_sample: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Target {
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<[u8; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<Class>,
    #[serde(with = "PackingName")]
    packing: Packing,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Class {
    Float,
    Uint,
    Sint,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Packing", rename_all = "snake_case")]
enum PackingName {
    None,
    Unorm10_11_11,
    Unorm10_11_11Truncated,
    Float11_11_10,
    Unorm4_4_4_4,
    Uint,
    UintClamp8,
    UintClamp16,
    UintMask8,
    UintMask16,
}

impl Pixel {
    pub(super) fn check(&self) -> Result<(), RequestError> {
        check_limit("pixel.input_cntl", [self.input_cntl.len()], 32)?;
        match self.targets.len() {
            ..=8 => Ok(()),
            count => Err(super::invalid("pixel.targets", format!("there are 8, not {count}"))),
        }
    }

    pub(super) fn state(&self) -> PixelState {
        let input_addr = self.input_addr.unwrap_or(self.input_ena).0;
        PixelState { input_ena: self.input_ena.0, input_addr, lds_bytes: self.lds_bytes.0 }
    }

    pub(super) fn pipeline(&self) -> PixelPipeline {
        let mut pipeline = PixelPipeline {
            baryc_cntl: self.baryc_cntl.0,
            col_format: self.col_format.0,
            z_format: self.z_format.0,
            db_shader_control: self.db_shader_control.0,
            dual_source: self.dual_source,
            per_sample: self.per_sample,
            ..PixelPipeline::default()
        };
        for (control, given) in pipeline.input_cntl.iter_mut().zip(self.input_cntl.iter()) {
            *control = given;
        }
        for (target, given) in pipeline.targets.iter_mut().zip(&self.targets) {
            *target = ColorTarget {
                location: given.location.unwrap_or(target.location),
                order: given.order.unwrap_or(target.order),
                class: given.class.map(|class| match class {
                    Class::Float => NumericClass::Float,
                    Class::Uint => NumericClass::Uint,
                    Class::Sint => NumericClass::Sint,
                }),
                packing: given.packing,
            };
        }
        pipeline
    }
}
