//! Fills in a request's fields: from the file's registers, and failing those from its code.

mod compute;
mod geometry;
mod pixel;
mod tessellation;
mod vertex;

use std::fmt::Display;

use serde_json::{Value, json};

use super::Result;
use super::binary::{Binary, MERGED_SGPRS, Register};
use super::bytes::bits;
use super::survey::{self, Survey};
use crate::request::{Origin, Request};
use crate::{Isa, Stage, WaveSize};

/// What Direct3D allows a workgroup, and all that the hardware has.
const USUAL_LDS_BYTES: u32 = 32 << 10;
const MAX_LDS_BYTES: u32 = 64 << 10;
/// `LDS_SIZE` counts in these.
const LDS_UNIT_BYTES: u32 = 512;
const SCRATCH_MARGIN_BYTES: u32 = 1024;

/// A request in the making.
struct Draft<'a> {
    binary: &'a Binary,
    survey: &'a Survey,
    fields: Value,
    assumed: Vec<String>,
}

pub fn request(binary: Binary) -> Result<Request> {
    let mut assumed = binary.assumed.clone();
    let wave = given_wave_size(&binary).unwrap_or_else(|| {
        let wave = survey::wave_size(&binary).unwrap_or(binary.usual_wave);
        assumed.push(format!("wave{}", wave.lanes()));
        wave
    });
    let survey = Survey::of_program(&binary, wave);
    let fields = json!({
        "isa": binary.isa.to_string(),
        "wave_size": wave.lanes(),
        "code": words(&binary.code),
    });
    let mut draft = Draft { binary: &binary, survey: &survey, fields, assumed };
    draft.modes();
    let stage = draft.stage()?;
    draft.fields["stage"] = stage.to_string().into();
    let Draft { fields, assumed, .. } = draft;
    let origin = Origin { format: binary.format, details: binary.details, assumed };
    Ok(Request::of_fields(&fields, origin)?)
}

fn words(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:08x} ")).collect()
}

fn given_wave_size(binary: &Binary) -> Option<WaveSize> {
    let (register, bit) = match binary.stage {
        _ if binary.isa != Isa::Rdna2 => return Some(WaveSize::Wave64),
        Stage::Compute => (Register::DispatchInitiator, 15),
        Stage::Pixel => (Register::PsInControl, 15),
        Stage::Hull => (Register::ShaderStagesEn, 21),
        Stage::Mesh => (Register::ShaderStagesEn, 22),
        _ => (Register::ShaderStagesEn, 23),
    };
    let is_narrow = binary.field(register, bit, 1)? == 1;
    Some(if is_narrow { WaveSize::Wave32 } else { WaveSize::Wave64 })
}

impl Draft<'_> {
    fn assume(&mut self, what: impl Display) {
        self.assumed.push(what.to_string());
    }

    /// A register's value, or else a guess, which is then reported under `name`.
    fn register_or(&mut self, register: Register, name: &str, guess: u32) -> u32 {
        self.binary.register(register).unwrap_or_else(|| {
            self.assume(format_args!("{name} {guess:#x}"));
            guess
        })
    }

    /// The float modes and the scratch size, which all stages have.
    fn modes(&mut self) {
        match self.binary.register(Register::Rsrc1) {
            Some(rsrc1) => {
                self.fields["float_mode"] = bits(rsrc1, 12, 8).into();
                self.fields["dx10_clamp"] = (bits(rsrc1, 21, 1) == 1).into();
                self.fields["ieee_mode"] = (bits(rsrc1, 23, 1) == 1).into();
            }
            None => self.assume("the usual float mode"),
        }
        let guess = self.survey.scratch_offset.map(|offset| offset + SCRATCH_MARGIN_BYTES);
        let bytes = match (self.binary.scratch_bytes, guess) {
            (Some(0) | None, Some(bytes)) => {
                self.assume(format_args!("{bytes} bytes of scratch"));
                bytes
            }
            (given, _) => given.unwrap_or(0),
        };
        self.fields["scratch_bytes"] = bytes.into();
    }

    /// Fills in the fields of the stage, and says which it is.
    fn stage(&mut self) -> Result<Stage> {
        let Self { binary, survey, .. } = *self;
        let is_rdna = binary.isa == Isa::Rdna2;
        Ok(match binary.stage {
            Stage::Compute => self.compute(),
            Stage::Pixel => self.pixel(),
            Stage::Hull => self.hull(),
            Stage::Local if is_rdna => self.hull(),
            Stage::Mesh => self.ngg(),
            _ if is_rdna && (survey.exports_primitive || binary.back.is_some()) => self.ngg(),
            Stage::Geometry => self.geometry(),
            Stage::Domain => self.domain(),
            // Of the two, only a domain program has anything to read in the LDS.
            Stage::Vertex | Stage::Export if binary.is_stage_open && survey.reads_lds => {
                self.assume("a domain program");
                self.domain()
            }
            stage => self.vertex(stage)?,
        })
    }

    /// Sets the user SGPRs, from `base` up to `likely_end` unless the file counts them.
    fn user_data(&mut self, base: u32, likely_end: u32) {
        let count = self.binary.user_sgprs().unwrap_or_else(|| {
            let count = likely_end.saturating_sub(base).min(self.binary.max_user_sgprs());
            self.assume(format_args!("{count} user SGPR{}", if count == 1 { "" } else { "s" }));
            count
        });
        self.fields["user_data_base"] = base.into();
        self.fields["user_data_count"] = count.into();
    }

    /// The user data of a PS5's merged program, and its back half.
    fn merged_program(&mut self) {
        self.user_data(MERGED_SGPRS, self.user_data_end(0));
        self.second_part("back");
        // A pointer in s0 and s1 is set by the application too.
        let count = self.fields["user_data_count"].as_u64().unwrap_or(0) as u32 + MERGED_SGPRS;
        if self.survey.entry.addresses & 1 != 0 && count <= self.binary.max_user_sgprs() {
            self.fields["user_data_base"] = 0.into();
            self.fields["user_data_count"] = count.into();
        }
    }

    /// Where the user data ends if the last `system` SGPRs that the code reads follow it.
    fn user_data_end(&self, system: u32) -> u32 {
        let entry = &self.survey.entry;
        let addresses_end = u64::BITS - entry.addresses.leading_zeros();
        entry.sgprs_end().saturating_sub(system).max(addresses_end).max(self.binary.slots_end)
    }

    /// The size of the LDS, whose field has `count` bits of `PGM_RSRC2` from bit `first`.
    fn lds_bytes(&mut self, first: u32, count: u32) -> u32 {
        match (self.binary.field(Register::Rsrc2, first, count), self.survey.lds_offset) {
            (Some(units @ 1..), _) => units * LDS_UNIT_BYTES,
            (_, None) => 0,
            // Drivers may add the size as they bind a program.
            (_, Some(offset)) => {
                let bytes = if offset < USUAL_LDS_BYTES { USUAL_LDS_BYTES } else { MAX_LDS_BYTES };
                self.assume(format_args!("{} KiB of LDS", bytes >> 10));
                bytes
            }
        }
    }

    /// Adds the second piece of code as the field `name`.
    fn second_part(&mut self, name: &str) {
        if let Some(code) = &self.binary.back {
            self.fields[name] = json!({ "code": words(code) });
        }
    }
}
