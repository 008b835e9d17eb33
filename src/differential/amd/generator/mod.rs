//! Writes random compute programs.
//!
//! They are mostly sound. The model finds the few lines that race or depend on an open value, and
//! those are then taken out.
//!
//! | registers | hold |
//! | --- | --- |
//! | `s[0:3]`, `v30` | the V# of the records, and the index of the thread's own |
//! | `s[4:5]` | the address of the table |
//! | `s6`, `s7`, `s8` | two random words, and the group's id |
//! | `s10` to `s13`, `v1` to `v8` | what the program computes; floats are mostly from `v5` on |
//! | `s[14:15]` | EXEC at entry |
//! | `s16` to `s35`, `s40` and `v16` on | two masks and a count for each depth of nesting |
//! | `s46` | how many stray jumps were made |
//! | `s48` on, `v10` to `v14` | what one statement needs |
//! | `v31` | the address of the thread's 16 bytes of LDS |

mod alu;
mod flow;
mod lanes;
mod memory;

use super::{Kind, Program, Style};
use crate::Isa;
use crate::front::amd::reference::operands::Dice;

struct Generator {
    dice: Dice,
    kind: Kind,
    lines: Vec<String>,
    labels: u32,
    /// How many more statements to write.
    budget: i32,
    depth: u32,
    /// How many of the enclosing constructs switch lanes off.
    divergence: u32,
    /// The last of each, which a chain that folds would use again.
    last_vector: u32,
    last_scalar: u32,
    last_constant: i32,
}

pub fn program(seed: u64) -> Program {
    let mut dice = Dice::seeded(seed);
    let waves = [(Isa::Gcn2, 64), (Isa::Gcn2Neo, 64), (Isa::Rdna2, 64), (Isa::Rdna2, 32)];
    let (isa, lanes) = waves[seed as usize % waves.len()];
    let kind = Kind {
        isa,
        lanes,
        style: dice.pick(&[Style::Compiled, Style::Stray, Style::Stray, Style::CrossLane]),
        threads: dice.pick(&[1, 5, 13, 27, 32, 37, lanes, lanes, lanes + 6, 2 * lanes + 3]),
        groups: dice.pick(&[1, 1, 1, 1, 1, 2]),
        has_lds: dice.one_in(3),
        float_mode: dice.pick(&[0xc0, 0xc0, 0xc0, 0xf0, 0]),
        ieee_mode: dice.one_in(6),
        dx10_clamp: !dice.one_in(6),
        data_seed: dice.word().into(),
    };
    let mut g = Generator {
        budget: 4 + dice.below(24) as i32,
        dice,
        kind,
        lines: Vec::new(),
        labels: 0,
        depth: 0,
        divergence: 0,
        last_vector: 1,
        last_scalar: 10,
        last_constant: 8,
    };
    g.begin();
    while g.budget > 0 {
        g.statement();
    }
    g.end();
    if kind.style == Style::Stray && g.dice.one_in(2) {
        g.mutate();
    }
    Program { kind, lines: g.lines }
}

impl Generator {
    /// `#` stands for the width of a mask.
    fn emit(&mut self, text: impl AsRef<str>) {
        let width = if self.kind.lanes == 64 { "64" } else { "32" };
        self.lines.extend(text.as_ref().split(';').map(|line| line.trim().replace('#', width)));
    }

    fn is_rdna(&self) -> bool {
        self.kind.isa == Isa::Rdna2
    }

    /// Whether to write what no compiler would.
    fn is_stray(&self) -> bool {
        self.kind.style != Style::Compiled
    }

    fn begin(&mut self) {
        self.emit(format!("s_mov_b# s14, exec; s_mul_i32 s48, s8, {}", self.kind.threads));
        self.emit("s_add_u32 s48, s48, 1; v_mad_u32_u24 v30, v0, 1, s48; s_mov_b32 m0, -1");
        self.emit("buffer_load_dwordx4 v1, v30, s0, 0 idxen:1");
        self.emit("buffer_load_dwordx4 v5, v30, s0, 0 idxen:1 offset:16");
        self.emit("s_mov_b64 s10, s6; s_xor_b32 s12, s7, s8; s_brev_b32 s13, s6");
        if self.kind.has_lds {
            self.emit("v_lshlrev_b32 v31, 4, v0; ds_write_b128 v0, v31, v1, v0; s_barrier");
        }
    }

    fn end(&mut self) {
        if self.is_stray() && self.dice.one_in(2) {
            self.emit("s_mov_b# exec, s14");
        }
        self.emit("buffer_store_dwordx4 v1, v30, s0, 0 idxen:1");
        self.emit("buffer_store_dwordx4 v5, v30, s0, 0 idxen:1 offset:16; s_endpgm");
    }

    fn statement(&mut self) {
        self.budget -= 1;
        // A scalar that changes under a mask shows whether any lane was on.
        let may_change_scalars = self.divergence == 0 || self.is_stray() && self.dice.one_in(4);
        match self.dice.below(32) {
            0..6 if self.may_nest() => self.construct(),
            6..9 => self.memory_access(),
            9..13 if self.kind.has_lds => self.lds_access(),
            13..15 => self.select(),
            15..18 if may_change_scalars => self.scalar_chain(),
            18..20 if self.is_stray() => self.stray(),
            20..26 if self.kind.style == Style::CrossLane => self.cross_lane(),
            26 => self.float_chain(),
            27 | 28 => self.integer_chain(),
            _ => self.any_vector_alu(),
        }
    }
}
