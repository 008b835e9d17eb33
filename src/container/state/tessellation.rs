//! The state of hull and domain programs.

use serde_json::json;

use super::Draft;
use crate::container::binary::Register;
use crate::container::bytes::bits;
use crate::{Isa, Stage};

/// `VGT_TF_PARAM` for clockwise triangles and quads in equal steps, and for lines.
const TRIANGLES: u32 = 0x41;
const QUADS: u32 = 0x42;
const LINES: u32 = 0x20;

impl Draft<'_> {
    pub(super) fn hull(&mut self) -> Stage {
        if self.binary.isa == Isa::Rdna2 {
            self.merged_program();
        } else {
            // The base of the factors follows the user data.
            self.user_data(0, self.user_data_end(1));
        }
        self.tessellation(Stage::Hull)
    }

    /// One that is no NGG program.
    pub(super) fn domain(&mut self) -> Stage {
        // As an export program, it has its offset into the ring after the user data.
        let is_export = self.binary.isa != Isa::Rdna2 && self.survey.positions[0].mask == 0;
        self.user_data(0, self.user_data_end(is_export.into()));
        self.vertex_outputs(self.survey);
        self.tessellation(Stage::Domain);
        self.fields["tessellation"]["feeds_geometry"] = is_export.into();
        Stage::Domain
    }

    pub(super) fn tessellation(&mut self, stage: Stage) -> Stage {
        let binary = self.binary;
        let likely_domain = match self.survey.factors {
            2 if stage == Stage::Hull => LINES,
            6 if stage == Stage::Hull => QUADS,
            _ => TRIANGLES,
        };
        let tf_param = self.register_or(Register::TfParam, "VGT_TF_PARAM", likely_domain);
        let config = binary.register(Register::LsHsConfig);
        let [input_points, output_points] =
            config.map(|config| [8, 14].map(|at| bits(config, at, 6))).unwrap_or_else(|| {
                let corners = bits(tf_param, 0, 2) + 2;
                self.assume(format_args!("patches of {corners} control points"));
                [corners; 2]
            });
        let is_merged = binary.isa == Isa::Rdna2 && stage == Stage::Hull;
        self.fields["tessellation"] = json!({
            "input_points": input_points,
            "output_points": output_points,
            "off_chip": is_merged || binary.field(Register::Rsrc2, 7, 1) == Some(1),
            "tf_param": tf_param,
        });
        for (field, register) in
            [("min_level", Register::MinTessLevel), ("max_level", Register::MaxTessLevel)]
        {
            if let Some(level) = binary.register(register) {
                self.fields["tessellation"][field] = level.into();
            }
        }
        stage
    }
}
