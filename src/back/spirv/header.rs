//! What comes before the code: capabilities, the entry point and its modes.

use super::modes::execution_model;
use super::section::Section;
use super::spec::{Spv, addressing, capability, execution_mode, fast_math, memory_model};
use super::{FIRST_BLOCK, GLSL, MAIN, Writer};
use crate::back::forms::Form;
use crate::back::group_limits;
use crate::ir::{Type, Value};
use crate::{Error, Feature, FloatControls, Module, NoteKind};

const MAGIC: u32 = 0x0723_0203;
const VERSION: u32 = 0x0001_0600;

/// A universal limit of SPIR-V.
const MAX_ID_BOUND: u32 = 4_194_303;

/// The entry point lists every variable, after five words of its own.
const MAX_VARIABLES: u32 = u16::MAX as u32 - 5;

const EXTENSIONS: &[(Feature, &str)] = &[
    (Feature::MeshShader, "SPV_EXT_mesh_shader"),
    (Feature::Demote, "SPV_EXT_demote_to_helper_invocation"),
    (Feature::Barycentrics, "SPV_KHR_fragment_shader_barycentric"),
    (Feature::PixelInterlock, "SPV_EXT_fragment_shader_interlock"),
    (Feature::SampleInterlock, "SPV_EXT_fragment_shader_interlock"),
    (Feature::StencilExport, "SPV_EXT_shader_stencil_export"),
    (Feature::FullyCovered, "SPV_EXT_fragment_fully_covered"),
    (Feature::FmaFloat32, "SPV_KHR_fma"),
    (Feature::FmaFloat64, "SPV_KHR_fma"),
    (Feature::ImageInt64Atomics, "SPV_EXT_shader_image_int64"),
    (Feature::SubgroupClock, "SPV_KHR_shader_clock"),
    (Feature::FloatControls2, "SPV_KHR_float_controls2"),
    (Feature::MaximalReconvergence, "SPV_KHR_maximal_reconvergence"),
];

impl Writer<'_> {
    pub(super) fn check_group_size(&mut self) {
        for (what, needed, limit) in group_limits(self.func.setup.group_size, &self.options.target)
        {
            self.check_limit(what, needed, limit);
        }
    }

    pub(super) fn finish(mut self) -> Result<Module, Error> {
        self.close_guard();
        self.at = Value::ENTRY;
        self.decorate_buffers();
        let modes = self.execution_modes();
        if self.ordered {
            self.require(Feature::MemoryModel, capability::VULKAN_MEMORY_MODEL);
        }
        let void = self.ty(Type::Void, Form::Int);
        let signature = self.new_type(Spv::TypeFunction, &[void]);
        self.check_limit("SPIR-V ids", self.next_id.into(), MAX_ID_BOUND);
        self.check_limit("SPIR-V variables", self.variables.all.len() as u64, MAX_VARIABLES);
        if let Some(error) = self.error {
            return Err(error);
        }

        let super::debug::Debug { strings, names, .. } = &self.debug;
        let sections = [&modes.0, &strings.0, &names.0, &self.decorations.0, &self.globals.0];
        let length = sections.iter().map(|words| words.len()).sum::<usize>() + self.code.0.len();
        let mut out = Section::with_capacity(length + self.variables.all.len() + 128);
        self.preamble(&mut out);
        sections.into_iter().for_each(|words| out.0.extend_from_slice(words));
        out.put(Spv::Function, [void, MAIN, 0, signature]);
        out.put(Spv::Label, [FIRST_BLOCK]);
        out.0.extend_from_slice(&self.code.0);
        out.put(Spv::Return, []);
        out.put(Spv::FunctionEnd, []);
        let Self { func, features, varyings, interface, .. } = self;
        Ok(Module { spirv: out.0, features, ..Module::without_code(func, varyings, interface) })
    }

    /// Everything up to the entry point.
    fn preamble(&self, out: &mut Section) {
        out.0.extend([MAGIC, VERSION, 0, self.next_id, 0]);
        for &capability in &self.capabilities {
            out.put(Spv::Capability, [capability]);
        }
        for (_, name) in EXTENSIONS.iter().filter(|(feature, _)| self.features.contains(*feature)) {
            out.put_text(Spv::Extension, &[], name, &[]);
        }
        if self.arithmetic.glsl {
            out.put_text(Spv::ExtInstImport, &[GLSL], "GLSL.std.450", &[]);
        }
        if let Some(set) = self.debug.printf {
            out.put_text(Spv::ExtInstImport, &[set], "NonSemantic.DebugPrintf", &[]);
        }
        let physical = self.features.contains(Feature::DeviceAddresses);
        let addresses =
            if physical { addressing::PHYSICAL_STORAGE_BUFFER64 } else { addressing::LOGICAL };
        let model = if self.ordered { memory_model::VULKAN } else { memory_model::GLSL450 };
        out.put(Spv::MemoryModel, [addresses, model]);
        let entry = [execution_model(&self.func.setup.modes), MAIN];
        out.put_text(Spv::EntryPoint, &entry, "main", &self.variables.all);
    }

    fn execution_modes(&mut self) -> Section {
        let (setup, target) = (self.func.setup, &self.options.target);
        let mut modes = Section::with_capacity(64);
        self.stage_modes(&mut modes);
        if self.needs_whole_subgroup && target.maximal_reconvergence {
            self.features.insert(Feature::MaximalReconvergence);
            modes.put(Spv::ExecutionMode, [MAIN, execution_mode::MAXIMALLY_RECONVERGES]);
        }
        if self.arithmetic.float16 {
            self.float_modes(&mut modes, 16, FloatControls::OF_FLOAT16, true);
        }
        if self.arithmetic.float32 {
            self.float_modes(&mut modes, 32, target.float32_controls, setup.denormals.keep_f32);
        }
        if self.arithmetic.float64 {
            self.float_modes(&mut modes, 64, target.float64_controls, setup.denormals.keep_f64);
        }
        modes
    }

    /// Asks for the IR's float rules, and notes those that the target cannot promise.
    fn float_modes(&mut self, modes: &mut Section, width: u32, has: FloatControls, keep: bool) {
        let mut set = |writer: &mut Self, mode, capability| {
            writer.enable(capability);
            modes.put(Spv::ExecutionMode, [MAIN, mode, width]);
        };
        if keep && has.keep_denormals {
            set(self, execution_mode::DENORM_PRESERVE, capability::DENORM_PRESERVE);
        } else if !keep && has.flush_denormals {
            set(self, execution_mode::DENORM_FLUSH_TO_ZERO, capability::DENORM_FLUSH_TO_ZERO);
        } else {
            self.interface.notes.add(NoteKind::HostDenormals, None);
        }
        if has.round_to_even {
            set(self, execution_mode::ROUNDING_MODE_RTE, capability::ROUNDING_MODE_RTE);
        }
        if !(has.round_to_even && has.keep_special_values) {
            self.interface.notes.add(NoteKind::HostFloatRules, None);
        }
        if self.options.target.float_controls2 {
            self.require(Feature::FloatControls2, capability::FLOAT_CONTROLS2);
            let ty = self.shared_type(Spv::TypeFloat, &[width]);
            let allowed =
                self.word(if self.may_contract() { fast_math::ALLOW_CONTRACT } else { 0 });
            modes.put(
                Spv::ExecutionModeId,
                [MAIN, execution_mode::FP_FAST_MATH_DEFAULT, ty, allowed],
            );
        } else if has.keep_special_values {
            let mode = execution_mode::SIGNED_ZERO_INF_NAN_PRESERVE;
            set(self, mode, capability::SIGNED_ZERO_INF_NAN_PRESERVE);
        }
    }
}
