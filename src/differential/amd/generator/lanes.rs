//! Instructions through which lanes read each other, and the other extensions of an operand.

use super::Generator;
use crate::Isa;

impl Generator {
    pub(super) fn cross_lane(&mut self) {
        let [dst, a, b] = [(); 3].map(|()| self.vector());
        let (number, other, word) = (self.scalar(), self.scalar(), self.dice.word());
        let (is_rdna, is_extended) = (self.is_rdna(), self.kind.isa != Isa::Gcn2);
        let lane = (word % self.kind.lanes).to_string();
        let text = match self.dice.below(16) {
            0 => format!("v_readlane_b32 {number}, {a}, {}", self.dice.pick(&[&lane, &other])),
            1 => format!("v_readfirstlane_b32 {number}, {a}; v_xor_b32 {dst}, {number}, {dst}"),
            2 => format!("v_writelane_b32 {dst}, {number}, {lane}"),
            3 => {
                self.compare("s62");
                let [low, high] = self.dice.pick(&[["s62", "s63"], ["-1", "-1"]]);
                format!(
                    "v_mbcnt_lo_u32_b32 {dst}, {low}, {a}; v_mbcnt_hi_u32_b32 {dst}, {high}, {dst}"
                )
            }
            4 => return self.compare("s12"),
            5 => format!("v_cndmask_b32 {dst}, {a}, {b}, s12"),
            6 | 7 if self.may_nest() => return self.more_lanes(),
            8 if is_rdna => {
                let direction = self.dice.pick(&["permute", "bpermute"]);
                format!("ds_{direction}_b32 {dst}, {a}, {b}, v0 offset:{}", word % 8 * 4)
            }
            9 if is_rdna => {
                let across = self.dice.pick(&["", "x"]);
                format!(
                    "v_permlane{across}16_b32 {dst}, {a}, {number}, {other} neg:0 op_sel:{}",
                    word % 4
                )
            }
            10 if is_rdna => {
                format!("{} dpp8:{} fi:{}", self.short_instruction(), word >> 8, word % 2)
            }
            11..14 if is_extended => format!("{} dpp:{}", self.short_instruction(), self.dpp()),
            _ => format!("ds_swizzle_b32 {dst}, {a}, v0, v0 offset:{}", word >> 16),
        };
        self.emit(text);
    }

    /// The second word, less its low byte.
    fn dpp(&mut self) -> u32 {
        let (selects, count) = (self.dice.below(256), 1 + self.dice.below(15));
        let own = match self.is_rdna() {
            true => self.dice.pick(&[0x150 + count, 0x160 + count]),
            false => self.dice.pick(&[0x130, 0x134, 0x138, 0x13c, 0x142, 0x143]),
        };
        let mirror = 0x140 + count % 2;
        let control =
            self.dice.pick(&[selects, 0x100 + count, 0x110 + count, 0x120 + count, mirror, own]);
        let masks = if self.dice.one_in(2) { 0xff } else { self.dice.below(256) };
        let rules = self.dice.word() & if self.is_rdna() { 3 } else { 2 };
        control | rules << 10 | masks << 16
    }

    /// Switches on the whole wave, or the whole of each quad.
    fn more_lanes(&mut self) {
        let saved = self.mask(0);
        let text = match self.dice.one_in(2) {
            true => format!("s_or_saveexec_b# {saved}, -1"),
            false => format!("s_mov_b# {saved}, exec; s_wqm_b# exec, exec"),
        };
        self.emit(text);
        self.body(false);
        self.emit(format!("s_mov_b# exec, {saved}"));
    }

    /// An instruction on parts of its registers, or a move between registers that M0 picks.
    pub(super) fn indirect_operands(&mut self) {
        if self.kind.isa == Isa::Gcn2 || self.dice.one_in(3) {
            let (index, kind) = (self.scalar(), self.dice.pick(&["s", "d", "sd"]));
            let (dst, a) = (self.vectors(4), self.vectors(4));
            return self.emit(format!(
                "s_and_b32 m0, {index}, 3; v_movrel{kind}_b32 {dst}, {a}; s_mov_b32 m0, -1"
            ));
        }
        let text = self.short_instruction();
        let [dst, a, b] = [(); 3].map(|()| self.dice.below(7));
        let (unused, signs) = (self.dice.below(3), self.dice.word() & 0x8_0800);
        self.emit(format!("{text} sdwa:{}", dst | unused << 3 | a << 8 | b << 16 | signs));
    }
}
