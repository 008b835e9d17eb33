//! Runs accesses to guest memory, and compares them with what the manuals say.

mod addressing;
mod atomics;
mod bounds;
mod formats;
mod paths;
mod pointers;

use serde_json::json;

use crate::exec::{Outcome, Runner, testing, vulkan};
use crate::request::Request;
use crate::{Isa, Options, Target};

const ISAS: [Isa; 2] = [Isa::Gcn2, Isa::Rdna2];
const OUTPUT: u32 = 0x10_0000;
const DESCRIPTORS: u32 = 0x20_0000;
/// Not aligned as a binding must be, and ten words before the end of a page.
const DATA: u32 = 0x30_4000 - 40;
const LANES: usize = 4;

/// How the shader comes by the descriptor in `s[8:11]`. The group's id, in `s6`, is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Known,
    OneOfTwo,
    Table,
    Untraced,
}

impl Way {
    const ALL: [Self; 4] = [Self::Known, Self::OneOfTwo, Self::Table, Self::Untraced];

    /// At `s[4:5]` lie a null descriptor, the case's own twice, and the output's.
    fn prologue(self) -> &'static str {
        match self {
            Self::Known => "s_mov_b32 s7, 16\n s_load_dwordx4 s[8:11], s[4:5], s7",
            Self::OneOfTwo => {
                "s_mov_b32 s7, 16\n s_load_dwordx4 s[8:11], s[4:5], s7\n s_cmp_eq_u32 s6, 0
                s_cbranch_scc1 chosen\n s_load_dwordx4 s[8:11], s[4:5], 0\n chosen:"
            }
            Self::Table => {
                "s_andn2_b32 s7, 1, s6\n s_lshl_b32 s7, s7, 5\n s_load_dwordx4 s[8:11], s[4:5], s7"
            }
            Self::Untraced => {
                "s_add_u32 s12, s4, s6\n s_mov_b32 s13, s5\n s_mov_b32 s7, 16
                s_load_dwordx4 s[8:11], s[12:13], s7"
            }
        }
    }
}

/// Four lanes run `code`. They start with their number in `v0`, their input in `v[4:7]` and a
/// descriptor of `data` in `s[8:11]`. What they leave in `v[4:7]` is their result.
#[derive(Clone)]
struct Case {
    isa: Isa,
    code: String,
    descriptor: [u32; 4],
    inputs: [[u32; 4]; LANES],
    data: Vec<u32>,
    results: Option<[[u32; 4]; LANES]>,
    data_after: Option<Vec<u32>>,
}

/// Four floats, and on RDNA2 a check of the size in bytes.
fn fourth_word(isa: Isa) -> u32 {
    if isa == Isa::Rdna2 { 0x3104_dfac } else { 0x0007_7fac }
}

impl Case {
    /// By default, the buffer is the 32 words from 100 on.
    fn new(isa: Isa, code: &str) -> Self {
        Self {
            isa,
            code: code.into(),
            descriptor: [DATA, 0, 128, fourth_word(isa)],
            inputs: [[0; 4]; LANES],
            data: (100..132).collect(),
            results: None,
            data_after: None,
        }
    }

    fn records(mut self, stride: u32, records: u32) -> Self {
        (self.descriptor[1], self.descriptor[2]) = (stride << 16, records);
        self
    }

    /// Replaces bits of the descriptor.
    fn field(mut self, word: usize, shift: u32, width: u32, value: u32) -> Self {
        let mask = (u32::MAX >> (32 - width)) << shift;
        self.descriptor[word] = self.descriptor[word] & !mask | value << shift;
        self
    }

    /// RDNA2's `OOB_SELECT`. GCN2 has none.
    fn range_check(self, mode: u32) -> Self {
        if self.isa == Isa::Rdna2 { self.field(3, 28, 2, mode) } else { self }
    }

    fn data(self, data: &[u32]) -> Self {
        Self { data: data.into(), ..self }
    }

    fn inputs<const N: usize>(self, inputs: [[u32; N]; LANES]) -> Self {
        Self { inputs: inputs.map(padded), ..self }
    }

    /// Registers that it leaves out must hold their input.
    fn gives<const N: usize>(self, firsts: [[u32; N]; LANES]) -> Self {
        let mut results = self.inputs;
        for (result, first) in results.iter_mut().zip(firsts) {
            result[..N].copy_from_slice(&first);
        }
        Self { results: Some(results), ..self }
    }

    /// Words of the data that must change, each with its index. The others must not.
    fn writes(self, changes: &[(usize, u32)]) -> Self {
        let mut data = self.data.clone();
        changes.iter().for_each(|&(at, word)| data[at] = word);
        Self { data_after: Some(data), ..self }
    }

    fn json(&self, way: Way) -> serde_json::Value {
        let output = [OUTPUT, 0, 16 * LANES as u32, fourth_word(self.isa)];
        let code = format!(
            "{}\n v_lshlrev_b32 v20, 4, v0\n buffer_load_dwordx4 v[4:7], v20, s[0:3], 0 offen
            {}\n buffer_store_dwordx4 v[4:7], v20, s[0:3], 0 offen\n s_endpgm",
            way.prologue(),
            self.code
        );
        let region =
            |address, words: &[u32]| json!({ "address": address, "words": testing::words(words) });
        let mut expected = vec![region(DATA, self.data_after.as_ref().unwrap_or(&self.data))];
        expected.extend(self.results.map(|results| region(OUTPUT, results.as_flattened())));
        json!({
            "version": 1,
            "isa": self.isa.to_string(),
            "x-asm": code,
            "user_data": testing::words(&[&output[..], &[DESCRIPTORS, 0]].concat()),
            "compute": { "threads": [LANES, 1, 1], "group_id": [true, false, false] },
            "memory": [
                region(OUTPUT, self.inputs.as_flattened()),
                region(DESCRIPTORS, &[[0; 4], self.descriptor, self.descriptor, output].concat()),
                region(DATA, &self.data),
            ],
            "expect": { "memory": expected },
        })
    }

    fn request(&self, way: Way) -> Request {
        testing::request(self.json(way))
    }

    #[track_caller]
    fn check(&self) {
        self.check_in(&Way::ALL);
    }

    #[track_caller]
    fn check_in(&self, ways: &[Way]) {
        for way in ways {
            println!("{}, {way:?}: {}", self.isa, self.code);
            check(&self.request(*way));
        }
    }
}

fn padded<const N: usize>(words: [u32; N]) -> [u32; 4] {
    std::array::from_fn(|at| words.get(at).copied().unwrap_or(0))
}

#[track_caller]
fn check(request: &Request) {
    for robust_buffer_access2 in [false, true] {
        interpret_on(request, Target { robust_buffer_access2, ..Target::default() });
        if let Some(device) = vulkan::testing::device() {
            let mut target = device.target().clone();
            target.robust_buffer_access2 &= robust_buffer_access2;
            testing::run(Runner::Vulkan(device), request, &Options::new(target));
        }
    }
}

#[track_caller]
fn interpret_on(request: &Request, target: Target) -> Outcome {
    testing::try_interpret(request, &Options::new(target)).unwrap()
}
