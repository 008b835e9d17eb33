//! Draws with a vertex shader and a pixel shader.
//!
//! All vertices are shaded first. Then each primitive is, in order, a subgroup of quads at a time.

mod assembly;
mod fragments;
mod invocations;
mod merger;
mod painter;
mod raster;
mod vertices;

pub use invocations::Invocations;
use invocations::{Components, Source};
use merger::Merger;
use painter::Painter;

use super::allocation::Allocation;
use super::lanes::Mask;
use super::memory::Memories;
use super::subgroup::Subgroup;
use super::{Fault, Interpreter, Workgroup};
use crate::exec::Dispatch;
use crate::exec::draw::Drawing;
use crate::ir::{Builder, BuiltIn, Function, Modes, Setup, Varying};
use crate::request::Frame;
use crate::{Module, Stage};

/// The outputs of a vertex, by entry.
type Vertex = Vec<Components>;

/// The entry of a table that is a built-in.
fn entry_of(table: &[Varying], built_in: BuiltIn) -> Option<usize> {
    table.iter().position(|varying| varying.is(built_in))
}

impl Interpreter {
    /// Says what it cannot draw.
    pub fn check(&self, drawing: &Drawing) -> Result<(), String> {
        let mut stages = drawing.modules.iter().map(|module| module.stage());
        match stages.find(|stage| !matches!(stage, Stage::Vertex | Stage::Pixel)) {
            Some(stage) => {
                Err(format!("the interpreter has no {stage} shaders; use `--on vulkan`"))
            }
            None => Ok(()),
        }
    }

    /// `funcs` are those of the drawing's modules, which has passed [`check`](Self::check).
    pub fn draw(
        &self,
        funcs: &[&Function],
        subgroup_size: u32,
        drawing: &Drawing,
        dispatch: &mut Dispatch,
        frame: &mut Frame,
    ) -> Result<(), Fault> {
        let mut session = Session { interpreter: self, subgroup_size, steps: 0, dispatch };
        let vertices = session.run(funcs[0], drawing.module(Stage::Vertex), |shader| {
            vertices::shade(shader, drawing)
        })?;
        let primitives = || assembly::primitives(drawing, &vertices);
        vertices::stream_out(drawing.vertex_outputs(), primitives(), &mut frame.stream_out);

        // Without a pixel shader, the tests still run.
        let setup = Setup { modes: Modes::Pixel(<_>::default()), ..Setup::default() };
        let empty = Builder::new(setup, 0).finish();
        let mut merger = Merger::new(drawing, frame);
        session.run(funcs.get(1).unwrap_or(&&empty), drawing.module(Stage::Pixel), |shader| {
            let inputs = &shader.func.varyings.inputs;
            let mut painter = Painter::new(drawing, shader, &mut merger);
            primitives()
                .flat_map(|primitive| primitive.faces(drawing, inputs))
                .try_for_each(|face| painter.paint(&face))
        })?;
        merger.resolve(frame);
        Ok(())
    }
}

/// Runs the stages in turn, each with its share of the bindings and push constants.
struct Session<'a> {
    interpreter: &'a Interpreter,
    subgroup_size: u32,
    steps: u64,
    dispatch: &'a mut Dispatch,
}

impl Session<'_> {
    fn run<R>(
        &mut self,
        func: &Function,
        module: Option<&Module>,
        work: impl FnOnce(&mut Shader) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let (allocation, size) = (Allocation::new(func), self.subgroup_size);
        let memories = Memories::new(
            self.dispatch,
            Setup { group_size: [size, 1, 1], ..func.setup },
            self.interpreter.robustness,
        );
        let mut group = Workgroup::new(memories, [1; 3], self.interpreter.max_steps);
        group.steps = self.steps;
        let subgroup = Subgroup::new(func, &allocation, 0, size, false);
        let mut shader = Shader { func, size: size as usize, subgroup, group };
        let result = work(&mut shader);
        self.steps = shader.group.steps;
        // The next stage finds its own first, and the pointers already set.
        if let Some(module) = module {
            self.dispatch.bindings.rotate_left(module.bindings().len());
            self.dispatch.push_constants.rotate_left(module.constants().push_range().len() / 4);
        }
        self.dispatch.pointers.clear();
        result
    }
}

/// A stage that is ready to run.
pub struct Shader<'a> {
    func: &'a Function,
    size: usize,
    subgroup: Subgroup<'a>,
    group: Workgroup<'a>,
}

impl Shader<'_> {
    /// Runs one subgroup. `first` names its first lane, for a fault.
    fn run(
        &mut self,
        (source, lanes): (Source, usize),
        helpers: Mask,
        first: impl FnOnce() -> String,
    ) -> Result<Invocations, Fault> {
        self.group.invocations = Invocations::new(self.func, source, lanes, helpers);
        self.subgroup.launch(lanes as u32);
        self.group.run(self.func, std::slice::from_mut(&mut self.subgroup)).map_err(
            |(value, reason)| {
                let (stage, offset) = (self.func.setup.modes.stage(), self.func.offset(value));
                let printed = std::mem::take(&mut self.group.memories.dispatch.printed);
                Fault { stage, offset, place: format!("thread 0 is {}", first()), reason, printed }
            },
        )?;
        Ok(std::mem::take(&mut self.group.invocations))
    }
}
