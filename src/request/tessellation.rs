//! The `tessellation` field of a request.

use serde::{Deserialize, Serialize};

use super::value::Number;
use crate::{DomainState, DrawWords, HullState, NggState, TessellationPipeline};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(super) struct Tessellation {
    input_points: Number<u32>,
    output_points: Number<u32>,
    off_chip: bool,
    feeds_geometry: bool,
    tf_param: Number<u32>,
    min_level: Number<u32>,
    max_level: Number<u32>,
    control_word: bool,
}

impl Default for Tessellation {
    fn default() -> Self {
        let TessellationPipeline { tf_param, min_level, max_level, control_word } = <_>::default();
        Self {
            input_points: Number(3),
            output_points: Number(3),
            off_chip: false,
            feeds_geometry: false,
            tf_param: Number(tf_param),
            min_level: Number(min_level),
            max_level: Number(max_level),
            control_word,
        }
    }
}

impl Tessellation {
    pub(super) fn hull(&self, draw_words: DrawWords) -> HullState {
        let Self { input_points, output_points, off_chip, .. } = *self;
        HullState {
            input_points: input_points.0,
            output_points: output_points.0,
            off_chip,
            draw_words,
        }
    }

    pub(super) fn domain(&self, ngg: Option<NggState>) -> DomainState {
        DomainState { ngg, off_chip: self.off_chip, feeds_geometry: self.feeds_geometry }
    }

    pub(super) fn pipeline(&self) -> TessellationPipeline {
        TessellationPipeline {
            tf_param: self.tf_param.0,
            min_level: self.min_level.0,
            max_level: self.max_level.0,
            control_word: self.control_word,
        }
    }
}
