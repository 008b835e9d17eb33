//! Random control flow, against a direct reading of the same statements.

use serde_json::{Value, json};

use super::assemble::assemble;
use super::{check, interpret, parse, request, words};

const THREADS: u32 = 16;
const ROUTINES: usize = 3;
/// All loops of a thread together go round this often.
const FUEL: u32 = 24;

/// A test of a bit of the first variable: whether it must be set, and its number.
type Test = (bool, u32);

enum Statement {
    /// Mixes a number and the other variable into one of the two.
    Mix(usize, u32),
    If(Test, Vec<Statement>, Option<Vec<Statement>>),
    Loop(Vec<Statement>),
    /// Each arm has its labels, of which `None` is the default.
    Switch(Vec<(Vec<Option<u32>>, Vec<Statement>)>),
    Jump(Jump, Option<Test>),
    Call(usize, Option<Test>),
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    Return,
}

struct Generator {
    state: u64,
    routine: usize,
}

impl Generator {
    fn below(&mut self, bound: u32) -> u32 {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as u32 % bound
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
            0..3 => Statement::Mix(self.below(2) as usize, self.below(1000)),
            3..6 => {
                let jump = jumps[self.below(jumps.len() as u32) as usize];
                Statement::Jump(
                    jump,
                    (depth <= 2 && self.below(8) != 0 || self.below(2) == 0).then(|| self.test()),
                )
            }
            6 if self.routine + 1 < ROUTINES && self.below(3) == 0 => {
                Statement::Call(self.routine + 1, (self.below(2) == 0).then(|| self.test()))
            }
            6 => Statement::Mix(0, 1),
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

fn text(block: &[Statement]) -> String {
    let line = |statement: &Statement| match *statement {
        Statement::Mix(at, number) => {
            let [own, other] = if at == 0 { ["r0.x", "r0.y"] } else { ["r0.y", "r0.x"] };
            format!("imad {own}, {own}, l(0x9e3779b1), {other}; iadd {own}, {own}, l({number})")
        }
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

/// The two variables and the fuel that is spent are `state`. An error is a jump under way.
fn run(block: &[Statement], routines: &[Vec<Statement>], state: &mut [u32; 3]) -> Result<(), Jump> {
    for statement in block {
        let holds = |(is_set, bit): Test| (state[0] >> bit & 1 != 0) == is_set;
        match *statement {
            Statement::Mix(at, number) => {
                state[at] = state[at]
                    .wrapping_mul(0x9e37_79b1)
                    .wrapping_add(state[1 - at])
                    .wrapping_add(number);
            }
            Statement::If(test, ref then, _) if holds(test) => run(then, routines, state)?,
            Statement::If(_, _, ref otherwise) => {
                run(otherwise.as_deref().unwrap_or_default(), routines, state)?
            }
            Statement::Loop(ref body) => loop {
                state[2] += 1;
                match if state[2] < FUEL { run(body, routines, state) } else { Err(Jump::Break) } {
                    Err(Jump::Break) => break,
                    Err(Jump::Return) => return Err(Jump::Return),
                    _ => {}
                }
            },
            Statement::Switch(ref arms) => {
                let find = |label| arms.iter().position(|(labels, _)| labels.contains(&label));
                let first = find(Some(state[0] >> 30)).or(find(None)).unwrap_or(arms.len());
                match arms[first..].iter().try_for_each(|(_, body)| run(body, routines, state)) {
                    Err(Jump::Break) => {}
                    other => other?,
                }
            }
            Statement::Jump(jump, test) if test.is_none_or(holds) => return Err(jump),
            Statement::Call(routine, test) if test.is_none_or(holds) => {
                _ = run(&routines[routine], routines, state)
            }
            Statement::Jump(..) | Statement::Call(..) => {}
        }
    }
    Ok(())
}

fn program(seed: u64) -> Value {
    let mut generator = Generator { state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), routine: 0 };
    let mut routine = |routine| {
        generator.routine = routine;
        generator.block(2 * u32::from(routine > 0), &[Jump::Return])
    };
    let routines: Vec<_> = (0..ROUTINES).map(&mut routine).collect();
    let bodies = routines
        .iter()
        .enumerate()
        .map(|(at, body)| format!("label label{at}; {} ret;", text(body)));
    let source = format!(
        "dcl_uav_structured u0, 12; dcl_temps 2; dcl_thread_group {THREADS}, 1, 1
         imad r0.x, vThreadID.x, l(0x85ebca6b), l(0x27d4eb2f); call label0
         store_structured u0.xyz, vThreadID.x, l(0), r0.xyzx; ret; {}",
        bodies.collect::<String>()
    );
    let expected = (0..THREADS).flat_map(|thread| {
        let mut state = [thread.wrapping_mul(0x85eb_ca6b).wrapping_add(0x27d4_eb2f), 0, 0];
        _ = run(&routines[0], &routines, &mut state);
        state
    });
    let fields = json!({
        "x-note": format!("seed {seed}: {source}"),
        "bindings": [{ "register": "u0", "words": format!("deadbeef*{}", 3 * THREADS) }],
        "dispatch": [1, 1, 1],
        "expect": { "bindings": [{ "register": "u0", "words": words(expected) }] },
    });
    request(&[assemble(&source)], fields)
}

pub fn requests() -> Vec<Value> {
    (0..8).map(program).collect()
}

#[test]
fn jumps_and_calls_go_where_they_should() {
    requests().iter().for_each(check);
    for json in (8..400).map(program) {
        interpret(&parse(&json), json["x-note"].as_str().unwrap());
    }
}

#[test]
fn thousands_of_exits_in_a_row_do_not_nest() {
    let exit = |number| format!("ieq r0.x, vThreadID.x, l({number}); retc_nz r0.x;");
    let source = format!(
        "dcl_uav_raw u0; dcl_temps 1; dcl_thread_group 2, 1, 1; {} store_raw u0.x, l(0), vThreadID.x; ret",
        (1..3000).rev().map(exit).collect::<String>()
    );
    let bindings = |words| json!([{ "register": "u0", "words": words }]);
    let fields = json!({ "bindings": bindings("9"), "dispatch": [1, 1, 1], "expect": { "bindings": bindings("0") } });
    let bytes = assemble(&source);
    crate::dxbc::compile(&bytes, &<_>::default()).unwrap();
    interpret(&parse(&request(&[bytes], fields)), "");
}
