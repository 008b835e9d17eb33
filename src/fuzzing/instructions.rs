//! Changes AMD code an instruction at a time, so that most of it still decodes.

use std::ops::Range;

use super::Mutator;
use crate::front::amd::isa::{self, Instruction, Registers, Shape, Usage};
use crate::{Isa, WaveSize};

/// The opcodes of `s_branch` and of the branches on SCC, VCC and EXEC, in all generations.
const BRANCHES: [u32; 7] = [2, 4, 5, 6, 7, 8, 9];
const SOPP: u32 = 0xbf80_0000;
/// The first word of `buffer_store_dword v0, off, s[0:3], 0`, and the second.
const STORE: [u32; 2] = [0xe070_0000, 0x8000_0000];

impl Mutator {
    pub(super) fn code(&mut self, isa: Isa, code: &mut Vec<u32>, donor: &[u32]) {
        let old = self.instructions(isa, code);
        let gap = old.start..old.start;
        match self.below(10) {
            0 => splice(isa, code, old, &[]),
            1 => splice(isa, code, gap, &donor[self.instructions(isa, donor)]),
            2 => {
                let to = self.instructions(isa, code).start;
                let distance =
                    (to as u32).wrapping_sub(gap.start as u32 + u32::from(to <= gap.start));
                let opcode = BRANCHES[self.below(BRANCHES.len())];
                splice(isa, code, gap, &[SOPP | opcode << 16 | distance & 0xffff]);
            }
            3..=5 => splice(isa, code, gap, &self.new_instruction(isa)),
            _ => self.field_of_instruction(isa, &mut code[old]),
        }
    }

    /// The words of some instructions that follow each other.
    fn instructions(&mut self, isa: Isa, code: &[u32]) -> Range<usize> {
        let starts: Vec<_> = sweep(isa, code).map(|(at, _)| at).chain([code.len()]).collect();
        let chosen = self.range(starts.len() - 1);
        starts[chosen.start]..starts[chosen.end]
    }

    fn field_of_instruction(&mut self, isa: Isa, words: &mut [u32]) {
        let old = words.to_vec();
        for _ in 0..4 {
            words.copy_from_slice(&old);
            self.word(words);
            if sweep(isa, words).all(|(_, inst)| inst.is_some()) {
                break;
            }
        }
    }

    /// What it writes is often stored, or else it would not reach the back end.
    fn new_instruction(&mut self, isa: Isa) -> Vec<u32> {
        let rows: Vec<_> = isa::rows(isa).collect();
        let row = rows[self.below(rows.len())];
        let shapes = Shape::all(isa, row);
        let mut words = match shapes.get(self.below(shapes.len() + 1)) {
            Some(&shape) => isa::varied(isa, row, shape, &mut self.0),
            None => isa::example(isa, row),
        };
        let Some(inst) = isa::decode(isa, &words).ok().filter(|_| !self.one_in(4)) else {
            return words;
        };
        inst.for_each_register(WaveSize::Wave64, |registers, usage| match (registers, usage) {
            (_, Usage::Read) | (Registers::Scc, _) => {}
            (Registers::Vector { first, count }, _) => {
                let data = first.index() + self.below(count.into());
                words.extend([STORE[0], STORE[1] | (data as u32 & 0xff) << 8]);
            }
            (Registers::Scalar { first, .. }, _) => {
                words.extend([STORE[0], u32::from(first.0) << 24])
            }
        });
        words
    }
}

/// Each instruction with its place. A word that does not decode counts as one.
fn sweep(isa: Isa, code: &[u32]) -> impl Iterator<Item = (usize, Option<Instruction>)> {
    let read = move |at: usize| (at < code.len()).then(|| (at, isa::decode(isa, &code[at..]).ok()));
    std::iter::successors(read(0), move |(at, inst)| read(at + inst.map_or(1, |it| it.words())))
}

pub fn listing(isa: Isa, wave: WaveSize, code: &[u32]) -> String {
    let decoded = sweep(isa, code).filter_map(|(at, inst)| Some((at, inst?)));
    isa::listing(code, &decoded.collect::<Vec<_>>(), wave)
}

/// Replaces some words, and keeps the branches around them aimed where they were.
fn splice(isa: Isa, code: &mut Vec<u32>, old: Range<usize>, new: &[u32]) {
    let (start, end) = (old.start as i32, old.end as i32);
    let moved =
        |at: i32| if at < end { at.min(start) } else { at - end + start + new.len() as i32 };
    let branches = sweep(isa, code).filter_map(|(at, inst)| Some((at, inst?.branch_offset()?)));
    for (at, distance) in branches.collect::<Vec<_>>() {
        let immediate = moved(at as i32 + distance) - moved(at as i32) - 1;
        code[at] = code[at] & !0xffff | immediate as u32 & 0xffff;
    }
    code.splice(old, new.iter().copied());
}
