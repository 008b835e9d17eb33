//! Traces, structures and lifts a program, again and again until all its jumps are known.

use super::rings::CopyShader;
use super::walk::Walk;
use super::{Lifter, entry, pass_through, unsupported};
use crate::front::amd::flow::{self, Code, Flow, Jumps, Liveness};
use crate::front::amd::source::{self, Source};
use crate::front::structure::{self, MAX_LOOP_DEPTH};
use crate::ir::{Builder, Function, Setup};
use crate::note::Notes;
use crate::{Error, ErrorKind, GuestMemory, NoteKind, Phase, Program, StageState};

/// A round finds the targets of every jump that the last one reached, and lifts everything again.
/// This bounds the instructions that all rounds lift together.
const MAX_LIFTED: usize = 4 << 20;

pub struct Lifted {
    pub source: Source,
    pub func: Function,
    pub notes: Notes,
}

/// `may_fill` allows a [full wave](Source::full_wave).
pub fn lift(program: &Program, memory: &dyn GuestMemory, may_fill: bool) -> Result<Lifted, Error> {
    let mut code = Code::new(program, memory);
    let hash = match program.copy {
        Some(copy) => source::hash(&[&code.words[..], copy.code].concat()),
        None => source::hash(&code.words),
    };
    let stage = program.state.stage();
    let located = |error: Error| error.in_shader(stage, hash);
    let copy = lift_copy_shader(program).map_err(located)?;
    let full_wave = may_fill && pass_through::is_claimed(program);
    let (flow, func, notes) = lift_all(&mut code, copy.as_ref(), full_wave).map_err(located)?;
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
    let lifted = lift_all(&mut Code::new(&copy, &crate::NoMemory), None, false);
    let shader = lifted.and_then(|(_, func, _)| CopyShader::new(func));
    shader.map(Some).map_err(|error| error.in_part("the copy shader"))
}

/// The program's instructions as text. Only lifting finds the code behind a jump table, so where
/// that fails, the listing has what was found until then.
#[cfg(feature = "cli")]
pub fn disassemble(program: &Program, memory: &dyn GuestMemory) -> Result<String, Error> {
    use crate::front::amd::isa;

    let mut code = Code::new(program, memory);
    let copy = lift_copy_shader(program).ok().flatten();
    if let Err(error) = lift_all(&mut code, copy.as_ref(), false)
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
    copy: Option<&CopyShader>,
    full_wave: bool,
) -> Result<(Flow, Function, Notes), Error> {
    let setup = entry::setup(code.program)?;
    let mut jumps = Jumps::default();
    let mut lifted = 0;
    while lifted <= MAX_LIFTED {
        let mut flow = flow::trace(code, &mut jumps)?;
        lifted += flow.steps.len();
        if let Some((func, notes)) = lift_once(code, &mut flow, &mut jumps, setup, copy, full_wave)?
        {
            return Ok((flow, func, notes));
        }
    }
    let reason =
        format!("the indirect jumps are not all known after lifting {MAX_LIFTED} instructions");
    Err(Error::new(ErrorKind::Limit, Phase::Lift, reason))
}

/// Gives `None` if it learns of a jump's target that `flow` lacks.
fn lift_once(
    code: &mut Code,
    flow: &mut Flow,
    jumps: &mut Jumps,
    setup: Setup,
    copy: Option<&CopyShader>,
    full_wave: bool,
) -> Result<Option<(Function, Notes)>, Error> {
    let program = code.program;
    flow::rename_spills(&mut flow.steps, program.wave_size);
    let structure = structure::structure(&mut flow.graph).ok_or_else(|| {
        Error::new(
            ErrorKind::Limit,
            Phase::Lift,
            format!("loops nest more than {MAX_LOOP_DEPTH} deep"),
        )
    })?;
    let liveness = Liveness::new(flow, &structure.order, program.wave_size);
    let b = Builder::new(setup, 64 + 4 * flow.steps.len());
    let mut lifter =
        Lifter { copy, full_wave, ..Lifter::new(&b, program, &liveness, structure.flag_count) };
    let indirect = Walk::new(&mut lifter, flow, &structure, &liveness).run()?;
    let mut notes = lifter.notes;
    let func = b.finish();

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
        match flow::possible_targets(&func, jump, code) {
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
        None => Ok(Some((func, notes))),
        Some((offset, mnemonic, pointer)) => {
            let reason = match pointer {
                Some(_) => "its target is in the user data, and no fetch shader is given for it",
                None => {
                    "its target is neither a constant address nor from a table with a bounded index"
                }
            };
            Err(unsupported(reason).at(offset).in_instruction(mnemonic))
        }
    }
}
