//! The three calls: `lift` once per shader, `resolve` once per draw, `compile` once per key.

use crate::front::amd::Source;
use crate::ir::Function;
use crate::note::Notes;
use crate::passes::{lanes::Lanes, sync::Hazards};
use crate::resources::Trace;
use crate::{Error, GuestMemory, Key, Module, Options, Plan, Program, Resolved, Stage, pipeline};

/// A lifted program. It depends on neither descriptor values nor the host.
#[derive(Debug)]
pub struct Shader {
    pub(crate) source: Source,
    pub(crate) func: Function,
    pub(crate) lanes: Lanes,
    pub(crate) hazards: Hazards,
    pub(crate) plan: Plan,
    pub(crate) trace: Trace,
    pub(crate) notes: Notes,
}

/// Decodes a program and lifts it. `memory` is read only for callees and jump tables.
pub fn lift(program: &Program, memory: &dyn GuestMemory) -> Result<Shader, Error> {
    pipeline::lift(program, memory, None)
}

/// What [`recompile`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recompiled {
    /// The lifted program, which can serve further draws.
    pub shader: Shader,
    /// What to bind for this draw.
    pub draw: Resolved,
    /// The modules for its key, in pipeline order.
    pub modules: Vec<Module>,
}

/// Lifts a program, resolves one draw and compiles for it, for a tool that sees a shader once.
///
/// ```
/// use wavelift::{Isa, NoMemory, Options, PixelState, Program, Stage, StageState};
///
/// // `exp mrt0 v0, v1, v0, v1 done vm`, `s_endpgm`
/// let code = [0xf800_180f, 0x0100_0100, 0xbf81_0000];
/// let program = Program::new(Isa::Rdna2, &code, StageState::Pixel(PixelState::new(2)));
/// let mut options = Options::default();
/// options.pipeline.pixel.targets[0].order = [2, 1, 0, 3];
///
/// let recompiled = wavelift::recompile(&program, &[], &NoMemory, &options)?;
/// assert_eq!(recompiled.modules.last().map(|module| module.stage()), Some(Stage::Pixel));
/// # Ok::<(), wavelift::Error>(())
/// ```
pub fn recompile(
    program: &Program,
    user_data: &[u32],
    memory: &dyn GuestMemory,
    options: &Options,
) -> Result<Recompiled, Error> {
    let fetch_shader = program.fetch_shader.or_else(|| program.find_fetch_shader(user_data));
    let shader = lift(&Program { fetch_shader, ..program.clone() }, memory)?;
    let mut draw = Resolved::new();
    shader.plan().resolve(user_data, memory, &mut draw)?;
    let modules = shader.compile(draw.key(), &options.for_draw(Some(&draw)))?;
    Ok(Recompiled { shader, draw, modules })
}

impl Shader {
    /// The stage that it runs in.
    pub fn stage(&self) -> Stage {
        self.source.stage
    }

    /// The hash of its code.
    pub fn hash(&self) -> u64 {
        self.source.hash
    }

    /// How many machine instructions it has.
    pub fn instruction_count(&self) -> usize {
        self.source.instruction_count
    }

    /// What to run for each draw.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Writes the modules for one variant, in pipeline order. A compute shader has one.
    pub fn compile(&self, key: &Key, options: &Options) -> Result<Vec<Module>, Error> {
        let modules = pipeline::lower_all(self, key, options).and_then(|stages| {
            stages.into_iter().try_fold(Vec::new(), |mut modules, lowered| {
                modules.append(&mut pipeline::write(lowered, options)?);
                Ok(modules)
            })
        });
        modules.map_err(|error| self.source.locate(error))
    }
}
