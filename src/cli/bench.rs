//! `wavelift bench`

use std::hint::black_box;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::stopwatch::Stopwatch;
use super::{CodeFlags, Failure, FileError, InputFlags, Tally, input, output, programs};
use crate::request::{AnyRequest, DxbcRequest, Request};
use crate::{Error, GuestMemory, Module, Options, Plan, Program, Resolved, dxbc};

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
    /// Also time hits in a disk cache, which is kept in this folder
    #[cfg(feature = "cache")]
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    stopwatch: Stopwatch,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    code: CodeFlags,
}

#[derive(Default, Serialize)]
struct Timing {
    file: String,
    instructions: usize,
    spirv_words: usize,
    compile_ns: u128,
    /// There is none for DXBC.
    variant_ns: Option<u128>,
    /// There is none where the default key stands in, or for DXBC.
    resolve_ns: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cached_ns: Option<u128>,
}

impl Bench {
    pub fn execute(&self) -> Result<(), Failure> {
        let (options, mut tally) = (self.code.options(), Tally::default());
        let timings =
            self.files.iter().filter_map(|path| tally.count(path, self.measure(path, &options)));
        let timings: Vec<_> = timings.collect();
        if self.json {
            output::print_json(&serde_json::json!(timings))?;
        } else {
            output::print(Timing::HEADING)?;
            timings.iter().try_for_each(|timing| output::print(timing.row()))?;
        }
        tally.finish()
    }

    fn measure(&self, path: &Path, options: &Options) -> Result<Timing, FileError> {
        let timing = input::read_for(path, self.input, |request| match request {
            AnyRequest::Amd(request) => self.measure_amd(path, request, options),
            AnyRequest::Dxbc(request) => self.measure_dxbc(request, options),
        })?;
        Ok(Timing { file: path.to_string_lossy().into(), ..timing })
    }

    fn measure_dxbc(&self, request: &DxbcRequest, options: &Options) -> Result<Timing, FileError> {
        let (containers, options) = (request.containers(), request.options(options));
        let modules = dxbc::link(&containers, &options)?;
        Ok(Timing {
            instructions: modules.iter().map(|module| module.provenance().instruction_count).sum(),
            spirv_words: words(&modules),
            compile_ns: self.stopwatch.together(|| compile_dxbc(&containers, &options)).as_nanos(),
            #[cfg(feature = "cache")]
            cached_ns: self.hit_time(|cache| cache.link_dxbc(&containers, &options))?,
            ..Timing::default()
        })
    }

    /// A request with linked programs counts as their sum.
    fn measure_amd(
        &self,
        path: &Path,
        request: &Request,
        options: &Options,
    ) -> Result<Timing, FileError> {
        let (watch, memory) = (self.stopwatch, request.state());
        let mut sum = Timing { resolve_ns: Some(0), ..Timing::default() };
        for programs::Compiled { program, shader, draw, options, modules } in
            &programs::compile(request, options)?
        {
            let (code, user_data) = (program.program(), program.user_data());
            let key = input::key(shader, draw.as_ref().ok());
            sum.instructions += shader.instruction_count();
            sum.spirv_words += words(modules);
            sum.compile_ns +=
                watch.together(|| compile_amd(&code, user_data, memory, options)).as_nanos();
            *sum.variant_ns.get_or_insert(0) +=
                watch.together(|| shader.compile(key, options)).as_nanos();
            #[cfg(feature = "cache")]
            if let Some(time) = self.hit_time(|it| it.lift(&code, memory)?.compile(key, options))? {
                *sum.cached_ns.get_or_insert(0) += time;
            }
            let time = draw.as_ref().map(|draw| {
                let mut reused = draw.clone();
                watch.alone(|| resolve_draws(shader.plan(), user_data, memory, &mut reused))
            });
            let time = time.inspect_err(|error| input::note_default_key(path, program, error)).ok();
            sum.resolve_ns = (sum.resolve_ns.zip(time))
                .map(|(sum, time)| sum + (time / RESOLVES_PER_RUN).as_nanos());
        }
        Ok(sum)
    }

    /// The time of `fetch` once its entries are in the file.
    #[cfg(feature = "cache")]
    fn hit_time(
        &self,
        fetch: impl Fn(&crate::cache::Cache) -> Result<Vec<Module>, Error> + Sync,
    ) -> Result<Option<u128>, FileError> {
        let Some(folder) = &self.cache else { return Ok(None) };
        let cache = crate::cache::Cache::open(folder, u64::MAX)?;
        fetch(&cache)?;
        cache.flush()?;
        Ok(Some(self.stopwatch.together(|| fetch(&cache)).as_nanos()))
    }
}

impl Timing {
    const HEADING: &str = "instructions  SPIR-V words    compile ns  ns each    variant ns  \
                           resolve ns   cached ns  file\n";

    fn row(&self) -> String {
        let Self { file, instructions, spirv_words, compile_ns, .. } = self;
        let each = compile_ns / (*instructions).max(1) as u128;
        let [variant, resolve, cached] = [self.variant_ns, self.resolve_ns, self.cached_ns]
            .map(|time| time.map_or("-".into(), |time| time.to_string()));
        format!(
            "{instructions:12}  {spirv_words:12}  {compile_ns:12}  {each:7}  {variant:>12}  \
             {resolve:>10}  {cached:>10}  {file}\n"
        )
    }
}

fn words(modules: &[Module]) -> usize {
    modules.iter().map(|module| module.spirv().len()).sum()
}

// scripts/counts.sh finds the three below by name.

#[inline(never)]
fn compile_amd(
    program: &Program,
    user_data: &[u32],
    memory: &dyn GuestMemory,
    options: &Options,
) -> Result<Vec<Module>, Error> {
    let shader = crate::lift(black_box(program), memory)?;
    let mut draw = Resolved::new();
    let is_resolved = shader.plan().resolve(user_data, memory, &mut draw).is_ok();
    shader.compile(input::key(&shader, is_resolved.then_some(&draw)), options)
}

#[inline(never)]
fn compile_dxbc(containers: &[&[u8]], options: &Options) -> Result<Vec<Module>, Error> {
    dxbc::link(black_box(containers), options)
}

#[inline(never)]
fn resolve_draws(
    plan: &Plan,
    user_data: &[u32],
    memory: &dyn GuestMemory,
    draw: &mut Resolved,
) -> Result<(), Error> {
    (0..RESOLVES_PER_RUN)
        .try_for_each(|_| plan.resolve(black_box(user_data), black_box(memory), draw))
}
