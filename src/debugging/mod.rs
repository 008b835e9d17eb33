//! Aids to finding out what a shader does. One that is made without them pays nothing for them.

#[cfg(feature = "cli")]
mod graph;
#[cfg(feature = "cli")]
mod journal;
mod listing;
mod printer;
#[cfg(all(test, feature = "cli"))]
mod tests;

#[cfg(feature = "cli")]
pub(crate) use self::{graph::Graph, journal::Journal, journal::Pass};
pub(crate) use listing::Listing;
pub(crate) use printer::{Line, Message, Printer, Style};

use crate::{Error, GuestMemory, Module, Options, Program, Shader, dxbc, pipeline};

/// What to add to a shader's modules, for RenderDoc or the validation layers.
///
/// ```
/// use wavelift::{ComputeState, Debugging, Isa, NoMemory, Options, Printf, Program, StageState};
///
/// let code = [0x3402_0082, 0xbf81_0000]; // v_lshlrev_b32 v1, 2, v0; s_endpgm
/// let program = Program::new(Isa::Rdna2, &code, StageState::Compute(ComputeState::new([64, 1, 1])));
/// let mut debugging = Debugging::default();
/// debugging.names = true;
/// debugging.printf.push(Printf::new(4, "v0, v1, exec"));
/// let shader = debugging.lift(&program, &NoMemory)?;
/// let modules = shader.compile(shader.plan().default_key(), &Options::default())?;
/// # Ok::<(), wavelift::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Debugging {
    /// Makes the disassembly the module's source, gives each instruction its line there, and names
    /// values and bindings. The code itself stays the same.
    pub names: bool,
    /// Registers to show through `NonSemantic.DebugPrintf`.
    pub printf: Vec<Printf>,
    /// The only thread that prints. Without it, all do.
    pub thread: Option<Thread>,
    /// Prints each instruction, with what it has written.
    pub(crate) trace: bool,
    #[cfg(feature = "cli")]
    pub(crate) journal: Option<std::sync::Arc<Journal>>,
}

/// Prints registers before an instruction runs, in each thread that is switched on there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Printf {
    /// The instruction's offset, as [`Error::offset`] counts.
    pub offset: u32,
    /// Their names as in the disassembly, between commas: `v1, s[4:7], vcc, scc` or `r0.xy, o1`.
    pub registers: String,
}

impl Printf {
    /// These registers at this offset.
    pub fn new(offset: u32, registers: impl Into<String>) -> Self {
        Self { offset, registers: registers.into() }
    }
}

/// One invocation of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Thread {
    /// The id of a workgroup, and a place in it that counts along x first.
    InGroup([u32; 3], u32),
    /// The index of a vertex.
    Vertex(u32),
    /// The x and y of a pixel.
    Pixel([u32; 2]),
}

impl Debugging {
    /// Like [`lift`](crate::lift). To show a mask as a number may take a whole wave, where the
    /// shader's lanes would otherwise run alone.
    pub fn lift(&self, program: &Program, memory: &dyn GuestMemory) -> Result<Shader, Error> {
        pipeline::lift(program, memory, self.if_on())
    }

    /// Like [`dxbc::link`]. Only the first of `shaders` prints.
    pub fn link_dxbc(&self, shaders: &[&[u8]], options: &Options) -> Result<Vec<Module>, Error> {
        dxbc::write(pipeline::dxbc::lower_debugging(shaders, options, self.if_on())?, options)
    }

    pub(crate) fn if_on(&self) -> Option<&Self> {
        #[cfg(feature = "cli")]
        if self.journal.is_some() {
            return Some(self);
        }
        (self.names || self.prints()).then_some(self)
    }

    pub(crate) fn prints(&self) -> bool {
        self.trace || !self.printf.is_empty()
    }

    /// What is left of it for the other shaders of a pipeline.
    pub(crate) fn silent(&self) -> Self {
        Self { printf: Vec::new(), thread: None, trace: false, ..self.clone() }
    }
}

/// What a function that is being debugged takes along through the passes.
#[derive(Debug)]
pub(crate) struct DebugInfo {
    /// The guest's code, if the module is to have names.
    pub listing: Option<Listing>,
    /// What each `print` says.
    pub messages: Vec<Message>,
    #[cfg(feature = "cli")]
    pub journal: Option<std::sync::Arc<Journal>>,
}
