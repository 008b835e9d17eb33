//! A generated AMD program, the memory that it runs in, and the request that holds both.

mod assembler;
mod generator;

use std::ops::Range;

use serde_json::{Value, json};

use crate::Isa;
use crate::exec::testing::words;
use crate::front::amd::disassemble;
use crate::front::amd::isa::Type;
use crate::front::amd::reference::operands::Dice;
use crate::front::amd::reference::wave::{self, Undetermined};
use crate::request::{AnyRequest, Request};
use assembler::assemble;

const ISAS: [Isa; 3] = [Isa::Gcn2, Isa::Gcn2Neo, Isa::Rdna2];

/// The table has raw V#s of parts of the input, then V#s of the records, then the input.
const TABLE: u32 = 0x2000;
const INPUTS: u32 = 4;
const RECORD_VIEWS: u32 = 2;
const INPUT_BYTES: u32 = 128;
/// After one that all share, each thread has a record: its `v1` to `v8`, and four more words.
const RECORDS: u32 = 0x3000;
const RECORD_BYTES: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// What a compiler writes for code in which threads ignore each other.
    Compiled,
    /// The same with stray masks, jumps and scalars, which the lane proof has to tell apart.
    Stray,
    /// The same with cross-lane operations too.
    CrossLane,
}

/// All of a program but its code.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub isa: Isa,
    pub lanes: u32,
    pub style: Style,
    pub threads: u32,
    pub groups: u32,
    pub has_lds: bool,
    pub float_mode: u8,
    pub ieee_mode: bool,
    pub dx10_clamp: bool,
    pub data_seed: u64,
}

#[derive(Clone)]
pub struct Program {
    pub kind: Kind,
    pub lines: Vec<String>,
}

fn parse(json: &Value) -> Request {
    Request::parse(json.to_string().as_bytes()).unwrap()
}

impl super::Program for Program {
    fn generate(seed: u64) -> Self {
        generator::program(seed)
    }

    fn class(&self) -> String {
        format!("{} in waves of {}", self.kind.isa, self.kind.lanes)
    }

    fn len(&self) -> usize {
        self.lines.len()
    }

    /// Labels and the last line stay.
    fn remove(&mut self, parts: Range<usize>) {
        let end = parts.end.min(self.lines.len() - 1);
        self.lines.extract_if(parts.start..end, |line| !line.ends_with(':')).for_each(drop);
    }

    fn with_threads(&self, at_most: u32) -> Self {
        let kind = Kind { threads: self.kind.threads.min(at_most), groups: 1, ..self.kind };
        Self { kind, ..self.clone() }
    }

    fn listing(&self) -> String {
        let mut json = self.kind.json();
        json["code"] = words(&assemble(self.kind.isa, &self.lines).0).into();
        let request = parse(&json);
        disassemble(&request.program(), request.state()).unwrap()
    }

    fn is_proven(&self, request: &AnyRequest) -> Option<bool> {
        let (AnyRequest::Amd(request), Style::Compiled) = (request, self.kind.style) else {
            return None;
        };
        Some(request.lift(request.state()).ok()?.lanes.needs_wave().is_none())
    }

    fn settle(&mut self, on_device: bool) -> Option<Value> {
        let mut json = self.kind.json();
        loop {
            let (code, starts) = assemble(self.kind.isa, &self.lines);
            json["code"] = words(&code).into();
            match wave::expect(&parse(&json), on_device) {
                Ok(expect) => {
                    json["expect"] = expect;
                    return Some(json);
                }
                Err(Undetermined::At(word)) => {
                    self.lines.remove(starts.partition_point(|&start| start <= word.into()) - 1);
                }
                Err(Undetermined::Endless) => return None,
            }
        }
    }
}

impl Kind {
    fn json(&self) -> Value {
        let dice = &mut Dice::seeded(self.data_seed);
        let [raw, structured] = match self.isa {
            Isa::Rdna2 => [0x3101_6fac, 0x0101_6fac],
            _ => [0x2_7fac; 2],
        };
        let count = 1 + self.groups * self.threads;
        let view = |base| [base, RECORD_BYTES << 16, count, structured];
        let input = TABLE + 16 * (INPUTS + RECORD_VIEWS);
        let mut table = Vec::new();
        for skipped in (0..INPUTS).map(|at| 12 * at) {
            table.extend([input + skipped, 0, dice.below(INPUT_BYTES - skipped) & !3, raw]);
        }
        table.extend((0..RECORD_VIEWS).flat_map(|at| view(RECORDS - 8 * at)));
        table.extend((0..INPUT_BYTES / 4).map(|_| dice.value(Type::U32)));
        let numbers = [TABLE, 0, dice.value(Type::U32), dice.word()];
        let word = |at: u32| match at % (RECORD_BYTES / 4) {
            0 => dice.word(),
            4..7 => dice.value(Type::F32),
            7 => dice.value(Type::F16),
            _ => dice.value(Type::U32),
        };
        let records: Vec<_> = (0..count * RECORD_BYTES / 4).map(word).collect();
        json!({
            "isa": self.isa.to_string(),
            "stage": "compute",
            "wave_size": self.lanes,
            "float_mode": self.float_mode,
            "ieee_mode": self.ieee_mode,
            "dx10_clamp": self.dx10_clamp,
            "user_data": words(&[view(RECORDS), numbers].concat()),
            "compute": {
                "threads": [self.threads, 1, 1],
                "group_id": [true, false, false],
                "lds_bytes": if self.has_lds { 16 * self.threads } else { 0 },
            },
            "dispatch": [self.groups, 1, 1],
            "memory": [
                { "address": TABLE, "words": words(&table) },
                { "address": RECORDS, "words": words(&records) },
            ],
        })
    }
}
