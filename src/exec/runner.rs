//! Takes a request through the three calls, and runs the result.

use super::draw::{MeshCall, guest_attribute, rank};
use super::host::{Host, Part};
use super::host_images::Descriptors;
use super::interpreter::{Fault, Interpreter};
use super::stages::Executable;
use super::vulkan::{self, Device};
use crate::request::draw::Draw;
use crate::request::{Request, State};
use crate::{Error, Key, Module, Neighbour, Options, Resolved, Shader, Stage, pipeline};

/// How often a run starts again, with descriptors that the last attempt missed.
const MAX_ATTEMPTS: usize = 64;

/// Where a request runs.
#[derive(Clone, Copy)]
pub enum Runner<'a> {
    Interpreter(Interpreter),
    Vulkan(&'a Device),
    Wgpu(&'a super::wgpu::Device),
}

/// What a run leaves.
#[derive(Debug)]
pub struct Outcome {
    pub state: State,
    /// In pipeline order. The interpreter's have no SPIR-V words.
    pub modules: Vec<Module>,
    /// The addresses of the guest pages that the shader reached for, and the request lacks.
    pub missed_pages: Vec<u64>,
    /// Why some images acted as null.
    pub missed_images: Vec<String>,
    /// The lines of a printf or a trace.
    pub printed: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("the request has no `{0}`, so it can only be compiled")]
    NothingToRun(&'static str),
    #[error("the shader still asks for new descriptors after {MAX_ATTEMPTS} attempts")]
    Unsettled,
    #[error("cannot bind: {0}")]
    Binding(String),
    #[error("cannot draw: {0}")]
    Draw(String),
    #[error(transparent)]
    Refused(#[from] Error),
    #[error(transparent)]
    Vulkan(#[from] vulkan::Error),
    #[error(transparent)]
    Wgpu(#[from] super::wgpu::Error),
    #[error("stopped at {offset:#x}: {0}", offset = .0.offset)]
    Stopped(#[from] Fault),
    #[error("stopped at {:#x} ({mnemonic}): {fault}", fault.offset)]
    Fault { fault: Fault, mnemonic: &'static str },
}

/// One of a request's programs, from one attempt to the next.
struct Lifted<'a> {
    request: &'a Request,
    shader: Shader,
    descriptors: Descriptors,
}

impl Runner<'_> {
    /// The interpreter plays `options.target`. For a device, that must be its own.
    pub fn run(self, request: &Request, options: &Options) -> Result<Outcome, RunError> {
        let lift = |program: &Request| program.lift(request.state());
        let mut programs = in_pipeline_order(request)
            .map(|request| {
                Ok(Lifted { request, shader: lift(request)?, descriptors: <_>::default() })
            })
            .collect::<Result<Vec<_>, Error>>()?;
        (0..MAX_ATTEMPTS)
            .find_map(|_| self.attempt(request, &mut programs, options).transpose())
            .unwrap_or(Err(RunError::Unsettled))
    }

    /// Gives nothing if a shader missed descriptors, which its program now has.
    fn attempt(
        self,
        request: &Request,
        programs: &mut [Lifted],
        options: &Options,
    ) -> Result<Option<Outcome>, RunError> {
        let is_compute = programs[0].shader.stage() == Stage::Compute;
        let mut groups = match is_compute {
            true => request.dispatch().ok_or(RunError::NothingToRun("dispatch"))?,
            false => request.draw().ok_or(RunError::NothingToRun("draw"))?.groups,
        };
        let (mut state, mut options) = (request.state().clone(), request.options(options));
        let (mut parts, mut stages, call) = (Vec::new(), Vec::new(), request.draw());
        let mut attributes = call.map(|call| call.attributes.clone()).unwrap_or_default();
        for Lifted { request, shader, descriptors } in programs.iter_mut() {
            let mut draw = Resolved::new();
            shader.plan().resolve(request.user_data(), &state, &mut draw)?;
            descriptors.update(shader.plan(), &mut draw, &state)?;
            let compiled =
                self.compile(shader, draw.key(), &request.options(&options).for_draw(Some(&draw)))?;
            let modules: Vec<_> = compiled.iter().map(|stage| stage.module.clone()).collect();
            modules.iter().for_each(|module| options.follow(module));
            if let Some(last) = modules.last() {
                options.pipeline.previous = Some(Neighbour::outputs_of(last));
            }
            let mesh = call.map(|call| MeshCall::new(call, &modules)).transpose();
            let mesh = mesh.map_err(RunError::Draw)?.flatten();
            groups = mesh.as_ref().map_or(groups, |mesh| mesh.groups);
            let inputs = modules.iter().flat_map(Module::attributes);
            attributes.extend(inputs.map(|input| guest_attribute(input, &draw, &state)));
            parts.push(Part { draw, descriptors, modules, mesh });
            stages.extend(compiled);
        }

        let (host, mut dispatch) = Host::bind(&state, &mut parts, &options.target, groups)?;
        let modules: Vec<_> = parts.into_iter().map(|part| part.modules).collect();
        let result = match call.map(|draw| Draw { groups, attributes, ..draw.clone() }) {
            Some(draw) => self.draw(&stages, &draw, &mut dispatch, &mut state.frame, &options),
            None => self.dispatch(&stages[0], &mut dispatch, &options),
        };
        result.map_err(|error| name_instruction(error, programs, &modules))?;

        let descriptors = programs.iter_mut().map(|program| &mut program.descriptors);
        if host.learn_descriptors(&dispatch, descriptors) {
            return Ok(None);
        }
        let missed_pages = host.read_back(&dispatch, &mut state);
        let missed_images =
            programs.iter().flat_map(|it| it.descriptors.complaints.clone()).collect();
        Ok(Some(Outcome {
            state,
            modules: modules.concat(),
            missed_pages,
            missed_images,
            printed: dispatch.printed,
        }))
    }

    fn compile(
        self,
        shader: &Shader,
        key: &Key,
        options: &Options,
    ) -> Result<Vec<Executable>, Error> {
        match self {
            Self::Interpreter(_) => pipeline::lower_all(shader, key, options)
                .and_then(|all| all.into_iter().map(|one| self.build(one, options)).collect())
                .map_err(|error| shader.source.locate(error)),
            _ => Ok(shader.compile(key, options)?.into_iter().map(Into::into).collect()),
        }
    }
}

/// A request's own program and those linked to it, in the order of their stages.
pub fn in_pipeline_order(request: &Request) -> impl Iterator<Item = &Request> {
    let mut programs: Vec<_> = request.programs().collect();
    programs.sort_by_key(|request| rank(request.program().state.stage()));
    programs.into_iter()
}

/// Adds the guest instruction to a fault. `modules` are those of each program.
fn name_instruction(error: RunError, programs: &[Lifted], modules: &[Vec<Module>]) -> RunError {
    let RunError::Stopped(fault) = error else { return error };
    let is_at_fault = |modules: &Vec<Module>| modules.iter().any(|it| it.stage() == fault.stage);
    match modules.iter().position(is_at_fault) {
        Some(at) => RunError::Fault {
            mnemonic: programs[at].shader.source.location(fault.offset).mnemonic,
            fault,
        },
        None => RunError::Stopped(fault),
    }
}
