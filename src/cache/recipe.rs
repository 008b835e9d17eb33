//! All that `lift` depends on, so that it can be done again without the game.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::front::amd::{Guard, Pointer, address_in};
use crate::stored::{Stored, records, write_list};
use crate::{Error, GuestMemory, Part, Program, Shader};

/// The bits of an address in which programs differ. They are aligned to 256 bytes.
const PLACE: u64 = 0xffff_ffff_ff00;

#[derive(Debug)]
pub struct Recipe {
    /// Without its code.
    program: Program<'static>,
    /// The front half, the back half and the copy shader.
    code: [Vec<u32>; 3],
    /// By rising address, each word that was asked of guest memory, unless that refused.
    pub reads: Vec<(u64, Option<u32>)>,
}

records! {
    Recipe { program, code, reads }
}

impl Recipe {
    /// Lifts a program, and keeps what that took.
    pub fn record(program: &Program, memory: &dyn GuestMemory) -> Result<(Self, Shader), Error> {
        // A word is read once, since the guest may change it meanwhile.
        let reads = RefCell::new(BTreeMap::new());
        let recorder = by_word(|address| {
            *reads.borrow_mut().entry(address).or_insert_with(|| word_at(memory, address))
        });
        let shader = crate::lift(program, &recorder)?;
        let recipe = Self {
            program: with_code(program, [&[]; 3]),
            code: code_of(program).map(<[u32]>::to_vec),
            reads: reads.take().into_iter().collect(),
        };
        Ok((recipe, shader))
    }

    pub fn program(&self) -> Program<'_> {
        with_code(&self.program, self.code.each_ref().map(Vec::as_slice))
    }

    /// What was read, as it would lie for a program whose fetch shader may have moved.
    pub fn memory(&self, program: &Program) -> impl GuestMemory + use<'_> {
        let shift = self.shift(program);
        by_word(move |address: u64| {
            let at = self.reads.binary_search_by_key(&address.wrapping_sub(shift), |read| read.0);
            self.reads[at.ok()?].1
        })
    }

    /// Whether `memory` has for `program` all that it had for this one.
    pub fn matches(&self, program: &Program, memory: &dyn GuestMemory) -> bool {
        let shift = self.shift(program);
        self.reads.iter().all(|&(at, word)| word_at(memory, at.wrapping_add(shift)) == word)
    }

    fn shift(&self, program: &Program) -> u64 {
        let [then, now] = [self.program.fetch_shader, program.fetch_shader]
            .map(|at| at.map_or(0, |at| address_in([at as u32, (at >> 32) as u32])));
        now.wrapping_sub(then)
    }

    /// Whether its shader serves the same code at any address. Games load shaders onto a heap.
    pub fn is_movable(&self, shader: &Shader) -> bool {
        let program = self.program();
        if shader.source.reads_its_address() || self.reads.iter().any(|read| read.1.is_none()) {
            return false;
        }
        let is_alone = self.reads.is_empty() && program.back.or(program.copy).is_none();
        if is_alone && !shader.source.handles_addresses() {
            return true;
        }
        // A return address is nearly always dead. If it is not, it shows when the code moves.
        let moved = placed(program, |address| address ^ PLACE);
        crate::lift(&moved, &self.memory(&moved)).is_ok_and(|other| {
            let (ours, theirs) = (&shader.source.guards, &other.source.guards);
            shader.func.iter().eq(other.func.iter())
                && shader.func.table == other.func.table
                && ours.iter().map(demands).eq(theirs.iter().map(demands))
        })
    }
}

/// The bytes that a program is looked up by.
pub fn identity(program: &Program, is_movable: bool) -> Vec<u8> {
    let mut state = with_code(program, [&[]; 3]);
    if is_movable {
        state = placed(state, |address| address & !PLACE);
        state.fetch_shader = state.fetch_shader.and(Some(0));
    }
    let mut bytes = (is_movable, state).to_stored();
    code_of(program).into_iter().for_each(|code| write_list(code, &mut bytes));
    bytes
}

fn demands(guard: &Guard) -> (Option<u64>, &[u32], Option<Pointer>) {
    let is_anywhere = matches!(guard.pointer, Some(Pointer::Anywhere(_)));
    ((!is_anywhere).then_some(guard.address), &guard.words, guard.pointer)
}

fn placed(mut program: Program<'_>, place: impl Fn(u64) -> u64) -> Program<'_> {
    let parts = program.back.iter_mut().chain(&mut program.copy).map(|part| &mut part.address);
    for address in parts.chain(&mut program.fetch_shader).chain([&mut program.address]) {
        *address = place(*address);
    }
    program
}

fn code_of<'a>(program: &Program<'a>) -> [&'a [u32]; 3] {
    let [back, copy] = [program.back, program.copy].map(|part| part.map_or(&[][..], |it| it.code));
    [program.code, back, copy]
}

pub fn with_code<'a>(program: &Program, [code, back, copy]: [&'a [u32]; 3]) -> Program<'a> {
    Program {
        isa: program.isa,
        code,
        address: program.address,
        back: program.back.map(|part| Part::new(back, part.address)),
        copy: program.copy.map(|part| Part::new(copy, part.address)),
        fetch_shader: program.fetch_shader,
        state: program.state.clone(),
        wave_size: program.wave_size,
        user_data_base: program.user_data_base,
        user_data_count: program.user_data_count,
        float_mode: program.float_mode,
        dx10_clamp: program.dx10_clamp,
        ieee_mode: program.ieee_mode,
        scratch_bytes: program.scratch_bytes,
        stream_out: program.stream_out,
    }
}

fn word_at(memory: &dyn GuestMemory, address: u64) -> Option<u32> {
    let mut word = [0];
    (address >> 48 == 0 && memory.read(address, &mut word)).then_some(word[0])
}

fn by_word(word_at: impl Fn(u64) -> Option<u32>) -> impl GuestMemory {
    move |address: u64, words: &mut [u32]| {
        let addresses = (0..).map(|index| address.wrapping_add(4 * index));
        words.iter_mut().zip(addresses).all(|(word, at)| word_at(at).map(|it| *word = it).is_some())
    }
}
