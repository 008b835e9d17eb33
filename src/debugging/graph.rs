//! A guest's control flow, drawn with Graphviz.

use std::fmt;

use super::Listing;

/// An instruction.
pub struct Node {
    offset: u32,
    /// The nodes that may come next, each with the label of its edge.
    next: Vec<(usize, &'static str)>,
}

pub struct Graph {
    pub listing: Listing,
    nodes: Vec<Node>,
}

impl Graph {
    /// Instructions that lead nowhere yet.
    pub fn new(listing: Listing, offsets: impl Iterator<Item = u32>) -> Self {
        Self { listing, nodes: offsets.map(|offset| Node { offset, next: Vec::new() }).collect() }
    }

    /// What runs off the end leads nowhere.
    pub fn connect(&mut self, from: usize, to: usize, label: &'static str) {
        if to < self.nodes.len() {
            self.nodes[from].next.push((to, label));
        }
    }

    /// Whether each node starts a basic block.
    fn leaders(&self) -> Vec<bool> {
        let mut leads = vec![false; self.nodes.len() + 1];
        leads[0] = true;
        for (at, node) in self.nodes.iter().enumerate() {
            if node.next != [(at + 1, "")] {
                leads[at + 1] = true;
                node.next.iter().for_each(|&(to, _)| leads[to] = true);
            }
        }
        leads
    }
}

fn quoted(text: impl fmt::Display) -> String {
    text.to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (listing, leads) = (&self.listing, self.leaders());
        writeln!(f, "digraph \"{}\" {{", quoted(&listing.title))?;
        writeln!(f, "  node [shape=box, fontname=monospace];")?;
        let mut block = 0;
        for (at, node) in self.nodes.iter().enumerate() {
            if leads[at] {
                block = at;
                write!(f, "  b{block} [label=\"")?;
            } else {
                // Graphviz takes no string of more than 16 KiB, but joins any number.
                write!(f, "\"\n    + \"")?;
            }
            let text = listing.text(node.offset).trim_start();
            write!(f, "{}  {}\\l", listing.place(node.offset), quoted(text))?;
            if leads[at + 1] {
                writeln!(f, "\"];")?;
                for &(to, label) in &node.next {
                    writeln!(f, "  b{block} -> b{to} [label=\"{label}\"];")?;
                }
            }
        }
        writeln!(f, "}}")
    }
}
