//! What the command shows of a program that may not lift: its control flow, or a part of its code.

use super::listing;
use crate::debugging::{Graph, Listing};
use crate::front::amd::flow::{self, Code, Flow, Jumps};
use crate::front::amd::isa::BranchIf;
use crate::front::amd::lift::explore;
use crate::front::structure::{Block, Role};
use crate::{Error, GuestMemory, Program};

/// A listing that has a line at `offset`, if only for a word that is no instruction.
pub fn listing_around(program: &Program, memory: &dyn GuestMemory, offset: u32) -> Listing {
    let mut code = Code::new(program, memory);
    let _ = explore(&mut code);
    let mut listing = listing(&code);
    if let Some(word) = code.words.get(offset as usize / 4)
        && let Err(line) = listing.lines.binary_search_by_key(&offset, |&(at, _)| at)
    {
        listing.lines.insert(line, (offset, format!(".long {word:#010x}")));
    }
    listing
}

fn trace(code: &mut Code, jumps: &mut Jumps) -> Result<Flow, Error> {
    let stage = code.program.state.stage();
    flow::trace(code, jumps).map_err(|error| error.in_shader(stage, super::source::hash_of(code)))
}

/// Counts the instructions and the blocks that are found without lifting.
pub fn decode(program: &Program, memory: &dyn GuestMemory) -> Result<(usize, usize), Error> {
    let flow = trace(&mut Code::new(program, memory), &mut Jumps::default())?;
    Ok((flow.steps.len(), flow.bodies.values().filter(|body| !body.steps.is_empty()).count()))
}

/// With its calls inlined. It need only decode, not lift.
pub fn graph(program: &Program, memory: &dyn GuestMemory) -> Result<Graph, Error> {
    let mut code = Code::new(program, memory);
    let (mut jumps, _) = explore(&mut code);
    let flow = trace(&mut code, &mut jumps)?;
    let offsets = flow.steps.iter().map(|step| code.offset(step.address));
    let mut graph = Graph::new(listing(&code), offsets);
    for block in flow.graph.nodes.keys() {
        let body = &flow.bodies[block];
        let Some(last) = body.steps.clone().last() else { continue };
        (body.steps.start..last).for_each(|step| graph.connect(step, step + 1, ""));
        let labels = body.test.map_or(["", ""], labels);
        for (&next, label) in flow.graph.successors(block).iter().zip(labels) {
            first_steps(&flow, next).into_iter().for_each(|to| graph.connect(last, to, label));
        }
    }
    Ok(graph)
}

/// Where a block starts, or each case of the switch that it starts.
fn first_steps(flow: &Flow, block: Block) -> Vec<usize> {
    match flow.graph.nodes[block].role {
        Role::Code => vec![flow.bodies[block].steps.start],
        _ => flow.graph.successors(block).iter().flat_map(|&it| first_steps(flow, it)).collect(),
    }
}

fn labels(test: BranchIf) -> [&'static str; 2] {
    match test {
        BranchIf::SccSet => ["scc = 1", "scc = 0"],
        BranchIf::VccNonZero => ["vcc != 0", "vcc = 0"],
        BranchIf::ExecNonZero => ["exec != 0", "exec = 0"],
        _ => ["taken", "not taken"],
    }
}
