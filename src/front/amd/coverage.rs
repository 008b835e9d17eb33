//! Writes `docs/coverage.md` from what the compiler does with an example of every opcode.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::process::Command;

use super::isa::{self, Control, Encoding, Image, ImageKind, Interp, Op, Row};
use crate::testing::assemble;
use crate::{
    ComputeState, Error, ErrorKind, Isa, Module, NoMemory, NoteKind, Options, PixelState, Program,
    Shader, StageState, WaveSize, ir,
};

const ISAS: [Isa; 3] = [Isa::Gcn2, Isa::Gcn2Neo, Isa::Rdna2];

const INTRODUCTION: &str = "\
# Opcode coverage

Every opcode decodes and disassembles. A test lifts and compiles an example of each one in a compute
shader, or in a pixel shader if it interpolates or exports. It validates the SPIR-V, and writes this
page from what happened:

```sh
WAVELIFT_UPDATE=1 cargo test --lib coverage
```

- **Exact**: it gives the result that AMD's manuals define, on a host that keeps the float rules of
  [accuracy.md](accuracy.md). Waits, cache controls and hints count here.
- **Approximate**: it compiles, and its result may differ for the reason below.
- **Refused**: `lift` gives an error that names the instruction and the reason.

An opcode counts once, whatever its encodings. None of this was compared with AMD hardware.
";

/// Instructions that are refused although their opcode is not.
const REFUSED_OPERANDS: [&str; 8] = [
    "s_getreg_b32 s4, hwreg(HW_REG_TRAPSTS)",
    "s_getreg_b32 s4, hwreg(HW_REG_HW_ID1)",
    "s_getreg_b32 s4, hwreg(HW_REG_TBA_LO)",
    "s_setreg_b32 hwreg(HW_REG_POPS_PACKER), s4",
    "s_mov_b32 s4, src_pops_exiting_wave_id",
    "s_sethalt 1",
    "s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)",
    "s_setpc_b64 s[4:5]",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Exact,
    Approximate(String),
    Refused(String),
}

/// The code around an example, whose operands start at v4 and s4. It gives them values that the
/// compiler cannot know, and stores the results so that they are not dead.
struct Frame {
    isa: Isa,
    before: Vec<u32>,
    /// Points s[4:5] just past a one-word instruction that follows.
    aim: Vec<u32>,
    after: Vec<u32>,
}

impl Frame {
    fn new(isa: Isa) -> Self {
        let code = |source| assemble(isa, WaveSize::Wave64, source);
        let before = "buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
            v_cmp_lt_u32 vcc, v5, v6; s_mov_b32 m0, s20; s_cmp_lt_u32 s21, s22";
        let aim = "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, 12; s_addc_u32 s5, s5, 0";
        let after = "s_cselect_b32 s20, s4, s5; v_cndmask_b32 v7, v7, v0, vcc
            buffer_store_dwordx4 v[4:7], v0, s[0:3], s20 idxen; s_endpgm";
        Self { isa, before: code(before), aim: code(aim), after: code(after) }
    }

    /// The plain example, with operands that mean something where its own do not.
    fn example(&self, row: &Row) -> Vec<u32> {
        const MODE_REGISTER: u32 = 1;
        const INTERRUPT_MESSAGE: u32 = 1;
        let mut words = isa::example(self.isa, row);
        match row.op {
            Op::Control(Control::GetReg | Control::SetReg) => words[0] |= MODE_REGISTER | 12 << 6,
            Op::Control(Control::SendMessage) => words[0] |= INTERRUPT_MESSAGE,
            Op::Control(Control::SetPc | Control::SwapPc | Control::ForkIndirect) => {
                words.splice(..0, self.aim.iter().copied());
            }
            _ => {}
        }
        words
    }

    fn compile(&self, words: &[u32], is_pixel: bool) -> Result<(Shader, Module), Error> {
        let code = [&self.before, words, &self.after].concat();
        let state = match is_pixel {
            true => StageState::Pixel(PixelState::new(0x2)),
            false => StageState::Compute(ComputeState {
                lds_bytes: 1024,
                ..ComputeState::new([64, 1, 1])
            }),
        };
        let program = Program {
            user_data_count: 24,
            scratch_bytes: 64,
            ..Program::new(self.isa, &code, state)
        };
        let shader = crate::lift(&program, &NoMemory)?;
        let module = shader.compile(shader.plan().default_key(), &Options::default())?.remove(0);
        Ok((shader, module))
    }
}

fn approximation(row: &Row, shader: &Shader, module: &Module) -> Option<String> {
    use ir::Op::{CosTurns, Exp2, FDiv, InverseSqrt, Log2, Reciprocal, SinTurns, Sqrt};
    // These two are about the host, and not about an opcode.
    let is_own = |kind: &NoteKind| !matches!(kind, NoteKind::HostDenormals | NoteKind::HostFma);
    if let Some(kind) = module.notes().iter().map(|note| note.kind).find(is_own) {
        return Some(kind.to_string());
    }
    let uses = |ops: &[ir::Op]| shader.func.iter().any(|(_, inst)| ops.contains(&inst.op));
    let reason = match row.op {
        _ if uses(&[FDiv, Sqrt, InverseSqrt, Exp2, Log2, SinTurns, CosTurns, Reciprocal]) => {
            "the hardware only approximates the function, and the last bits are the host's"
        }
        Op::Interp(step) if step != Interp::Mov => "interpolation has the host's precision",
        Op::Image(image) if image.kind.has_sampler() => {
            "texel selection, filtering and the level of detail have the host's precision"
        }
        Op::Image(Image { kind: ImageKind::IntersectRay | ImageKind::IntersectRay64, .. }) => {
            "the manual does not say how an intersection rounds"
        }
        _ => return None,
    };
    Some(reason.into())
}

fn refusal(row: &Row, error: &Error) -> String {
    let is_expected = error.kind() == ErrorKind::Unsupported
        || row.op == Op::Control(Control::CodeEnd) && error.kind() == ErrorKind::Invalid;
    assert!(is_expected && error.instruction() == Some(row.mnemonic), "{}: {error}", row.mnemonic);
    error.reason().into()
}

/// Compiles every opcode, and has `spirv-val` judge the modules.
fn survey(isa: Isa) -> Vec<(&'static Row, Verdict)> {
    let (frame, folder) = (Frame::new(isa), tempfile::tempdir().unwrap());
    let is_pixel = |row: &Row| matches!(row.op, Op::Interp(_) | Op::Export);
    let verdict = |row: &Row| match frame.compile(&frame.example(row), is_pixel(row)) {
        Ok((shader, module)) => {
            let file = folder.path().join(row.mnemonic).with_extension("spv");
            std::fs::write(file, bytemuck::cast_slice(module.spirv())).unwrap();
            approximation(row, &shader, &module).map_or(Verdict::Exact, Verdict::Approximate)
        }
        Err(error) => Verdict::Refused(refusal(row, &error)),
    };
    let verdicts = isa::rows(isa).map(|row| (row, verdict(row))).collect();
    let mut validator = Command::new("spirv-val");
    let output = validator.args(["--target-env", "vulkan1.3"]).arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    verdicts
}

fn family(row: &Row) -> &'static str {
    match row.op {
        Op::Salu(_) => "scalar ALU",
        Op::Control(_) => "control",
        Op::Smem(_) => "scalar memory",
        Op::Valu(_) if row.encoding == Encoding::Vopc => "vector compare",
        Op::Valu(_) => "vector ALU",
        Op::Ds(_) => "LDS and GDS",
        Op::Buffer(_) => "buffer",
        Op::Flat(_) | Op::FlatAddTid(_) => "flat, global and scratch",
        Op::Image(_) => "image",
        Op::Interp(_) | Op::Export => "interpolation and export",
    }
}

fn counts<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> [usize; 3] {
    let mut counts = [0; 3];
    for verdict in verdicts {
        counts[match verdict {
            Verdict::Exact => 0,
            Verdict::Approximate(_) => 1,
            Verdict::Refused(_) => 2,
        }] += 1;
    }
    counts
}

fn page() -> Result<String, std::fmt::Error> {
    let surveys = ISAS.map(survey);
    let mut page = String::from(INTRODUCTION);

    writeln!(page, "\n| ISA | opcodes | exact | approximate | refused |\n{}|", "| --- ".repeat(5))?;
    for (isa, survey) in ISAS.iter().zip(&surveys) {
        let [exact, approximate, refused] = counts(survey.iter().map(|entry| &entry.1));
        writeln!(page, "| `{isa}` | {} | {exact} | {approximate} | {refused} |", survey.len())?;
    }

    writeln!(page, "\n## By family\n\nEach cell is exact / approximate / refused.\n")?;
    writeln!(page, "| family | `gcn2` | `gcn2-neo` | `rdna2` |\n{}|", "| --- ".repeat(4))?;
    let families: BTreeSet<_> = isa::rows(Isa::Rdna2).map(family).collect();
    for name in families {
        let cells = surveys.each_ref().map(|survey| {
            let members = survey.iter().filter(|entry| family(entry.0) == name);
            counts(members.map(|entry| &entry.1)).map(|count| count.to_string()).join(" / ")
        });
        writeln!(page, "| {name} | {} |", cells.join(" | "))?;
    }

    // For each verdict: the mnemonics, grouped by the ISAs in which they get it.
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for (isa, survey) in ISAS.iter().zip(&surveys) {
        for (row, verdict) in survey {
            holders.entry((verdict, row.mnemonic)).or_default().push(format!("`{isa}`"));
        }
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for ((verdict, mnemonic), isas) in holders {
        let isas = if isas.len() == ISAS.len() { "all".into() } else { isas.join(", ") };
        groups.entry((verdict, isas)).or_default().push(format!("`{mnemonic}`"));
    }
    let mut last_heading = "";
    for ((verdict, isas), mnemonics) in groups {
        let (heading, reason) = match verdict {
            Verdict::Exact => continue,
            Verdict::Approximate(reason) => ("Approximate", reason),
            Verdict::Refused(reason) => ("Refused", reason),
        };
        if std::mem::replace(&mut last_heading, heading) != heading {
            writeln!(page, "\n## {heading}\n\n| why | ISAs | opcodes |\n| --- | --- | --- |")?;
        }
        writeln!(page, "| {reason} | {isas} | {} |", mnemonics.join(", "))?;
    }

    writeln!(
        page,
        "\n## Refused operands\n\nThese opcodes count as supported above. The examples are in a compute shader.\n"
    )?;
    writeln!(page, "| example | why |\n| --- | --- |")?;
    let frame = Frame::new(Isa::Rdna2);
    for line in REFUSED_OPERANDS {
        let error =
            frame.compile(&assemble(frame.isa, WaveSize::Wave64, line), false).expect_err(line);
        writeln!(page, "| `{line}` | {} |", error.reason())?;
    }
    Ok(page + &crate::front::dxbc::tests::coverage::section())
}

#[test]
fn the_page_says_what_the_compiler_does() {
    let (path, page) = (concat!(env!("CARGO_MANIFEST_DIR"), "/docs/coverage.md"), page().unwrap());
    if std::env::var_os("WAVELIFT_UPDATE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == page;
    assert!(is_current, "docs/coverage.md is out of date. It should be:\n\n{page}");
}
