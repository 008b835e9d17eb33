//! Runs random graphs directly and in structured form, and compares the blocks that they visit.

use cranelift_entity::EntityRef;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const STEPS: usize = 400;

/// The outcome of the test of the `step`th block that runs.
fn outcome(seed: u64, step: usize) -> bool {
    (seed ^ step as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(17).count_ones() & 1 == 1
}

fn graph(successors: impl IntoIterator<Item = Vec<usize>>) -> Graph {
    let mut graph = Graph::default();
    for targets in std::iter::once(vec![1]).chain(successors) {
        let successors = match targets[..] {
            [] => Successors::None,
            [to] => Successors::Jump([Block::new(to)]),
            [a, b, ..] => Successors::Branch([a, b].map(Block::new)),
        };
        graph.nodes.push(Node { role: Role::Code, successors });
    }
    graph
}

fn run_directly(graph: &Graph, seed: u64) -> Vec<Block> {
    let mut trace = vec![Block::ENTRY];
    while trace.len() < STEPS {
        trace.push(match graph.nodes[trace[trace.len() - 1]].successors {
            Successors::None => break,
            Successors::Jump([to]) => to,
            Successors::Branch([a, b]) => {
                if outcome(seed, trace.len()) {
                    a
                } else {
                    b
                }
            }
        });
    }
    trace
}

fn run_structured(graph: &Graph, structure: &Structure, seed: u64) -> Vec<Block> {
    let statements = &structure.statements;
    let mut partner = vec![0; statements.len()];
    let mut open = Vec::new();
    for (at, statement) in statements.iter().enumerate() {
        match statement {
            Statement::If(_) | Statement::Guard(_) | Statement::Loop(_) => open.push(at),
            Statement::Else => partner[std::mem::replace(open.last_mut().unwrap(), at)] = at,
            Statement::EndIf => partner[open.pop().unwrap()] = at,
            Statement::Repeat(_) => partner[at] = open.pop().unwrap(),
            _ => {}
        }
        assert!(open.len() < 1023, "nested too deep for SPIR-V");
    }
    let mut flags = vec![false; structure.flag_count as usize];
    let (mut trace, mut selector, mut at) = (Vec::new(), 0, 0);
    while at < statements.len() && trace.len() < STEPS {
        let jumps = match statements[at] {
            Statement::Run(block) => {
                assert!(!flags.contains(&true), "a block runs while a jump is under way");
                match graph.nodes[block].role {
                    Role::Code => trace.push(block),
                    Role::Choose(case) => selector = case,
                    Role::Below(_) => {}
                }
                false
            }
            Statement::If(block) => match graph.nodes[block].role {
                Role::Below(bound) => selector >= bound,
                _ => !outcome(seed, trace.len()),
            },
            Statement::Guard(flag) => !std::mem::take(&mut flags[flag as usize]),
            Statement::Repeat(flag) => std::mem::take(&mut flags[flag as usize]),
            Statement::Jump { target, back } => {
                structure
                    .flag(target, back)
                    .into_iter()
                    .for_each(|flag| flags[flag as usize] = true);
                false
            }
            Statement::Else => true,
            Statement::EndIf | Statement::Loop(_) | Statement::Stop => false,
        };
        at = 1 + if jumps { partner[at] } else { at };
    }
    trace
}

/// Checks a graph on many paths, and returns its structure.
fn check(original: &Graph) -> Structure {
    let mut graph = original.clone();
    let structure = structure(&mut graph).unwrap();
    let runs =
        structure.statements.iter().filter(|statement| matches!(statement, Statement::Run(_)));
    assert_eq!(runs.count(), structure.order.len(), "each block stands once");
    for seed in 0..12 {
        assert_eq!(
            run_structured(&graph, &structure, seed * 977),
            run_directly(original, seed * 977)
        );
    }
    structure
}

/// Edges reach at most `back` blocks back and `forward` ahead; few blocks end the program.
fn graphs(
    sizes: std::ops::Range<usize>,
    back: isize,
    forward: isize,
) -> impl Strategy<Value = Graph> {
    let edges = prop_oneof![1 => Just(0), 10 => Just(1), 30 => Just(2)];
    let block = (edges, [-back..=forward, 1..=2isize]);
    prop::collection::vec(block, sizes).prop_map(|blocks| {
        let last = blocks.len() as isize;
        graph(blocks.iter().zip(1..).map(|((count, distances), at)| {
            distances[..*count]
                .iter()
                .map(|distance| (at + distance).clamp(1, last) as usize)
                .collect()
        }))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 400, ..<_>::default() })]

    #[test]
    fn dense_irreducible_graphs_keep_their_paths(graph in graphs(1..24, 24, 24)) {
        check(&graph);
    }

    #[test]
    fn long_graphs_with_local_loops_keep_their_paths(graph in graphs(20..120, 3, 8)) {
        check(&graph);
    }
}

#[test]
fn nested_branches_need_no_flag() {
    let diamond_in_triangle = graph([vec![6, 2], vec![3, 4], vec![5], vec![5], vec![6], vec![]]);
    assert_eq!(check(&diamond_in_triangle).flag_count, 0);
}

#[test]
fn a_loop_with_two_entries_gets_one_selector() {
    let mut two_entries = graph([vec![2, 3], vec![3], vec![2, 4], vec![]]);
    check(&two_entries);
    structure(&mut two_entries).unwrap();
    let tests = two_entries.nodes.values().filter(|node| matches!(node.role, Role::Below(_)));
    assert_eq!(tests.count(), 1);
}

#[test]
fn very_deep_branches_are_flattened() {
    // Both edges lead deeper, so that every path gets there; the bottom holds a loop.
    let depth = 1500;
    let ladder =
        (1..=depth).map(|at| vec![at + 1, if at % 100 == 0 { 2 * depth + 2 - at } else { at + 1 }]);
    let returns = (depth + 1..2 * depth + 2).map(|at| vec![at + 1, at]);
    check(&graph(ladder.chain(returns).chain([vec![]])));
    let nest = (1..=depth).map(|at| vec![at + 1, 2 * depth + 1 - at]);
    check(&graph(nest.chain((depth + 1..2 * depth).map(|at| vec![at + 1])).chain([vec![]])));
}

#[test]
fn a_ladder_of_crossing_jumps_stays_shallow() {
    let rungs = 60;
    let ladder = (1..=rungs).map(|at| vec![rungs + 1 + at, at + 1]);
    let targets = (rungs + 1..=2 * rungs).map(|at| vec![at + 1]);
    let statements = check(&graph(ladder.chain(targets).chain([vec![]]))).statements;
    let depths = statements.iter().scan(0, |depth, statement| {
        *depth += i32::from(matches!(statement, Statement::If(_) | Statement::Guard(_)));
        *depth -= i32::from(*statement == Statement::EndIf);
        Some(*depth)
    });
    assert_eq!(depths.max(), Some(15));
}

#[test]
fn loops_nest_up_to_the_limit() {
    let nest = |depth: usize| {
        let latches = (depth + 1..=2 * depth).map(|at| vec![2 * depth + 1 - at, at + 1]);
        graph((1..=depth).map(|at| vec![at + 1]).chain(latches).chain([vec![]]))
    };
    check(&nest(MAX_LOOP_DEPTH));
    assert!(structure(&mut nest(MAX_LOOP_DEPTH + 1)).is_none());
}
