//! The `wavelift` command: a file per subcommand.

mod batch;
mod bench;
mod bench_gpu;
mod compile;
mod context;
mod debug;
mod input;
mod inspect;
mod output;
mod picture;
mod programs;
mod reflection;
mod replay;
mod run;
mod spirv_text;
mod stopwatch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use self::debug::DebugFlags;
use self::input::InputFlags;
use crate::front::amd;
use crate::request::AnyRequest;
use crate::{Accuracy, Options, Portable, Target, VulkanFormat, dxbc};

/// Recompiles PS4, PS5 and Direct3D shader binaries to Vulkan SPIR-V.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 for success, 1 for a refusal or a mismatch, 2 for wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Recompile shaders to SPIR-V, WGSL, Metal, HLSL or GLSL
    Compile(Box<compile::Compile>),
    /// Run requests, and check the results that they expect
    Run(run::Run),
    /// Take a reported shader through each stage of the pipeline, and show where it fails
    Replay(replay::Replay),
    /// Print a shader's code in LLVM's or Microsoft's syntax
    Disasm {
        /// A request, a console's shader file, a dump, a payload or a DXBC container
        file: PathBuf,
        /// Start each line with its offset, as errors and `--printf` count
        #[arg(long)]
        offsets: bool,
        #[command(flatten)]
        input: InputFlags,
    },
    /// Show a shader's facts, its bindings, and where its descriptors come from
    Inspect(inspect::Inspect),
    /// Time the recompilation of shaders
    Bench(bench::Bench),
    /// Time modules on a device, against the shaders that their guest code was compiled from
    #[command(hide = true)]
    BenchGpu(bench_gpu::BenchGpu),
    /// Print a script that completes this command's arguments
    Completions { shell: clap_complete::Shell },
}

/// The flags that make up [`Options`].
#[derive(Args)]
#[command(next_help_heading = "Code generation")]
struct CodeFlags {
    /// The device to compile for [default: desktop, or the one for `--emit`]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new([Target::NAMES, Target::PORTABLE_NAMES].concat()))]
    target: Option<String>,
    /// The device's subgroup size [default: the target's]
    #[arg(long, value_name = "N", value_parser = subgroup_sizes())]
    subgroup_size: Option<u32>,
    /// Keep whole waves together, even where their lanes are independent
    #[arg(long)]
    force_waves: bool,
    /// Add the shared-memory barriers that a DXBC shader for lock-step hardware leaves out
    #[arg(long)]
    lock_step: bool,
    /// Which of the guest's float rules to keep
    #[arg(long, value_enum, default_value_t, value_name = "PRESET")]
    accuracy: Preset,
    /// The format of a DXBC shader's typed view, such as u0=R8G8B8A8_UNORM; SPIR-V needs none
    #[arg(long, value_name = "REGISTER=FORMAT", value_parser = view_format)]
    view_format: Vec<(dxbc::Register, VulkanFormat)>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Preset {
    /// All of them
    #[default]
    Exact,
    /// Only those without which a result can be far off
    Fast,
}

fn subgroup_sizes() -> impl TypedValueParser<Value = u32> {
    PossibleValuesParser::new(["4", "8", "16", "32", "64", "128"]).try_map(|size| size.parse())
}

fn view_format(text: &str) -> Result<(dxbc::Register, VulkanFormat), String> {
    let (register, name) = text.split_once('=').ok_or("it has no `=`")?;
    let format = VulkanFormat::from_name(&name.trim().to_uppercase());
    let format = format.ok_or("the format is not a Vulkan name, such as R8G8B8A8_UNORM")?;
    Ok((register.trim().parse::<dxbc::Register>().map_err(|error| error.to_string())?, format))
}

impl CodeFlags {
    fn options(&self) -> Options {
        self.options_or(Target::NAMES[0])
    }

    /// `default` names the target, unless the flag does.
    fn options_or(&self, default: &str) -> Options {
        let target = Target::named(self.target.as_deref().unwrap_or(default)).unwrap_or_default();
        let subgroup_size = self.subgroup_size.unwrap_or(target.subgroup_size);
        self.options_for(Target { subgroup_size, ..target })
    }

    fn options_for(&self, target: Target) -> Options {
        let accuracy = match self.accuracy {
            Preset::Exact => Accuracy::exact(),
            Preset::Fast => Accuracy::fast(),
        };
        let direct3d = dxbc::Settings { lock_step: self.lock_step, ..<_>::default() };
        let portable = Portable { formats: self.view_format.clone(), ..<_>::default() };
        Options {
            accuracy,
            force_waves: self.force_waves,
            direct3d,
            portable,
            ..Options::new(target)
        }
    }
}

/// Why one file cannot be handled.
type FileError = Box<dyn std::error::Error>;

/// Why the command does not succeed.
enum Failure {
    Usage(String),
    Refused(String),
    /// Each cause has been printed.
    Reported,
}

impl Failure {
    fn in_file(path: &Path, error: impl std::fmt::Display) -> Self {
        Self::Refused(format!("{}: {error}", path.display()))
    }
}

/// Counts the files of a batch, which carries on past failures.
#[derive(Default)]
struct Tally {
    succeeded: usize,
    failed: usize,
}

impl Tally {
    /// Prints an error, or else gives the value.
    fn count<T>(&mut self, path: &Path, result: Result<T, impl std::fmt::Display>) -> Option<T> {
        *if result.is_ok() { &mut self.succeeded } else { &mut self.failed } += 1;
        result.map_err(|error| output::remark("error", path, error)).ok()
    }

    /// `done` is what happened to the files that succeeded.
    fn summary(&self, done: &str) -> String {
        format!("{} {done}, {} failed\n", self.succeeded, self.failed)
    }

    fn finish(self) -> Result<(), Failure> {
        if self.failed == 0 { Ok(()) } else { Err(Failure::Reported) }
    }
}

fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "wavelift", &mut script);
    script
}

/// The instructions with their offsets.
fn list(request: &AnyRequest) -> Result<String, FileError> {
    let graphs = match request {
        AnyRequest::Amd(request) => vec![amd::graph(&request.program(), request.state())],
        AnyRequest::Dxbc(request) => {
            let graph = |bytes| dxbc::Container::parse(bytes)?.graph();
            request.containers().into_iter().map(graph).collect()
        }
    };
    let listings = graphs.into_iter().map(|graph| graph.map(|it| it.listing.to_string()));
    Ok(listings.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

fn disassemble(request: &AnyRequest) -> Result<String, FileError> {
    Ok(match request {
        AnyRequest::Amd(request) => amd::disassemble(&request.program(), request.state())?,
        AnyRequest::Dxbc(request) => {
            let listing = |bytes| dxbc::Container::parse(bytes)?.disassemble();
            request.containers().into_iter().map(listing).collect::<Result<Vec<_>, _>>()?.join("\n")
        }
    })
}

/// Runs the command with the arguments of the process. It is no part of the library's API.
pub fn command_main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Compile(compile) => compile.execute(),
        Command::Run(run) => run.execute(),
        Command::Disasm { file, offsets, input } => input::read_for(&file, input, |request| {
            if offsets { list(request) } else { disassemble(request) }
        })
        .map_err(|error| Failure::in_file(&file, error))
        .and_then(output::print),
        Command::Replay(replay) => replay.execute(),
        Command::Completions { shell } => output::print(completions(shell)),
        Command::Inspect(inspect) => inspect.execute(),
        Command::Bench(bench) => bench.execute(),
        Command::BenchGpu(bench) => bench.execute(),
    };
    let (status, message) = match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::FAILURE,
        Err(Failure::Refused(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    output::print_aside(format_args!("error: {message}\n"));
    ExitCode::from(status)
}
