//! What the manual says that the steps do, in plain Rust and apart from the lifter.

use super::step::{Assembler, Below, Dpp, EXCHANGE, Fetch, PADDING, Slot, Step, Vgpr};
use super::{Kernel, Registers};
use crate::Isa;

#[derive(Clone)]
struct Wave {
    index: usize,
    lanes: usize,
    has_ended: bool,
    exec: u64,
    v: [[u32; 64]; 4],
    s: [u32; 4],
}

struct Group {
    kernel: Kernel,
    lds: Vec<u32>,
}

/// A request that expects what the model gives, from registers that `seed` fills.
pub fn request(kernel: Kernel, steps: &[Step], seed: u64) -> serde_json::Value {
    let input = |thread: u32| {
        [0, 1, 2, 3]
            .map(|at| twox_hash::XxHash3_64::oneshot_with_seed(seed, &[thread as u8, at]) as u32)
    };
    let lanes = kernel.lanes as usize;
    let mut waves = Vec::new();
    for (index, threads) in kernel.each_thread(input).chunks(lanes).enumerate() {
        let v = std::array::from_fn(|at| {
            std::array::from_fn(|lane| threads.get(lane).map_or(0, |registers| registers[at]))
        });
        let exec = u64::MAX >> (64 - threads.len());
        waves.push(Wave { index, lanes, has_ended: false, exec, v, s: [5, 0, 43, 0] });
    }
    Group { kernel, lds: vec![0; 2 * EXCHANGE] }.run(&mut waves, steps);
    let output = |thread: u32| -> Registers {
        waves[thread as usize / lanes].v.map(|register| register[thread as usize % lanes])
    };
    kernel.expecting(&Assembler::program(steps, kernel.threads), input, output)
}

impl Group {
    /// The steps that all waves come to, unless they have ended.
    fn run(&mut self, waves: &mut [Wave], steps: &[Step]) {
        for step in steps {
            if let Step::Repeat(count, body) = step {
                (0..*count).for_each(|_| self.run(waves, body));
                continue;
            }
            for wave in waves.iter_mut().filter(|wave| !wave.has_ended) {
                self.step(wave, step);
            }
            let &Step::Exchange(dst, _, distance) = step else { continue };
            for wave in waves.iter_mut().filter(|wave| !wave.has_ended) {
                wave.write(dst, |wave, lane| {
                    let other = wave.thread(lane) + distance;
                    (other < self.kernel.threads as usize).then(|| self.lds[EXCHANGE + other])
                });
            }
        }
    }

    fn under(&mut self, wave: &mut Wave, exec: u64, steps: &[Step]) {
        let outer = std::mem::replace(&mut wave.exec, exec);
        self.run(std::slice::from_mut(wave), steps);
        wave.exec = outer;
    }

    fn step(&mut self, wave: &mut Wave, step: &Step) {
        let (exec, mask) = (wave.exec, u64::from(wave.s[0]) | u64::from(wave.s[1]) << 32);
        let (v, active) = (wave.v, wave.active());
        let or_zero =
            |a: Vgpr, lane: usize| Some(if exec >> lane & 1 == 1 { v[a][lane] } else { 0 });
        let named = |at: Vgpr, lane: usize| lane / 32 * 32 + (v[at][lane] as usize + 12) / 4 % 32;
        let fetch = |a: Vgpr, from: Option<usize>, rules: Fetch| {
            let from = from.filter(|from| rules.inactive || exec >> from & 1 == 1);
            from.map(|from| v[a][from]).or(rules.bound_control.then_some(0))
        };
        match *step {
            Step::Mix(dst, a, b) => {
                wave.write(dst, |_, lane| {
                    Some((v[a][lane] % (1 << 24) * 5).wrapping_add(v[b][lane]))
                });
            }
            Step::XorScalar(dst, a) => wave.write(dst, |wave, lane| Some(v[dst][lane] ^ wave.s[a])),
            Step::ReadLane(dst, a, lane) => wave.s[dst] = v[a][wave.s[lane] as usize % wave.lanes],
            Step::ReadFirstLane(dst, a) => wave.s[dst] = v[a][*active.first().unwrap_or(&0)],
            Step::WriteLane(dst, a, lane) => wave.v[dst][lane % wave.lanes] = wave.s[a],
            Step::Ballot(test) => {
                let ballot = wave.test(test);
                wave.s[0] = ballot as u32;
                if wave.lanes == 64 {
                    wave.s[1] = (ballot >> 32) as u32;
                }
            }
            Step::CountBelow(dst) => wave.write(dst, |_, lane| {
                Some(v[dst][lane].wrapping_add((mask & ((1 << lane) - 1)).count_ones()))
            }),
            Step::SelectByMask(dst, a) => {
                wave.write(dst, |_, lane| (mask >> lane & 1 == 1).then_some(v[a][lane]));
            }
            Step::Swizzle(dst, a, pattern) => {
                wave.write(dst, |_, lane| {
                    or_zero(a, swizzle(self.kernel.isa, pattern.into(), lane))
                });
            }
            Step::Gather(dst, a, at) => wave.write(dst, |_, lane| or_zero(a, named(at, lane))),
            Step::Scatter(dst, a, at) => wave.write(dst, |_, lane| {
                let sender = active.iter().rfind(|&&sender| named(at, sender) == lane);
                Some(sender.map_or(0, |&sender| v[a][sender]))
            }),
            Step::Dpp(dst, a, control, [rows, banks], rules) => wave.write(dst, |_, lane| {
                let is_enabled = rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 1;
                let from = in_row(control, lane % 16).map(|from| lane / 16 * 16 + from);
                Some(fetch(a, from, rules).filter(|_| is_enabled)?.wrapping_add(v[dst][lane]))
            }),
            Step::Dpp8(dst, a, selects, inactive) => wave.write(dst, |_, lane| {
                let from = lane / 8 * 8 + (selects >> (lane % 8 * 3)) as usize % 8;
                fetch(a, Some(from), Fetch { inactive, bound_control: true })
            }),
            Step::Permlane(dst, a, selects, across, rules) => wave.write(dst, |_, lane| {
                let row = (lane / 16) ^ usize::from(across);
                fetch(a, Some(row * 16 + (selects >> (lane % 16 * 4)) as usize % 16), rules)
            }),
            Step::Read(dst, slot) => {
                wave.write(dst, |wave, lane| Some(self.lds[wave.word(slot, lane)]))
            }
            Step::Write(slot, a) | Step::Add(slot, a) => {
                for lane in active {
                    let word = &mut self.lds[wave.word(slot, lane)];
                    let kept = if matches!(step, Step::Add(..)) { *word } else { 0 };
                    *word = kept.wrapping_add(v[a][lane]);
                }
            }
            Step::Exchange(_, a, _) => {
                active
                    .into_iter()
                    .for_each(|lane| self.lds[EXCHANGE + wave.thread(lane)] = v[a][lane]);
            }
            Step::If(test, true, _) | Step::IfAny(test, _) if wave.test(test) == 0 => {}
            Step::If(test, _, ref body) => self.under(wave, wave.test(test), body),
            Step::IfAny(_, ref body) => self.under(wave, exec, body),
            Step::While(count, ref body) => {
                for round in 0..4 {
                    let left = wave.ballot(|lane| v[count][lane] % 4 >= round);
                    if round == 0 || left != 0 {
                        self.under(wave, left, body);
                    }
                }
            }
            Step::Repeat(..) => unreachable!("`run` takes these"),
            Step::WholeWave(ref body) => self.under(wave, u64::MAX >> (64 - wave.lanes), body),
            Step::WholeQuads(ref body) => {
                let quads = active.iter().fold(0, |quads, lane| quads | 15 << (lane / 4 * 4));
                self.under(wave, quads, body);
            }
            Step::EndIfAny(test) => wave.has_ended = wave.test(test) != 0,
        }
    }
}

impl Wave {
    fn active(&self) -> Vec<usize> {
        (0..self.lanes).filter(|lane| self.exec >> lane & 1 == 1).collect()
    }

    fn thread(&self, lane: usize) -> usize {
        self.index * self.lanes + lane
    }

    fn word(&self, Slot(flip, offset): Slot, lane: usize) -> usize {
        self.thread(lane ^ flip) + self.index * PADDING + offset
    }

    fn ballot(&self, holds: impl Fn(usize) -> bool) -> u64 {
        self.active().into_iter().map(|lane| u64::from(holds(lane)) << lane).sum()
    }

    fn test(&self, Below(a, limit): Below) -> u64 {
        self.ballot(|lane| self.v[a][lane] % 256 < limit)
    }

    /// Writes the lanes of EXEC for which there is a result.
    fn write(&mut self, dst: Vgpr, result: impl Fn(&Self, usize) -> Option<u32>) {
        for lane in self.active() {
            self.v[dst][lane] = result(self, lane).unwrap_or(self.v[dst][lane]);
        }
    }
}

fn in_quad(selects: usize, lane: usize) -> usize {
    lane / 4 * 4 + (selects >> (lane % 4 * 2)) % 4
}

fn in_row(control: Dpp, lane: usize) -> Option<usize> {
    match control {
        Dpp::Quad(selects) => Some(in_quad(selects.into(), lane)),
        Dpp::ShiftLeft(count) => Some(lane + count).filter(|&from| from < 16),
        Dpp::ShiftRight(count) => lane.checked_sub(count),
        Dpp::Rotate(count) => Some((lane + 16 - count) % 16),
        Dpp::Mirror => Some(15 - lane),
        Dpp::HalfMirror => Some(lane / 8 * 8 + 7 - lane % 8),
        Dpp::Share(from) => Some(from),
        Dpp::Xor(mask) => Some(lane ^ mask),
    }
}

fn swizzle(isa: Isa, pattern: usize, lane: usize) -> usize {
    let (half, at, mask, middle) = (lane / 32 * 32, lane % 32, pattern % 32, pattern / 32 % 32);
    half + match (pattern, isa) {
        (0xe000.., Isa::Rdna2) => {
            usize::from((at as u8).reverse_bits() >> 3 >> mask.count_ones()) | at & mask
        }
        (0xc000.., Isa::Rdna2) => {
            let step = if pattern & 0x400 == 0 { middle } else { 32 - middle };
            at & mask | ((at + step) % 32) & !mask
        }
        (0x8000.., _) => in_quad(pattern, at),
        _ => (at & mask | middle) ^ (pattern >> 10),
    }
}
