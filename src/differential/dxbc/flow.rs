//! Random control flow: its text, and a direct reading of the same statements.

use std::rc::Rc;

use super::Thread;
use super::steps::{self, Step};
use crate::front::amd::reference::operands::Dice;

const ROUTINES: usize = 3;
/// All loops of a thread together go round this often.
const FUEL: u32 = 24;

/// A test of a bit of `r0.x`: whether it must be set, and its number.
type Test = (bool, u32);

#[derive(Clone)]
pub enum Statement {
    Step(Rc<Step>),
    If(Test, Vec<Statement>, Option<Vec<Statement>>),
    Loop(Vec<Statement>),
    /// Each arm has its labels, of which `None` is the default.
    Switch(Vec<(Vec<Option<u32>>, Vec<Statement>)>),
    Jump(Jump, Option<Test>),
    Call(usize, Option<Test>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// What ends a block early.
pub enum Stop {
    Jump(Jump),
    /// The step has no one right result.
    Open(Rc<Step>),
}

struct Generator<'a> {
    dice: &'a mut Dice,
    routine: usize,
}

pub fn routines(dice: &mut Dice) -> Vec<Vec<Statement>> {
    let routine =
        |routine| Generator { dice, routine }.block(2 * u32::from(routine > 0), &[Jump::Return]);
    (0..ROUTINES).map(routine).collect()
}

impl Generator<'_> {
    fn below(&mut self, bound: u32) -> u32 {
        self.dice.below(bound)
    }

    fn test(&mut self) -> Test {
        (self.below(2) == 0, 8 + self.below(16))
    }

    /// `jumps` are those that have a target here.
    fn block(&mut self, depth: u32, jumps: &[Jump]) -> Vec<Statement> {
        // Some blocks have more guards than may nest.
        let most = if depth == 0 || self.below(16) == 0 { 30 } else { 4 };
        let length = self.below(most);
        (0..length)
            .map(|_| self.statement(if length > 8 { depth.max(2) } else { depth }, jumps))
            .collect()
    }

    fn statement(&mut self, depth: u32, jumps: &[Jump]) -> Statement {
        match self.below(if depth < 4 { 12 } else { 7 }) {
            0..4 => Statement::Step(steps::any(self.dice).into()),
            4..6 => {
                let jump = jumps[self.below(jumps.len() as u32) as usize];
                Statement::Jump(
                    jump,
                    (depth <= 2 && self.below(8) != 0 || self.below(2) == 0).then(|| self.test()),
                )
            }
            6 if self.routine + 1 < ROUTINES && self.below(3) == 0 => {
                Statement::Call(self.routine + 1, (self.below(2) == 0).then(|| self.test()))
            }
            6 => Statement::Step(steps::mix(self.dice).into()),
            7..10 => {
                let otherwise = (self.below(2) == 0).then(|| self.block(depth + 1, jumps));
                Statement::If(self.test(), self.block(depth + 1, jumps), otherwise)
            }
            10 => Statement::Loop(
                self.block(depth + 1, &[Jump::Break, Jump::Continue, Jump::Break, Jump::Return]),
            ),
            _ => {
                let (jumps, mut labels) =
                    ([jumps, &[Jump::Break; 2]].concat(), vec![Some(0), Some(1), Some(2), None]);
                labels.rotate_left(self.below(4) as usize);
                labels.truncate(1 + self.below(4) as usize);
                let runs = labels.chunks(1 + self.below(2) as usize);
                Statement::Switch(
                    runs.map(|run| (run.to_vec(), self.block(depth + 1, &jumps))).collect(),
                )
            }
        }
    }
}

fn conditional(name: &str, (is_set, bit): Test) -> String {
    format!("and r1.x, r0.x, l({}); {name}_{} r1.x", 1 << bit, if is_set { "nz" } else { "z" })
}

pub fn text(block: &[Statement]) -> String {
    let line = |statement: &Statement| match *statement {
        Statement::Step(ref step) => step.text.clone(),
        Statement::If(test, ref then, ref otherwise) => {
            let otherwise =
                otherwise.as_ref().map_or(String::new(), |it| format!("else; {}", text(it)));
            format!("{}; {}; {otherwise}; endif", conditional("if", test), text(then))
        }
        Statement::Loop(ref body) => {
            format!(
                "loop; iadd r0.z, r0.z, l(1); ult r1.x, r0.z, l({FUEL}); breakc_z r1.x; {}; endloop",
                text(body)
            )
        }
        Statement::Switch(ref arms) => {
            let label = |label: &Option<u32>| {
                label.map_or("default;".into(), |it| format!("case l({it});"))
            };
            let arms = arms
                .iter()
                .map(|(labels, body)| labels.iter().map(label).collect::<String>() + &text(body));
            format!("ushr r1.x, r0.x, l(30); switch r1.x; {}; endswitch", arms.collect::<String>())
        }
        Statement::Jump(jump, test) => {
            let name = ["break", "continue", "ret"][jump as usize];
            test.map_or(name.into(), |test| conditional(&format!("{name}c"), test))
        }
        Statement::Call(routine, None) => format!("call label{routine}"),
        Statement::Call(routine, Some(test)) => {
            format!("{}, label{routine}", conditional("callc", test))
        }
    };
    block.iter().map(|statement| line(statement) + ";").collect()
}

/// Keeps the statements that `keeps` likes, at any depth.
pub fn retain(block: &mut Vec<Statement>, keeps: &mut impl FnMut(&Statement) -> bool) {
    block.retain_mut(|statement| {
        let is_kept = keeps(statement);
        match statement {
            Statement::If(_, then, otherwise) => {
                std::iter::once(then).chain(otherwise).for_each(|block| retain(block, keeps));
            }
            Statement::Loop(body) => retain(body, keeps),
            Statement::Switch(arms) => arms.iter_mut().for_each(|(_, body)| retain(body, keeps)),
            _ => {}
        }
        is_kept
    });
}

pub fn call(routine: usize, routines: &[Vec<Statement>], thread: &mut Thread) -> Result<(), Stop> {
    match run(&routines[routine], routines, thread) {
        Err(Stop::Jump(_)) => Ok(()),
        other => other,
    }
}

fn run(block: &[Statement], routines: &[Vec<Statement>], state: &mut Thread) -> Result<(), Stop> {
    for statement in block {
        let word = state.temps[0][0];
        let holds = |(is_set, bit): Test| (word >> bit & 1 != 0) == is_set;
        match *statement {
            Statement::Step(ref step) => {
                (step.effect)(state).ok_or_else(|| Stop::Open(step.clone()))?
            }
            Statement::If(test, ref then, _) if holds(test) => run(then, routines, state)?,
            Statement::If(_, _, ref otherwise) => {
                run(otherwise.as_deref().unwrap_or_default(), routines, state)?
            }
            Statement::Loop(ref body) => loop {
                state.temps[0][2] += 1;
                match (state.temps[0][2] < FUEL).then(|| run(body, routines, state)) {
                    None | Some(Err(Stop::Jump(Jump::Break))) => break,
                    Some(Err(Stop::Jump(Jump::Continue))) => {}
                    Some(other) => other?,
                }
            },
            Statement::Switch(ref arms) => {
                let find = |label| arms.iter().position(|(labels, _)| labels.contains(&label));
                let first = find(Some(word >> 30)).or(find(None)).unwrap_or(arms.len());
                match arms[first..].iter().try_for_each(|(_, body)| run(body, routines, state)) {
                    Err(Stop::Jump(Jump::Break)) => {}
                    other => other?,
                }
            }
            Statement::Jump(jump, test) if test.is_none_or(holds) => return Err(Stop::Jump(jump)),
            Statement::Call(routine, test) if test.is_none_or(holds) => {
                call(routine, routines, state)?
            }
            Statement::Jump(..) | Statement::Call(..) => {}
        }
    }
    Ok(())
}
