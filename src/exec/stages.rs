//! Runs compiled modules whose bindings are filled, whatever they were compiled from.

use super::draw::{Drawing, missing_stage, rank};
use super::portable::{Copies, has_aliased_images};
use super::runner::RunError;
use super::{Dispatch, Runner};
use crate::ir::Function;
use crate::module::Interface;
use crate::pipeline::{Lowered, portable};
use crate::request::Frame;
use crate::request::draw::Draw;
use crate::{Api, Error, Module, Options, Stage, back};

/// What the interpreter plays for a target that has no subgroups.
const LEAST_SUBGROUP: u32 = 4;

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
            _ => back::write(&func, interface, options).map(Into::into),
        }
    }

    /// Runs a compute shader.
    pub fn dispatch(
        self,
        stage: &Executable,
        dispatch: &mut Dispatch,
        options: &Options,
    ) -> Result<(), RunError> {
        let copies = self.copy_texels(&[&stage.module], None, dispatch)?;
        match self {
            Self::Interpreter(interpreter) => {
                let size = stage.module.subgroup_size().unwrap_or(options.target.subgroup_size);
                interpreter.playing(&options.target).run(
                    stage.func(),
                    size.max(LEAST_SUBGROUP),
                    dispatch,
                )?;
            }
            Self::Vulkan(device) => device.run(&stage.module, dispatch)?,
            Self::Wgpu(device) => device.run(&stage.module, dispatch)?,
        }
        copies.copy_back(dispatch);
        Ok(())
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
        let copies = self.copy_texels(&modules, Some(draw), dispatch)?;
        match self {
            Self::Interpreter(interpreter) => {
                interpreter.check(&drawing).map_err(RunError::Draw)?;
                let funcs: Vec<_> = stages.iter().map(Executable::func).collect();
                let size = modules.iter().find_map(|module| module.subgroup_size());
                let size = size.unwrap_or(options.target.subgroup_size);
                interpreter.playing(&options.target).draw(
                    &funcs,
                    size.max(LEAST_SUBGROUP),
                    &drawing,
                    dispatch,
                    frame,
                )?;
            }
            Self::Vulkan(device) => device.draw(&drawing, dispatch, frame)?,
            Self::Wgpu(device) => device.draw(&drawing, dispatch, frame)?,
        }
        copies.copy_back(dispatch);
        Ok(())
    }

    fn copy_texels(
        self,
        modules: &[&Module],
        draw: Option<&Draw>,
        dispatch: &mut Dispatch,
    ) -> Result<Copies, RunError> {
        if matches!(self, Self::Wgpu(_)) && has_aliased_images(modules, dispatch) {
            return Err(
                super::wgpu::Error::Lacks("storage images that overlap in part".into()).into()
            );
        }
        Ok(Copies::make(modules, draw, dispatch)?)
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
            let mut lowered = Lowered { func, interface };
            if options.target.api != Api::Vulkan {
                portable::adapt(&mut lowered, options, &mut <_>::default())?;
            }
            stages.insert(place, self.build(lowered, options)?);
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
