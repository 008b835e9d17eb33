//! `wavelift run`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::{CodeFlags, DebugFlags, Failure, FileError, Tally, input, output, picture};
use crate::exec::vulkan::{Device, Settings, Validation};
use crate::exec::{Interpreter, Outcome, RunError, Runner, wgpu};
use crate::request::{AnyRequest, Mismatch, State};
use crate::{Options, Target};

#[derive(Args)]
pub struct Run {
    /// Request files with a `dispatch` or a `draw`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What runs them
    #[arg(long, value_enum, default_value_t, value_name = "RUNNER")]
    on: On,
    /// Print the state after the run, in the shape of `expect`
    #[arg(long)]
    json: bool,
    /// Save a colour target of the draw as a picture
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,
    /// Which target that is [default: the first]
    #[arg(long, value_name = "INDEX", requires = "image")]
    image_target: Option<u32>,
    /// Stop the interpreter after about this many operations
    #[arg(long, value_name = "N", default_value_t = Interpreter::default().max_steps)]
    max_steps: u64,
    /// Take the device whose name contains this
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Whether the validation layers judge the run [default: if they are installed]
    #[arg(long, value_name = "BOOL")]
    validation: Option<bool>,
    /// How long to wait for the device
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    #[command(flatten)]
    code: CodeFlags,
    #[command(flatten)]
    debug: DebugFlags,
    /// Print each instruction that one lane runs, with the registers that it writes
    #[arg(long, help_heading = "Debugging")]
    trace: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum On {
    /// The CPU; it needs no driver
    #[default]
    Interpreter,
    /// A Vulkan device
    Vulkan,
    /// A wgpu adapter, with all its features unless `--target` is `webgpu`
    Wgpu,
}

/// What `--on` has opened.
enum Opened {
    Nothing,
    Vulkan(Box<Device>),
    Wgpu(Box<wgpu::Device>),
}

/// A run that came to its end.
struct Finished {
    state: State,
    /// There is none without `expect`.
    verdict: Option<Result<(), Mismatch>>,
}

impl Run {
    pub fn execute(&self) -> Result<(), Failure> {
        if self.image.is_some() && self.files.len() > 1 {
            return Err(Failure::Usage("`--image` takes one request".into()));
        }
        if let Some(image) = &self.image {
            output::check_apart(image, &self.files[0])?;
        }
        if self.debug.chooses_lane() && !self.prints() {
            return Err(Failure::Usage(
                "`--lane` and `--group` need `--trace` or `--printf`".into(),
            ));
        }
        let device = self.open_device()?;
        let (runner, options) = match &device {
            Opened::Wgpu(device) => (Runner::Wgpu(device), self.options_on_wgpu(device.target())?),
            Opened::Vulkan(device) => {
                (Runner::Vulkan(device), self.code.options_for(device.target().clone()))
            }
            Opened::Nothing => (
                Runner::Interpreter(Interpreter { max_steps: self.max_steps, ..<_>::default() }),
                self.code.options(),
            ),
        };
        let is_batch = self.files.len() > 1;
        let (mut tally, mut entries) = (Tally::default(), Vec::new());
        for path in &self.files {
            let (state, result) = match input::read_for(path, <_>::default(), |it| {
                self.run(path, it, runner, &options)
            })
            .and_then(|it| self.save_image(it))
            {
                Ok(Finished { state, verdict }) => {
                    (Some(state), verdict.transpose().map_err(Into::into))
                }
                Err(error) => (None, Err(error)),
            };
            match (self.json, is_batch, &result) {
                (true, true, _) => entries.push(entry(path, state.as_ref(), result.as_ref().err())),
                (true, false, _) => {
                    state.map_or(Ok(()), |state| output::print(state.to_json() + "\n"))?
                }
                (false, _, Ok(checked)) => {
                    let word = checked.map_or("ran; it has no `expect` to check", |()| "passed");
                    output::print(format!("{}: {word}\n", path.display()))?;
                }
                (false, _, Err(_)) => {}
            }
            tally.count(path, result);
        }
        match (self.json, is_batch) {
            (true, true) => output::print_json(&entries.into())?,
            (false, true) => output::print(tally.summary("passed"))?,
            (_, false) => {}
        }
        tally.finish()
    }

    fn prints(&self) -> bool {
        self.trace || self.debug.prints()
    }

    fn run(
        &self,
        path: &Path,
        request: &mut AnyRequest,
        runner: Runner,
        options: &Options,
    ) -> Result<Finished, FileError> {
        self.debug.apply(request, self.trace)?;
        let result = match &*request {
            AnyRequest::Amd(request) => runner.run(request, options),
            AnyRequest::Dxbc(request) => runner.run_dxbc(request, options),
        };
        match &result {
            Ok(outcome) if self.prints() && outcome.printed.is_empty() => {
                output::remark("warning", path, "no lane has printed; was it switched on there?");
            }
            Ok(Outcome { printed, .. }) => self.show(printed),
            Err(RunError::Stopped(fault) | RunError::Fault { fault, .. }) => {
                self.show(&fault.printed)
            }
            Err(_) => {}
        }
        Ok(finish(path, request, result?))
    }

    /// Keeps out of the way of `--json`. If standard output fails, the verdict will say so.
    fn show(&self, lines: &[String]) {
        let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
        if self.json { output::print_aside(text) } else { drop(output::print(text)) }
    }

    fn save_image(&self, finished: Finished) -> Result<Finished, FileError> {
        if let Some(path) = &self.image {
            picture::save(path, &finished.state.frame, self.image_target)?;
        }
        Ok(finished)
    }

    fn options_on_wgpu(&self, own: &Target) -> Result<Options, Failure> {
        let mut options = match self.code.target {
            Some(_) => self.code.options(),
            None => self.code.options_for(own.clone()),
        };
        if options.target.api != own.api {
            return Err(Failure::Usage(
                "with `--on wgpu`, the target is `webgpu` or `wgpu`".into(),
            ));
        }
        if let Some(size) = self.code.subgroup_size.filter(|&size| size != own.subgroup_size) {
            return Err(Failure::Refused(format!(
                "the adapter does not promise subgroups of {size}"
            )));
        }
        options.portable.flip_y = true;
        Ok(options)
    }

    fn open_device(&self) -> Result<Opened, Failure> {
        let usage = |message: &str| Err(Failure::Usage(message.into()));
        match self.on {
            On::Interpreter | On::Wgpu if self.validation.is_some() => {
                usage("`--validation` needs `--on vulkan`")
            }
            On::Interpreter if self.device.is_some() || self.timeout.is_some() => {
                usage("`--device` and `--timeout` need `--on vulkan` or `--on wgpu`")
            }
            On::Interpreter => Ok(Opened::Nothing),
            On::Wgpu => wgpu::Device::open(self.device.as_deref(), self.settings().timeout)
                .map(|device| Opened::Wgpu(device.into()))
                .map_err(|error| Failure::Refused(error.to_string())),
            On::Vulkan if self.code.target.is_some() => {
                usage("with `--on vulkan`, the device is the target")
            }
            On::Vulkan => Device::open(&self.settings())
                .map(|device| Opened::Vulkan(device.into()))
                .map_err(|error| Failure::Refused(error.to_string())),
        }
    }

    fn settings(&self) -> Settings {
        let timeout = self.timeout.map(|seconds| Duration::from_secs(seconds.into()));
        Settings {
            name: self.device.clone(),
            subgroup_size: self.code.subgroup_size,
            validation: match self.validation {
                None => Validation::IfInstalled,
                Some(true) => Validation::Required,
                Some(false) => Validation::Off,
            },
            printf: self.prints(),
            timeout: timeout.unwrap_or(Settings::default().timeout),
            ..Settings::default()
        }
    }
}

fn finish(path: &Path, request: &AnyRequest, outcome: Outcome) -> Finished {
    let Outcome { state, modules, missed_pages, missed_images, .. } = outcome;
    modules.iter().for_each(|module| output::print_notes(path, module.notes()));
    if let [first, rest @ ..] = &missed_pages[..] {
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let message = format!("`memory` lacks pages that the shader reached for: {first:#x}{more}");
        output::remark("warning", path, message);
    }
    for complaint in missed_images {
        output::remark("warning", path, format!("{complaint}, so it acts as null"));
    }
    let verdict = match request {
        AnyRequest::Amd(request) => request.check(&state),
        AnyRequest::Dxbc(request) => request.check(&state),
    };
    Finished { verdict, state }
}

/// What `--json` prints for one of several files.
fn entry(path: &Path, state: Option<&State>, error: Option<&FileError>) -> Value {
    json!({
        "file": path.to_string_lossy(),
        "error": error.map(ToString::to_string),
        "state": state.and_then(|state| state.to_json().parse::<Value>().ok()),
    })
}
