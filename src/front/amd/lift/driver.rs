//! Traces, structures and lifts a program, again and again until all its jumps are known.

use super::rings::CopyShader;
use super::walk::Walk;
use super::{Lifter, entry, pass_through, unsupported};
use crate::front::amd::flow::{self, Code, Flow, Jumps, Liveness, MAX_TABLE_ENTRIES, MAX_WORDS};
use crate::front::amd::probes::Probes;
use crate::front::amd::source::{self, Source};
use crate::front::structure::{self, MAX_LOOP_DEPTH};
use crate::ir::{Builder, Function, Setup};
use crate::note::Notes;
use crate::{Debugging, Error, ErrorKind, GuestMemory, NoteKind, Phase, Program, StageState};

/// A round finds the targets of every jump that the last one reached, and lifts everything again.
/// This bounds the work of all rounds. A step is an operation, or a value that an address may take.
const MAX_STEPS: usize = 1 << 24;
/// What it costs to decode an instruction, and to find its place and what it needs.
const STEPS_PER_INSTRUCTION: usize = 4;

/// What an error calls it.
pub const COPY_SHADER: &str = "the copy shader";

pub struct Lifted {
    pub source: Source,
    pub func: Function,
    pub notes: Notes,
}

/// What a program is lifted with, besides its code.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    copy: Option<&'a CopyShader>,
    full_wave: bool,
    debugging: Option<&'a Debugging>,
}

/// `may_fill` allows a [full wave](Source::full_wave).
pub fn lift(
    program: &Program,
    memory: &dyn GuestMemory,
    may_fill: bool,
    debugging: Option<&Debugging>,
) -> Result<Lifted, Error> {
    let mut code = Code::new(program, memory);
    let hash = source::hash_of(&code);
    let stage = program.state.stage();
    let located = |error: Error| error.in_shader(stage, hash);
    let copy = lift_copy_shader(program).map_err(located)?;
    let full_wave = may_fill && pass_through::is_claimed(program);
    let context = Context { copy: copy.as_ref(), full_wave, debugging };
    let (flow, func, notes) =
        lift_all(&mut code, &mut Jumps::default(), context).map_err(located)?;
    let source = Source {
        isa: program.isa,
        stage,
        state: program.state.clone(),
        hash,
        instruction_count: code.instruction_count(),
        guards: code.guards(),
        full_wave,
        instructions: flow
            .steps
            .iter()
            .map(|step| (code.offset(step.address), step.inst.row()))
            .collect(),
    };
    if full_wave {
        pass_through::check(&func).map_err(|error| source.locate(error))?;
    }
    Ok(Lifted { source, func, notes })
}

/// A copy shader calls nothing, so it reads no guest memory and needs no guards.
fn lift_copy_shader(program: &Program) -> Result<Option<CopyShader>, Error> {
    /// Where it is not known how many it has.
    const USER_SGPRS: u32 = 16;
    let part = match (&program.state, program.copy) {
        (StageState::Geometry(_), Some(part)) => part,
        (StageState::Geometry(_), None) => {
            return Err(entry::invalid("a geometry program needs its copy shader".into()));
        }
        (_, Some(_)) => {
            return Err(entry::invalid("only a geometry program has a copy shader".into()));
        }
        (_, None) => return Ok(None),
    };
    let stream_out = program.stream_out;
    let copy = Program {
        address: part.address,
        user_data_count: if stream_out.is_on() { stream_out.copy_user_sgprs } else { USER_SGPRS },
        stream_out,
        ..Program::new(program.isa, part.code, program.state.clone())
    };
    entry::setup(program)?;
    let lifted = lift_all(
        &mut Code::new(&copy, &crate::NoMemory),
        &mut Jumps::default(),
        Context::default(),
    );
    let shader = lifted.and_then(|(_, func, _)| CopyShader::new(func));
    shader.map(Some).map_err(|error| error.in_part(COPY_SHADER))
}

/// Finds a program's instructions and jumps. Only lifting finds the code behind a jump table, so
/// where that fails, it gives the error and what was found until then.
#[cfg(feature = "cli")]
pub fn explore(code: &mut Code) -> (Jumps, Option<Error>) {
    let (copy, mut jumps) = (lift_copy_shader(code.program).ok().flatten(), Jumps::default());
    let result = lift_all(code, &mut jumps, Context { copy: copy.as_ref(), ..Context::default() });
    (jumps, result.err())
}

/// The program's instructions as text, as far as they are found.
#[cfg(feature = "cli")]
pub fn disassemble(program: &Program, memory: &dyn GuestMemory) -> Result<String, Error> {
    use crate::front::amd::isa;

    let mut code = Code::new(program, memory);
    if let (_, Some(error)) = explore(&mut code)
        && code.instruction_count() == 0
    {
        return Err(error);
    }
    let instructions =
        code.starts().map(|start| Ok((start, isa::decode(program.isa, &code.words[start..])?)));
    Ok(isa::listing(
        &code.words,
        &instructions.collect::<Result<Vec<_>, Error>>()?,
        program.wave_size,
    ))
}

fn lift_all(
    code: &mut Code,
    jumps: &mut Jumps,
    context: Context,
) -> Result<(Flow, Function, Notes), Error> {
    let setup = entry::setup(code.program)?;
    if code.words.len() > MAX_WORDS {
        let reason =
            format!("the program has {} words; the limit is {MAX_WORDS}", code.words.len());
        return Err(Error::new(ErrorKind::Limit, Phase::Decode, reason));
    }
    let mut budget = MAX_STEPS;
    while budget > 0 {
        let mut flow = flow::trace(code, jumps)?;
        if let Some((func, notes)) = lift_once(code, &mut flow, jumps, setup, context, &mut budget)?
        {
            return Ok((flow, func, notes));
        }
    }
    let reason =
        format!("the targets of its indirect jumps take more than {MAX_STEPS} steps to find");
    Err(Error::new(ErrorKind::Limit, Phase::Lift, reason))
}

/// Gives `None` if it learns of a jump's target that `flow` lacks, or runs out of `budget`.
fn lift_once(
    code: &mut Code,
    flow: &mut Flow,
    jumps: &mut Jumps,
    setup: Setup,
    Context { copy, full_wave, debugging }: Context,
    budget: &mut usize,
) -> Result<Option<(Function, Notes)>, Error> {
    let program = code.program;
    let probes = debugging.map(|debugging| Probes::new(debugging, code)).transpose()?;
    let printed = probes.iter().flat_map(Probes::printed_vgprs);
    flow::rename_spills(&mut flow.steps, program.wave_size, printed);
    let structure = structure::structure(&mut flow.graph).ok_or_else(|| {
        Error::new(
            ErrorKind::Limit,
            Phase::Lift,
            format!("loops nest more than {MAX_LOOP_DEPTH} deep"),
        )
    })?;
    let liveness = Liveness::new(flow, &structure.order, program.wave_size, probes.as_ref());
    let b = Builder::new(setup, 64 + 4 * flow.steps.len());
    let mut lifter = Lifter {
        copy,
        full_wave,
        probes: probes.as_ref(),
        ..Lifter::new(&b, program, &liveness, structure.flag_count)
    };
    let indirect = Walk::new(&mut lifter, flow, &structure, &liveness).run()?;
    let mut notes = lifter.notes;
    let mut func = b.finish();
    let instructions = flow.steps.len() + flow.graph.nodes.len();
    *budget = budget.saturating_sub(func.len() + STEPS_PER_INSTRUCTION * instructions);

    let (mut learned, mut untraced) = (false, None);
    for jump in &indirect {
        let offset = code.offset(jump.step.address);
        let back_half = code.back_half_from(jump.step.address);
        let may_go_back = back_half.is_some_and(|address| jumps.goes_to(jump.site, address));
        let pointer = flow::user_data_pointer(&func, jump.address).filter(|_| !may_go_back);
        if let Some(address) = pointer.and_then(|word| code.fetch_shader_at(word)) {
            learned |= jumps.learn(jump.site, &[address]);
            continue;
        }
        match flow::possible_targets(&func, jump, code, budget) {
            _ if *budget == 0 => return Ok(None),
            // The back half's address is in user data, or in system SGPRs that are left at zero.
            targets if may_go_back && matches!(targets.as_deref(), None | Some([0])) => {}
            Some(targets) => learned |= jumps.learn(jump.site, &targets),
            // A return address that was saved in memory is beyond tracing.
            None if jumps.is_guessed_return(jump.site) => {
                notes.add(NoteKind::AssumedReturn, Some(offset))
            }
            None => untraced = untraced.or(Some((offset, jump.step.inst.mnemonic(), pointer))),
        }
    }
    match untraced {
        _ if learned => Ok(None),
        None => {
            if let Some(Probes { printer, .. }) = probes {
                printer.check_offsets()?;
                func.debug = Some(printer.finish());
            }
            Ok(Some((func, notes)))
        }
        Some((offset, mnemonic, pointer)) => {
            let reason = match pointer {
                Some(_) => {
                    "its target is in the user data, and no fetch shader is given for it".into()
                }
                None => format!(
                    "its target is neither a constant address nor from a table \
                     with a bounded index and at most {MAX_TABLE_ENTRIES} entries"
                ),
            };
            Err(unsupported(reason).at(offset).in_instruction(mnemonic))
        }
    }
}
