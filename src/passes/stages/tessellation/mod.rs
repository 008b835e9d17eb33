//! Local, hull and domain programs.
//!
//! A guest hands a patch on through LDS and rings, at addresses that its compiler chose and that
//! often depend on constants of the draw. Nothing here guesses what they mean. One invocation runs
//! all lanes of a patch on a private copy of that memory, whose [pages](pages) then travel to the
//! domain shader.

mod domain;
mod geometry;
mod hull;
mod local;
pub mod pages;
pub mod relay;
#[cfg(all(test, feature = "cli"))]
mod tests;

pub use domain::DomainStage;
pub use geometry::{GeometryHalf, check_geometry_half, clear_stale_registers};
pub use hull::Hull;
pub use local::Local;

use super::invalid;
use crate::ir::{Builder, Op, U32, Value, Varying};
use crate::{
    Domain, Error, ErrorKind, NumericClass, Phase, Spacing, Tessellation, TessellationPipeline,
    Winding,
};

/// The locations that any device has between two stages, less one for the stride.
const MAX_ROWS: u32 = 31;

/// Four words of a vertex in LDS.
fn row(location: u32) -> Varying {
    Varying::location(location, NumericClass::Uint, 4)
}

fn lane(b: &Builder) -> U32<'_> {
    b.input(Op::LaneId, 0)
}

/// Repeats `body` in the whole wave for each number below `count`, which is not zero.
fn count_up<'b>(b: &'b Builder, count: u32, body: impl FnOnce(U32<'b>)) {
    b.begin_loop(Value::TRUE);
    let at = b.val::<u32>(b.param(Value::ZERO, true, 0));
    body(at);
    let next = at + 1;
    b.set_next(at.value, next.value);
    b.end_loop(next.lt(count).value);
}

fn unsupported(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, Phase::Compile, reason)
}

/// Reads `VGT_TF_PARAM`. A hull program rounds levels to a power of two itself.
fn tessellator(
    &TessellationPipeline { tf_param, .. }: &TessellationPipeline,
) -> Result<Tessellation, Error> {
    use Spacing::*;
    let field = |shift: u32, mask: u32| (tf_param >> shift & mask) as usize;
    let domain = [Domain::Isolines, Domain::Triangles, Domain::Quads].get(field(0, 3)).copied();
    let spacing = [Equal, Equal, FractionalOdd, FractionalEven].get(field(2, 7)).copied();
    let topology = field(5, 7);
    if domain.is_none() || spacing.is_none() || topology > 3 {
        return Err(invalid(format!("VGT_TF_PARAM {tf_param:#x} has a reserved value")));
    }
    let winding = Some(if topology == 3 { Winding::CounterClockwise } else { Winding::Clockwise });
    Ok(Tessellation { domain, spacing, winding, point_mode: topology == 0, ..<_>::default() })
}
