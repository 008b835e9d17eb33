//! Executes a few RDNA2 instructions straight from their text, as one wave of the hardware would.

use std::collections::HashMap;

/// Each thread may store this many words.
pub const SLOTS: usize = 16;

/// A wave32 program writes `b32` and `exec_lo` where a wave64 one has `b64` and `exec`. Here a
/// register is just its name, and holds a whole mask.
pub struct Wave<'a> {
    lanes: usize,
    exec: &'a str,
    vcc: &'a str,
    scalars: HashMap<&'a str, u64>,
    vectors: HashMap<&'a str, [u32; 64]>,
    scc: bool,
    memory: Vec<u32>,
}

impl<'a> Wave<'a> {
    pub fn new(lanes: usize, threads: usize) -> Self {
        let (exec, vcc) = if lanes == 64 { ("exec", "vcc") } else { ("exec_lo", "vcc_lo") };
        let ids = std::array::from_fn(|lane| if lane < threads { lane as u32 } else { 0 });
        Self {
            lanes,
            exec,
            vcc,
            scalars: [(exec, u64::MAX >> (64 - threads))].into(),
            vectors: [("v0", ids)].into(),
            scc: false,
            memory: vec![0; 64 * SLOTS],
        }
    }

    /// What the program stores, unless it takes too long.
    pub fn run(mut self, lines: &'a [String], user_data: &[(&'a str, u32)]) -> Option<Vec<u32>> {
        self.scalars.extend(user_data.iter().map(|&(name, value)| (name, value.into())));
        let mut next = 0;
        for _ in 0..5000 {
            let (mnemonic, operands) = lines[next].split_once(' ').unwrap_or((&lines[next], ""));
            let operands: Vec<_> = operands.split(", ").collect();
            next += 1;
            let jumps = match mnemonic {
                "s_endpgm" => return Some(self.memory),
                "s_branch" => true,
                "s_cbranch_scc0" => !self.scc,
                "s_cbranch_scc1" => self.scc,
                "s_cbranch_vccz" => self.scalar(self.vcc) == 0,
                "s_cbranch_vccnz" => self.scalar(self.vcc) != 0,
                "s_cbranch_execz" => self.scalar(self.exec) == 0,
                "s_cbranch_execnz" => self.scalar(self.exec) != 0,
                _ => {
                    self.execute(mnemonic, &operands);
                    false
                }
            };
            if jumps {
                let is_target = |line: &String| line.strip_suffix(':') == Some(operands[0]);
                next = lines.iter().position(is_target).unwrap();
            }
        }
        None
    }

    fn all(&self) -> u64 {
        u64::MAX >> (64 - self.lanes)
    }

    fn scalar(&self, operand: &str) -> u64 {
        let constant = operand.parse::<i64>().map(|value| value as u64 & self.all());
        constant.unwrap_or_else(|_| self.scalars.get(operand).copied().unwrap_or(0))
    }

    fn lane(&self, operand: &str, lane: usize) -> u32 {
        self.vectors.get(operand).map_or_else(|| self.scalar(operand) as u32, |all| all[lane])
    }

    fn active(&self) -> impl Iterator<Item = usize> + use<> {
        let exec = self.scalar(self.exec);
        (0..self.lanes).filter(move |lane| exec >> lane & 1 == 1)
    }

    fn set_with_scc(&mut self, register: &'a str, value: u64) {
        self.scalars.insert(register, value & self.all());
        self.scc = value & self.all() != 0;
    }

    fn execute(&mut self, mnemonic: &str, operands: &[&'a str]) {
        let name = mnemonic.rsplit_once('_').map_or(mnemonic, |(name, _)| name);
        let [dst, x, y, z] = [0, 1, 2, 3].map(|at| operands.get(at).copied().unwrap_or("0"));
        let (a, b, exec) = (self.scalar(x), self.scalar(y), self.scalar(self.exec));
        match name {
            _ if mnemonic.ends_with(':') => {}
            "s_mov" => _ = self.scalars.insert(dst, a),
            "s_cselect" => _ = self.scalars.insert(dst, if self.scc { a } else { b }),
            "s_and" => self.set_with_scc(dst, a & b),
            "s_or" => self.set_with_scc(dst, a | b),
            "s_xor" => self.set_with_scc(dst, a ^ b),
            "s_andn2" => self.set_with_scc(dst, a & !b),
            "s_orn2" => self.set_with_scc(dst, a | !b),
            "s_not" => self.set_with_scc(dst, !a),
            "s_bcnt1_i32" => self.set_with_scc(dst, a.count_ones().into()),
            "s_add" => {
                let sum;
                (sum, self.scc) = (a as u32).overflowing_add(b as u32);
                self.scalars.insert(dst, sum.into());
            }
            "s_and_saveexec" | "s_or_saveexec" => {
                self.scalars.insert(dst, exec);
                self.set_with_scc(
                    self.exec,
                    if name == "s_or_saveexec" { a | exec } else { a & exec },
                );
            }
            "s_cmp_lt" => self.scc = self.scalar(dst) < a,
            "s_cmp_lg" => self.scc = self.scalar(dst) != a,
            "v_readfirstlane" => {
                self.scalars.insert(dst, self.lane(x, self.active().next().unwrap_or(0)).into());
            }
            "v_readlane" => _ = self.scalars.insert(dst, self.lane(x, b as usize).into()),
            "v_writelane" => self.vectors.entry(dst).or_insert([0; 64])[b as usize] = a as u32,
            "v_cmp_lt" | "v_cmp_eq" | "v_cmpx_lt" => {
                let (dst, x, y) =
                    if name == "v_cmpx_lt" { (self.exec, dst, x) } else { (dst, x, y) };
                let holds = |&lane: &usize| match name {
                    "v_cmp_eq" => self.lane(x, lane) == self.lane(y, lane),
                    _ => self.lane(x, lane) < self.lane(y, lane),
                };
                self.scalars.insert(dst, self.active().filter(holds).map(|lane| 1 << lane).sum());
            }
            "buffer_store" => {
                let slot = z.rsplit_once(':').unwrap().1.parse::<usize>().unwrap() / 4;
                for lane in self.active() {
                    let index = self.lane(x, lane) as usize;
                    self.memory[index * SLOTS + slot] = self.lane(dst, lane);
                }
            }
            _ => {
                for lane in self.active() {
                    let [a, b, c] = [x, y, z].map(|operand| self.lane(operand, lane));
                    self.vectors.entry(dst).or_insert([0; 64])[lane] = match name {
                        "v_mov" => a,
                        "v_and" => a & b,
                        "v_xor" => a ^ b,
                        "v_add_nc" => a.wrapping_add(b),
                        "v_xad" => (a ^ b).wrapping_add(c),
                        "v_bfe" => a >> b & ((1 << c) - 1),
                        "v_cndmask" => [a, b][(self.scalar(z) >> lane & 1) as usize],
                        _ => panic!("`{mnemonic}` is not among the few"),
                    };
                }
            }
        }
    }
}
