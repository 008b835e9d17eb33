//! Programs that are awkward for a compiler, at any size, in no guest's own terms.

use Step::*;

/// Register 0 starts as the thread's number. Every register that is updated is stored at the end.
#[derive(Clone, Copy)]
pub enum Step {
    /// Runs up to its `EndIf` if a comparison with the number holds.
    If(usize),
    EndIf,
    Loop,
    /// Goes round again if a comparison with the number holds.
    Repeat(usize),
    /// Ends the program if a comparison with the number holds.
    Return(usize),
    /// Mixes the next register, and the value that is compared, into this one.
    Update(usize),
    /// Loads from the address that the last of these loaded.
    Follow,
    Barrier,
    /// Calls the one subroutine, which updates register 0.
    Call,
    /// Stores to the buffer that a table has at this place. Only AMD code has it.
    Store(usize),
    Label(usize),
    /// Only AMD code has it. It is taken if a comparison with the second number holds.
    Goto(usize, usize),
}

/// As many as AMD code has beside the three that the steps themselves need.
pub const REGISTERS: usize = 253;

pub struct Shape {
    pub name: &'static str,
    /// The size that the tests go up to.
    pub size: usize,
    pub steps: fn(usize) -> Vec<Step>,
}

pub const SHAPES: [Shape; 13] = [
    Shape { name: "nested-branches", size: 1000, steps: nested_branches },
    Shape { name: "nested-loops", size: 256, steps: nested_loops },
    Shape { name: "blocks", size: 10_000, steps: blocks },
    Shape { name: "returns", size: 2000, steps: returns },
    Shape { name: "crossing-jumps", size: 2000, steps: crossing_jumps },
    Shape { name: "dense-graph", size: 2500, steps: dense_graph },
    Shape { name: "random-graph", size: 400, steps: random_graph },
    Shape { name: "pointer-chain", size: 2000, steps: pointer_chain },
    Shape { name: "live-registers", size: 1000, steps: live_registers },
    Shape { name: "carried-registers", size: 40, steps: carried_registers },
    Shape { name: "barriers", size: 500, steps: barriers },
    Shape { name: "calls", size: 2000, steps: |count| vec![Call; count] },
    Shape { name: "buffers", size: 2000, steps: |count| (0..count).map(Store).collect() },
];

pub fn nested_branches(depth: usize) -> Vec<Step> {
    let openers = (0..depth).flat_map(|level| [If(level), Update(level % 8)]);
    openers.chain((0..depth).flat_map(|level| [EndIf, Update(level % 8)])).collect()
}

pub fn nested_loops(depth: usize) -> Vec<Step> {
    let openers = (0..depth).flat_map(|level| [Loop, Update(level % 8)]);
    openers.chain((0..depth).map(Repeat)).collect()
}

fn blocks(count: usize) -> Vec<Step> {
    (0..count / 2).flat_map(|at| [If(at), Update(at % 8), EndIf]).collect()
}

fn returns(count: usize) -> Vec<Step> {
    (0..count).flat_map(|at| [Update(at % 8), Return(at)]).collect()
}

/// Every jump crosses all the others.
fn crossing_jumps(count: usize) -> Vec<Step> {
    let jumps = (0..count).flat_map(|at| [Update(at % 8), Goto(at, at)]);
    jumps.chain((0..count).flat_map(|at| [Label(at), Update(at % 8)])).collect()
}

/// Every block, and the entry, can jump to every block. The size counts the jumps.
fn dense_graph(edges: usize) -> Vec<Step> {
    let count = edges.isqrt();
    let jumps = |from: usize| (0..count).map(move |to| Goto(to, from * count + to));
    let block = |at: usize| [Label(at), Update(at % 8)].into_iter().chain(jumps(at + 1));
    jumps(0).chain((0..count).flat_map(block)).collect()
}

/// Each block can jump to two others, so loops with several entries nest deeply.
fn random_graph(count: usize) -> Vec<Step> {
    let scatter = |edge: usize| (edge as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
    let jump = |edge: usize| Goto(scatter(edge) as usize % count, edge);
    (0..count).flat_map(|at| [Label(at), Update(at % 8), jump(2 * at), jump(2 * at + 1)]).collect()
}

fn pointer_chain(length: usize) -> Vec<Step> {
    vec![Follow; length]
}

/// All registers are live across the loops, each of which changes one.
fn live_registers(loops: usize) -> Vec<Step> {
    let loops = (0..loops).flat_map(|at| [Loop, Update(at % REGISTERS), Repeat(at)]);
    (0..REGISTERS).map(Update).chain(loops).collect()
}

/// Each loop changes all registers.
fn carried_registers(loops: usize) -> Vec<Step> {
    let body = |at| [Loop].into_iter().chain((0..REGISTERS).map(Update)).chain([Repeat(at)]);
    (0..loops).flat_map(body).collect()
}

fn barriers(count: usize) -> Vec<Step> {
    (0..count).flat_map(|at| [If(at), Update(at % 8), Barrier, EndIf]).collect()
}

/// One past the highest register that the steps update.
pub fn register_count(steps: &[Step]) -> usize {
    let count = |step: &Step| if let Update(register) = step { register + 1 } else { 1 };
    steps.iter().map(count).max().unwrap_or(1)
}
