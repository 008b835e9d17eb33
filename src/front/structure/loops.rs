//! Finds the loops of a graph, and gives each a single header.
//!
//! A loop is a strongly connected component. Without the edges to its header, the components that
//! remain in it are the loops nested there.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::{Block, Graph, Node, Role, Successors};

/// Each level costs two of the 1,023 that SPIR-V lets control flow nest.
pub const MAX_LOOP_DEPTH: usize = 256;

pub struct Loops {
    /// The reachable blocks in topological order, with each loop in one piece, header first.
    pub order: Vec<Block>,
    /// The header of the innermost loop around a block, less the one that it heads itself.
    /// Outside all loops, [`Block::ENTRY`].
    pub parent: SecondaryMap<Block, Block>,
    pub is_header: SecondaryMap<Block, bool>,
}

/// A component that waits for its place in the order. Its blocks are in `Finder::members`.
struct Component {
    members: Range<usize>,
    depth: usize,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// When the search reached the block. Counts from earlier searches are lower.
    index: u32,
    lowest: u32,
    /// The `index` of the block through which its component was entered; 0 while that is open.
    component: u32,
}

struct Finder<'g> {
    graph: &'g mut Graph,
    loops: Loops,
    visits: SecondaryMap<Block, Visit>,
    clock: u32,
    members: Vec<Block>,
    /// The last is next in the order.
    pending: Vec<Component>,
    path: Vec<(Block, usize)>,
    open: Vec<Block>,
}

pub fn find(graph: &mut Graph) -> Option<Loops> {
    let count = graph.nodes.len();
    let loops = Loops {
        order: Vec::with_capacity(count),
        parent: SecondaryMap::with_capacity(count),
        is_header: SecondaryMap::with_capacity(count),
    };
    let mut finder = Finder {
        graph,
        loops,
        visits: SecondaryMap::with_capacity(count),
        clock: 1,
        members: Vec::with_capacity(count),
        pending: Vec::with_capacity(count),
        path: Vec::new(),
        open: Vec::new(),
    };
    finder.split(Block::ENTRY, 0);
    while let Some(Component { members, depth }) = finder.pending.pop() {
        let first = finder.members[members.start];
        let is_cycle = members.len() > 1 || finder.graph.successors(first).contains(&first);
        let is_loop = is_cycle && !finder.loops.is_header[first];
        if is_loop {
            finder.loops.is_header[first] = true;
            for &member in &finder.members[members.start + 1..members.end] {
                finder.loops.parent[member] = first;
            }
        }
        finder.members.truncate(members.start);
        match is_loop {
            true if depth == MAX_LOOP_DEPTH => return None,
            true => finder.split(first, depth + 1),
            false => finder.loops.order.push(first),
        }
    }
    Some(finder.loops)
}

impl Finder<'_> {
    /// Whether an edge to `block` stays in the loop of `header`, and is not a back edge.
    fn is_inner(&self, header: Block, block: Block) -> bool {
        block != header && self.loops.parent[block] == header
    }

    /// Queues the components of a loop's body, each with its only entry first.
    fn split(&mut self, header: Block, depth: usize) {
        let (members, pending) = (self.members.len(), self.pending.len());
        self.search(header, depth);
        let has_cycles = self.members.len() - members > self.pending.len() - pending;
        if has_cycles && self.join_entries(header, members) {
            self.members.truncate(members);
            self.pending.truncate(pending);
            self.search(header, depth);
        }
    }

    /// Tarjan's algorithm, which finishes components in reverse topological order.
    fn search(&mut self, header: Block, depth: usize) {
        let start = self.clock;
        self.reach(header);
        while let Some((block, edge)) = self.path.pop() {
            // The block that a branch falls through to is searched last, so it is laid out first.
            if let Some(&next) = self.graph.successors(block).get(edge) {
                self.path.push((block, edge + 1));
                match self.visits[next] {
                    _ if !self.is_inner(header, next) => {}
                    Visit { index, .. } if index < start => self.reach(next),
                    Visit { index, component: 0, .. } => self.lower(block, index),
                    _ => {}
                }
                continue;
            }
            let Visit { index, lowest, .. } = self.visits[block];
            if let Some(&(caller, _)) = self.path.last() {
                self.lower(caller, lowest);
            }
            if lowest == index {
                let size = self.open.iter().rev().take_while(|&&open| open != block).count() + 1;
                let first = self.members.len();
                for member in self.open.drain(self.open.len() - size..) {
                    self.visits[member].component = index;
                    self.members.push(member);
                }
                self.pending.push(Component { members: first..first + size, depth });
            }
        }
    }

    fn reach(&mut self, block: Block) {
        self.visits[block] = Visit { index: self.clock, lowest: self.clock, component: 0 };
        self.clock += 1;
        self.open.push(block);
        self.path.push((block, 0));
    }

    fn lower(&mut self, block: Block, index: u32) {
        let lowest = &mut self.visits[block].lowest;
        *lowest = index.min(*lowest);
    }

    /// Sends all edges to the entries of a component that has several through one switch.
    /// Returns whether there was such a component among `members[first..]`.
    fn join_entries(&mut self, header: Block, first: usize) -> bool {
        let component = |block: Block| self.visits[block].component;
        let edges = self.members[first..]
            .iter()
            .flat_map(|&from| self.graph.successors(from).iter().map(move |&to| (from, to)));
        let crossing = edges
            .filter(|&(from, to)| self.is_inner(header, to) && component(from) != component(to));
        if crossing.clone().all(|(_, to)| self.visits[to].index == component(to)) {
            return false;
        }
        let mut entries: Vec<_> = crossing.map(|(_, to)| (component(to), to)).collect();
        entries.sort_unstable();
        entries.dedup();

        // An entry gets two blocks that choose it: one inside the new loop, one outside.
        let mut choosers: SecondaryMap<Block, Option<[Block; 2]>> = SecondaryMap::new();
        let known = self.graph.nodes.len();
        for entries in entries.chunk_by(|a, b| a.0 == b.0).filter(|entries| entries.len() > 1) {
            let cases: Vec<_> = (0..).zip(entries.iter().map(|&(_, entry)| entry)).collect();
            let successors = Successors::Jump([self.graph.switch(&cases)]);
            for (case, entry) in cases {
                let node = Node { role: Role::Choose(case), successors };
                choosers[entry] = Some([(); 2].map(|()| self.graph.nodes.push(node)));
            }
        }
        for added in self.graph.nodes.keys().skip(known) {
            self.loops.parent[added] = header;
        }
        for &from in &self.members[first..] {
            for to in self.graph.nodes[from].successors.as_mut_slice() {
                if let Some(choosers) = choosers[*to] {
                    let inside = self.visits[from].component == self.visits[*to].component;
                    *to = choosers[usize::from(inside)];
                }
            }
        }
        true
    }
}
