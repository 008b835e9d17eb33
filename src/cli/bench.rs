//! `wavelift bench`

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use serde::Serialize;

use super::{CodeFlags, Failure, FileError, InputFlags, Tally, input, output, programs};
use crate::request::{AnyRequest, DxbcRequest, Request};
use crate::{Error, Options, Resolved, dxbc};

const MIN_RUNS: u32 = 5;
/// More runs are made for as long as this.
const PATIENCE: Duration = Duration::from_millis(50);
/// One `resolve` is too quick for the clock, so a run has this many.
const RESOLVES_PER_RUN: u32 = 32;

#[derive(Args)]
pub struct Bench {
    /// Requests, consoles' shader files, dumps, payloads or DXBC containers
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print one array, with an object for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    code: CodeFlags,
}

#[derive(Serialize)]
struct Timing {
    file: String,
    instructions: usize,
    spirv_words: usize,
    compile_ns: u128,
    /// There is none where the default key stands in, or for DXBC.
    resolve_ns: Option<u128>,
}

impl Bench {
    pub fn execute(&self) -> Result<(), Failure> {
        let (options, mut tally) = (self.code.options(), Tally::default());
        let timings = self
            .files
            .iter()
            .filter_map(|path| tally.count(path, measure(path, self.input, &options)));
        let timings: Vec<_> = timings.collect();
        if self.json {
            output::print_json(&serde_json::json!(timings))?;
        } else {
            output::print("instructions  SPIR-V words    compile ns  ns each  resolve ns  file\n")?;
            timings.iter().try_for_each(|timing| output::print(timing.row()))?;
        }
        tally.finish()
    }
}

impl Timing {
    fn row(&self) -> String {
        let Self { file, instructions, spirv_words, compile_ns, resolve_ns } = self;
        let each = compile_ns / (*instructions).max(1) as u128;
        let resolve = resolve_ns.map_or("-".into(), |time| time.to_string());
        format!(
            "{instructions:12}  {spirv_words:12}  {compile_ns:12}  {each:7}  {resolve:>10}  {file}\n"
        )
    }
}

fn measure(path: &Path, flags: InputFlags, options: &Options) -> Result<Timing, FileError> {
    input::read_for(path, flags, |request| match request {
        AnyRequest::Amd(request) => measure_amd(path, request, options),
        AnyRequest::Dxbc(request) => measure_dxbc(path, request, options),
    })
}

fn measure_dxbc(
    path: &Path,
    request: &DxbcRequest,
    options: &Options,
) -> Result<Timing, FileError> {
    let (containers, options) = (request.containers(), request.options(options));
    let compile = || dxbc::link(black_box(&containers), &options);
    let modules = compile()?;
    Ok(Timing {
        file: path.to_string_lossy().into(),
        instructions: modules.iter().map(|module| module.provenance().instruction_count).sum(),
        spirv_words: modules.iter().map(|module| module.spirv().len()).sum(),
        compile_ns: least_time(compile).as_nanos(),
        resolve_ns: None,
    })
}

/// A request with linked programs counts as their sum.
fn measure_amd(path: &Path, request: &Request, options: &Options) -> Result<Timing, FileError> {
    let (compiled, memory) = (programs::compile(request, options)?, request.state());
    let (mut compile_time, mut resolve_time) = (Duration::ZERO, Some(Duration::ZERO));
    for programs::Compiled { program, shader, draw, options, .. } in &compiled {
        let (code, user_data) = (program.program(), program.user_data());
        compile_time += least_time(|| -> Result<_, Error> {
            let shader = crate::lift(black_box(&code), memory)?;
            let mut draw = Resolved::new();
            let is_resolved = shader.plan().resolve(user_data, memory, &mut draw).is_ok();
            shader.compile(input::key(&shader, is_resolved.then_some(&draw)), options)
        });
        let mut reused = Resolved::new();
        let mut resolve = || shader.plan().resolve(black_box(user_data), memory, &mut reused);
        let time = match draw {
            Ok(_) => Some(least_time(|| (0..RESOLVES_PER_RUN).try_for_each(|_| resolve()))),
            Err(error) => {
                input::note_default_key(path, program, error);
                None
            }
        };
        resolve_time = resolve_time.zip(time).map(|(sum, time)| sum + time / RESOLVES_PER_RUN);
    }
    let modules = compiled.iter().flat_map(|it| &it.modules);
    Ok(Timing {
        file: path.to_string_lossy().into(),
        instructions: compiled.iter().map(|it| it.shader.instruction_count()).sum(),
        spirv_words: modules.map(|module| module.spirv().len()).sum(),
        compile_ns: compile_time.as_nanos(),
        resolve_ns: resolve_time.map(|time| time.as_nanos()),
    })
}

fn least_time<T>(mut work: impl FnMut() -> T) -> Duration {
    let (first, mut least) = (Instant::now(), Duration::MAX);
    for _ in (0..).take_while(|&runs| runs < MIN_RUNS || first.elapsed() < PATIENCE) {
        let start = Instant::now();
        black_box(work());
        least = least.min(start.elapsed());
    }
    least
}
