//! Spells a shape out as a Direct3D compute shader.

use crate::shapes::{Step, register_count};

const BREAKC_Z: u32 = 3;
pub const CALL: u32 = 4;
const ENDIF: u32 = 21;
const ENDLOOP: u32 = 22;
const IF_NZ: u32 = 31 | NONZERO;
const IMAD: u32 = 35;
pub const LABEL: u32 = 44;
const LOOP: u32 = 48;
const MOV: u32 = 54;
pub const NOP: u32 = 58;
pub const RET: u32 = 62;
const RETC_NZ: u32 = 63 | NONZERO;
const ULT: u32 = 79;
const XOR: u32 = 87;
const DCL_INPUT: u32 = 95;
const DCL_TEMPS: u32 = 104;
const DCL_THREAD_GROUP: u32 = 155;
const DCL_UAV_RAW: u32 = 157;
const LD_RAW: u32 = 165;
const STORE_RAW: u32 = 166;
const SYNC_G_T: u32 = 190 | 3 << 11;
const NONZERO: u32 = 1 << 18;

/// The `x` of a register with one index.
const fn register(file: u32, index: usize) -> [u32; 2] {
    [1 << 20 | file << 12 | 0xa, index as u32]
}

const fn temp(index: usize) -> [u32; 2] {
    register(0, index)
}

const fn literal(value: usize) -> [u32; 2] {
    [4 << 12 | 1, value as u32]
}

pub const fn label(number: usize) -> [u32; 2] {
    [1 << 20 | 10 << 12, number as u32]
}

const BUFFER: [u32; 2] = register(30, 0);
const THREAD: u32 = 32 << 12 | 0xa;

/// The instructions of a program.
#[derive(Default)]
pub struct Code(Vec<u32>);

impl Code {
    pub fn push(&mut self, opcode: u32, operands: &[[u32; 2]]) {
        self.push_words(opcode, operands.as_flattened());
    }

    /// Takes back an instruction that has no operands.
    pub fn pop(&mut self) {
        self.0.pop();
    }

    fn push_words(&mut self, opcode: u32, words: &[u32]) {
        self.0.push(opcode | (1 + words.len() as u32) << 24);
        self.0.extend(words);
    }

    /// There is none for a shape that has a `Goto`.
    pub fn of(steps: &[Step]) -> Option<Self> {
        let (mut code, count) = (Self::default(), register_count(steps));
        let [compared, test, pointer] = [0, 1, 2].map(|at| temp(count + at));
        code.push(DCL_UAV_RAW, &[[1 << 20 | 30 << 12, 0]]);
        code.push_words(DCL_INPUT, &[THREAD]);
        code.push_words(DCL_TEMPS, &[count as u32 + 3]);
        code.push_words(DCL_THREAD_GROUP, &[128, 1, 1]);
        for [token, index] in [temp(0), compared, pointer] {
            code.push_words(MOV, &[token, index, THREAD]);
        }
        for &step in steps {
            if let Step::If(bound) | Step::Repeat(bound) | Step::Return(bound) = step {
                code.push(ULT, &[test, literal(bound), compared]);
            }
            match step {
                Step::If(_) => code.push(IF_NZ, &[test]),
                Step::EndIf => code.push(ENDIF, &[]),
                Step::Loop => code.push(LOOP, &[]),
                Step::Repeat(_) => {
                    code.push(BREAKC_Z, &[test]);
                    code.push(ENDLOOP, &[]);
                }
                Step::Return(_) => code.push(RETC_NZ, &[test]),
                Step::Update(at) => {
                    code.push(IMAD, &[temp(at), temp(at), compared, temp((at + 1) % count)]);
                    code.push(XOR, &[compared, compared, temp(at)]);
                }
                Step::Follow => code.push(LD_RAW, &[pointer, pointer, BUFFER]),
                Step::Barrier => code.push(SYNC_G_T, &[]),
                Step::Call => code.push(CALL, &[label(0)]),
                Step::Store(_) | Step::Label(_) | Step::Goto(..) => return None,
            }
        }
        (0..count).for_each(|at| code.push(XOR, &[pointer, pointer, temp(at)]));
        code.push(STORE_RAW, &[BUFFER, literal(0), pointer]);
        code.push(RET, &[]);
        code.push(LABEL, &[label(0)]);
        code.push(IMAD, &[temp(0), temp(0), compared, temp(0)]);
        code.push(RET, &[]);
        Some(code)
    }

    pub fn container(&self) -> Vec<u8> {
        const COMPUTE_5_0: u32 = 0x5_0050;
        let [magic, chunk] = [*b"DXBC", *b"SHEX"].map(u32::from_le_bytes);
        let words = 2 + self.0.len() as u32;
        let header = [magic, 0, 0, 0, 0, 1, 44 + 4 * words, 1, 36, chunk, 4 * words];
        [&header[..], &[COMPUTE_5_0, words], &self.0]
            .concat()
            .iter()
            .flat_map(|it| it.to_le_bytes())
            .collect()
    }
}
