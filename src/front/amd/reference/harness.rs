//! Runs batches of instructions on operands from memory, and compares with the reference.

use serde_json::json;

use super::case::Case;
use super::model::{Mode, Operands, Results};
use super::number::ones;
use super::{model, operands};
use crate::exec::{Interpreter, Runner, vulkan};
use crate::front::amd::isa::{Trait, Type, decode, disassemble};
use crate::request::Request;
use crate::{GuestMemory, Isa, NoteKind, Options, Target, WaveSize, testing};

const INPUT: u64 = 0x10_0000;
const OUTPUT: u64 = 0x100_0000;
/// Lavapipe's compiler is slow on long programs.
const BATCH: usize = 32;
/// The store that follows those of the destination's four words.
const FLAGS: usize = 4;

/// What an instruction works on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Scalar,
    /// Scalar registers and EXEC.
    Exec,
    Vector,
}

impl Unit {
    fn of(case: &Case) -> Self {
        match case.row.mnemonic.contains("exec_") {
            true => Self::Exec,
            false if case.is_scalar() => Self::Scalar,
            false => Self::Vector,
        }
    }
}

/// The code around the instructions under test.
///
/// A set of operands is 16 words, for registers 12 to 27: the three sources, the destination, EXEC
/// and the flag. The destination is registers 28 to 31. `s[0:3]` describes the input and `s[4:7]`
/// the output, where `v1` points.
struct Frame {
    load: Vec<u32>,
    before: Vec<u32>,
    after: Vec<u32>,
    /// For each word of the destination, and then for the flags.
    stores: [Vec<u32>; FLAGS + 1],
    end: Vec<u32>,
}

impl Frame {
    fn new(mode: &Mode, unit: Unit) -> Self {
        let (b, vcc, exec, [flag, active, saved]) = match mode.lanes {
            32 => ("b32", "vcc_lo", "exec_lo", ["s32", "s34", "s36"]),
            _ => ("b64", "vcc", "exec", ["s[32:33]", "s[34:35]", "s[36:37]"]),
        };
        let [load, before, after] = match unit {
            Unit::Scalar | Unit::Exec => {
                let (enter, leave) = match unit {
                    Unit::Exec => {
                        ("s_mov_b64 exec, s[24:25]", "s_mov_b64 s[30:31], exec; s_mov_b64 exec, -1")
                    }
                    _ => ("", ""),
                };
                [
                    "s_lshl_b32 s10, s9, 6; s_buffer_load_dwordx16 s[12:27], s[0:3], s10
                     s_waitcnt 0; s_mul_i32 s10, s9, s8; v_mov_b32 v1, s10"
                        .to_owned(),
                    format!("s_mov_b64 s[28:29], s[20:21]; s_cmp_lg_u32 s26, 0; {enter}"),
                    format!(
                        "{leave}; s_cselect_b32 s32, 3, 2; v_mov_b32 v32, s32
                         v_mov_b32 v28, s28; v_mov_b32 v29, s29
                         v_mov_b32 v30, s30; v_mov_b32 v31, s31"
                    ),
                ]
            }
            Unit::Vector => [
                format!(
                    "s_lshl_b32 s10, s9, 6; v_or_b32 v0, s10, v0; v_lshlrev_b32 v2, 6, v0
                     buffer_load_dwordx4 v[12:15], v2, s[0:3], 0 offen
                     buffer_load_dwordx4 v[16:19], v2, s[0:3], 0 offen offset:16
                     buffer_load_dwordx4 v[20:23], v2, s[0:3], 0 offen offset:32
                     buffer_load_dwordx3 v[24:26], v2, s[0:3], 0 offen offset:48
                     s_waitcnt 0; v_mul_lo_u32 v1, v0, s8
                     v_cmp_ne_u64 {active}, 0, v[24:25]; v_cmp_ne_u32 {flag}, 0, v26"
                ),
                format!(
                    "v_mov_b32 v28, v20; v_mov_b32 v29, v21; v_mov_b32 v30, v22; v_mov_b32 v31, v23
                     s_mov_{b} {vcc}, {flag}; s_mov_{b} {exec}, {active}"
                ),
                format!(
                    "s_mov_{b} {saved}, {exec}; s_mov_{b} {exec}, -1
                     v_cndmask_b32 v32, 0, 1, {vcc}; v_cndmask_b32 v2, 0, 2, {saved}
                     v_or_b32 v32, v32, v2"
                ),
            ],
        };
        let next = if mode.isa == Isa::Rdna2 { "v_add_nc_u32 v1," } else { "v_add_i32 v1, vcc," };
        let stores = (28..=32).map(|register| {
            format!("buffer_store_dword v{register}, v1, s[4:7], 0 offen; {next} 4, v1")
        });
        let pieces: Vec<_> =
            [load, before, after].into_iter().chain(stores).chain(["s_endpgm".into()]).collect();
        // One call of the assembler serves for all, with a word between them that no code has.
        let words = testing::assemble(mode.isa, wave(mode), &pieces.join("; .long -1;"));
        let mut pieces = words.split(|&word| word == u32::MAX).map(<[u32]>::to_vec);
        let mut next = || pieces.next().unwrap();
        let (load, before, after) = (next(), next(), next());
        Self { load, before, after, stores: std::array::from_fn(|_| next()), end: next() }
    }
}

fn wave(mode: &Mode) -> WaveSize {
    if mode.lanes == 32 { WaveSize::Wave32 } else { WaveSize::Wave64 }
}

/// Which of the frame's stores follow a case.
fn stores(case: &Case) -> Vec<usize> {
    let signature = case.row.signature;
    let words = match signature.result {
        _ if Unit::of(case) == Unit::Exec => 4,
        _ if case.row.mnemonic == "v_swap_b32" => 2,
        Type::Mask => 0,
        result => result.dwords().max(1),
    };
    let has_flags = words == 0 || case.is_scalar() || signature.has(Trait::CarryOut);
    (0..words.into()).chain(has_flags.then_some(FLAGS)).collect()
}

fn hex(words: impl IntoIterator<Item = u32>) -> String {
    words.into_iter().map(|word| format!("{word:x} ")).collect()
}

fn words(set: &Operands) -> [u128; 4] {
    let ([a, b, c], exec) = (set.sources, u128::from(set.exec));
    [a & ones(64) | b << 64, c, set.destination, exec | u128::from(set.flag) << 64]
}

/// Cases that share their operands, and so one program.
struct Batch<'a> {
    mode: Mode,
    cases: &'a [Case],
    sets: &'a [Operands],
}

impl Batch<'_> {
    /// The output words for each set.
    fn stride(&self) -> usize {
        self.cases.iter().map(|case| stores(case).len()).sum()
    }

    fn request(&self, frame: &Frame) -> Request {
        let (mode, first) = (&self.mode, &self.cases[0]);
        let mut code = frame.load.clone();
        for case in self.cases {
            code.extend(frame.before.iter().chain(&case.encode(mode.isa)).chain(&frame.after));
            code.extend(stores(case).into_iter().flat_map(|store| &frame.stores[store]));
        }
        code.extend(&frame.end);
        // A scalar set takes a group to itself. Only EXEC needs that to be a whole wave.
        let (threads, groups) = match Unit::of(first) {
            Unit::Scalar => (1, self.sets.len()),
            Unit::Exec => (mode.lanes, self.sets.len()),
            Unit::Vector => (64, self.sets.len() / 64),
        };
        let (inputs, outputs) = (16 * self.sets.len(), self.stride() * self.sets.len());
        let format = if mode.isa == Isa::Rdna2 { 0x3101_6fac } else { 0x2_4fac };
        let buffer = |address: u64, words: usize| [address as u32, 0, 4 * words as u32, format];
        let buffers = [buffer(INPUT, inputs), buffer(OUTPUT, outputs)].concat();
        let json = json!({
            "isa": mode.isa.to_string(),
            "stage": "compute",
            "wave_size": mode.lanes,
            "float_mode": mode.denormals << 4,
            "ieee_mode": mode.ieee,
            "dx10_clamp": mode.dx10_clamp,
            "code": hex(code),
            "user_data": hex(buffers.into_iter().chain([4 * self.stride() as u32])),
            "compute": { "threads": [threads, 1, 1], "group_id": [true, false, false] },
            "memory": [
                { "address": INPUT, "words": format!("0*{inputs}") },
                { "address": OUTPUT, "words": format!("deadbeef*{outputs}") },
            ],
            "dispatch": [groups, 1, 1],
        });
        let mut request = Request::parse(json.to_string().as_bytes()).unwrap();
        let input: Vec<_> = self.sets.iter().map(words).collect();
        assert!(request.state_mut().write(INPUT, bytemuck::cast_slice(&input)));
        request
    }

    /// A report for each case that disagrees with the reference.
    fn check(&self, frame: &Frame, runner: Runner, options: &Options) -> Vec<String> {
        let outcome = runner
            .run(&self.request(frame), options)
            .unwrap_or_else(|error| panic!("{} and others: {error}", self.text(&self.cases[0])));
        let stride = self.stride();
        let mut output = vec![0; stride * self.sets.len()];
        assert!(outcome.state.read(OUTPUT, &mut output));
        let host_decides = self.mode.on_device
            && outcome.modules[0].notes().iter().any(|note| note.kind == NoteKind::HostDenormals);

        let (mut failures, mut column) = (Vec::new(), 0);
        for case in self.cases {
            let (model, stores) = (model(case).unwrap(), stores(case));
            let mut wrong = self.sets.iter().zip(output.chunks(stride)).filter_map(|(set, row)| {
                let expected = model(set, &self.mode);
                let got = read_back(expected.results, &stores, &row[column..]);
                let with_host =
                    |rule| model(set, &Mode { host_denormals: Some(rule), ..self.mode });
                let is_right = expected.allows(got, false)
                    || host_decides && (0..=4).any(|rule| with_host(rule).allows(got, true));
                (!is_right).then_some((set, got, expected))
            });
            if let Some((set, got, expected)) = wrong.next() {
                let (text, more) = (self.text(case), wrong.count());
                let host = if self.mode.on_device { "device" } else { "interpreter" };
                let Operands { sources, destination, flag, exec, .. } = set;
                let sources = &sources[..case.row.signature.source_count()];
                failures.push(format!(
                    "{text} on the {host}: {sources:x?} into {destination:#x}, flag {flag}, \
                     exec {exec:#x}\n    gave {got}\n    not  {expected}; {more} more"
                ));
            }
            column += stores.len();
        }
        failures
    }

    fn text(&self, case: &Case) -> String {
        let instruction = decode(self.mode.isa, &case.encode(self.mode.isa)).unwrap();
        disassemble(&instruction, wave(&self.mode), None).to_string()
    }
}

/// Replaces the parts of `results` that the program stored.
fn read_back(mut results: Results, stores: &[usize], words: &[u32]) -> Results {
    for (&store, &word) in stores.iter().zip(words) {
        if store == FLAGS {
            (results.flag, results.active) = (word & 1 != 0, word & 2 != 0);
        } else {
            results.destination &= !(ones(32) << (32 * store));
            results.destination |= u128::from(word) << (32 * store);
        }
    }
    results
}

/// Runs the cases on the interpreter and on the device, and panics if any disagrees.
pub fn check(mode: Mode, mut cases: Vec<Case>) {
    let mut hosts = vec![(Runner::Interpreter(Interpreter::default()), Target::default())];
    let device = vulkan::testing::device();
    hosts.extend(device.map(|device| (Runner::Vulkan(device), device.target().clone())));
    let frames = [Unit::Scalar, Unit::Exec, Unit::Vector].map(|unit| Frame::new(&mode, unit));
    let kind = |case: &Case| (Unit::of(case), case.operand_types().map(|ty| ty as u8));
    cases.sort_by_key(kind);
    let mut failures = Vec::new();
    for alike in cases.chunk_by(|a, b| kind(a) == kind(b)) {
        let unit = Unit::of(&alike[0]);
        let mut sets = operands::sets(alike[0].operand_types(), mode.lanes);
        // These are bitwise, and each set costs a whole wave.
        if unit == Unit::Exec {
            sets = sets.into_iter().step_by(4).collect();
        }
        let frame = &frames[unit as usize];
        for cases in alike.chunks(BATCH) {
            for (runner, target) in &hosts {
                let mode = Mode { on_device: matches!(runner, Runner::Vulkan(_)), ..mode };
                let batch = Batch { mode, cases, sets: &sets };
                failures.extend(batch.check(frame, *runner, &Options::new(target.clone())));
            }
        }
    }
    assert!(failures.is_empty(), "{mode:?}\n{}", failures.join("\n"));
}
