//! Runs compiled modules whose bindings are filled, whatever they were compiled from.

use super::draw::{Drawing, missing_stage, rank};
use super::runner::RunError;
use super::{Dispatch, Runner};
use crate::ir::Function;
use crate::module::Interface;
use crate::pipeline::Lowered;
use crate::request::Frame;
use crate::request::draw::Draw;
use crate::{Error, Module, Options, Stage, back};

/// A module as a runner takes it.
#[derive(Clone, Debug)]
pub struct Executable {
    /// The interpreter's has no SPIR-V words.
    pub module: Module,
    /// What the interpreter runs in their place.
    func: Option<Function>,
}

impl From<Module> for Executable {
    /// For a device.
    fn from(module: Module) -> Self {
        Self { module, func: None }
    }
}

impl Executable {
    fn func(&self) -> &Function {
        self.func.as_ref().expect("a runner is given what it has built")
    }
}

fn modules(stages: &[Executable]) -> Vec<&Module> {
    stages.iter().map(|stage| &stage.module).collect()
}

impl Runner<'_> {
    /// Finishes a lowered function for this runner.
    pub fn build(self, lowered: Lowered, options: &Options) -> Result<Executable, Error> {
        let Lowered { func, interface } = lowered;
        match self {
            Self::Interpreter(_) => {
                Ok(Executable { module: Module::describing(&func, interface), func: Some(func) })
            }
            Self::Vulkan(_) => back::spirv::write(&func, interface, options).map(Into::into),
        }
    }

    /// Runs a compute shader.
    pub fn dispatch(
        self,
        stage: &Executable,
        dispatch: &mut Dispatch,
        options: &Options,
    ) -> Result<(), RunError> {
        match self {
            Self::Interpreter(interpreter) => {
                let size = stage.module.subgroup_size().unwrap_or(options.target.subgroup_size);
                Ok(interpreter.playing(&options.target).run(stage.func(), size, dispatch)?)
            }
            Self::Vulkan(device) => Ok(device.run(&stage.module, dispatch)?),
        }
    }

    /// Draws with `stages`, which are in pipeline order, and with any that have to be generated.
    /// `dispatch` has the bindings and push constants of each in turn.
    pub fn draw(
        self,
        stages: &[Executable],
        draw: &Draw,
        dispatch: &mut Dispatch,
        frame: &mut Frame,
        options: &Options,
    ) -> Result<(), RunError> {
        let stages = self.complete(stages.to_vec(), draw, options)?;
        let modules = modules(&stages);
        let drawing = Drawing::new(draw, &modules, frame).map_err(RunError::Draw)?;
        drawing.check_buffers().map_err(RunError::Draw)?;
        match self {
            Self::Interpreter(interpreter) => {
                interpreter.check(&drawing).map_err(RunError::Draw)?;
                let funcs: Vec<_> = stages.iter().map(Executable::func).collect();
                let size = modules.iter().find_map(|module| module.subgroup_size());
                let size = size.unwrap_or(options.target.subgroup_size);
                Ok(interpreter
                    .playing(&options.target)
                    .draw(&funcs, size, &drawing, dispatch, frame)?)
            }
            Self::Vulkan(device) => Ok(device.draw(&drawing, dispatch, frame)?),
        }
    }

    /// Adds the stages without which `stages` make no pipeline.
    fn complete(
        self,
        mut stages: Vec<Executable>,
        draw: &Draw,
        options: &Options,
    ) -> Result<Vec<Executable>, Error> {
        while let Some(func) = missing_stage(&modules(&stages), &draw.params) {
            let own_rank = rank(func.setup.modes.stage());
            let place = stages.partition_point(|stage| rank(stage.module.stage()) < own_rank);
            let interface = Interface::unbound(&func);
            stages.insert(place, self.build(Lowered { func, interface }, options)?);
        }
        Ok(stages)
    }
}

impl super::vulkan::Device {
    /// Has the driver compile modules that were written for this device, but runs nothing.
    pub fn check_pipeline(&self, modules: &[Module], options: &Options) -> Result<(), RunError> {
        if let [module] = modules
            && module.stage() == Stage::Compute
        {
            return Ok(self.compile_compute(module)?);
        }
        let (draw, mut frame) = (Draw::default(), Frame::default());
        let given = modules.iter().cloned().map(Executable::from).collect();
        let stages = Runner::Vulkan(self).complete(given, &draw, options)?;
        let modules = self::modules(&stages);
        let drawing = Drawing::new(&draw, &modules, &mut frame).map_err(RunError::Draw)?;
        Ok(self.compile_graphics(&drawing, &frame)?)
    }
}
