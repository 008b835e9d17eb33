//! `wavelift compile`

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::{self, Path, PathBuf};
use std::sync::OnceLock;

use clap::{Args, ValueEnum};
use walkdir::WalkDir;

use super::batch::{self, Entry, Report};
use super::{
    CodeFlags, DebugFlags, Failure, FileError, InputFlags, context, input, output, spirv_text,
};
use crate::exec::in_pipeline_order;
use crate::exec::vulkan::{Device, Settings};
use crate::front::amd;
use crate::pipeline::{self, Lowered};
use crate::request::{AnyRequest, DxbcRequest, Request, RequestError};
use crate::{Api, Language, Module, Options, Stage, Target, dxbc};

#[derive(Args)]
pub struct Compile {
    /// Requests, consoles' shader files, dumps, payloads, DXBC containers, or folders that are searched for them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A file, a folder, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// What to write [default: spirv, or the language of the target]
    #[arg(long, value_enum, value_name = "FORM")]
    emit: Option<Emit>,
    /// Compile for the Vulkan device, and have it make a pipeline of each shader
    #[arg(long, conflicts_with = "target")]
    check_pipeline: bool,
    /// How many files to compile at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print one object, with what became of each file and the failures by cause
    #[arg(long)]
    json: bool,
    /// Leave out the notes
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    code: CodeFlags,
    #[command(flatten)]
    debug: DebugFlags,
    #[arg(skip)]
    device: OnceLock<Device>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// A binary module (.spv)
    Spirv,
    /// The module as text (.spvasm)
    SpirvAsm,
    /// WGSL (.wgsl)
    Wgsl,
    /// The Metal Shading Language (.metal)
    Msl,
    /// HLSL (.hlsl)
    Hlsl,
    /// GLSL for OpenGL (.glsl)
    Glsl,
    /// The IR that the module is written from (.ir)
    Ir,
    /// The IR as lifted, before it meets a key or a target (.ir)
    LiftedIr,
    /// A request with the state that was read or assumed, to edit (.json)
    Request,
    /// The guest's control flow, for Graphviz (.dot)
    Cfg,
}

impl Emit {
    fn extension(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::SpirvAsm => "spvasm",
            Self::Wgsl => "wgsl",
            Self::Msl => "metal",
            Self::Hlsl => "hlsl",
            Self::Glsl => "glsl",
            Self::Ir | Self::LiftedIr => "ir",
            Self::Request => "json",
            Self::Cfg => "dot",
        }
    }

    /// The target that it is written for, unless another is named.
    fn target(self) -> &'static str {
        match self {
            Self::Wgsl => "webgpu",
            Self::Msl => "metal",
            Self::Hlsl => "d3d12",
            Self::Glsl => "opengl",
            _ => Target::NAMES[0],
        }
    }
}

/// An input file, and where its first module goes.
struct Job {
    input: PathBuf,
    output: PathBuf,
    /// It was found in a folder, so it may not be a shader at all.
    is_found: bool,
}

impl Job {
    /// Gives nothing for a file that is passed over.
    fn read(&self, flags: InputFlags) -> Option<Result<AnyRequest, FileError>> {
        match input::read(&self.input, flags) {
            Err(error)
                if self.is_found && error.downcast_ref() == Some(&RequestError::NotARequest) =>
            {
                None
            }
            result => Some(result),
        }
    }
}

impl Compile {
    pub fn execute(&self) -> Result<(), Failure> {
        if self.debug.chooses_lane() && !self.debug.prints() {
            return Err(Failure::Usage("`--lane` and `--group` need `--printf`".into()));
        }
        self.check_target()?;
        self.open_device()?;
        let is_batch = self.inputs.len() > 1 || self.inputs[0].is_dir();
        if self.output.as_os_str() == "-" {
            return self.print(is_batch);
        }
        let mut entries = Vec::new();
        let jobs = self.jobs(is_batch, &mut entries)?;
        check_names(&jobs, self.input)?;
        // The validation layer's complaints do not say which thread they are about.
        let threads = if self.check_pipeline { NonZero::new(1) } else { self.jobs };
        entries.extend(batch::run(&jobs, threads, |job| {
            Entry::of(&job.input, || Some(job.read(self.input)?.and_then(|it| self.write(job, it))))
        })?);
        if entries.is_empty() {
            return Err(Failure::Refused("the inputs hold no shader".into()));
        }
        let report = Report(entries);
        if self.json {
            output::print_json(&report.to_json())?;
        } else {
            report.print(is_batch, !self.quiet);
        }
        report.finish()
    }

    fn emit(&self) -> Emit {
        self.emit.unwrap_or_else(|| match self.code.options().target.api {
            Api::Vulkan => Emit::Spirv,
            Api::WebGpu => Emit::Wgsl,
            Api::Metal => Emit::Msl,
            Api::Direct3D12 => Emit::Hlsl,
            Api::OpenGl => Emit::Glsl,
        })
    }

    fn check_target(&self) -> Result<(), Failure> {
        let (emit, is_vulkan) = (self.emit(), self.options().target.api == Api::Vulkan);
        let takes_any = matches!(emit, Emit::Ir | Emit::LiftedIr | Emit::Request | Emit::Cfg);
        if takes_any || is_vulkan == matches!(emit, Emit::Spirv | Emit::SpirvAsm) {
            return Ok(());
        }
        let (extension, usual) = (emit.extension(), emit.target());
        Err(Failure::Usage(format!(
            "that target takes no .{extension} files; `--target {usual}` does"
        )))
    }

    fn open_device(&self) -> Result<(), Failure> {
        if !self.check_pipeline {
            return Ok(());
        }
        if !matches!(self.emit(), Emit::Spirv | Emit::SpirvAsm) {
            return Err(Failure::Usage("`--check-pipeline` needs SPIR-V".into()));
        }
        let settings = Settings { subgroup_size: self.code.subgroup_size, ..Settings::default() };
        let device =
            Device::open(&settings).map_err(|error| Failure::Refused(error.to_string()))?;
        self.device.get_or_init(|| device);
        Ok(())
    }

    fn options(&self) -> Options {
        match self.device.get() {
            Some(device) => self.code.options_for(device.target().clone()),
            None => self.code.options_or(self.emit().target()),
        }
    }

    /// Passes a shader's modules on, once they have made a pipeline if that was asked for.
    fn checked(&self, modules: Vec<Module>) -> Result<Vec<Module>, FileError> {
        if let Some(device) = self.device.get() {
            device.check_pipeline(&modules, &self.options())?;
        }
        Ok(modules)
    }

    fn print(&self, is_batch: bool) -> Result<(), Failure> {
        if is_batch || self.json {
            return Err(Failure::Usage("`-o -` takes one input file, and no `--json`".into()));
        }
        if self.emit() == Emit::Spirv && io::stdout().is_terminal() {
            return Err(Failure::Usage(
                "SPIR-V is binary; for text, add `--emit spirv-asm`".into(),
            ));
        }
        let path = &self.inputs[0];
        let (modules, remarks) = output::holding_remarks(|| {
            input::read_for(path, self.input, |request| self.translate(path, request))
        });
        remarks.iter().filter(|_| !self.quiet).for_each(output::Remark::print);
        let modules = modules.map_err(|error| Failure::in_file(path, error))?;
        modules.iter().try_for_each(|(_, bytes)| output::print(bytes))
    }

    fn jobs(&self, is_batch: bool, unreadable: &mut Vec<Entry>) -> Result<Vec<Job>, Failure> {
        let ends_in_slash = self.output.to_string_lossy().ends_with(path::is_separator);
        if !(is_batch || ends_in_slash || self.output.is_dir()) {
            let (input, output) = (self.inputs[0].clone(), self.output.clone());
            return Ok(vec![Job { input, output, is_found: false }]);
        }
        if self.output.exists() && !self.output.is_dir() {
            let file = self.output.display();
            return Err(Failure::Usage(format!(
                "these inputs need a folder, but {file} is a file"
            )));
        }
        let job = |input: &Path, name: &Path, is_found| {
            let output = self.output.join(name).with_extension(self.emit().extension());
            Job { input: input.to_owned(), output, is_found }
        };
        let mut jobs = Vec::new();
        for root in &self.inputs {
            if let Some(name) = root.file_name().filter(|_| !root.is_dir()) {
                jobs.push(job(root, name.as_ref(), false));
                continue;
            }
            for entry in WalkDir::new(root).sort_by_file_name() {
                match entry.as_ref().map(|entry| entry.path()) {
                    Ok(path) if input::may_be_shader(path, self.input) => {
                        jobs.push(job(path, path.strip_prefix(root).unwrap_or(path), true));
                    }
                    Ok(_) => {}
                    Err(error) => {
                        unreadable.extend(Entry::of(root, || Some(Err(error.to_string().into()))));
                    }
                }
            }
        }
        Ok(jobs)
    }

    /// Gives the files that it has written.
    fn write(&self, job: &Job, mut request: AnyRequest) -> Result<Vec<PathBuf>, FileError> {
        let outputs = self.translate(&job.input, &mut request);
        let outputs = outputs.map_err(|error| context::locate(&request, error))?;
        let mut written = Vec::new();
        for (index, (stage, bytes)) in outputs.iter().enumerate() {
            let path = match index {
                0 => job.output.clone(),
                _ => job.output.with_extension(format!("{stage}.{}", self.emit().extension())),
            };
            output::replace(&path, bytes)
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            written.push(path);
        }
        Ok(written)
    }

    /// The contents of each output, in pipeline order.
    fn translate(
        &self,
        path: &Path,
        request: &mut AnyRequest,
    ) -> Result<Vec<(Stage, Vec<u8>)>, FileError> {
        self.debug.apply(request, false)?;
        match &*request {
            request if self.emit() == Emit::Cfg => graphs(request),
            AnyRequest::Amd(request) if self.emit() == Emit::Request => {
                Ok(vec![(request.program().state.stage(), (request.to_json() + "\n").into())])
            }
            AnyRequest::Dxbc(_) if self.emit() == Emit::Request => {
                Err("`--emit request` is for AMD code; a DXBC container holds its own state".into())
            }
            AnyRequest::Amd(request) => self.translate_amd(path, request),
            AnyRequest::Dxbc(request) => self.translate_dxbc(path, request),
        }
    }

    /// Its IR is lowered as it is lifted, so the two forms of it are the same.
    fn translate_dxbc(
        &self,
        path: &Path,
        request: &DxbcRequest,
    ) -> Result<Vec<(Stage, Vec<u8>)>, FileError> {
        let options = request.options(&self.options());
        if let Emit::Ir | Emit::LiftedIr = self.emit() {
            let text = |Lowered { func, interface }| (interface.stage, func.to_string().into());
            return Ok(request.lower(&options)?.into_iter().map(|it| text(it.lowered)).collect());
        }
        self.checked(dxbc::write(request.lower(&options)?, &options)?)?
            .iter()
            .map(|module| self.encode(path, module))
            .collect()
    }

    fn translate_amd(
        &self,
        path: &Path,
        request: &Request,
    ) -> Result<Vec<(Stage, Vec<u8>)>, FileError> {
        let mut shared = request.options(&self.options());
        let (mut texts, mut modules) = (Vec::new(), Vec::new());
        for program in in_pipeline_order(request) {
            let shader = program.lift(request.state())?;
            if self.emit() == Emit::LiftedIr {
                texts.push((shader.stage(), shader.func.to_string().into()));
                continue;
            }
            let draw = input::resolve_in(path, program, request.state(), &shader);
            let (key, options) = (input::key(&shader, draw.as_ref()), program.options(&shared));
            let options = options.for_draw(draw.as_ref());
            if self.emit() == Emit::Ir {
                let stages = pipeline::lower_all(&shader, key, &options);
                for lowered in stages.map_err(|error| shader.source.locate(error))? {
                    output::print_notes(path, lowered.interface.notes.as_slice());
                    texts.push((lowered.func.setup.modes.stage(), lowered.func.to_string().into()));
                }
                continue;
            }
            for module in shader.compile(key, &options)? {
                shared.follow(&module);
                modules.push(module);
            }
        }
        if !texts.is_empty() {
            return Ok(texts);
        }
        if let [vertex, pixel] = &mut modules[..] {
            vertex.link_to(pixel);
        }
        self.checked(modules)?.iter().map(|module| self.encode(path, module)).collect()
    }

    fn encode(&self, path: &Path, module: &Module) -> Result<(Stage, Vec<u8>), FileError> {
        output::print_notes(path, module.notes());
        let bytes = match self.emit() {
            Emit::SpirvAsm => spirv_text::disassemble(module.spirv())?.into(),
            Emit::Wgsl => module.text(Language::Wgsl)?.into(),
            Emit::Msl => module.text(Language::Msl)?.into(),
            Emit::Hlsl => module.text(Language::Hlsl)?.into(),
            Emit::Glsl => module.text(Language::Glsl)?.into(),
            _ => module.spirv().iter().flat_map(|word| word.to_le_bytes()).collect(),
        };
        Ok((module.stage(), bytes))
    }
}

/// The control flow of each program.
fn graphs(request: &AnyRequest) -> Result<Vec<(Stage, Vec<u8>)>, FileError> {
    let graphs: Vec<_> = match request {
        AnyRequest::Amd(request) => (in_pipeline_order(request).map(Request::program))
            .map(|program| (program.state.stage(), amd::graph(&program, request.state())))
            .collect(),
        AnyRequest::Dxbc(request) => (request.shaders().iter())
            .map(|it| (it.stage, dxbc::Container::parse(&it.bytes).and_then(|it| it.graph())))
            .collect(),
    };
    graphs.into_iter().map(|(stage, graph)| Ok((stage, graph?.to_string().into()))).collect()
}

/// Refuses, before anything is written, an output that would replace another one or its input.
fn check_names(jobs: &[Job], flags: InputFlags) -> Result<(), Failure> {
    let mut by_output = BTreeMap::<_, Vec<_>>::new();
    for job in jobs {
        output::check_apart(&job.output, &job.input)?;
        by_output.entry(&job.output).or_default().push(job);
    }
    for rivals in by_output.into_values().filter(|rivals| rivals.len() > 1) {
        let mut shaders = rivals
            .into_iter()
            .filter(|job| output::holding_remarks(|| job.read(flags).is_some()).0);
        if let (Some(a), Some(b)) = (shaders.next(), shaders.next()) {
            let [a, b, output] = [&a.input, &b.input, &a.output].map(|path| path.display());
            return Err(Failure::Usage(format!("both {a} and {b} would be written to {output}")));
        }
    }
    Ok(())
}
