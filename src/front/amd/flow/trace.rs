//! Decodes a program by following its control flow, since data and padding lie among the code.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Body, Code, Flow, Step};
use crate::front::amd::isa::{BranchIf, Control, Instruction, Kind, Operand, Salu};
use crate::front::structure::{Block, Graph, Node, Role, Successors};
use crate::{Error, ErrorKind, Phase};

/// The most instructions in a program, with its calls inlined.
const MAX_STEPS: usize = 1 << 20;
const MAX_CALL_DEPTH: u32 = 32;
/// The most ways on from all indirect jumps and joins together. Each takes a block.
const MAX_WAYS: usize = 1 << 19;

/// An address within one inlined call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// 0 for the program itself; otherwise one more than its place in `Jumps::calls`.
    call: u32,
    address: u64,
}

/// What is known about jumps to addresses in registers. It grows as they are lifted.
#[derive(Default)]
pub struct Jumps {
    /// Where each call returns to, and how deep it is.
    calls: Vec<(Site, u32)>,
    call_numbers: FxHashMap<Site, u32>,
    /// Sorted. A guess stands until lifting shows it wrong.
    targets: FxHashMap<Site, Targets>,
}

struct Targets {
    addresses: Vec<u64>,
    guessed: bool,
}

impl Jumps {
    /// Records where a jump can go. Returns whether the trace lacked some of it.
    pub fn learn(&mut self, site: Site, addresses: &[u64]) -> bool {
        let Some(known) = self.targets.get_mut(&site) else { return false };
        if addresses.iter().all(|address| known.addresses.binary_search(address).is_ok()) {
            return false;
        }
        if std::mem::take(&mut known.guessed) {
            known.addresses.clear();
        }
        known.addresses.extend(addresses);
        known.addresses.sort_unstable();
        known.addresses.dedup();
        true
    }

    /// Whether a jump has been taken for the return of the subroutine that it is in.
    pub fn is_guessed_return(&self, site: Site) -> bool {
        let back = self.caller(site.call).map(|caller| caller.address);
        self.targets
            .get(&site)
            .is_some_and(|known| back.is_some() && known.addresses == back.as_slice())
    }

    /// Whether a jump has been taken to go to `address` and nowhere else.
    pub fn goes_to(&self, site: Site, address: u64) -> bool {
        self.targets.get(&site).is_some_and(|known| known.addresses == [address])
    }

    fn caller(&self, call: u32) -> Option<Site> {
        Some(self.calls[(call as usize).checked_sub(1)?].0)
    }

    /// The site that a jump reaches: a return, a call that will return to `link`, or neither.
    fn arrive(&mut self, call: u32, address: u64, link: Option<u64>) -> Result<Site, Error> {
        let mut callers = std::iter::successors(self.caller(call), |site| self.caller(site.call));
        if let Some(caller) = callers.find(|caller| caller.address == address) {
            return Ok(caller);
        }
        let Some(link) = link else { return Ok(Site { call, address }) };
        let depth = call.checked_sub(1).map_or(0, |outer| self.calls[outer as usize].1) + 1;
        if depth > MAX_CALL_DEPTH {
            let reason = format!("calls recurse, or nest more than {MAX_CALL_DEPTH} deep");
            return Err(Error::new(ErrorKind::Limit, Phase::Decode, reason));
        }
        let back = Site { call, address: link };
        let call = *self.call_numbers.entry(back).or_insert_with(|| {
            self.calls.push((back, depth));
            self.calls.len() as u32
        });
        Ok(Site { call, address })
    }
}

/// How a run of instructions ends.
enum Exit {
    End,
    Jump(Site),
    Branch(BranchIf, [Site; 2]),
    /// To the site whose address has the selector as its low word.
    Select(Vec<Site>),
    /// To this site, or to what some fork has put off.
    Join(Site),
}

struct Tracer<'a, 'c> {
    code: &'a mut Code<'c>,
    jumps: &'a mut Jumps,
    steps: Vec<Step>,
    /// The step at each word of the program, plus one, outside any call.
    direct: Vec<u32>,
    others: FxHashMap<Site, u32>,
    pending: Vec<Site>,
    /// The end of each run in `steps`, the site of its last step, and its exit.
    runs: Vec<(usize, Site, Exit)>,
    /// What the forks of each call may put off.
    forked: FxHashMap<u32, Vec<Site>>,
    ways: usize,
}

pub fn trace(code: &mut Code, jumps: &mut Jumps) -> Result<Flow, Error> {
    let (words, address) = (code.words.len(), code.program.address);
    let mut tracer = Tracer {
        code,
        jumps,
        steps: Vec::with_capacity(words.min(MAX_STEPS)),
        direct: vec![0; words],
        others: FxHashMap::default(),
        pending: vec![Site { call: 0, address }],
        runs: Vec::new(),
        forked: FxHashMap::default(),
        ways: 0,
    };
    while let Some(site) = tracer.pending.pop() {
        if tracer.step_at(site).is_none() {
            tracer.run(site)?;
        }
    }
    let joins = tracer.runs.iter().filter(|(.., exit)| matches!(exit, Exit::Join(_)));
    let resumed = joins.map(|&(_, site, _)| tracer.resumed_by(site).len());
    tracer.add_ways(resumed.fold(0, usize::saturating_add))?;
    Ok(tracer.into_flow())
}

/// The target of the `s_getpc_b64`, add and jump with which compilers reach far code.
pub(super) fn long_jump_target(run: &[Step]) -> Option<u64> {
    let is_idle = |step: &&Step| matches!(step.inst.kind, Kind::Control(inst) if matches!(inst.op, Control::Hint | Control::Wait));
    let mut before = run.iter().rev().take(8).filter(|step| !is_idle(step));
    let Kind::Control(jump) = before.next()?.inst.kind else { return None };
    let mut distance = None;
    for step in before {
        match step.inst.kind {
            Kind::Salu(inst)
                if matches!(inst.op, Salu::AddCarry | Salu::SubBorrow) && distance.is_none() => {}
            Kind::Salu(inst)
                if inst.src[0] == jump.src[0]
                    && inst.dst.map(Operand::Scalar) == Some(jump.src[0]) =>
            {
                let constant =
                    inst.src[1].constant(step.inst.signature().sources[1], inst.literal)?;
                distance = match (inst.op, distance) {
                    (Salu::Add, None) => Some(i64::from(constant as i32)),
                    (Salu::Sub, None) => Some(-i64::from(constant as i32)),
                    _ => return None,
                };
            }
            Kind::Control(inst)
                if inst.op == Control::GetPc
                    && inst.dst.map(Operand::Scalar) == Some(jump.src[0]) =>
            {
                return Some(step.next_address().wrapping_add_signed(distance?) & !3);
            }
            _ => return None,
        }
    }
    None
}

impl Tracer<'_, '_> {
    #[inline]
    fn step_at(&self, site: Site) -> Option<usize> {
        let number = match self.code.index(site.address) {
            Some(index) if site.call == 0 => self.direct[index],
            _ => self.others.get(&site).copied().unwrap_or(0),
        };
        (number as usize).checked_sub(1)
    }

    /// Decodes up to the next jump, or up to code that is known.
    fn run(&mut self, mut site: Site) -> Result<(), Error> {
        let first = self.steps.len();
        let exit = loop {
            let count = self.steps.len();
            if count == MAX_STEPS {
                let reason = format!("more than {MAX_STEPS} instructions, with calls inlined");
                return Err(Error::new(ErrorKind::Limit, Phase::Decode, reason));
            }
            self.steps.push(Step { inst: Instruction::BLANK, address: site.address });
            self.code.decode(site.address, &mut self.steps[count].inst)?;
            match self.code.index(site.address) {
                Some(index) if site.call == 0 => self.direct[index] = count as u32 + 1,
                _ => _ = self.others.insert(site, count as u32 + 1),
            }
            let step = &self.steps[count];
            let next = Site { address: step.next_address(), ..site };
            if let Kind::Control(inst) = step.inst.kind {
                let (offset, mnemonic) = (self.code.offset(site.address), step.inst.mnemonic());
                let exit = self.exit(inst.op, site, first);
                if let Some(exit) =
                    exit.map_err(|error| error.at(offset).in_instruction(mnemonic))?
                {
                    break exit;
                }
            }
            if self.step_at(next).is_some() {
                break Exit::Jump(next);
            }
            site = next;
        };
        if let Exit::Select(sites) = &exit {
            self.add_ways(sites.len())?;
        }
        self.pending.extend(exit.sites());
        self.runs.push((self.steps.len(), site, exit));
        Ok(())
    }

    fn add_ways(&mut self, count: usize) -> Result<(), Error> {
        self.ways = self.ways.saturating_add(count);
        if self.ways > MAX_WAYS {
            let reason = format!("its indirect jumps and joins have more than {MAX_WAYS} targets");
            return Err(Error::new(ErrorKind::Limit, Phase::Decode, reason));
        }
        Ok(())
    }

    fn resumed_by(&self, join: Site) -> &[Site] {
        self.forked.get(&join.call).map_or(&[], Vec::as_slice)
    }

    /// How the last step ends its run, which began at step `first`, if it does.
    fn exit(&mut self, op: Control, site: Site, first: usize) -> Result<Option<Exit>, Error> {
        let step = self.steps[self.steps.len() - 1];
        let next = Site { address: step.next_address(), ..site };
        let target = Site { address: step.branch_target().unwrap_or_default(), ..site };
        let is_odd = matches!(step.inst.kind, Kind::Control(inst) if inst.immediate & 1 == 1);
        Ok(Some(match op {
            Control::End => Exit::End,
            Control::Kill if is_odd => Exit::End,
            Control::CodeEnd => {
                let reason = "execution reaches the padding after the program";
                return Err(Error::new(ErrorKind::Invalid, Phase::Decode, reason));
            }
            // Lifting refuses it by name; what follows need not be code.
            Control::ReturnFromTrap => Exit::End,
            Control::Branch(BranchIf::Always) => Exit::Jump(target),
            Control::Branch(BranchIf::Debugging) => return Ok(None),
            // What such a branch skips becomes the first arm of an `if`, with no negation.
            Control::Branch(BranchIf::SccZero) => Exit::Branch(BranchIf::SccSet, [next, target]),
            Control::Branch(BranchIf::VccZero) => {
                Exit::Branch(BranchIf::VccNonZero, [next, target])
            }
            Control::Branch(BranchIf::ExecZero) => {
                Exit::Branch(BranchIf::ExecNonZero, [next, target])
            }
            Control::Branch(test) => Exit::Branch(test, [target, next]),
            Control::Call => {
                Exit::Jump(self.jumps.arrive(site.call, target.address, Some(next.address))?)
            }
            Control::SubvectorLoopBegin | Control::SubvectorLoopEnd => {
                Exit::Select(vec![target, next])
            }
            Control::Join => Exit::Join(next),
            Control::Fork => {
                self.forked.entry(site.call).or_default().extend([target, next]);
                Exit::Select(vec![target, next])
            }
            Control::SetPc | Control::SwapPc | Control::ForkIndirect => {
                let link = (op == Control::SwapPc).then_some(next.address);
                let mut sites = self.indirect_targets(op, site, first, link)?;
                if op == Control::ForkIndirect {
                    sites.push(next);
                    sites.iter().for_each(|&it| self.forked.entry(it.call).or_default().push(it));
                }
                match (sites.is_empty(), link) {
                    (false, _) => Exit::Select(sites),
                    // Going on as if the callee had returned finds later calls in the same round.
                    (true, Some(_)) => Exit::Jump(next),
                    (true, None) => Exit::End,
                }
            }
            _ => return Ok(None),
        }))
    }

    fn indirect_targets(
        &mut self,
        op: Control,
        site: Site,
        first: usize,
        link: Option<u64>,
    ) -> Result<Vec<Site>, Error> {
        let back = self.jumps.caller(site.call).filter(|_| op == Control::SetPc);
        let back_half = self.code.back_half_from(site.address).filter(|_| op == Control::SetPc);
        // A program's first call is to its fetch shader. To guess that saves a round of lifting.
        let is_first_call = op == Control::SwapPc && self.jumps.calls.is_empty();
        let fetch = self.code.fetch_shader().filter(|_| is_first_call);
        let targets = self.jumps.targets.entry(site).or_insert_with(|| {
            let guess = long_jump_target(&self.steps[first..]);
            let guess = guess.or(back.map(|caller| caller.address)).or(back_half).or(fetch);
            Targets { addresses: guess.into_iter().collect(), guessed: true }
        });
        let addresses = targets.addresses.clone();
        addresses.into_iter().map(|address| self.jumps.arrive(site.call, address, link)).collect()
    }

    /// Cuts the runs where jumps enter them.
    fn into_flow(self) -> Flow {
        let step_at = |site: Site| self.step_at(site).unwrap_or_default();
        let mut starts: Vec<usize> = vec![0];
        for (end, _, exit) in &self.runs {
            starts.extend(exit.sites().iter().map(|&site| step_at(site)).chain([*end]));
        }
        starts.sort_unstable();
        starts.dedup();
        let block_at =
            |site: Site| Block::new(starts.partition_point(|&start| start <= step_at(site)));

        let mut graph = Graph::default();
        let mut bodies: SecondaryMap<Block, Body> = SecondaryMap::with_capacity(starts.len());
        for following in 1..=starts.len() {
            graph.nodes.push(Node {
                role: Role::Code,
                successors: Successors::Jump([Block::new(following)]),
            });
        }
        let mut runs = self.runs.iter().peekable();
        for (bounds, block) in starts.windows(2).zip((1..).map(Block::new)) {
            bodies[block].steps = bounds[0]..bounds[1];
            let Some((_, site, exit)) = runs.next_if(|(end, ..)| *end == bounds[1]) else {
                continue;
            };
            bodies[block].site = self.jumps.targets.contains_key(site).then_some(*site);
            graph.nodes[block].successors = match exit {
                Exit::End => Successors::None,
                Exit::Jump(site) => Successors::Jump([block_at(*site)]),
                Exit::Branch(test, sites) => {
                    bodies[block].test = Some(*test);
                    Successors::Branch(sites.map(block_at))
                }
                Exit::Select(_) | Exit::Join(_) => {
                    let resumed =
                        if matches!(exit, Exit::Join(_)) { self.resumed_by(*site) } else { &[] };
                    let sites = exit.sites().iter().chain(resumed);
                    let mut cases: Vec<_> =
                        sites.map(|&site| (site.address as u32, block_at(site))).collect();
                    cases.sort_unstable();
                    cases.dedup();
                    Successors::Jump([graph.switch(&cases)])
                }
            };
        }
        Flow { steps: self.steps, graph, bodies }
    }
}

impl Exit {
    fn sites(&self) -> &[Site] {
        match self {
            Self::End => &[],
            Self::Jump(site) | Self::Join(site) => std::slice::from_ref(site),
            Self::Branch(_, sites) => sites,
            Self::Select(sites) => sites,
        }
    }
}
