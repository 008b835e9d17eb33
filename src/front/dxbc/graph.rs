//! The control flow of a program, which need not nest properly. Each routine is a graph of its own.

use super::Container;
use super::opcode::{Group, Opcode};
use crate::Error;
use crate::debugging::Graph;

/// An open `if`, loop or switch.
struct Construct {
    opener: usize,
    /// The edges that wait for its end.
    exits: Vec<(usize, &'static str)>,
    has_default: bool,
}

impl Construct {
    fn new(opener: usize) -> Self {
        Self { opener, exits: Vec::new(), has_default: false }
    }

    fn leave(&mut self, graph: &mut Graph, to: usize) {
        self.exits.drain(..).for_each(|(from, label)| graph.connect(from, to, label));
    }
}

impl Container<'_> {
    pub(crate) fn graph(&self) -> Result<Graph, Error> {
        use Opcode::*;
        let code = self.decode()?;
        let is_code =
            |opcode: Opcode| opcode.group() != Group::Declaration || opcode.starts_phase();
        let steps: Vec<_> = code.instructions.iter().filter(|it| is_code(it.opcode)).collect();
        let mut graph = Graph::new(self.listing(&code), steps.iter().map(|it| 4 * it.offset));
        let (mut ifs, mut scopes, mut loops) = (Vec::new(), Vec::<Construct>::new(), Vec::new());
        for (at, step) in steps.iter().enumerate() {
            let jump = if step.opcode.is_conditional() { "yes" } else { "" };
            match step.opcode {
                If => ifs.push(Construct { exits: vec![(at, "no")], ..Construct::new(at) }),
                Else if let Some(branch) = ifs.last_mut() => {
                    branch.leave(&mut graph, at + 1);
                    branch.exits.push((at, ""));
                }
                EndIf if let Some(mut branch) = ifs.pop() => branch.leave(&mut graph, at),
                Loop | Switch => {
                    scopes.push(Construct::new(at));
                    loops.extend((step.opcode == Loop).then_some(at));
                }
                Break | BreakC if let Some(scope) = scopes.last_mut() => {
                    scope.exits.push((at, jump))
                }
                Continue | ContinueC if let Some(&start) = loops.last() => {
                    graph.connect(at, start, jump);
                }
                EndLoop if let Some((start, mut scope)) = loops.pop().zip(scopes.pop()) => {
                    graph.connect(at, start, "");
                    scope.leave(&mut graph, at + 1);
                }
                Case | Default if let Some(switch) = scopes.last_mut() => {
                    switch.has_default |= step.opcode == Default;
                    graph.connect(switch.opener, at, "");
                }
                EndSwitch if let Some(mut switch) = scopes.pop() => {
                    switch.exits.extend((!switch.has_default).then_some((switch.opener, "")));
                    switch.leave(&mut graph, at);
                }
                _ => {}
            }
            match step.opcode {
                Else | Switch | Break | Continue | EndLoop | Ret => {}
                If => graph.connect(at, at + 1, "yes"),
                BreakC | ContinueC | RetC => graph.connect(at, at + 1, "no"),
                _ => graph.connect(at, at + 1, ""),
            }
        }
        Ok(graph)
    }
}
