//! `wavelift replay`

mod state;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::{CodeFlags, Failure, FileError, InputFlags, batch, context, input, output};
use crate::debugging::{Journal, Pass};
use crate::exec::in_pipeline_order;
use crate::front::amd;
use crate::request::{AnyRequest, DxbcRequest, Request};
use crate::{Debugging, Error, Module, Options, Phase, Resolved, Shader, Stage, dxbc, pipeline};

#[derive(Args)]
pub struct Replay {
    /// A request, an AnyPS5 payload or a log that has one, or any shader that `compile` takes
    file: PathBuf,
    /// Save the request, the disassembly, the IR after each pass and the modules in this folder
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    /// Save the request alone
    #[arg(long, value_name = "FILE")]
    save_request: Option<PathBuf>,
    /// Print one object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    code: CodeFlags,
}

/// A stage of the recompiler's pipeline, for one program.
#[derive(Serialize)]
struct Step {
    program: String,
    stage: String,
    /// How many there are of what it made.
    counts: Vec<Count>,
    time_ns: u128,
    failed: bool,
}

#[derive(Serialize)]
struct Count {
    of: &'static str,
    count: usize,
}

/// A replay under way.
struct Session<'a> {
    path: &'a Path,
    journal: Arc<Journal>,
    /// That of the program that it is at.
    stage: Stage,
    /// Its programs are lifted together, so only a function tells whose it is.
    is_direct3d: bool,
    steps: Vec<Step>,
    /// The name and the contents of each file to save, if any are.
    files: Option<Vec<(String, Vec<u8>)>>,
}

impl Replay {
    pub fn execute(&self) -> Result<(), Failure> {
        let in_file = |error| Failure::in_file(&self.file, error);
        let mut request = input::read(&self.file, self.input).map_err(in_file)?;
        self.save_inputs(&request)?;
        let state = state::of(&request);
        if !self.json {
            output::print(state::describe(&state))?;
        }

        let journal = Arc::new(Journal::default());
        request.debug(Debugging { journal: Some(journal.clone()), ..<_>::default() });
        let (path, files) = (&*self.file, self.save.as_ref().map(|_| Vec::new()));
        let (stage, is_direct3d) = (request.stage(), matches!(request, AnyRequest::Dxbc(_)));
        let mut session = Session { path, journal, stage, is_direct3d, steps: Vec::new(), files };
        let result = match &request {
            AnyRequest::Amd(request) => session.amd(request, &self.code.options()),
            AnyRequest::Dxbc(request) => session.dxbc(request, &self.code.options()),
        };
        let Session { steps, files, .. } = session;
        let failed = steps.iter().find(|step| step.failed).map(|step| &step.stage);
        if self.json {
            let error = result.as_ref().err().map(ToString::to_string);
            let json = json!({ "state": state, "stages": steps, "failed": failed, "error": error });
            output::print_json(&json)?;
        } else {
            output::print(table(&steps))?;
        }
        if let (Some(folder), Some(files)) = (&self.save, files) {
            self.save_stages(folder, &files)?;
        }
        result.map_err(|error| {
            let error = context::locate(&request, error);
            in_file(format!("the stage `{}` fails: {error}", failed.map_or("", |it| it)).into())
        })
    }

    /// These come first, so that they are there whatever becomes of the shader.
    fn save_inputs(&self, request: &AnyRequest) -> Result<(), Failure> {
        if let Some(folder) = &self.save {
            // Where there is no code to show, the replay says why.
            if let Ok(text) = super::disassemble(request) {
                self.write(&folder.join("disassembly.s"), text.as_bytes())?;
            }
        }
        let AnyRequest::Amd(request) = request else {
            let refusal = "a DXBC container holds its own state, so it has no request to save";
            return self
                .save_request
                .as_ref()
                .map_or(Ok(()), |_| Err(Failure::in_file(&self.file, refusal)));
        };
        let in_folder = self.save.as_ref().map(|folder| folder.join("request.json"));
        let in_folder = in_folder.filter(|path| !output::is_same_file(path, &self.file));
        let mut paths = in_folder.iter().chain(&self.save_request);
        paths.try_for_each(|path| self.write(path, (request.to_json() + "\n").as_bytes()))
    }

    /// The numbered files differ from shader to shader, so a folder may keep some of another's.
    fn save_stages(&self, folder: &Path, files: &[(String, Vec<u8>)]) -> Result<(), Failure> {
        files.iter().try_for_each(|(name, bytes)| self.write(&folder.join(name), bytes))?;
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let is_numbered =
            |name: &String| matches!(name.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'-', ..]);
        let mut older: Vec<_> = names
            .filter(|name| is_numbered(name) && files.iter().all(|it| it.0 != *name))
            .collect();
        older.sort();
        if !older.is_empty() {
            output::remark(
                "warning",
                folder,
                format!("not from this replay: {}", older.join(", ")),
            );
        }
        Ok(())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        output::check_apart(path, &self.file)?;
        output::replace(path, bytes)
            .map_err(|error| Failure::Refused(format!("cannot write {}: {error}", path.display())))
    }
}

fn counts<const N: usize>(all: [(&'static str, usize); N]) -> Vec<Count> {
    all.into_iter().map(|(of, count)| Count { of, count }).collect()
}

impl Session<'_> {
    fn amd(&mut self, request: &Request, options: &Options) -> Result<(), FileError> {
        let (mut shared, memory) = (request.options(options), request.state());
        for part in in_pipeline_order(request) {
            let program = part.program();
            self.stage = program.state.stage();
            let decoded = |&(instructions, blocks): &_| {
                counts([("instructions", instructions), ("blocks", blocks)])
            };
            self.step("decode", || amd::decode(&program, memory), decoded)?;
            let analysed = |shader: &Shader| {
                let key = shader.plan().default_key().words().len();
                counts([("guards", shader.source.guards.len()), ("key words", key)])
            };
            let shader = self.step("lift", || part.lift(memory), analysed)?;
            // What follows the lifter's own pass is the proofs and the plan.
            self.steps.last_mut().into_iter().for_each(|step| step.stage = "analyse".into());

            let resolve = || {
                let mut draw = Resolved::new();
                shader.plan().resolve(part.user_data(), memory, &mut draw).map(|()| draw)
            };
            let draw = match self.step("resolve", resolve, resolved) {
                Ok(draw) => Some(draw),
                // Only a request is meant to have all that its descriptors need.
                Err(ref error)
                    if part.origin().is_some()
                        && let Some(error) = context::refusal(error) =>
                {
                    input::note_default_key(self.path, part, error);
                    self.steps.pop();
                    None
                }
                Err(error) => return Err(error),
            };
            let (key, options) = (input::key(&shader, draw.as_ref()), part.options(&shared));
            let options = options.for_draw(draw.as_ref());
            let locate = |error| shader.source.locate(error);
            let lower = || pipeline::lower_all(&shader, key, &options).map_err(locate);
            for lowered in self.passes("lower", lower)? {
                let write = || pipeline::write(lowered, &options).map_err(locate);
                let modules = self.write(write)?;
                modules.iter().for_each(|module| shared.follow(module));
            }
        }
        Ok(())
    }

    fn dxbc(&mut self, request: &DxbcRequest, options: &Options) -> Result<(), FileError> {
        let options = request.options(options);
        for shader in request.shaders() {
            self.stage = shader.stage;
            let decode = || dxbc::Container::parse(&shader.bytes)?.decode();
            self.step("decode", decode, |code| {
                counts([("instructions", code.instruction_count())])
            })?;
        }
        for shader in self.passes("lift", || request.lower(&options))? {
            self.stage = shader.lowered.interface.stage;
            self.write(|| dxbc::write(vec![shader], &options))?;
        }
        Ok(())
    }

    /// Does a stage. The passes that it records come first, and it has the rest of the time.
    fn step<T>(
        &mut self,
        name: &str,
        work: impl FnOnce() -> Result<T, Error>,
        count: impl FnOnce(&T) -> Vec<Count>,
    ) -> Result<T, FileError> {
        let (result, passes, rest) = self.journal.follow(|| batch::contain(|| Ok(work()?)));
        for Pass { name, time, func } in passes {
            if self.is_direct3d {
                self.stage = func.setup.modes.stage();
            }
            self.push(&name, time, Some(counts([("operations", func.len())])));
            self.keep(&format!("{}.ir", name.replace(' ', "-")), || func.to_string().into());
        }
        // Only lifting finds the code behind an indirect jump.
        let refusal = result.as_ref().err().and_then(context::refusal);
        self.stage = refusal.and_then(Error::stage).unwrap_or(self.stage);
        let is_undecoded = refusal.is_some_and(|error| error.phase() == Phase::Decode);
        self.push(
            if is_undecoded { "decode" } else { name },
            rest,
            result.as_ref().ok().map(count),
        );
        result
    }

    /// Does a stage that is nothing but its passes.
    fn passes<T>(
        &mut self,
        name: &str,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, FileError> {
        let result = self.step(name, work, |_| Vec::new())?;
        self.steps.pop();
        Ok(result)
    }

    fn write(
        &mut self,
        work: impl FnOnce() -> Result<Vec<Module>, Error>,
    ) -> Result<Vec<Module>, FileError> {
        let modules = self.step("write", work, |modules| {
            let sum = |count: fn(&Module) -> usize| modules.iter().map(count).sum();
            counts([
                ("SPIR-V words", sum(|it| it.spirv().len())),
                ("bindings", sum(|it| it.bindings().len())),
            ])
        })?;
        for module in modules.iter().filter(|module| !module.spirv().is_empty()) {
            let bytes = || module.spirv().iter().flat_map(|word| word.to_le_bytes()).collect();
            self.keep(&format!("{}.spv", module.stage()), bytes);
        }
        modules.iter().for_each(|module| output::print_notes(self.path, module.notes()));
        Ok(modules)
    }

    /// One without counts has failed.
    fn push(&mut self, name: &str, time: Duration, counts: Option<Vec<Count>>) {
        self.steps.push(Step {
            program: self.stage.to_string(),
            stage: name.to_owned(),
            failed: counts.is_none(),
            counts: counts.unwrap_or_default(),
            time_ns: time.as_nanos(),
        });
    }

    /// Files are numbered in the order in which they come.
    fn keep(&mut self, name: &str, contents: impl FnOnce() -> Vec<u8>) {
        if let Some(files) = &mut self.files {
            files.push((format!("{:02}-{name}", files.len() + 1), contents()));
        }
    }
}

fn resolved(draw: &Resolved) -> Vec<Count> {
    let read = draw.reads().iter().map(|range| (range.end - range.start) as usize / 4).sum();
    counts([
        ("buffers", draw.buffers().len()),
        ("images", draw.images().len()),
        ("samplers", draw.samplers().len()),
        ("words read", read),
    ])
}

fn table(steps: &[Step]) -> String {
    let mut text = format!("\n{:9} {:18} {:>12}  result\n", "program", "stage", "time");
    for Step { program, stage, counts, time_ns, failed } in steps {
        let counts: Vec<_> = counts.iter().map(|it| format!("{}: {}", it.of, it.count)).collect();
        let result = if *failed { "FAILED".to_owned() } else { counts.join(", ") };
        let micros = *time_ns as f64 / 1e3;
        let _ = writeln!(text, "{program:9} {stage:18} {micros:9.1} µs  {result}");
    }
    text
}
