//! Branches and loops in the shapes that LLVM and ACO give, and what spoils those shapes.

use super::Generator;

const MAX_DEPTH: u32 = 4;

impl Generator {
    pub(super) fn may_nest(&self) -> bool {
        self.depth < MAX_DEPTH
    }

    pub(super) fn label(&mut self) -> String {
        self.labels += 1;
        format!("label{}", self.labels)
    }

    /// One of the two that belong to this depth.
    pub(super) fn mask(&self, which: u32) -> String {
        format!("s{}", 16 + 4 * self.depth + 2 * which)
    }

    pub(super) fn any_mask(&mut self) -> String {
        let saved = format!("s{}", 16 + 2 * self.dice.below(2 * self.depth + 2));
        self.dice.pick(&[&saved, &saved, "vcc", "exec"]).into()
    }

    pub(super) fn body(&mut self, is_divergent: bool) {
        self.depth += 1;
        self.divergence += u32::from(is_divergent);
        (0..=self.dice.below(3)).for_each(|_| self.statement());
        self.divergence -= u32::from(is_divergent);
        self.depth -= 1;
    }

    pub(super) fn construct(&mut self) {
        match self.dice.below(12) {
            0..4 => self.divergent_if(),
            4 | 5 => self.uniform_if(),
            6..9 => self.divergent_loop(),
            9 | 10 => self.uniform_loop(),
            _ => self.waterfall(|g| {
                let dst = g.vector();
                g.emit(format!("s_mul_i32 s48, s49, s6; v_xor_b32 {dst}, s48, {dst}"));
                if g.dice.one_in(2) {
                    g.body(true);
                }
            }),
        }
    }

    /// A branch round code that no lane runs, which compilers leave out if the code is short.
    fn skip_if_empty(&mut self, label: &str) {
        if !self.dice.one_in(4) {
            self.emit(format!("s_cbranch_execz {label}"));
        }
    }

    fn divergent_if(&mut self) {
        let (saved, other, end) = (self.mask(0), self.label(), self.label());
        let form = self.dice.below(3);
        if self.dice.one_in(4) {
            let (value, bound) = (self.vector(), self.dice.below(9));
            let mask = if self.is_rdna() { "exec" } else { "vcc" };
            self.emit(format!("s_mov_b# {saved}, exec; v_and_b32 v10, 7, {value}"));
            self.emit(format!("v_cmpx_gt_u32 {mask}, {bound}, v10"));
        } else {
            self.compare("vcc");
            self.emit(format!("s_and_saveexec_b# {saved}, vcc"));
        }
        if form == 1 {
            self.emit(format!("s_xor_b# {saved}, exec, {saved}"));
        }
        self.skip_if_empty(&other);
        self.body(true);
        self.emit(format!("{other}:"));
        match form {
            0 => {}
            1 => self
                .emit(format!("s_or_saveexec_b# {saved}, {saved}; s_xor_b# exec, exec, {saved}")),
            _ => self.emit(format!("s_andn2_b# exec, {saved}, exec")),
        }
        if form != 0 {
            self.skip_if_empty(&end);
            self.body(true);
        }
        self.emit(format!("{end}:; s_or_b# exec, exec, {saved}"));
    }

    fn uniform_if(&mut self) {
        let (other, end, value) = (self.label(), self.label(), self.scalar());
        let (bit, is_vote) = (1 << self.dice.below(4), self.dice.one_in(2));
        self.emit(format!("s_and_b32 s48, {value}, {bit}"));
        self.emit(match is_vote {
            true => {
                format!("s_cselect_b# vcc, -1, 0; s_and_b# vcc, exec, vcc; s_cbranch_vccz {other}")
            }
            false => format!("s_cbranch_scc0 {other}"),
        });
        self.body(false);
        match self.dice.below(8) {
            0 if self.divergence == 0 => self.end(),
            1..4 => {
                self.emit(format!("s_branch {end}; {other}:"));
                self.body(false);
                return self.emit(format!("{end}:"));
            }
            _ => {}
        }
        self.emit(format!("{other}:; {end}:"));
    }

    fn divergent_loop(&mut self) {
        let (saved, start, end) = (self.mask(0), self.label(), self.label());
        let (count, seed) = (format!("v{}", 16 + self.depth), self.vector());
        let test = format!("v_mad_u32_u24 {count}, {count}, 1, 1; v_cmp_lt_u32 vcc, 2, {count}");
        self.emit(format!("v_and_b32 {count}, 3, {seed}"));
        if self.dice.one_in(2) {
            self.emit(format!("s_mov_b# {saved}, 0; {start}:"));
            self.body(true);
            self.emit(format!("{test}; s_or_b# {saved}, vcc, {saved}"));
            self.emit(format!("s_andn2_b# exec, exec, {saved}; s_cbranch_execnz {start}"));
            self.emit(format!("{end}:; s_or_b# exec, exec, {saved}"));
        } else {
            self.emit(format!("s_mov_b# {saved}, exec; {start}:; {test}"));
            self.emit(format!("s_andn2_b# exec, exec, vcc; s_cbranch_scc0 {end}"));
            self.body(true);
            if self.dice.one_in(3) {
                self.compare("vcc");
                self.emit(format!("s_andn2_b# exec, exec, vcc; s_cbranch_execz {end}"));
                self.body(true);
            }
            self.emit(format!("s_branch {start}; {end}:; s_mov_b# exec, {saved}"));
        }
    }

    fn uniform_loop(&mut self) {
        let (count, start, seed) = (format!("s{}", 40 + self.depth), self.label(), self.scalar());
        self.emit(format!("s_and_b32 {count}, {seed}, 3; {start}:"));
        self.body(false);
        self.emit(format!("s_add_u32 {count}, {count}, 1; s_cmp_lt_u32 {count}, 3"));
        self.emit(format!("s_cbranch_scc1 {start}"));
    }

    /// Runs `body` once for each number below 4 that a lane holds, with that number in `s49`.
    pub(super) fn waterfall(&mut self, body: impl FnOnce(&mut Self)) {
        let (saved, left, start, index) = (self.mask(0), self.mask(1), self.label(), self.vector());
        self.emit(format!("v_and_b32 v11, 3, {index}; s_mov_b# {saved}, exec; {start}:"));
        self.emit("v_readfirstlane_b32 s49, v11; v_cmp_eq_u32 vcc, s49, v11");
        self.emit(format!("s_and_saveexec_b# {left}, vcc"));
        body(self);
        self.emit(format!("s_xor_b# exec, exec, {left}; s_cbranch_execnz {start}"));
        self.emit(format!("s_mov_b# exec, {saved}"));
    }

    /// What may or may not let one lane observe another.
    pub(super) fn stray(&mut self) {
        let [dst, a, b] = [(); 3].map(|()| self.any_mask());
        let (vector, number, lane) = (self.vector(), self.scalar(), self.dice.below(3));
        let logic = self.dice.pick(&["and", "andn2", "or", "xor", "orn2", "nor", "nand", "xnor"]);
        let text = match self.dice.below(18) {
            0 => format!("s_mov_b# {dst}, {}", self.dice.pick(&[&a, "0", "-1", "21", "7", "s10"])),
            1 => format!("s_{logic}_b# {dst}, {a}, {b}"),
            2 => format!("s_{logic}_b# {dst}, {dst}, {a}"),
            3 => format!("s_{logic}_saveexec_b# {}, {a}", self.mask(1)),
            4 => format!("s_cselect_b# {dst}, {a}, {b}"),
            5 => format!("s_{}_b# {dst}, {a}", self.dice.pick(&["not", "wqm"])),
            6 => format!("s_mov_b32 s{}, {number}", self.dice.pick(&[17, 106, 107, 126])),
            7 => format!("s_bcnt1_i32_b# {number}, {a}"),
            8 => format!("v_readfirstlane_b32 {number}, {vector}"),
            9 => format!("v_cndmask_b32 {vector}, 9, {vector}, {a}"),
            10 => format!("s_cselect_b32 s48, 3, 5; v_xor_b32 {vector}, s48, {vector}"),
            11 => format!("v_writelane_b32 v14, {number}, {lane}"),
            12 => format!("v_readlane_b32 {number}, {}, {lane}", self.dice.pick(&["v14", "v1"])),
            13 => return self.compare(if dst == "exec" { "vcc" } else { &dst }),
            14 | 15 if self.labels > 0 => return self.stray_jump(&a),
            16 if self.may_nest() => return self.vote(),
            _ => format!("s_add_u32 {number}, {number}, 5"),
        };
        self.emit(text);
    }

    /// Drops, moves or alters a line that steers, so that a compiler's shape is just missed.
    pub(super) fn mutate(&mut self) {
        const CHANGES: [[&str; 2]; 10] = [
            ["execz", "vccz"],
            ["execnz", "vccnz"],
            ["execnz", "scc1"],
            ["scc0", "execz"],
            ["s_and_", "s_or_"],
            ["s_or_", "s_xor_"],
            ["s_xor_", "s_andn2_"],
            ["s_andn2_", "s_and_"],
            ["v_cmp_eq_", "v_cmp_le_"],
            [", exec", ", vcc"],
        ];
        let steers = |&at: &usize| ["exec", "vcc"].iter().any(|it| self.lines[at].contains(it));
        let places: Vec<_> = (0..self.lines.len() - 2).filter(steers).collect();
        let at = self.dice.pick(&places);
        let changes: Vec<_> = CHANGES.iter().filter(|it| self.lines[at].contains(it[0])).collect();
        match self.dice.below(4) {
            0 | 1 if !changes.is_empty() => {
                let [from, to] = self.dice.pick(&changes);
                self.lines[at] = self.lines[at].replace(from, to);
            }
            2 => _ = self.lines.remove(at),
            _ => self.lines.swap(at, at + 1),
        }
    }

    /// To any label so far, which often makes the flow irreducible. Only a few are taken.
    fn stray_jump(&mut self, mask: &str) {
        let test = self.dice.pick(&["scc0", "scc1", "vccz", "vccnz", "execz", "execnz"]);
        let (target, end) = (1 + self.dice.below(self.labels), self.label());
        self.emit(format!("s_add_u32 s46, s46, 1; s_cmp_lt_u32 s46, 4; s_cbranch_scc0 {end}"));
        self.emit(format!("s_and_b# s62, {mask}, {mask}; s_cbranch_{test} label{target}; {end}:"));
    }

    /// All lanes run something, or end, if any of them says so.
    fn vote(&mut self) {
        let end = self.label();
        self.compare("vcc");
        self.emit(format!("s_cbranch_vccz {end}"));
        if self.dice.one_in(3) {
            self.end()
        } else {
            self.body(false)
        }
        self.emit(format!("{end}:"));
    }
}
