//! Places the blocks of a graph whose loops have single headers.

use cranelift_entity::SecondaryMap;

use super::loops::Loops;
use super::{Block, Flag, Graph, Statement, Structure, Successors};

/// Below this many `if`s and loops, blocks stop nesting and follow one another under flags.
/// That bounds both the host's nesting and the merges that a pending flag passes through.
/// A flagged block and a phase's loop add two levels each, and naga takes 60.
const MAX_NESTING: u32 = 56;
/// They also stop inside branches that leave for this many places. Each place has a flag, which
/// every level further out must merge, so a ladder of such branches would cost its length squared.
const MAX_EXITS: usize = 12;

/// Ends a list of blocks; the entry is in none.
const END: Block = Block::ENTRY;

/// Where a block goes.
#[derive(Clone, Copy, Default)]
struct Place {
    position: u32,
    /// How many edges lead to it, forward and back.
    edges: [u32; 2],
    dominator: Block,
    /// It goes where its only edge is, inside the branch that leads to it.
    inline: bool,
    /// The first of the blocks that follow this one: in its loop, and after the loop it heads.
    followers: [Block; 2],
    /// The next block in the list that this one is in.
    sibling: Block,
}

enum Task {
    Emit(Statement),
    /// A block, in the loop that it heads if any, and all that is placed under it.
    Node {
        block: Block,
        flat: bool,
    },
    /// The same inside that loop.
    Body {
        block: Block,
        flat: bool,
    },
    Edge {
        from: Block,
        to: Block,
        flat: bool,
    },
    /// Only so many of the exits were there before its `if`.
    EndIf(usize),
    EndLoop(Block),
    /// A list of followers. `open_before` jumps were under way when their leader started.
    Follow {
        block: Block,
        open_before: u32,
        flat: bool,
    },
}

struct Layout<'g> {
    graph: &'g Graph,
    loops: Loops,
    places: SecondaryMap<Block, Place>,
    structure: Structure,
    tasks: Vec<Task>,
    /// The jumps that have been emitted and whose targets have not. A `Stop` stays open.
    open: u32,
    depth: u32,
    /// Where the open `if`s jump to, other than to what follows them.
    exits: Vec<Block>,
}

pub fn lay_out(graph: &Graph, loops: Loops) -> Structure {
    let places = place(graph, &loops);
    let statements = Vec::with_capacity(4 * loops.order.len());
    let structure =
        Structure { statements, order: Vec::new(), flag_count: 0, flags: SecondaryMap::new() };
    let tasks = vec![Task::Node { block: Block::ENTRY, flat: false }];
    let mut layout =
        Layout { graph, loops, places, structure, tasks, open: 0, depth: 0, exits: Vec::new() };
    while let Some(task) = layout.tasks.pop() {
        layout.perform(task);
    }
    Structure { order: layout.loops.order, ..layout.structure }
}

/// Finds each block's dominator, and from it the list that the block follows in.
fn place(graph: &Graph, loops: &Loops) -> SecondaryMap<Block, Place> {
    let mut places: SecondaryMap<Block, Place> = SecondaryMap::with_capacity(graph.nodes.len());
    for (&block, position) in loops.order.iter().zip(0..) {
        places[block].position = position;
    }
    // A second link that skips ahead keeps the search for a common dominator logarithmic.
    let mut skips: SecondaryMap<Block, (u32, Block)> =
        SecondaryMap::with_capacity(graph.nodes.len());
    for &block in &loops.order {
        let dominator = places[block].dominator;
        let (depth, skip) = skips[dominator];
        let (far_depth, far) = skips[skip];
        let is_even = depth - far_depth == far_depth - skips[far].0;
        if block != Block::ENTRY {
            skips[block] = (depth + 1, if is_even { far } else { dominator });
        }
        for &next in graph.successors(block) {
            let back = places[next].position <= places[block].position;
            places[next].edges[usize::from(back)] += 1;
            if !back {
                let other = if places[next].edges[0] == 1 { block } else { places[next].dominator };
                places[next].dominator = common_dominator(&places, &skips, block, other);
            }
        }
    }
    for &block in loops.order[1..].iter().rev() {
        // Climb out of the loops that hold the dominator and not the block.
        let mut leader = places[block].dominator;
        let level = loops.parent[block];
        while leader != level && loops.parent[leader] != level {
            leader = loops.parent[leader];
        }
        let after_loop = leader != level && loops.is_header[leader];
        places[block].inline = !after_loop && places[block].edges[0] == 1;
        if !places[block].inline {
            let list = &mut places[leader].followers[usize::from(after_loop)];
            places[block].sibling = std::mem::replace(list, block);
        }
    }
    places
}

fn common_dominator(
    places: &SecondaryMap<Block, Place>,
    skips: &SecondaryMap<Block, (u32, Block)>,
    mut a: Block,
    mut b: Block,
) -> Block {
    while a != b {
        if places[a].position < places[b].position {
            (a, b) = (b, a);
        }
        let skip = skips[a].1;
        a = if places[skip].position >= places[b].position { skip } else { places[a].dominator };
    }
    a
}

impl Layout<'_> {
    fn perform(&mut self, task: Task) {
        match task {
            Task::Emit(statement) => self.emit(statement),
            Task::Node { block, flat } if self.loops.is_header[block] => {
                if !flat {
                    self.follow(self.places[block].followers[1], false);
                }
                self.emit(Statement::Loop(block));
                self.tasks.extend([Task::EndLoop(block), Task::Body { block, flat: false }]);
            }
            Task::Node { block, flat } | Task::Body { block, flat } => self.body(block, flat),
            Task::Edge { from, to, flat } => {
                let back = self.places[to].position <= self.places[from].position;
                if self.places[to].inline && !back && !flat {
                    self.tasks.push(Task::Node { block: to, flat });
                } else {
                    self.open += 1;
                    self.emit(Statement::Jump { target: to, back });
                }
            }
            Task::EndIf(exits) => {
                self.exits.truncate(exits);
                self.emit(Statement::EndIf);
            }
            Task::EndLoop(header) => {
                self.open -= self.places[header].edges[1];
                let flag = self.new_flag(header, true);
                self.emit(Statement::Repeat(flag));
            }
            Task::Follow { block, open_before, flat } => {
                let Place { sibling, edges: [edges, _], .. } = self.places[block];
                if sibling != END {
                    self.tasks.push(Task::Follow { block: sibling, open_before, flat });
                }
                self.open -= edges;
                if self.open != open_before {
                    let flag = self.new_flag(block, false);
                    self.emit(Statement::Guard(flag));
                    self.tasks.extend([Statement::EndIf, Statement::Else].map(Task::Emit));
                }
                self.tasks.push(Task::Node { block, flat });
            }
        }
    }

    /// Runs a block and takes its edges. In a flat list, its followers are already queued.
    fn body(&mut self, block: Block, mut flat: bool) {
        if !flat {
            flat = self.depth >= MAX_NESTING || self.exits.len() >= MAX_EXITS;
            let first = if flat { self.flatten(block) } else { self.places[block].followers[0] };
            self.follow(first, flat);
        }
        self.emit(Statement::Run(block));
        let edge = |to| Task::Edge { from: block, to, flat };
        match self.graph.nodes[block].successors {
            Successors::None => {
                self.open += 1;
                self.emit(Statement::Stop);
            }
            Successors::Jump([to]) => self.tasks.push(edge(to)),
            Successors::Branch([then, otherwise]) => {
                self.emit(Statement::If(block));
                let (end, between) = (Task::EndIf(self.exits.len()), Task::Emit(Statement::Else));
                self.tasks.extend([end, edge(otherwise), between, edge(then)]);
                for to in [then, otherwise] {
                    if self.places[to].dominator != block && !self.exits.contains(&to) {
                        self.exits.push(to);
                    }
                }
            }
        }
    }

    fn follow(&mut self, first: Block, flat: bool) {
        if first != END {
            self.tasks.push(Task::Follow { block: first, open_before: self.open, flat });
        }
    }

    /// Makes one list of all that is placed under `root`, less the insides of loops.
    fn flatten(&mut self, root: Block) -> Block {
        let mut blocks = vec![root];
        let mut seen = 0;
        while let Some(&block) = blocks.get(seen) {
            seen += 1;
            let is_loop = block != root && self.loops.is_header[block];
            let first = self.places[block].followers[usize::from(is_loop)];
            let list =
                std::iter::successors(Some(first), |&block| Some(self.places[block].sibling));
            blocks.extend(list.take_while(|&block| block != END));
            let successors = if is_loop { &[] } else { self.graph.successors(block) };
            blocks.extend(successors.iter().filter(|&&next| {
                self.places[next].inline && self.places[next].position > self.places[block].position
            }));
        }
        blocks.sort_unstable_by_key(|&block| self.places[block].position);
        blocks[1..].iter().rev().fold(END, |sibling, &block| {
            self.places[block].sibling = sibling;
            block
        })
    }

    fn emit(&mut self, statement: Statement) {
        match statement {
            Statement::If(_) | Statement::Guard(_) | Statement::Loop(_) => self.depth += 1,
            Statement::EndIf | Statement::Repeat(_) => self.depth -= 1,
            _ => {}
        }
        self.structure.statements.push(statement);
    }

    fn new_flag(&mut self, target: Block, back: bool) -> Flag {
        let flag = self.structure.flag_count;
        self.structure.flag_count += 1;
        self.structure.flags[target][usize::from(back)] = Some(flag);
        flag
    }
}
