//! Writes a module as text, through naga's back ends.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use naga::back::{glsl, hlsl, msl, wgsl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::{AddressSpace, ResourceBinding, ShaderStage};

use super::Result;
use super::module::validate;
use crate::{Api, Binding, BindingKind, Error, ErrorKind, Feature, Module, Phase, Stage};

/// A shading language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// WGSL.
    Wgsl,
    /// The Metal Shading Language, 2.4.
    Msl,
    /// HLSL: Shader Model 5.1, or 6.0 where there are wave operations.
    Hlsl,
    /// GLSL 4.60, for OpenGL.
    Glsl,
}

impl Language {
    /// The API that takes it.
    pub const fn api(self) -> Api {
        match self {
            Self::Wgsl => Api::WebGpu,
            Self::Msl => Api::Metal,
            Self::Hlsl => Api::Direct3D12,
            Self::Glsl => Api::OpenGl,
        }
    }
}

/// Metal has 31 slots for buffers, and naga takes the last for their sizes.
const METAL_SIZES_SLOT: u8 = 30;

impl Module {
    /// The module as text. It starts with a comment that says what it was made from and, in
    /// Metal's language and GLSL, which slot each binding has.
    pub fn text(&self, language: Language) -> Result<String> {
        let refuse = |kind, reason: &dyn Display| {
            let error = Error::new(kind, Phase::Compile, format!("as {language:?}: {reason}"));
            error.in_shader(self.stage(), self.provenance().hash)
        };
        let module =
            self.naga().ok_or_else(|| refuse(ErrorKind::Invalid, &"the target is Vulkan's"))?;
        if let Some(lack) = self.lack_in(language) {
            return Err(refuse(ErrorKind::MissingFeature, &format!("the language lacks {lack}")));
        }
        let mut text = format!("// Recompiled by wavelift from the {}.\n", self.provenance());
        match language {
            Language::Wgsl => self.wgsl(module, &mut text),
            Language::Msl => self.msl(module, &mut text),
            Language::Hlsl => self.hlsl(module, &mut text),
            Language::Glsl => self.glsl(module, &mut text),
        }
        .map_err(|error| refuse(ErrorKind::Unsupported, &error))?;
        Ok(text)
    }

    /// The module may have been made for another language's target.
    fn lack_in(&self, language: Language) -> Option<String> {
        let is_buffers = |binding: &Binding| {
            let is_handle = matches!(binding.kind, BindingKind::Image(_) | BindingKind::Sampler(_));
            binding.is_array() && !is_handle
        };
        match language.api().never_has().iter().find(|&&it| self.features.contains(it)) {
            Some(feature) => Some(feature.to_string()),
            None => (language != Language::Wgsl && self.bindings().iter().any(is_buffers))
                .then(|| "arrays of buffers".into()),
        }
    }

    fn has_subgroups(&self) -> bool {
        let all = [Feature::SubgroupVote, Feature::SubgroupBallot, Feature::SubgroupShuffle];
        all.into_iter().any(|feature| self.features.contains(feature))
    }

    /// naga writes none of these directives.
    fn wgsl(&self, module: &naga::Module, text: &mut String) -> Written {
        if self.has_subgroups() {
            *text += "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
        }
        if self.stage() == Stage::Pixel {
            *text += "diagnostic(off, derivative_uniformity);\n";
        }
        *text += &wgsl::write_string(module, &validate(module)?, wgsl::WriterFlags::empty())?;
        Ok(())
    }

    /// Buffers, textures and samplers are each counted from 0, in the order of the bindings.
    fn msl(&self, module: &naga::Module, text: &mut String) -> Written {
        let mut resources =
            msl::EntryPointResources { sizes_buffer: Some(METAL_SIZES_SLOT), ..<_>::default() };
        let mut counts = [0; 3];
        for binding in self.bindings() {
            let (class, name, limit) = match binding.kind {
                BindingKind::Image(_) => (0, "texture", 128),
                BindingKind::Sampler(_) => (1, "sampler", 16),
                _ => (2, "buffer", METAL_SIZES_SLOT),
            };
            let slot = counts[class];
            if slot == limit {
                return Err(format!("it needs more than Metal's {limit} {name}s").into());
            }
            counts[class] += 1;
            let at = |wanted| (class == wanted).then_some(slot);
            let (texture, sampler, buffer) =
                (at(0), at(1).map(msl::BindSamplerTarget::Resource), at(2));
            let target = msl::BindTarget {
                buffer,
                texture,
                sampler,
                mutable: binding.written,
                ..<_>::default()
            };
            resources.resources.insert(place_of(binding), target);
            describe(text, binding, name, slot);
        }
        let options = msl::Options {
            lang_version: (2, 4),
            per_entry_point_map: [("main".into(), resources)].into(),
            fake_missing_bindings: false,
            bounds_check_policies: BoundsCheckPolicies {
                index: BoundsCheckPolicy::Restrict,
                ..<_>::default()
            },
            ..<_>::default()
        };
        let pipeline = msl::PipelineOptions { allow_and_force_point_size: false, ..<_>::default() };
        let has_size =
            |(_, it): (_, &naga::GlobalVariable)| matches!(it.space, AddressSpace::Storage { .. });
        if module.global_variables.iter().any(has_size) {
            writeln!(
                text,
                "// buffer({METAL_SIZES_SLOT}) is `_mslBufferSizes`: the bytes of each storage buffer."
            )?;
        }
        let (code, info) = msl::write_string(module, &validate(module)?, &options, &pipeline)?;
        *text += &code;
        Ok(info.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
    }

    /// A binding's set is its register space, and its number its register.
    fn hlsl(&self, module: &naga::Module, text: &mut String) -> Written {
        let shader_model =
            if self.has_subgroups() { hlsl::ShaderModel::V6_0 } else { hlsl::ShaderModel::V5_1 };
        let mut options =
            hlsl::Options { shader_model, fake_missing_bindings: false, ..<_>::default() };
        // naga keeps all samplers in two heaps, and each set's indices into them in a buffer.
        let last = self.bindings().iter().map(|binding| binding.set).max().unwrap_or(0);
        let spare = u8::try_from(last.saturating_add(2))
            .map_err(|_| "naga has no register space past 255")?
            - 1;
        let at = |space, register| hlsl::BindTarget { space, register, ..<_>::default() };
        options.sampler_heap_target.standard_samplers = at(spare, 0);
        options.sampler_heap_target.comparison_samplers = at(spare + 1, 0);
        options.special_constants_binding = uses_group_count(module).then(|| at(spare, 0));
        for binding in self.bindings() {
            let is_unbounded =
                binding.is_array() && binding.registers.is_none_or(|it| it.count.is_none());
            let binding_array_size = is_unbounded.then_some(2048);
            let target =
                hlsl::BindTarget { binding_array_size, ..at(binding.set as u8, binding.number) };
            options.binding_map.insert(place_of(binding), target);
            let key = hlsl::SamplerIndexBufferKey { group: binding.set };
            options.sampler_buffer_binding_map.insert(key, at(spare, binding.set));
        }
        let pipeline = hlsl::PipelineOptions::default();
        let info =
            hlsl::Writer::new(text, &options, &pipeline).write(module, &validate(module)?, None)?;
        Ok(info.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
    }

    /// A binding's slot is its number, or the next one that its kind has free.
    fn glsl(&self, module: &naga::Module, text: &mut String) -> Written {
        let mut options = glsl::Options { version: glsl::Version::Desktop(460), ..<_>::default() };
        options.writer_flags |= glsl::WriterFlags::DRAW_PARAMETERS;
        let mut taken = BTreeSet::new();
        for binding in self.bindings() {
            let class = match binding.kind {
                BindingKind::Image(image) if image.storage => "image unit",
                BindingKind::Image(_) => "texture unit",
                BindingKind::Sampler(_) => continue,
                kind if kind.uniform_rows().is_some() => "uniform buffer",
                _ => "storage buffer",
            };
            let own = u8::try_from(binding.number).unwrap_or(0);
            let slot = (own..=u8::MAX).chain(0..own).find(|&slot| taken.insert((class, slot)));
            let slot = slot.ok_or_else(|| format!("it needs more than 256 {class}s"))?;
            options.binding_map.insert(place_of(binding), slot);
            describe(text, binding, class, slot);
        }
        let mut module = std::borrow::Cow::Borrowed(module);
        if module.entry_points.is_empty() {
            add_caller(module.to_mut());
        }
        let shader_stage = module.entry_points[0].stage;
        let pipeline =
            glsl::PipelineOptions { shader_stage, entry_point: "main".into(), multiview: None };
        let (mut code, info) = (String::new(), validate(&module)?);
        let used =
            glsl::Writer::new(&mut code, &module, &info, &options, &pipeline, <_>::default())?
                .write()?;
        let place = |variable: naga::Handle<naga::GlobalVariable>| {
            module.global_variables[variable].binding.map(|it| (it.group, it.binding))
        };
        let pairs = used
            .texture_mapping
            .values()
            .filter_map(|it| place(it.texture).zip(place(it.sampler?)));
        for ((set, number), (sampler_set, sampler)) in pairs.collect::<BTreeSet<_>>() {
            writeln!(
                text,
                "// The unit of binding {set}.{number} takes the sampler at {sampler_set}.{sampler}."
            )?;
        }
        code.lines().for_each(|line| *text += &with_sample_mask(line));
        Ok(())
    }
}

type Written = std::result::Result<(), Box<dyn std::error::Error>>;

const fn place_of(binding: &Binding) -> ResourceBinding {
    ResourceBinding { group: binding.set, binding: binding.number }
}

fn describe(text: &mut String, binding: &Binding, class: &str, slot: u8) {
    *text += &format!("// Binding {}.{} is {class} {slot}.\n", binding.set, binding.number);
}

/// naga takes GLSL's sample masks for unsigned words, but they are arrays of signed ones.
fn with_sample_mask(line: &str) -> String {
    match line.strip_suffix(';').and_then(|statement| statement.split_once(" = ")) {
        Some((variable, "gl_SampleMaskIn")) => format!("{variable} = uint(gl_SampleMaskIn[0]);\n"),
        Some((mask, word)) if mask.trim() == "gl_SampleMask" => {
            format!("{mask}[0] = int({word});\n")
        }
        _ => format!("{line}\n"),
    }
}

/// HLSL has no such input, so naga takes it from a constant buffer.
fn uses_group_count(module: &naga::Module) -> bool {
    let count = Some(naga::Binding::BuiltIn(naga::BuiltIn::NumWorkGroups));
    module.entry_points.iter().flat_map(|it| &it.function.arguments).any(|it| it.binding == count)
}

/// naga writes as GLSL only what an entry point reaches. A host replaces this one.
fn add_caller(module: &mut naga::Module) {
    use naga::{Expression, Span, Statement};
    let (function, callee) = module.functions.iter().next().expect("a module has one or the other");
    let mut caller = naga::Function::default();
    let arguments = vec![
        caller.expressions.append(Expression::ZeroValue(callee.arguments[0].ty), Span::UNDEFINED),
    ];
    let result = Some(caller.expressions.append(Expression::CallResult(function), Span::UNDEFINED));
    caller.body.push(Statement::Call { function, arguments, result }, Span::UNDEFINED);
    module.entry_points.push(super::entry::entry_point(caller, ShaderStage::Compute, [1; 3]));
}
