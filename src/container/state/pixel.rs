//! The state of a pixel shader.

use serde_json::{Value, json};

use super::{Draft, words};
use crate::Stage;
use crate::container::binary::Register;
use crate::container::survey::{Entry, Exported, Reading};

const ATTRIBUTES: usize = 32;

/// The barycentric pairs of `SPI_PS_INPUT_ADDR`, the commonest first: perspective at the centre
/// and the centroid, linear at those, and then both at the sample.
const PAIRS: [u32; 6] = [1, 2, 5, 6, 0, 4];
/// Its other bits, of one register each.
const LINE_STIPPLE: u32 = 7;
const POSITION_X: u32 = 8;
const FRONT_FACE: u32 = 12;
const ANCILLARY: u32 = 13;
const FIXED_POSITION: u32 = 15;

/// The barycentrics at the sample, among those bits.
const AT_SAMPLE: u32 = 0x11;
/// In `SPI_BARYC_CNTL`: the face is an integer, not a float.
const FRONT_FACE_ALL_BITS: u32 = 1 << 24;

/// The fields of `SPI_PS_INPUT_CNTL_n`. With both of the first two, the vertices' values are raw.
const FLAT: u32 = 1 << 10;
const PASS_THROUGH: u32 = 1 << 5;
const FP16_MODE: u32 = 1 << 19;
const HALVES_SHIFT: u32 = 24;

/// The export formats that are not made by a packing instruction.
const R32: u32 = 1;
const GR32: u32 = 2;
const UINT16: u32 = 7;
const ABGR32: u32 = 9;

/// The bits of `DB_SHADER_CONTROL` for exporting depth, stencil and the sample mask.
const DEPTH_EXPORTS: [u32; 3] = [1, 1 << 1, 1 << 8];

impl Draft<'_> {
    pub(super) fn pixel(&mut self) -> Stage {
        let survey = self.survey;
        self.user_data(0, survey.primitive_mask.map_or(self.user_data_end(0), u32::from));
        let inputs = likely_inputs(&survey.entry, survey.barycentrics_end.into());
        let input_ena = self.register_or(Register::PsInputEna, "SPI_PS_INPUT_ENA", inputs);
        let col_format = survey.colors.iter().rev().fold(0, |formats, color| {
            formats << 4 | if color.mask == 0 { 0 } else { color.packed.unwrap_or(ABGR32) }
        });
        let col_format = self.register_or(Register::ColFormat, "SPI_SHADER_COL_FORMAT", col_format);
        let mut pixel = json!({
            "input_ena": input_ena,
            "input_addr": self.binary.register(Register::PsInputAddr).unwrap_or(input_ena),
            "input_cntl": words(&self.input_cntl()),
            "col_format": col_format,
            "lds_bytes": self.lds_bytes_of_pixel(),
        });
        let shader_mask = self.binary.register(Register::CbShaderMask).unwrap_or(0);
        if let Some(targets) = moved_targets(shader_mask, col_format) {
            pixel["targets"] = targets;
        }
        let (z_format, control) = likely_depth_state(survey.depth);
        for (field, register, name, guess) in [
            ("z_format", Register::ZFormat, "SPI_SHADER_Z_FORMAT", z_format),
            ("db_shader_control", Register::DbShaderControl, "DB_SHADER_CONTROL", control),
        ] {
            if guess != 0 || self.binary.register(register).is_some() {
                pixel[field] = self.register_or(register, name, guess).into();
            }
        }
        if let Some(baryc_cntl) = self.binary.register(Register::BarycCntl) {
            pixel["baryc_cntl"] = baryc_cntl.into();
        } else if input_ena >> FRONT_FACE & 1 == 1 {
            let is_float = survey.entry.vgprs.contains(&Some(Reading::Flag { is_float: true }));
            let guess = if is_float { 0 } else { FRONT_FACE_ALL_BITS };
            pixel["baryc_cntl"] =
                self.register_or(Register::BarycCntl, "SPI_BARYC_CNTL", guess).into();
        }
        if input_ena & AT_SAMPLE != 0 {
            self.assume("that it runs for each sample");
            pixel["per_sample"] = true.into();
        }
        self.fields["pixel"] = pixel;
        Stage::Pixel
    }

    /// What a pixel shader reads from the LDS without a size of its own is its parameters.
    fn lds_bytes_of_pixel(&self) -> u32 {
        self.binary.field(Register::Rsrc2, 8, 8).unwrap_or(0) * super::LDS_UNIT_BYTES
    }

    /// Only the stage before could say which parameter an attribute is.
    fn input_cntl(&mut self) -> Vec<u32> {
        let (attributes, half_attributes) = (self.survey.attributes, self.survey.half_attributes);
        if attributes != 0 {
            self.assume("attribute n in parameter n");
        }
        let read = (u32::BITS - attributes.leading_zeros()) as usize;
        let count = read.max(self.binary.pixel_inputs.len()).min(ATTRIBUTES);
        let control = |attribute: usize| {
            let mut input = self.binary.pixel_inputs.get(attribute).copied().unwrap_or_default();
            if input.halves == 0 && half_attributes >> attribute & 1 == 1 {
                input.halves = 3;
            }
            let flags = [
                (input.flat, FLAT),
                (input.custom, FLAT | PASS_THROUGH),
                (input.halves != 0, FP16_MODE | input.halves << HALVES_SHIFT),
            ];
            let set = flags.into_iter().filter(|&(is_set, _)| is_set);
            set.fold(attribute as u32, |control, (_, bits)| control | bits)
        };
        (0..count).map(control).collect()
    }
}

/// MRTs are numbered without gaps, and go to the targets that `CB_SHADER_MASK` has in turn.
/// Gives nothing if each goes to that of its own number, or if the two registers do not agree.
fn moved_targets(shader_mask: u32, col_format: u32) -> Option<Value> {
    let in_use = |word: u32| (0..8u32).filter(move |at| word >> (4 * at) & 0xf != 0);
    let (locations, mrts) = (in_use(shader_mask), in_use(col_format));
    let is_moved = locations.clone().count() == mrts.clone().count() && locations.clone().ne(mrts);
    is_moved.then(|| locations.map(|location| json!({ "location": location })).collect())
}

/// The barycentrics come first. Each register after them takes the next input that suits its use.
fn likely_inputs(entry: &Entry, barycentrics_end: usize) -> u32 {
    // The hardware needs one of the first eight inputs, and the stipple is the smallest.
    let has_stipple = barycentrics_end == 0 && entry.vgprs[0].is_none() && entry.vgprs[1].is_some();
    let pairs = barycentrics_end.div_ceil(2).clamp(1, PAIRS.len());
    let (mut inputs, first) = match has_stipple {
        true => (1 << LINE_STIPPLE, 1),
        false => (PAIRS[..pairs].iter().map(|bit| 1 << bit).sum(), 2 * pairs),
    };
    let end = entry.vgprs_end(first + (FIXED_POSITION - LINE_STIPPLE) as usize);
    let mut next = POSITION_X;
    for register in first..end {
        let suited = match entry.vgprs[register] {
            None | Some(Reading::Float) => POSITION_X,
            Some(Reading::Flag { .. }) => FRONT_FACE,
            Some(Reading::Field(1..)) => ANCILLARY,
            Some(_) => FIXED_POSITION,
        };
        let bit = suited.max(next).min(FIXED_POSITION + 1 - (end - register) as u32);
        (inputs, next) = (inputs | 1 << bit, bit + 1);
    }
    inputs
}

/// `SPI_SHADER_Z_FORMAT` and `DB_SHADER_CONTROL`.
fn likely_depth_state(depth: Exported) -> (u32, u32) {
    // A compressed export has the stencil value in its first register, and the mask in its second.
    let parts = match depth.packed {
        Some(_) => [0, 0b0011, 0b1100],
        None => [0b001, 0b010, 0b100],
    };
    let exported = parts.into_iter().zip(DEPTH_EXPORTS).filter(|(part, _)| depth.mask & part != 0);
    let format = match depth.mask {
        0 => 0,
        _ if depth.packed.is_some() => UINT16,
        1 => R32,
        2 | 3 => GR32,
        _ => ABGR32,
    };
    (format, exported.map(|(_, bit)| bit).sum())
}
