//! `wavelift inspect`

use std::fmt;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::programs::{self, Compiled};
use super::reflection::ContainerFacts;
use super::{CodeFlags, Failure, FileError, InputFlags, input, output};
use crate::dxbc::{self, Registers};
use crate::request::{AnyRequest, DxbcRequest, Origin, Request};
use crate::resources::Chain;
use crate::{
    Binding, BindingKind, DescriptorSource, Format, ImageBinding, ImageView, Module,
    OUTPUT_VERSION, Resolved, SamplerBinding, Shader, VertexAttribute,
};

#[derive(Args)]
pub struct Inspect {
    /// A request, a console's shader file, a dump, a payload or a DXBC container
    file: PathBuf,
    /// Print one object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    code: CodeFlags,
}

#[derive(Serialize)]
struct ShaderFacts {
    isa: String,
    stage: String,
    hash: String,
    instructions: usize,
    output_version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    wave_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
    /// Those of a Direct3D shader and of what is linked to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    containers: Vec<ContainerFacts>,
    modules: Vec<ModuleFacts>,
    /// The other programs of an AMD request, in pipeline order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    linked: Vec<ShaderFacts>,
}

#[derive(Serialize)]
struct ModuleFacts {
    stage: String,
    spirv_words: usize,
    group_size: [u32; 3],
    strategy: String,
    forced_by: Option<Instruction>,
    subgroup_size: Option<u32>,
    features: Vec<String>,
    /// From and to, in bytes.
    push_constants: [u32; 2],
    bindings: Vec<BindingFacts>,
    attributes: Vec<AttributeFacts>,
    rules: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct AttributeFacts {
    location: u32,
    buffer: u32,
    offset: u32,
    stride: u32,
    format: String,
    per_instance: bool,
}

#[derive(Serialize)]
struct Instruction {
    offset: u32,
    mnemonic: &'static str,
}

#[derive(Serialize)]
struct BindingFacts {
    set: u32,
    number: u32,
    kind: &'static str,
    written: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    register: Option<String>,
    descriptors: Vec<DescriptorFacts>,
}

#[derive(Serialize)]
struct DescriptorFacts {
    /// Which of the user data and the constants it is.
    source: String,
    chain: Vec<String>,
    /// What it is in the request's own draw.
    words: Option<Vec<u32>>,
    summary: Option<String>,
}

impl Inspect {
    pub fn execute(&self) -> Result<(), Failure> {
        let facts = self.facts().map_err(|error| Failure::in_file(&self.file, error))?;
        if self.json {
            output::print_json(&serde_json::json!(facts))
        } else {
            output::print(facts.to_string())
        }
    }

    fn facts(&self) -> Result<ShaderFacts, FileError> {
        input::read_for(&self.file, self.input, |request| match request {
            AnyRequest::Amd(request) => self.amd_facts(request),
            AnyRequest::Dxbc(request) => self.dxbc_facts(request),
        })
    }

    fn dxbc_facts(&self, request: &DxbcRequest) -> Result<ShaderFacts, FileError> {
        let (containers, stage) = (request.containers(), request.shaders()[0].stage);
        let modules = dxbc::link(&containers, &request.options(&self.code.options()))?;
        let own = modules
            .iter()
            .find(|module| module.stage() == stage)
            .unwrap_or(&modules[0])
            .provenance();
        Ok(ShaderFacts {
            isa: own.format.name(),
            stage: stage.to_string(),
            hash: format!("{:016x}", own.hash),
            instructions: own.instruction_count,
            output_version: own.output_version,
            wave_size: None,
            key: None,
            origin: None,
            containers: containers
                .into_iter()
                .map(ContainerFacts::new)
                .collect::<Result<_, _>>()?,
            modules: modules.iter().map(|module| ModuleFacts::new(None, module, None)).collect(),
            linked: Vec::new(),
        })
    }

    fn amd_facts(&self, request: &Request) -> Result<ShaderFacts, FileError> {
        let mut compiled = programs::compile(request, &self.code.options())?;
        compiled.sort_by_key(|it| !std::ptr::eq(it.program, request));
        let mut facts: Vec<_> = compiled.iter().map(|it| self.program_facts(it)).collect();
        let own = facts.remove(0);
        Ok(ShaderFacts { linked: facts, ..own })
    }

    fn program_facts(&self, compiled: &Compiled) -> ShaderFacts {
        let Compiled { program: request, shader, draw, modules, .. } = compiled;
        let note = |error| input::note_default_key(&self.file, request, error);
        let (program, draw) = (request.program(), draw.as_ref().map_err(note).ok());
        ShaderFacts {
            isa: program.isa.to_string(),
            stage: shader.stage().to_string(),
            hash: format!("{:016x}", shader.hash()),
            wave_size: Some(program.wave_size.lanes()),
            output_version: OUTPUT_VERSION,
            instructions: shader.instruction_count(),
            key: Some(input::key(shader, draw).words().to_vec()),
            origin: request.origin().cloned(),
            containers: Vec::new(),
            modules: modules.iter().map(|it| ModuleFacts::new(Some(shader), it, draw)).collect(),
            linked: Vec::new(),
        }
    }
}

impl ModuleFacts {
    fn new(shader: Option<&Shader>, module: &Module, draw: Option<&Resolved>) -> Self {
        let pushed = module.constants().push_range();
        Self {
            stage: module.stage().to_string(),
            spirv_words: module.spirv().len(),
            group_size: module.group_size(),
            strategy: format!("{:?}", module.strategy()).to_lowercase(),
            forced_by: (module.forced_by())
                .map(|at| Instruction { offset: at.offset, mnemonic: at.mnemonic }),
            subgroup_size: module.subgroup_size(),
            features: module.features().iter().map(|feature| feature.to_string()).collect(),
            push_constants: [pushed.start, pushed.end],
            bindings: module
                .bindings()
                .iter()
                .map(|it| BindingFacts::new(shader, it, draw))
                .collect(),
            attributes: module.attributes().iter().map(AttributeFacts::new).collect(),
            rules: module.rules().map(|rule| rule.to_string()).collect(),
            notes: module.notes().iter().map(ToString::to_string).collect(),
        }
    }
}

impl AttributeFacts {
    fn new(attribute: &VertexAttribute) -> Self {
        let VertexAttribute { location, buffer, offset, stride, format, per_instance } = *attribute;
        Self { location, buffer, offset, stride, format: format.to_string(), per_instance }
    }
}

impl BindingFacts {
    fn new(shader: Option<&Shader>, binding: &Binding, draw: Option<&Resolved>) -> Self {
        let kind = match binding.kind {
            BindingKind::Buffer { .. } => "buffer",
            BindingKind::Buffers { .. } => "array of buffers",
            BindingKind::Image(image) if image.storage => "storage image",
            BindingKind::Image(_) => "sampled image",
            BindingKind::Sampler(_) => "sampler",
            BindingKind::TexelBuffer(texels) if texels.storage => "storage texel buffer",
            BindingKind::TexelBuffer(_) => "uniform texel buffer",
            BindingKind::UniformBuffer { .. } => "uniform buffer",
            BindingKind::StorageBuffer => "storage buffer",
            BindingKind::Counter => "counter",
            BindingKind::ClassInstances { .. } => "class instances",
            BindingKind::Directory => "directory",
            BindingKind::DirectoryMisses => "directory misses",
            BindingKind::Constants => "constants",
            BindingKind::PageTable => "page table",
            BindingKind::Misses => "misses",
            BindingKind::Gds => "gds",
            BindingKind::DrawCommand(_) => "draw command",
            BindingKind::Indices => "indices",
            BindingKind::SharedMemory { .. } => "shared memory",
            BindingKind::Probe => "probe",
            BindingKind::Pages => "pages",
            BindingKind::Texels { .. } => "texels",
            BindingKind::DrawParameters => "draw parameters",
        };
        let descriptors = shader.map_or(Vec::new(), |shader| match binding.kind.viewed() {
            BindingKind::Image(image) => vec![DescriptorFacts::of_image(shader, image, draw)],
            BindingKind::Sampler(it) => vec![DescriptorFacts::of_sampler(shader, it, draw)],
            kind => kind
                .buffers()
                .map(|index| DescriptorFacts::of_buffer(shader, index, draw))
                .collect(),
        });
        let Binding { set, number, written, .. } = *binding;
        let register = binding.registers.map(|Registers { first, count, .. }| match count {
            Some(1) => first.to_string(),
            Some(count) => format!("{count} from {first}"),
            None => format!("all from {first}"),
        });
        Self { set, number, kind, written, register, descriptors }
    }
}

impl DescriptorFacts {
    /// `found` is its words and its summary.
    fn new(shader: &Shader, chain: Chain, found: Option<(Vec<u32>, String)>) -> Self {
        let links = chain.links.into_iter().map(|link| match link.at {
            Some(at) => {
                format!("{} ({} at {at:#x})", link.text, shader.source.location(at).mnemonic)
            }
            None => link.text,
        });
        let (words, summary) = found.unzip();
        Self { source: chain.words, chain: links.collect(), words, summary }
    }

    fn of_buffer(shader: &Shader, index: u32, draw: Option<&Resolved>) -> Self {
        let found = draw.map(|draw| {
            let buffer = draw.buffers()[index as usize];
            let (descriptor, bytes) = (buffer.descriptor(), buffer.bytes());
            let format = name(descriptor.format());
            let summary = format!(
                "{:#x}..{:#x}, stride {}, {format}",
                bytes.start,
                bytes.end,
                descriptor.stride()
            );
            (descriptor.words().to_vec(), summary)
        });
        Self::new(shader, shader.plan().buffer_chain(index), found)
    }

    fn of_image(shader: &Shader, binding: ImageBinding, draw: Option<&Resolved>) -> Self {
        let found = known(binding.source, draw.map(Resolved::images)).and_then(|image| {
            let (ImageView { address, view_type, vulkan_format, levels, layers, .. }, [x, y, z]) =
                (binding.view(image)?, image.size());
            let summary = format!(
                "{address:#x}, {x} x {y} x {z}, as {view_type:?} {vulkan_format}, \
                 levels {levels:?}, layers {layers:?}"
            );
            Some((image.words().to_vec(), summary))
        });
        Self::new(shader, shader.plan().image_chain(binding.source), found)
    }

    fn of_sampler(shader: &Shader, binding: SamplerBinding, draw: Option<&Resolved>) -> Self {
        let found = known(binding.source, draw.map(Resolved::samplers)).map(|sampler| {
            let (filter, modes) = (sampler.mag_filter(), sampler.address_modes());
            (sampler.words().to_vec(), format!("{filter:?}, {modes:?}, as {:?}", binding.mode))
        });
        Self::new(shader, shader.plan().sampler_chain(binding.source), found)
    }
}

/// The descriptor of a binding, if it is one of those that a draw has resolved.
fn known<T>(source: DescriptorSource, resolved: Option<&[T]>) -> Option<&T> {
    let DescriptorSource::Resolved(index) = source else { return None };
    resolved?.get(index as usize)
}

fn name(format: Option<Format>) -> String {
    format.map_or("no format".into(), |format| format.to_string())
}

impl fmt::Display for DescriptorFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = self.summary.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        writeln!(f, "    descriptor {}{summary}", self.source)?;
        self.chain.iter().try_for_each(|link| writeln!(f, "      {link}"))
    }
}

impl fmt::Display for ShaderFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            isa,
            stage,
            hash,
            wave_size,
            instructions,
            output_version,
            key,
            origin,
            containers,
            modules,
            linked,
        } = self;
        let wave = wave_size.map(|lanes| format!("wave{lanes}, ")).unwrap_or_default();
        writeln!(f, "{isa} {stage} shader {hash}: {wave}{instructions} instructions")?;
        writeln!(f, "  output version: {output_version}")?;
        if let Some(key) = key {
            writeln!(
                f,
                "  key:{}",
                key.iter().map(|word| format!(" {word:08x}")).collect::<String>()
            )?;
        }
        if let Some(Origin { format, details, .. }) = origin {
            writeln!(f, "  from {format}")?;
            details.iter().try_for_each(|detail| writeln!(f, "    {detail}"))?;
        }
        containers.iter().try_for_each(|container| container.fmt(f))?;
        modules.iter().try_for_each(|module| module.fmt(f))?;
        linked.iter().try_for_each(|other| write!(f, "\nlinked {other}"))
    }
}

impl fmt::Display for ModuleFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stage, spirv_words, group_size: [x, y, z], strategy, .. } = self;
        write!(f, "{stage} module: {spirv_words} words")?;
        if *x > 0 {
            write!(f, ", workgroups of {x} x {y} x {z}")?;
        }
        write!(f, "\n  strategy: {strategy}")?;
        if let Some(size) = self.subgroup_size {
            write!(f, ", in full subgroups of {size}")?;
        }
        if let Some(Instruction { offset, mnemonic }) = self.forced_by {
            write!(f, ", forced by {mnemonic} at {offset:#x}")?;
        }
        let features =
            if self.features.is_empty() { "none".into() } else { self.features.join(", ") };
        writeln!(f, "\n  features: {features}")?;
        match self.push_constants {
            [from, to] if from < to => writeln!(f, "  push constants: bytes {from}..{to}")?,
            _ => writeln!(f, "  push constants: none")?,
        }
        for BindingFacts { set, number, kind, written, register, descriptors } in &self.bindings {
            let usage = if *written { "written" } else { "read only" };
            let register = register.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
            writeln!(f, "  set {set}, binding {number}: {kind}{register}, {usage}")?;
            descriptors.iter().try_for_each(|descriptor| descriptor.fmt(f))?;
        }
        for AttributeFacts { location, buffer, offset, stride, format, per_instance } in
            &self.attributes
        {
            let step = if *per_instance { "instance" } else { "vertex" };
            write!(f, "  attribute {location}: {format} at byte {offset} of buffer {buffer}, ")?;
            writeln!(f, "{stride} bytes for each {step}")?;
        }
        if !self.rules.is_empty() {
            writeln!(f, "  rules: {}", self.rules.join(", "))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "  note: {note}"))
    }
}
