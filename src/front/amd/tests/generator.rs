//! Writes programs in the shapes that LLVM and ACO give, and spoils them if asked to.

use super::wave::SLOTS;

const MAX_DEPTH: usize = 4;

pub struct Generator<'a> {
    choices: std::slice::Iter<'a, u8>,
    is_wave64: bool,
    /// Whether to write what no compiler would: stray masks, jumps and scalars.
    wild: bool,
    lines: Vec<String>,
    /// Keeps the labels of programs that are assembled together apart.
    name: usize,
    labels: Vec<String>,
    depth: usize,
}

impl<'a> Generator<'a> {
    /// The program reads s4 and s5, and stores through s[0:3].
    pub fn program(name: usize, choices: &'a [u8], is_wave64: bool, wild: bool) -> Vec<String> {
        let (lines, labels) = (Vec::new(), Vec::new());
        let mut g =
            Self { choices: choices.iter(), is_wave64, wild, lines, name, labels, depth: 0 };
        g.emit(
            "v_xad_u32 v1, s4, v0, v0; v_bfe_u32 v2, v1, 2, 4; v_mov_b32 v3, s5; v_mov_b32 v4, 1",
        );
        g.emit("s_mov_b32 s6, s4; s_mov_b32 s7, s5");
        while g.choices.len() > 0 {
            g.statement();
        }
        (1..=4).for_each(|slot| g.store(&format!("v{slot}"), slot));
        g.emit("s_endpgm");
        g.lines
    }

    fn choose(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().copied().unwrap_or(0)) % count
    }

    fn pick(&mut self, options: &[&str]) -> String {
        options[self.choose(options.len())].into()
    }

    /// `#` stands for the width of a mask.
    fn emit(&mut self, text: &str) {
        let text = match self.is_wave64 {
            true => text.replace('#', "64").replace("EXEC", "exec").replace("VCC", "vcc"),
            false => text.replace('#', "32").replace("EXEC", "exec_lo").replace("VCC", "vcc_lo"),
        };
        self.lines.extend(text.split("; ").map(String::from));
    }

    fn label(&mut self) -> String {
        self.labels.push(format!("l{}x{}", self.name, self.labels.len()));
        self.labels[self.labels.len() - 1].clone()
    }

    /// Each depth has two mask registers of its own.
    fn mask(&self, depth: usize, which: usize) -> String {
        let first = 16 + 4 * depth + 2 * which;
        if self.is_wave64 { format!("s[{first}:{}]", first + 1) } else { format!("s{first}") }
    }

    fn any_mask(&mut self) -> String {
        let (depth, which) = (self.choose(self.depth + 1), self.choose(2));
        let saved = self.mask(depth, which);
        self.pick(&[&saved, &saved, "VCC", "EXEC"])
    }

    fn vector(&mut self) -> String {
        self.pick(&["v1", "v2", "v3", "v4"])
    }

    fn store(&mut self, value: &str, slot: usize) {
        self.emit(&format!("buffer_store_dword {value}, v0, s[0:3], 0 idxen offset:{}", 4 * slot));
    }

    /// A test that may hold in no lane, some or all.
    fn compare(&mut self, dst: &str) {
        let (value, bit, bound) = (self.vector(), self.choose(4), self.choose(9));
        self.emit(&format!("v_bfe_u32 v5, {value}, {bit}, 3; v_cmp_lt_u32 {dst}, v5, {bound}"));
    }

    fn body(&mut self) {
        self.depth += 1;
        (0..=self.choose(3)).for_each(|_| self.statement());
        self.depth -= 1;
    }

    fn statement(&mut self) {
        let (dst, source) = (self.vector(), self.vector());
        match self.choose(if self.wild { 16 } else { 13 }) {
            0 | 1 if self.depth < MAX_DEPTH => self.divergent_if(),
            2 if self.depth < MAX_DEPTH => self.uniform_if(),
            3 if self.depth < MAX_DEPTH => self.divergent_loop(),
            4 if self.depth < MAX_DEPTH => self.uniform_loop(),
            5 => self.waterfall(),
            6 => {
                self.compare("VCC");
                self.emit(&format!("v_cndmask_b32 {dst}, 7, {source}, VCC"));
            }
            7 => {
                let slot = 5 + self.choose(SLOTS - 5);
                self.store(&source, slot);
            }
            13.. => self.spoil(),
            _ => {
                let (other, term) = (self.vector(), self.pick(&["3", "s6", "s7", "v0"]));
                self.emit(&format!("v_xad_u32 {dst}, {term}, {source}, {other}"));
            }
        }
    }

    fn divergent_if(&mut self) {
        let (saved, other, end) = (self.mask(self.depth, 0), self.label(), self.label());
        let form = self.choose(3);
        self.compare("VCC");
        self.emit(&format!("s_and_saveexec_b# {saved}, VCC"));
        if form == 1 {
            self.emit(&format!("s_xor_b# {saved}, EXEC, {saved}"));
        }
        self.emit(&format!("s_cbranch_execz {other}"));
        self.body();
        self.emit(&format!("{other}:"));
        match form {
            0 => {}
            1 => self
                .emit(&format!("s_or_saveexec_b# {saved}, {saved}; s_xor_b# EXEC, EXEC, {saved}")),
            _ => self.emit(&format!("s_andn2_b# EXEC, {saved}, EXEC")),
        }
        if form != 0 {
            self.emit(&format!("s_cbranch_execz {end}"));
            self.body();
        }
        self.emit(&format!("{end}:; s_or_b# EXEC, EXEC, {saved}"));
    }

    fn uniform_if(&mut self) {
        let (end, bit, form) = (self.label(), 1 << self.choose(4), self.choose(2));
        self.emit(&format!("s_and_b32 s8, s6, {bit}"));
        if form == 0 {
            self.emit(&format!("s_cbranch_scc0 {end}"));
        } else {
            self.emit(&format!(
                "s_cselect_b# VCC, -1, 0; s_and_b# VCC, EXEC, VCC; s_cbranch_vccz {end}"
            ));
        }
        self.body();
        self.emit(&format!("{end}:"));
    }

    fn divergent_loop(&mut self) {
        let (saved, start, end) = (self.mask(self.depth, 0), self.label(), self.label());
        let (count, seed) = (format!("v{}", 8 + self.depth), self.vector());
        let test = format!("v_add_nc_u32 {count}, 1, {count}; v_cmp_lt_u32 VCC, 2, {count}");
        self.emit(&format!("v_and_b32 {count}, 3, {seed}"));
        if self.choose(2) == 0 {
            self.emit(&format!("s_mov_b# {saved}, 0; {start}:"));
            self.body();
            self.emit(&format!(
                "{test}; s_or_b# {saved}, VCC, {saved}; s_andn2_b# EXEC, EXEC, {saved}"
            ));
            self.emit(&format!("s_cbranch_execnz {start}; {end}:; s_or_b# EXEC, EXEC, {saved}"));
        } else {
            self.emit(&format!("s_mov_b# {saved}, EXEC; {start}:; {test}"));
            self.emit(&format!("s_andn2_b# EXEC, EXEC, VCC; s_cbranch_scc0 {end}"));
            self.body();
            self.emit(&format!("s_branch {start}; {end}:; s_mov_b# EXEC, {saved}"));
        }
    }

    fn uniform_loop(&mut self) {
        let (count, start) = (format!("s{}", 40 + self.depth), self.label());
        self.emit(&format!("s_and_b32 {count}, s7, 3; {start}:"));
        self.body();
        self.emit(&format!(
            "s_add_u32 {count}, {count}, 1; s_cmp_lt_u32 {count}, 3; s_cbranch_scc1 {start}"
        ));
    }

    fn waterfall(&mut self) {
        let [saved, left] = [0, 1].map(|which| self.mask(self.depth, which));
        let (start, index, dst) = (self.label(), self.vector(), self.vector());
        self.emit(&format!("v_and_b32 v6, 3, {index}; s_mov_b# {saved}, EXEC; {start}:"));
        self.emit(&format!(
            "v_readfirstlane_b32 s9, v6; v_cmp_eq_u32 VCC, s9, v6; s_and_saveexec_b# {left}, VCC"
        ));
        self.emit(&format!("v_xad_u32 {dst}, s9, {dst}, 5; s_xor_b# EXEC, EXEC, {left}"));
        self.emit(&format!("s_cbranch_execnz {start}; s_mov_b# EXEC, {saved}"));
    }

    fn spoil(&mut self) {
        let [dst, a, b] = [(); 3].map(|()| self.any_mask());
        let (vector, number) = (self.vector(), self.pick(&["s6", "s7"]));
        // A lane that holds no thread has no place to store to.
        let is_exec = dst == "EXEC";
        let text = match self.choose(12) {
            0 if !is_exec => format!("s_mov_b# {dst}, {}", self.pick(&[&a, "0", "-1", "21"])),
            1 if !is_exec => format!("s_{}_b# {dst}, {a}, {b}", self.pick(&["or", "xor", "orn2"])),
            2 if !is_exec => format!("s_cselect_b# {dst}, {a}, {b}"),
            3 => format!("s_{}_b# {dst}, {dst}, {a}", self.pick(&["and", "andn2"])),
            4 => format!("s_bcnt1_i32_b# {number}, {a}"),
            5 => format!("v_readfirstlane_b32 {number}, {vector}"),
            6 => format!("v_cndmask_b32 {vector}, 9, {vector}, {a}"),
            7 => format!("v_writelane_b32 v7, {number}, {}", self.choose(3)),
            8 => {
                format!("v_readlane_b32 {number}, {}, {}", self.pick(&["v7", "v1"]), self.choose(3))
            }
            9 | 10 if !self.labels.is_empty() => {
                let test = self.pick(&["scc0", "scc1", "vccz", "vccnz", "execz", "execnz"]);
                let target = self.choose(self.labels.len());
                let (end, target) = (self.label(), &self.labels[target]);
                format!(
                    "s_add_u32 s10, s10, 1; s_cmp_lt_u32 s10, 4; s_cbranch_scc0 {end}; s_cmp_lg_u# {a}, 0; s_cbranch_{test} {target}; {end}:"
                )
            }
            _ => format!("s_add_u32 {number}, {number}, 5"),
        };
        self.emit(&text);
    }
}
