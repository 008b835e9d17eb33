//! The state of a vertex program, and a stand-in for its fetch shader.

use serde_json::json;

use super::{Draft, words};
use crate::container::binary::{Register, VertexInput};
use crate::container::survey::{Call, Entry, Exported, Survey};
use crate::container::{Result, refuse};
use crate::{Isa, Stage, WaveSize};

/// A fetch shader leaves the attributes from here on.
const FIRST_ATTRIBUTE_VGPR: u8 = 4;
const MAX_ATTRIBUTES: usize = 32;
/// No program expects a value in these SGPRs after its first call.
const SPARE_SGPRS: u32 = 96;

/// `SO_EN` in `PGM_RSRC2_VS`.
const STREAM_OUT_ENABLE: u32 = 12;

/// The fields of `PA_CL_VS_OUT_CNTL`.
const POINT_SIZE: u32 = 1 << 16;
const LAYER: u32 = 1 << 18;
const VIEWPORT: u32 = 1 << 19;
const MISC_VECTOR: u32 = 1 << 21;
const DISTANCE_VECTOR: u32 = 1 << 22;

impl Draft<'_> {
    /// A vertex program that runs by itself, in any of its three stages.
    pub(super) fn vertex(&mut self, stage: Stage) -> Result<Stage> {
        // The offset into the ring follows an export program's user data.
        let mut user_data_end = self.user_data_end((stage == Stage::Export).into());
        if let Some(call) = self.survey.callee.filter(|_| self.binary.isa != Isa::Rdna2) {
            user_data_end = user_data_end.max(self.fetch_shader(call)?);
        }
        self.user_data(0, user_data_end);
        // Loading an id that the program does not read changes nothing.
        let count = self.binary.field(Register::Rsrc1, 24, 2).unwrap_or(3);
        self.fields["vertex"]["vgpr_comp_cnt"] = count.into();
        self.vertex_outputs(self.survey);
        Ok(stage)
    }

    /// For any program that exports positions. `exporter` is the part of it that does.
    pub(super) fn vertex_outputs(&mut self, exporter: &Survey) {
        let is_last = matches!(self.binary.stage, Stage::Vertex | Stage::Domain);
        if is_last && self.binary.field(Register::Rsrc2, STREAM_OUT_ENABLE, 1) == Some(1) {
            self.assume("that stream-out is off");
        }
        let guess = likely_out_cntl(self.binary.isa, &exporter.positions[1..]);
        if guess != 0 || self.binary.register(Register::VsOutCntl).is_some() {
            let out_cntl = self.register_or(Register::VsOutCntl, "PA_CL_VS_OUT_CNTL", guess);
            self.fields["vertex"]["out_cntl"] = out_cntl.into();
        }
    }

    /// A game builds the fetch shader as it runs, so only an emulator can have saved it. Gives the
    /// end of the user data that it needs.
    fn fetch_shader(&mut self, call: Call) -> Result<u32> {
        let code = self.binary.fetch.clone().map_or_else(|| self.stand_in(call), Ok)?;
        self.fields["fetch"] = json!({ "code": words(&code) });
        Ok(Survey::new(self.binary, WaveSize::Wave64, [&code[..]]).entry.sgprs_end())
    }

    fn stand_in(&mut self, call: Call) -> Result<Vec<u32>> {
        let inputs = self.binary.vertex_inputs.clone();
        let inputs = inputs.unwrap_or_else(|| likely_inputs(&self.survey.entry));
        let is_bad = |input: &&VertexInput| {
            !(1..=4).contains(&input.count) || input.first.checked_add(input.count).is_none()
        };
        if let Some(VertexInput { first, count }) = inputs.iter().find(is_bad) {
            return refuse(format!("a vertex input has {count} components from v{first}"));
        }
        if inputs.len() > MAX_ATTRIBUTES {
            return refuse(format!(
                "{} vertex inputs are more than {MAX_ATTRIBUTES}",
                inputs.len()
            ));
        }
        let has_room = u32::from(call.target) + 4 <= self.binary.max_user_sgprs();
        let beside = if has_room { call.target + 2 } else { call.target - 2 };
        let table = self.binary.vertex_buffers.unwrap_or(beside) & !1;
        self.assume(format_args!(
            "a fetch shader that reads {} attributes by vertex from the buffers at s[{table}:{}]",
            inputs.len(),
            table + 1
        ));
        Ok(fetch_code(&inputs, table, call.link.0))
    }
}

/// Each attribute has four registers, of which the last ones may not be filled.
fn likely_inputs(entry: &Entry) -> Vec<VertexInput> {
    let attributes = entry.vgprs[FIRST_ATTRIBUTE_VGPR.into()..].chunks(4).take(MAX_ATTRIBUTES);
    let input = |(registers, at): (&[Option<_>], u8)| {
        let count = registers.iter().rposition(Option::is_some)? as u8 + 1;
        Some(VertexInput { first: FIRST_ATTRIBUTE_VGPR + 4 * at, count })
    };
    attributes.zip(0..).filter_map(input).collect()
}

/// Attribute n has the table's descriptor n.
fn fetch_code(inputs: &[VertexInput], table: u8, link: u8) -> Vec<u32> {
    const S_LOAD_DWORDX4: u32 = 0xc080_0100;
    const BUFFER_LOAD_FORMAT_X_IDXEN: [u32; 2] = [0xe000_2000, 0x8000_0000];
    const S_WAITCNT_0: u32 = 0xbf8c_0000;
    const S_SETPC_B64: u32 = 0xbe80_2000;
    let attribute = |(input, slot): (&VertexInput, u32)| {
        let [operation, operands] = BUFFER_LOAD_FORMAT_X_IDXEN;
        [
            S_LOAD_DWORDX4 | SPARE_SGPRS << 15 | u32::from(table / 2) << 9 | (4 * slot),
            S_WAITCNT_0,
            operation | u32::from(input.count - 1) << 18,
            operands | (SPARE_SGPRS / 4) << 16 | u32::from(input.first) << 8,
        ]
    };
    let loads = inputs.iter().zip(0..).flat_map(attribute);
    loads.chain([S_WAITCNT_0, S_SETPC_B64 | u32::from(link)]).collect()
}

/// After the position come point size, layer and viewport in one export, then the distances.
fn likely_out_cntl(isa: Isa, further: &[Exported]) -> u32 {
    let masks: Vec<u32> = further.iter().map(|it| it.mask.into()).filter(|&it| it != 0).collect();
    // The second component would be the edge flag, which is hardly used.
    let (misc, distances) = match masks.split_first() {
        Some((&first, rest)) if first & 2 == 0 || rest.len() == 2 => {
            let parts =
                [(1, POINT_SIZE), (4, LAYER), (if isa == Isa::Rdna2 { 4 } else { 8 }, VIEWPORT)];
            let used = parts.into_iter().filter(|(component, _)| first & component != 0);
            (used.fold(MISC_VECTOR, |all, (_, bit)| all | bit), rest)
        }
        _ => (0, &masks[..]),
    };
    let vectors = distances.iter().zip(0..);
    vectors.fold(misc, |all, (mask, at)| all | mask << (4 * at) | DISTANCE_VECTOR << at)
}
