//! Modules with names, or that print registers.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use wavelift::{Debugging, Key, Printf, Thread};

use crate::boundary::{Growable, give, read, read_all, text};
use crate::dxbc::WaveliftBlob;
use crate::error::{Result, WaveliftStatus, guard};
use crate::mirror::{choices, chosen};
use crate::module::WaveliftModules;
use crate::options::WaveliftOptions;
use crate::program::{Memory, WaveliftProgram, WaveliftRead};
use crate::shader::WaveliftShader;

/// Prints registers through `NonSemantic.DebugPrintf`, before an instruction runs.
#[repr(C)]
pub struct WaveliftPrintf {
    size: usize,
    /// Their names as in the disassembly, between commas: "v1, s[4:7], vcc" or "r0.xy, o1".
    registers: *const c_char,
    /// The instruction's offset, as errors count it.
    offset: u32,
}

/// Which threads print.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WaveliftThreads {
    All,
    /// `thread` is a workgroup's id, then a place in that group that counts along x first.
    InGroup,
    /// `thread` starts with the index of a vertex.
    Vertex,
    /// `thread` starts with the x and y of a pixel.
    Pixel,
}

choices! { WaveliftThreads = WaveliftThreads { All, InGroup, Vertex, Pixel } }

/// What to add to a shader's modules, for RenderDoc or the validation layers. Start it as zeros.
#[repr(C)]
pub struct WaveliftDebugging {
    size: usize,
    prints: *const WaveliftPrintf,
    print_count: usize,
    threads: MaybeUninit<WaveliftThreads>,
    thread: [u32; 4],
    /// Makes the disassembly the module's source, and names values and bindings.
    names: bool,
}

unsafe impl Growable for WaveliftPrintf {}
unsafe impl Growable for WaveliftDebugging {}

impl WaveliftDebugging {
    unsafe fn read(pointer: *const Self) -> Result<Debugging> {
        let (given, mut debugging) = (read(pointer, "debugging")?, Debugging::default());
        debugging.names = given.names;
        debugging.printf = read_all(given.prints, given.print_count, "prints", |it| {
            Ok(Printf::new(it.offset, text(it.registers, "registers")?))
        })?;
        let [x, y, z, place] = given.thread;
        debugging.thread = match chosen(&given.threads, "threads")? {
            WaveliftThreads::All => None,
            WaveliftThreads::InGroup => Some(Thread::InGroup([x, y, z], place)),
            WaveliftThreads::Vertex => Some(Thread::Vertex(x)),
            WaveliftThreads::Pixel => Some(Thread::Pixel([x, y])),
        };
        Ok(debugging)
    }
}

/// Like wavelift_lift(), for a shader whose modules have aids to debugging. They are never cached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_debug_lift(
    debugging: *const WaveliftDebugging,
    program: *const WaveliftProgram,
    read: WaveliftRead,
    context: *mut c_void,
    shader: *mut *mut WaveliftShader,
) -> WaveliftStatus {
    guard(|| {
        give(shader, "shader", || {
            let (debugging, memory) = (WaveliftDebugging::read(debugging)?, Memory(read, context));
            Ok(debugging.lift(&WaveliftProgram::read(program)?, &memory)?.into())
        })
    })
}

/// The same for wavelift_dxbc_compile(). Only the first of `shaders` prints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_debug_dxbc_compile(
    debugging: *const WaveliftDebugging,
    shaders: *const WaveliftBlob,
    count: usize,
    options: *const WaveliftOptions,
    modules: *mut *mut WaveliftModules,
) -> WaveliftStatus {
    guard(|| {
        WaveliftModules::give(modules, || {
            let (shaders, options) =
                (WaveliftBlob::all(shaders, count)?, WaveliftOptions::read(options)?);
            let modules = WaveliftDebugging::read(debugging)?.link_dxbc(&shaders, &options)?;
            Ok(WaveliftModules::new(modules, &Key::default(), &options))
        })
    })
}
