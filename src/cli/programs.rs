//! Takes each program of a request through the three calls.

use super::input;
use crate::exec::in_pipeline_order;
use crate::request::Request;
use crate::{Error, Module, Options, Resolved, Shader};

pub struct Compiled<'a> {
    pub program: &'a Request,
    pub shader: Shader,
    /// Where this is an error, the default key has stood in.
    pub draw: Result<Resolved, Error>,
    /// What it was compiled with.
    pub options: Options,
    pub modules: Vec<Module>,
}

/// In pipeline order, each with its bindings after those of the one before.
pub fn compile<'a>(request: &'a Request, options: &Options) -> Result<Vec<Compiled<'a>>, Error> {
    let mut shared = request.options(options);
    let compile = |program: &'a Request| {
        let shader = program.lift(request.state())?;
        let mut draw = Resolved::new();
        let resolved = shader.plan().resolve(program.user_data(), request.state(), &mut draw);
        let draw = resolved.map(|()| draw);
        let options = program.options(&shared).for_draw(draw.as_ref().ok()).into_owned();
        let modules = shader.compile(input::key(&shader, draw.as_ref().ok()), &options)?;
        modules.iter().for_each(|module| shared.follow(module));
        Ok(Compiled { program, shader, draw, options, modules })
    };
    in_pipeline_order(request).map(compile).collect()
}
