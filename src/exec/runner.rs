//! Takes a request through the three calls, and runs the result.

use super::host::Host;
use super::host_images::Descriptors;
use super::interpreter::{Fault, Interpreter};
use super::vulkan::{self, Device};
use crate::pipeline::{self, Lowered};
use crate::request::{Request, State};
use crate::{Module, Options, Resolved, Shader};

/// How often a run starts again, with descriptors that the last attempt missed.
const MAX_ATTEMPTS: usize = 64;

/// Where a request runs.
#[derive(Clone, Copy)]
pub enum Runner<'a> {
    Interpreter(Interpreter),
    Vulkan(&'a Device),
}

/// What a run leaves.
#[derive(Debug)]
pub struct Outcome {
    pub state: State,
    /// The interpreter's has no SPIR-V words.
    pub module: Module,
    /// The addresses of the guest pages that the shader reached for, and the request lacks.
    pub missed_pages: Vec<u64>,
    /// Why some images acted as null.
    pub missed_images: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("the request has no `dispatch`, so it can only be compiled")]
    NoDispatch,
    #[error("the shader still asks for new descriptors after {MAX_ATTEMPTS} attempts")]
    Unsettled,
    #[error(transparent)]
    Refused(#[from] crate::Error),
    #[error(transparent)]
    Vulkan(#[from] vulkan::Error),
    #[error("stopped at {:#x} ({mnemonic}): {fault}", fault.offset)]
    Fault { fault: Fault, mnemonic: &'static str },
}

impl Runner<'_> {
    /// The interpreter plays `options.target`. For a device, that must be its own.
    pub fn run(self, request: &Request, options: &Options) -> Result<Outcome, RunError> {
        let shader = crate::lift(&request.program(), request.state())?;
        let mut descriptors = Descriptors::default();
        (0..MAX_ATTEMPTS)
            .find_map(|_| self.attempt(request, &shader, &mut descriptors, options).transpose())
            .unwrap_or(Err(RunError::Unsettled))
    }

    /// Gives nothing if the shader missed descriptors, which `descriptors` now has.
    fn attempt(
        self,
        request: &Request,
        shader: &Shader,
        descriptors: &mut Descriptors,
        options: &Options,
    ) -> Result<Option<Outcome>, RunError> {
        let groups = request.dispatch().ok_or(RunError::NoDispatch)?;
        let mut state = request.state().clone();
        let mut draw = Resolved::new();
        shader.plan().resolve(request.user_data(), &state, &mut draw)?;
        descriptors.update(shader.plan(), &mut draw, &state)?;

        let key = draw.key();
        let bind =
            |module, draw| Host::bind(&state, draw, descriptors, module, &options.target, groups);
        let (module, host, mut dispatch);
        match self {
            Self::Interpreter(interpreter) => {
                let Lowered { func, interface } = pipeline::lower(shader, key, options)
                    .map_err(|error| shader.source.locate(error))?;
                module = Module::describing(&func, interface);
                (host, dispatch) = bind(&module, &mut draw)?;
                let size = module.subgroup_size().unwrap_or(options.target.subgroup_size);
                let is_robust = options.target.robust_buffer_access2;
                Interpreter { is_robust, ..interpreter }.run(&func, size, &mut dispatch).map_err(
                    |fault| RunError::Fault {
                        mnemonic: shader.source.location(fault.offset).mnemonic,
                        fault,
                    },
                )?;
            }
            Self::Vulkan(device) => {
                module = shader.compile(key, options)?.swap_remove(0);
                (host, dispatch) = bind(&module, &mut draw)?;
                device.run(&module, &mut dispatch)?;
            }
        }
        if host.learn_descriptors(&dispatch, descriptors) {
            return Ok(None);
        }
        let missed_pages = host.read_back(&dispatch, &mut state);
        let missed_images = std::mem::take(&mut descriptors.complaints);
        Ok(Some(Outcome { state, module, missed_pages, missed_images }))
    }
}
