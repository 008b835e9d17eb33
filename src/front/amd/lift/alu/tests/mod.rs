//! What surrounds an operation: modifiers, parts of registers, modes and the accuracy switches.

mod accuracy;
mod hardware;
mod modes;
mod modifiers;
mod parts;

use serde_json::json;

use crate::exec::testing::request;
use crate::exec::vulkan::testing::device;
use crate::exec::{Interpreter, Runner};
use crate::request::Request;
use crate::{Accuracy, Error, GuestMemory, Module, NoMemory, NoteKind, Options, Target};

const DATA: u64 = 0x1000;
const NAN: u32 = 0x7fc0_0000;
const SIGNALLING: u32 = 0x7f80_0001;
const INFINITY: u32 = 0x7f80_0000;
const MINUS_ZERO: u32 = 1 << 31;

const fn f(number: f32) -> u32 {
    number.to_bits()
}

/// Instructions, what v1 and the next registers hold before them, and what v4 holds after.
type Case<'a> = (&'a str, &'a [u32], u32);

/// The state that instructions run in.
#[derive(Clone, Copy)]
struct Guest {
    isa: &'static str,
    float_mode: u8,
    dx10_clamp: bool,
    ieee_mode: bool,
    accuracy: Accuracy,
}

const RDNA2: Guest = Guest {
    isa: "rdna2",
    float_mode: 0xc0,
    dx10_clamp: true,
    ieee_mode: false,
    accuracy: Accuracy::exact(),
};
const GCN2: Guest = Guest { isa: "gcn2", ..RDNA2 };

impl Guest {
    /// One thread runs the cases in turn, each from the mode at entry. Its inputs are constants if
    /// it `folds`.
    fn request(self, cases: &[Case], folds: bool) -> Request {
        let mode = u32::from(self.float_mode)
            | u32::from(self.dx10_clamp) << 8
            | u32::from(self.ieee_mode) << 9;
        let (mut lines, mut words) = (Vec::new(), String::new());
        for (&(code, inputs, _), offset) in cases.iter().zip((0..).step_by(16)) {
            let place = format!("off, s[0:3], 0 offset:{offset}");
            lines.push(format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE), {mode}"));
            lines.push(format!("buffer_load_dwordx4 v[1:4], {place}"));
            for (&input, register) in inputs.iter().chain(&[0; 4]).zip(1..=4) {
                lines.extend(folds.then(|| format!("v_mov_b32 v{register}, {input}")));
                words += &format!("{input:x} ");
            }
            lines.push(format!("{code}; buffer_store_dword v4, {place}"));
        }
        lines.push("s_endpgm".into());
        let format = if self.isa == "rdna2" { "31016fac" } else { "27fac" };
        request(json!({
            "isa": self.isa, "x-asm": lines, "compute": {"threads": [1, 1, 1], "lds_bytes": 1000},
            "float_mode": self.float_mode, "dx10_clamp": self.dx10_clamp, "ieee_mode": self.ieee_mode,
            "user_data": format!("{DATA:x} 0 {:x} {format}", 16 * cases.len()),
            "memory": [{"address": format!("{DATA:#x}"), "words": words}],
        }))
    }

    fn options(self, target: &Target) -> Options {
        Options { accuracy: self.accuracy, ..Options::new(target.clone()) }
    }

    /// What v4 holds after each case.
    fn run(self, runner: Runner, target: &Target, request: &Request, count: usize) -> Vec<u32> {
        let state = runner.run(request, &self.options(target)).unwrap().state;
        let mut words = vec![0; 4 * count];
        assert!(state.read(DATA, &mut words));
        words.into_iter().step_by(4).collect()
    }

    #[track_caller]
    fn check_on(self, place: &str, runner: Runner, target: &Target, cases: &[Case], folds: bool) {
        let found = self.run(runner, target, &self.request(cases, folds), cases.len());
        let is_nan = |bits| f32::from_bits(bits).is_nan();
        let faults: Vec<_> = (cases.iter().zip(found))
            .filter(|&(case, found)| found != case.2 && !(case.2 == NAN && is_nan(found)))
            .map(|((code, inputs, expected), found)| {
                format!("`{code}` on {inputs:x?} gave {found:#x}, not {expected:#x}")
            })
            .collect();
        assert!(faults.is_empty(), "{place}:\n{}", faults.join("\n"));
    }

    /// Checks the folded results, and the lowered ones for a full and a minimal target.
    /// An expected [`NAN`] stands for any.
    #[track_caller]
    fn interpret(self, cases: &[Case]) {
        let (runner, desktop) = (Runner::Interpreter(Interpreter::default()), Target::default());
        let minimal = Target { float16: false, float_controls2: false, ..desktop.clone() };
        self.check_on("folded", runner, &desktop, cases, true);
        self.check_on("for a desktop", runner, &desktop, cases, false);
        self.check_on("for a minimal target", runner, &minimal, cases, false);
    }

    /// The same, and on the device too.
    #[track_caller]
    fn check(self, cases: &[Case]) {
        self.interpret(cases);
        let Some(device) = device() else { return };
        let (runner, target) = (Runner::Vulkan(device), device.target());
        let minimal = Target { float16: false, float_controls2: false, ..target.clone() };
        self.check_on("on the device", runner, target, cases, false);
        self.check_on("on the device, as a minimal target", runner, &minimal, cases, false);
    }

    fn compile(self, code: &str, target: &Target) -> Result<Module, Error> {
        let shader = crate::lift(&self.request(&[(code, &[], 0)], false).program(), &NoMemory)?;
        Ok(shader.compile(shader.plan().default_key(), &self.options(target))?.remove(0))
    }

    /// The notes for a host that can do all that Vulkan can ask.
    fn notes(self, code: &str) -> Vec<NoteKind> {
        self.notes_for(code, &ideal_target())
    }

    fn notes_for(self, code: &str, target: &Target) -> Vec<NoteKind> {
        self.compile(code, target).unwrap().notes().iter().map(|note| note.kind).collect()
    }
}

fn ideal_target() -> Target {
    let mut target = Target { fma: true, ..Target::default() };
    for controls in [&mut target.float32_controls, &mut target.float64_controls] {
        (controls.keep_denormals, controls.flush_denormals) = (true, true);
    }
    target
}
