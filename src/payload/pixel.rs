//! A payload's pixel state. It has flags where the hardware has registers, which are rebuilt here.

use serde_json::{Value, json};

use super::reader::{Reader, Result};
use crate::capture::words_text;

const PACKINGS: [&str; 9] = [
    "none",
    "unorm10_11_11",
    "float11_11_10",
    "unorm4_4_4_4",
    "uint",
    "uint_clamp8",
    "uint_clamp16",
    "uint_mask8",
    "uint_mask16",
];

/// The component mapping that leaves each in its place.
const IN_PLACE: u8 = 0xe4;

/// The bits of `SPI_PS_INPUT_ADDR` that no flag stands for. To load them changes nothing.
const UNFLAGGED_INPUTS: u32 = 1 << 3 | 1 << 7 | 1 << 14 | 1 << 15;

pub struct Pixel {
    /// The request's field of that name.
    pub fields: Value,
    pub primitive: &'static str,
    /// What AnyPS5 has the shader do, and wavelift leaves to the host.
    pub left_out: Vec<&'static str>,
}

/// A register of the flags that are set, each with its bit.
fn register<const N: usize>(flags: [(bool, u32); N]) -> u32 {
    flags.into_iter().map(|(is_set, bit)| u32::from(is_set) << bit).sum()
}

impl Pixel {
    pub fn read(r: &mut Reader) -> Result<Self> {
        let (count, input_cntl, _wave32) = (r.u32()?, r.u32s::<32>()?, r.bool()?);
        let (input_ena, input_addr, sample_shading) = read_inputs(r)?;
        let [kill, depth, mask, early_z, on_no_op] = r.bools()?;
        let conservative_z = r.since(7, Reader::u8)?.unwrap_or(0);
        let ordered = r.flag_since(11)?;
        let formats = r.u8s::<8>()?;
        let targets = read_targets(r)?;
        let dual_source = r.flag_since(15)?;
        let _alpha_to_coverage = r.flag_since(16)?;
        let stencil_test = r.flag_since(17)?;
        let primitive = match r.since(19, Reader::u8)? {
            Some(0) => "points",
            Some(1) => "lines",
            _ => "triangles",
        };
        r.skip(&[(23, 1)])?;
        let dithers = r.flag_since(25)?;
        let all_bits = r.flag_since(27)?;
        r.skip(&[(28, 1), (29, 16), (30, 4)])?;
        let (per_sample, position, _locations) =
            r.since(34, |r| Ok((r.bool()?, r.u8()?, r.u8s::<32>()?)))?.unwrap_or_default();
        let stencil_op = r.flag_since(37)?;
        r.skip(&[(42, 16)])?;
        let merges = r.since(46, read_merges)? == Some(true);
        r.skip(&[(49, if depth { 8 } else { 0 })])?;

        let exports = [(depth, 0), (stencil_test, 1), (stencil_op, 2), (mask, 8)];
        let order = [(early_z, 4), (kill, 6), (on_no_op, 10), (ordered, 16)];
        let control = register(exports) | register(order) | u32::from(conservative_z & 3) << 13;
        let place = [(position == 1, 16), (position == 2, 17), (position == 3, 20), (all_bits, 24)];
        let fields = json!({
            "input_ena": input_ena,
            "input_addr": input_addr,
            "input_cntl": words_text(&input_cntl[..count.min(32) as usize]),
            "baryc_cntl": register(place),
            "col_format": formats.iter().rfold(0, |all, &format| all << 4 | u32::from(format & 15)),
            // The narrowest that has all the exports: 32_ABGR, 32_GR or 32_R.
            "z_format": if mask { 9 } else if stencil_test || stencil_op { 2 } else { depth.into() },
            "db_shader_control": control,
            "targets": targets,
            "dual_source": dual_source,
            "per_sample": per_sample || sample_shading,
        });
        let extras = [(dithers, "dithers the coverage"), (merges, "merges into the targets")];
        let left_out = extras.into_iter().filter_map(|(is_on, what)| is_on.then_some(what));
        Ok(Self { fields, primitive, left_out: left_out.collect() })
    }
}

/// `SPI_PS_INPUT_ENA`, `SPI_PS_INPUT_ADDR`, and whether it shades each sample.
fn read_inputs(r: &mut Reader) -> Result<(u32, u32, bool)> {
    let (given, center, centroid) = (r.u32()?, r.bool()?, r.flag_since(5)?);
    let [x, y, z, w, face, ancillary, sample, linear] = r.bools()?;
    let linear_centroid = r.flag_since(5)?;
    let pairs = [(sample, 0), (center, 1), (centroid, 2), (sample, 4), (linear, 5)];
    let singles = [(x, 8), (y, 9), (z, 10), (w, 11), (face, 12), (ancillary, 13)];
    let enabled = register(pairs) | register([(linear_centroid, 6)]) | register(singles);
    Ok(match r.version {
        5.. => ((enabled | UNFLAGGED_INPUTS) & given, given, sample),
        // It gives the register of the centre's pair, which only the sample's can come before.
        _ => (enabled, enabled | u32::from(center && given == 2), sample),
    })
}

/// Up to the last one that is not plain.
fn read_targets(r: &mut Reader) -> Result<Vec<Value>> {
    let mappings = r.since(8, Reader::u8s)?.unwrap_or([IN_PLACE; 8]);
    let packings = r.since(14, Reader::u8s)?.unwrap_or([0; 8]);
    let last = (0..8).rfind(|&at| (mappings[at], packings[at]) != (IN_PLACE, 0));
    let target = |(mapping, packing): (u8, u8)| {
        let name =
            PACKINGS.get(usize::from(packing)).ok_or_else(|| r.unknown("packing", packing))?;
        Ok(json!({ "order": ([0, 2, 4, 6].map(|at| mapping >> at & 3)), "packing": name }))
    };
    mappings.into_iter().zip(packings).take(last.map_or(0, |last| last + 1)).map(target).collect()
}

/// Whether the shader must merge into any target.
fn read_merges(r: &mut Reader) -> Result<bool> {
    let mut record = || {
        let (_target, mask, _samples_and_image) = (r.u8()?, r.u32()?, r.take(35)?);
        let flags = r.since(55, Reader::u8)?.map_or(mask >> 16, u32::from);
        r.skip(&[(46, if flags & 1 != 0 { 24 } else { 0 }), (55, 14)])?;
        Ok((mask, flags >> 1 & 7))
    };
    let (mask, further) = record()?;
    (0..further).try_for_each(|_| record().map(drop))?;
    Ok(mask != 0 || further > 0)
}
