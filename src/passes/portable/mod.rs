//! Lowers what WebGPU lacks. Metal, Direct3D and OpenGL go through naga, and lack the same.
//!
//! Each pass takes host operations and gives host operations, so the interpreter can run the result.

pub mod arithmetic;
pub mod arrays;
pub mod barycentrics;
pub mod images;
pub mod memory;
pub mod pixel;
#[cfg(all(test, feature = "cli"))]
mod tests;
pub mod texels;
mod usage;
pub mod vertex;

pub use usage::Usage;

use crate::ir::{self, Builder, Function, Inst, Lowering, Value};
use crate::module::Interface;
use crate::{Binding, BindingKind, Error, ErrorKind, NoteKind, Options, Phase};

/// What a pass reads and changes besides the function.
pub struct Context<'a> {
    pub interface: &'a mut Interface,
    pub options: &'a Options,
    /// Gives a number in a set that no stage of the pipeline has taken.
    pub free_number: &'a mut dyn FnMut(u32) -> u32,
}

impl Context<'_> {
    /// Adds a binding to the set of `like`, and gives its place.
    fn add_binding(&mut self, like: Binding) -> u16 {
        let number = (self.free_number)(like.set);
        self.interface.bindings.push(Binding { number, ..like });
        self.interface.bindings.len() as u16 - 1
    }

    /// Adds a binding that stands for nothing of the guest's.
    fn bind(&mut self, kind: BindingKind, written: bool) -> u16 {
        let set = match self.interface.is_direct3d() {
            true => self.options.direct3d.sets[0],
            false => self.options.layout.set,
        };
        self.add_binding(Binding { set, number: 0, kind, written, registers: None })
    }

    fn note(&mut self, kind: NoteKind, b: &Builder) {
        self.interface.notes.add(kind, Some(b.offset()));
    }
}

/// A refusal of something that cannot be lowered.
pub fn lacks(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::MissingFeature, Phase::Compile, format!("the target lacks {what}"))
}

fn builder_for(source: &Function) -> Builder {
    let b = Builder::new(source.setup, source.len() * 5 / 4);
    b.inherit_varyings(source);
    b
}

/// Appends a copy of `source`, with what `lower` gives in the place of an instruction.
fn replace(
    source: &Function,
    b: &Builder,
    lower: impl FnMut(&Inst) -> Result<Option<Value>, Error>,
) -> Result<(), Error> {
    struct Closure<F>(F);
    impl<F: FnMut(&Inst) -> Result<Option<Value>, Error>> Lowering for Closure<F> {
        fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
            self.0(inst)
        }
    }
    ir::rewrite(source, b, &mut Closure(lower)).map_err(|error| error.at(b.offset()))
}
