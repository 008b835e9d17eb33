//! Runs a whole compute dispatch an instruction at a time, as the hardware's waves would.
//!
//! It also decides whether the program has one right result. A value that the manuals leave open
//! is followed to the end, where it is not compared. One that steers the program is an error, and
//! so is a race.

mod alu;
mod lanes;
mod memory;
mod space;

use serde_json::{Value, json};

use super::model::{Mode, Model};
use crate::front::amd::isa::{BranchIf, Control, Instruction, Kind, Sgpr, Vgpr, decode};
use crate::request::Request;
use crate::{ComputeState, StageState};
use space::Space;

/// A dispatch that runs more instructions than this counts as endless.
const MAX_STEPS: u16 = 1500;
/// Programs keep to the first so many vector registers.
const VGPRS: usize = 48;

/// Why a program has no one right result.
#[derive(Clone, Copy, Debug)]
pub enum Undetermined {
    /// The instruction that starts at this word races, or gives an open value that matters.
    At(u16),
    Endless,
}

type Determined<T> = Result<T, Undetermined>;

/// How much of a value is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Doubt {
    #[default]
    None,
    /// Nothing has written it.
    Unset,
    /// The instruction at this word has made it some f32 NaN.
    Nan(u16),
    /// That one has made it anything.
    Open(u16),
}

/// One lane of a vector register, or up to four bytes of memory.
#[derive(Clone, Copy, Debug, Default)]
struct Word {
    bits: u32,
    doubt: Doubt,
}

impl From<u32> for Word {
    fn from(bits: u32) -> Self {
        Self { bits, doubt: Doubt::None }
    }
}

struct Wave {
    /// Its place in the dispatch.
    index: u16,
    lanes: usize,
    /// The word at which the running instruction starts.
    pc: u16,
    has_ended: bool,
    scc: bool,
    scalars: [u32; Sgpr::COUNT],
    vectors: Vec<[Word; 64]>,
}

struct Machine<'a> {
    code: &'a [u32],
    /// By word, for each instruction that has run.
    models: Vec<Option<Model>>,
    mode: Mode,
    memory: Vec<Space>,
    lds: Space,
    steps: u16,
    /// How many barriers have been passed.
    phase: u16,
}

/// The `expect` of a request. With `on_device`, what Vulkan leaves to the driver is open too.
pub fn expect(request: &Request, on_device: bool) -> Determined<Value> {
    let program = request.program();
    let StageState::Compute(state) = &program.state else { panic!("it is no compute shader") };
    let regions = request.state().regions.iter().filter(|it| it.address != program.address);
    let mut machine = Machine {
        code: program.code,
        models: program.code.iter().map(|_| None).collect(),
        mode: Mode {
            isa: program.isa,
            lanes: program.wave_size.lanes(),
            denormals: program.float_mode >> 4,
            ieee: program.ieee_mode,
            dx10_clamp: program.dx10_clamp,
            on_device,
            host_denormals: None,
        },
        memory: regions.map(|region| Space::new(region.address, &region.words)).collect(),
        lds: Space::unset(0),
        steps: 0,
        phase: 0,
    };
    for group in 0..request.dispatch().unwrap()[0] {
        machine.group(state, request.user_data(), group)?;
    }
    let region = |space: &Space| json!({ "address": space.base, "words": space.pattern() });
    Ok(json!({ "memory": machine.memory.iter().map(region).collect::<Value>() }))
}

impl Machine<'_> {
    /// Groups are rows of threads, and have the id of that one axis.
    fn group(&mut self, state: &ComputeState, user_data: &[u32], id: u32) -> Determined<()> {
        let (threads, lanes) = (state.threads[0], self.mode.lanes);
        let count = threads.div_ceil(lanes);
        let wave = |index: u32| {
            let mut wave = Wave::new((id * count + index) as u16, lanes);
            let size = count | index << 6;
            let scalars =
                user_data.iter().copied().chain([id]).chain(state.tg_size.then_some(size));
            wave.scalars.iter_mut().zip(scalars).for_each(|(register, word)| *register = word);
            wave.launch(index * lanes..threads.min((index + 1) * lanes));
            wave
        };
        let mut waves: Vec<_> = (0..count).map(wave).collect();
        self.lds = Space::unset(state.lds_bytes);
        while !waves.is_empty() {
            self.phase += 1;
            waves.iter_mut().try_for_each(|wave| self.run(wave))?;
            waves.retain(|wave| !wave.has_ended);
        }
        Ok(())
    }

    /// Up to a barrier or the end.
    fn run(&mut self, wave: &mut Wave) -> Determined<()> {
        while self.steps < MAX_STEPS {
            self.steps += 1;
            let rest = self.code.get(wave.pc.into()..).unwrap_or_default();
            let inst = decode(self.mode.isa, rest).unwrap();
            let Kind::Control(control) = inst.kind else {
                self.execute(wave, &inst)?;
                wave.pc += inst.words() as u16;
                continue;
            };
            let jumps = matches!(control.op, Control::Branch(test) if wave.holds(test));
            let distance = inst.branch_offset().filter(|_| jumps).unwrap_or(1);
            wave.pc = wave.pc.wrapping_add(distance as u16);
            wave.has_ended = control.op == Control::End;
            match control.op {
                Control::End | Control::Barrier => return Ok(()),
                Control::Branch(_) | Control::Hint | Control::Wait => {}
                _ => unknown(&inst),
            }
        }
        Err(Undetermined::Endless)
    }

    fn execute(&mut self, wave: &mut Wave, inst: &Instruction) -> Determined<()> {
        match &inst.kind {
            Kind::Salu(salu) => self.scalar_alu(wave, inst, salu),
            Kind::Valu(valu) if wave.moves_lanes(valu)? => {}
            Kind::Valu(valu) => self.vector_alu(wave, inst, valu)?,
            Kind::Ds(ds) if wave.permutes(self.mode.isa, ds)? => {}
            _ => self.access(wave, inst)?,
        }
        Ok(())
    }
}

fn unknown(inst: &Instruction) -> ! {
    panic!("the model has no `{}`", inst.mnemonic())
}

impl Wave {
    /// The hardware leaves rubbish in the registers, and wavelift zeros.
    fn new(index: u16, lanes: u32) -> Self {
        Self {
            index,
            lanes: lanes as usize,
            pc: 0,
            has_ended: false,
            scc: false,
            scalars: [0; Sgpr::COUNT],
            vectors: vec![[Word::default(); 64]; VGPRS],
        }
    }

    fn launch(&mut self, threads: std::ops::Range<u32>) {
        self.set_mask(Sgpr::EXEC, u64::MAX >> (64 - threads.len()));
        self.vectors[0].fill(Word { bits: 0, doubt: Doubt::Unset });
        self.vectors[0].iter_mut().zip(threads).for_each(|(id, thread)| *id = thread.into());
    }

    fn scalar(&self, first: Sgpr, dwords: u8) -> u64 {
        (0..dwords).map(|n| u64::from(self.scalars[first.dword(n).index()]) << (32 * n)).sum()
    }

    fn set_scalar(&mut self, first: Sgpr, dwords: u8, value: u64) {
        for n in (0..dwords).filter(|_| first != Sgpr::NULL) {
            self.scalars[first.dword(n).index()] = (value >> (32 * n)) as u32;
        }
    }

    fn mask(&self, first: Sgpr) -> u64 {
        self.scalar(first, self.lanes as u8 / 32)
    }

    fn set_mask(&mut self, first: Sgpr, mask: u64) {
        self.set_scalar(first, self.lanes as u8 / 32, mask);
    }

    fn is_active(&self, lane: usize) -> bool {
        self.scalars[Sgpr::EXEC.index() + lane / 32] >> (lane % 32) & 1 == 1
    }

    fn active(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let exec = self.mask(Sgpr::EXEC);
        (0..self.lanes).filter(move |lane| exec >> lane & 1 == 1)
    }

    /// The instruction that reads what was never written gets the blame for it.
    fn seen(&self, word: Word) -> Word {
        if word.doubt == Doubt::Unset { Word { doubt: Doubt::Open(self.pc), ..word } } else { word }
    }

    fn vector(&self, register: Vgpr, lane: usize) -> Word {
        self.seen(self.vectors[register.index()][lane])
    }

    /// A value that steers the program.
    fn certain(&self, word: Word) -> Determined<u32> {
        match word.doubt {
            Doubt::None => Ok(word.bits),
            Doubt::Unset => Err(Undetermined::At(self.pc)),
            Doubt::Nan(origin) | Doubt::Open(origin) => Err(Undetermined::At(origin)),
        }
    }

    fn holds(&self, test: BranchIf) -> bool {
        match test {
            BranchIf::Always => true,
            BranchIf::Debugging => false,
            BranchIf::SccZero => !self.scc,
            BranchIf::SccSet => self.scc,
            BranchIf::VccZero => self.mask(Sgpr::VCC) == 0,
            BranchIf::VccNonZero => self.mask(Sgpr::VCC) != 0,
            BranchIf::ExecZero => self.mask(Sgpr::EXEC) == 0,
            BranchIf::ExecNonZero => self.mask(Sgpr::EXEC) != 0,
        }
    }
}

impl Doubt {
    /// What is known of a value that is computed from two others as bits.
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nan(origin) | Self::Open(origin), _) => Self::Open(origin),
            (_, Self::Nan(origin) | Self::Open(origin)) => Self::Open(origin),
            (Self::None, Self::None) => Self::None,
            _ => Self::Unset,
        }
    }
}
