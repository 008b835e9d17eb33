//! Guest programs, run with every strategy and subgroup size.

mod barriers;
mod cross_lane;
mod data_share;
mod strategy;

use serde_json::json;

use crate::exec::testing;
use crate::ir::{Function, Op};
use crate::request::Request;
use crate::{Error, Isa, Module, Options, Resolved, Shader, Target, pipeline};

const SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

/// What a thread has in `v1` to `v4`.
type Registers = [u32; 4];

const GCN: Kernel = Kernel { isa: Isa::Gcn2, lanes: 64, threads: 64, groups: 1, lds_bytes: 8192 };
const WAVE64: Kernel = Kernel { isa: Isa::Rdna2, ..GCN };
const WAVE32: Kernel = Kernel { lanes: 32, threads: 32, ..WAVE64 };

/// The frame round a test's code, which loads `v1` to `v4` before it and stores them after it.
///
/// `v0` is the thread's id, `s4` the group's and `s6` the wave's. `s[8:9]` holds EXEC at entry.
#[derive(Clone, Copy, Debug)]
struct Kernel {
    isa: Isa,
    lanes: u32,
    threads: u32,
    groups: u32,
    lds_bytes: u32,
}

impl Kernel {
    fn threads(self, threads: u32) -> Self {
        Self { threads, ..self }
    }

    /// Spells out what depends on the wave's size: `_mask` as a type, `EXEC`, `VCC` and `S[n]`.
    fn expand(self, code: &str) -> String {
        let low = if self.lanes == 32 { "_lo" } else { "" };
        let code = (code.replace("_mask ", &format!("_b{} ", self.lanes)))
            .replace("EXEC", &format!("exec{low}"))
            .replace("VCC", &format!("vcc{low}"));
        (0..100).step_by(2).fold(code, |code, first| {
            code.replace(&format!("S[{first}]"), &format!("s[{first}:{}]", first + self.lanes / 64))
        })
    }

    /// `END` stores the registers and ends the wave.
    fn json(self, code: &str, input: &[Registers]) -> serde_json::Value {
        let end = "s_mov_mask EXEC, S[8]; buffer_store_dwordx4 v[1:4], v31, s[0:3], 0 offen
            s_endpgm";
        let Self { threads, .. } = self;
        let code = format!(
            "s_mov_b32 m0, -1; s_mov_mask S[8], EXEC; s_bfe_u32 s6, s5, 0x60006
             s_mul_i32 s7, s4, {threads} * 16; v_mad_u32_u24 v31, v0, 16, s7
             buffer_load_dwordx4 v[1:4], v31, s[0:3], 0 offen
             {code}
             END"
        );
        let format = if self.isa == Isa::Rdna2 { "31016fac" } else { "27fac" };
        json!({
            "version": 1,
            "isa": self.isa.to_string(),
            "wave_size": self.lanes,
            "x-asm": self.expand(&code.replace("END", end)),
            "user_data": format!("100000 0 {:x} {format}", 16 * input.len()),
            "compute": {
                "threads": [threads, 1, 1],
                "group_id": [true, false, false],
                "tg_size": true,
                "lds_bytes": self.lds_bytes,
            },
            "memory": memory(input),
            "dispatch": [self.groups, 1, 1],
        })
    }

    fn each_thread(self, registers: impl Fn(u32) -> Registers) -> Vec<Registers> {
        (0..self.threads * self.groups).map(registers).collect()
    }

    /// A request in which each thread of the dispatch must get from `input` to `output`.
    fn expecting(
        self,
        code: &str,
        input: impl Fn(u32) -> Registers,
        output: impl Fn(u32) -> Registers,
    ) -> serde_json::Value {
        let mut json = self.json(code, &self.each_thread(input));
        json["expect"] = json!({ "memory": memory(&self.each_thread(output)) });
        json
    }

    #[track_caller]
    fn check(
        self,
        code: &str,
        input: impl Fn(u32) -> Registers,
        output: impl Fn(u32) -> Registers,
    ) {
        run_everywhere(self.expecting(code, input, output));
    }

    fn lift(self, code: &str) -> Result<(Shader, Resolved), Error> {
        let request = testing::request(self.json(code, &self.each_thread(|_| [0; 4])));
        let shader = crate::lift(&request.program(), request.state())?;
        let mut draw = Resolved::new();
        shader.plan().resolve(request.user_data(), request.state(), &mut draw)?;
        Ok((shader, draw))
    }

    fn compile(self, code: &str, options: &Options) -> Result<Module, Error> {
        let (shader, draw) = self.lift(code)?;
        Ok(shader.compile(draw.key(), options)?.swap_remove(0))
    }

    /// How often an operation comes up in the lowered code.
    fn count(self, op: Op, code: &str, options: &Options) -> usize {
        let (shader, draw) = self.lift(code).unwrap();
        count(&pipeline::lower(&shader, draw.key(), options).unwrap().func, op)
    }
}

fn count(func: &Function, op: Op) -> usize {
    func.iter().filter(|(_, inst)| inst.op == op).count()
}

fn words(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:x} ")).collect()
}

fn memory(registers: &[Registers]) -> serde_json::Value {
    json!([{ "address": "0x100000", "words": words(registers.as_flattened()) }])
}

fn subgroups_of(subgroup_size: u32) -> Options {
    Options::new(Target { subgroup_size, ..Target::default() })
}

/// Runs it as the recompiler likes, and as whole waves without subgroups and on each size.
#[track_caller]
fn run_on_interpreter(request: &Request) {
    testing::interpret(request, 4);
    let emulated = Target { api: crate::Api::WebGpu, subgroup_size: 0, ..Target::default() };
    let options = Options { force_waves: true, ..Options::new(emulated) };
    testing::try_interpret(request, &options).unwrap_or_else(|error| panic!("{error}"));
    for size in SIZES {
        let options = Options { force_waves: true, ..subgroups_of(size) };
        testing::try_interpret(request, &options).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[track_caller]
fn run_everywhere(json: serde_json::Value) {
    let request = testing::request(json);
    run_on_interpreter(&request);
    testing::run_on_device(&request);
}
