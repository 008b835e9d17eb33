//! Assembles the generator's lines in process, since LLVM is too slow to start and has no Neo.
//!
//! A line is a label, or a mnemonic, its operands and any `field:number`s. An operand names only
//! its first register, and a memory instruction has all the operands of its encoding.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::ISAS;
use crate::Isa;
use crate::front::amd::isa::{Encoding, Op, Row, Trait, Type, Valu, rows};
use crate::front::amd::reference::case::{Case, EXEC, LITERAL, Modifiers, Places, VCC, VGPR};

pub const INLINE_FLOATS: [&str; 8] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"];
const NULL: u32 = 125;

static ROWS: LazyLock<FxHashMap<(Isa, &str), &Row>> = LazyLock::new(|| {
    ISAS.into_iter().flat_map(|isa| rows(isa).map(move |row| ((isa, row.mnemonic), row))).collect()
});

/// The code, and the word at which each line starts.
pub fn assemble(isa: Isa, lines: &[String]) -> (Vec<u32>, Vec<usize>) {
    let (mut code, mut starts) = (Vec::new(), Vec::new());
    let (mut labels, mut branches) = (FxHashMap::default(), Vec::new());
    for text in lines {
        starts.push(code.len());
        if let Some(label) = text.strip_suffix(':') {
            labels.insert(label, code.len());
            continue;
        }
        let line = Line::parse(isa, text);
        branches.extend(line.target.map(|label| (code.len(), label)));
        code.extend(line.encode());
    }
    for (at, label) in branches {
        code[at] |= labels[label].wrapping_sub(at + 1) as u32 & 0xffff;
    }
    (code, starts)
}

struct Line<'a> {
    isa: Isa,
    row: &'static Row,
    /// As the source fields number them.
    operands: Vec<u32>,
    /// The last operand that was a number.
    constant: u32,
    fields: Vec<(&'a str, u32)>,
    target: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn parse(isa: Isa, text: &'a str) -> Self {
        let mut words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let row = ROWS.get(&(isa, words.next().unwrap()));
        let row = row.unwrap_or_else(|| panic!("{isa} has no `{text}`"));
        let mut line =
            Self { isa, row, operands: Vec::new(), constant: 0, fields: Vec::new(), target: None };
        for word in words {
            match word.split_once(':') {
                Some((field, number)) => line.fields.push((field, number.parse().unwrap())),
                None if row.encoding == Encoding::Sopp => line.target = Some(word),
                None => line.add_operand(word),
            }
        }
        line
    }

    fn add_operand(&mut self, word: &str) {
        let code = match (word, word.split_at(1)) {
            ("vcc", _) => VCC,
            ("m0", _) => 124,
            ("null", _) => NULL,
            ("exec", _) => EXEC,
            ("vccz", _) => 251,
            ("execz", _) => 252,
            ("scc", _) => 253,
            (_, ("s", number)) => number.parse().unwrap(),
            (_, ("v", number)) => VGPR + number.parse::<u32>().unwrap(),
            _ if let Some(at) = INLINE_FLOATS.iter().position(|&it| it == word) => 240 + at as u32,
            _ => match word.parse::<i32>().unwrap() {
                number @ 0..=64 if self.row.encoding != Encoding::Sopk => 128 + number as u32,
                number @ -16..0 if self.row.encoding != Encoding::Sopk => {
                    192 + number.unsigned_abs()
                }
                number => {
                    self.constant = number as u32;
                    LITERAL
                }
            },
        };
        self.operands.push(code);
    }

    fn given(&self, name: &str) -> Option<u32> {
        self.fields.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    fn field(&self, name: &str) -> u32 {
        self.given(name).unwrap_or(0)
    }

    /// The low byte of an operand.
    fn byte(&self, at: usize) -> u32 {
        self.operands[at] & 255
    }

    fn encode(&self) -> Vec<u32> {
        let opcode = u32::from(self.row.opcode(self.isa).unwrap());
        let (offset, glc) = (self.field("offset"), self.field("glc"));
        let byte = |at| self.byte(at);
        match self.row.encoding {
            Encoding::Sopp => vec![0xbf80_0000 | opcode << 16],
            // Data, base, and a register with an offset or else `null`.
            Encoding::Smrd => {
                let offset = if byte(2) == NULL { 256 + offset / 4 } else { byte(2) };
                vec![0xc000_0000 | opcode << 22 | byte(0) << 15 | byte(1) << 8 | offset]
            }
            Encoding::Smem => {
                vec![
                    0xf400_0000 | opcode << 18 | byte(0) << 6 | byte(1) >> 1,
                    byte(2) << 25 | offset,
                ]
            }
            // Result, address, and two of data.
            Encoding::Ds => vec![
                0xd800_0000 | opcode << 18 | offset,
                byte(0) << 24 | byte(1) | byte(2) << 8 | byte(3) << 16,
            ],
            // Data, address, V#, and the scalar offset.
            Encoding::Mubuf => {
                let flags = self.field("offen") << 12 | self.field("idxen") << 13 | glc << 14;
                vec![
                    0xe000_0000 | opcode << 18 | flags | offset,
                    byte(0) << 8 | byte(1) | byte(2) << 14 | byte(3) << 24,
                ]
            }
            // Result, address, data and base.
            Encoding::Flat | Encoding::Global => {
                let segment = if self.row.encoding == Encoding::Global { 2 << 14 } else { 0 };
                let base = if self.isa == Isa::Rdna2 { byte(3) } else { 0 };
                vec![
                    0xdc00_0000 | opcode << 18 | glc << 16 | segment | offset,
                    byte(0) << 24 | byte(1) | byte(2) << 8 | base << 16,
                ]
            }
            _ => self.encode_alu(),
        }
    }

    /// The operands are the result, any carry, and the sources that are not implied.
    fn encode_alu(&self) -> Vec<u32> {
        let (row, mut operands) = (self.row, self.operands.iter().copied());
        let result = row.signature.result;
        let has_carry = row.signature.has(Trait::CarryOut);
        let mut next_if = |wanted: bool| wanted.then(|| operands.next()).flatten();
        let has_dst = !matches!(result, Type::Void | Type::Mask) || row.encoding == Encoding::Sopk;
        let mut places = Places {
            dst: next_if(has_dst).unwrap_or(0) & 255,
            mask: next_if(has_carry || result == Type::Mask).unwrap_or(VCC),
            sources: [(); 3].map(|()| next_if(true).unwrap_or(0)),
        };
        let constant = match row.encoding {
            Encoding::Sopk => self.constant & 0xffff,
            _ => self.given("literal").unwrap_or(self.constant),
        };
        // These put a code in place of the first source, and its register in a second word.
        let forms = [("dpp8", 233 + self.field("fi")), ("sdwa", 249), ("dpp", 250)];
        let second = forms.into_iter().find_map(|(form, code)| {
            Some(self.given(form)? << 8 | std::mem::replace(&mut places.sources[0], code) & 255)
        });
        let modifiers = self.is_long(&places).then(|| Modifiers {
            neg: self.field("neg"),
            abs: self.field("abs"),
            op_sel: self.field("op_sel"),
            op_sel_hi: self.given("op_sel_hi").unwrap_or(7),
            omod: self.field("omod"),
            clamp: self.field("clamp") != 0,
        });
        let words = Case { row, constant, modifiers }.encode_at(self.isa, places);
        words.into_iter().chain(second).collect()
    }

    fn is_long(&self, Places { mask, sources: [_, b, c], .. }: &Places) -> bool {
        let is_odd_mask = *mask != VCC || self.row.signature.sources[2] == Type::Mask && *c != VCC;
        match self.row.op {
            Op::Valu(Valu::ReadLane | Valu::WriteLane) | Op::Salu(_) => false,
            _ if self.given("neg").is_some() => true,
            _ => self.row.encoding != Encoding::Vop1 && (is_odd_mask || *b < VGPR),
        }
    }
}
