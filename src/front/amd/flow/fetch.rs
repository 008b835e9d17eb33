//! Finds the fetch shader that a vertex program calls through its user data.

use crate::Program;
use crate::front::amd::isa::{Control, Kind, Operand, Salu, Type, decode};
use crate::ir::{Function, Op, Value};

/// The call comes before any real work.
const MAX_PROLOGUE: usize = 64;

pub fn address_in([low, high]: [u32; 2]) -> u64 {
    (u64::from(high) << 32 | u64::from(low)) & 0xffff_ffff_fffc
}

/// The word of the user data where a jump's address starts, if it is taken from there.
pub fn user_data_pointer(func: &Function, address: [Value; 2]) -> Option<u32> {
    let [low, high] = address.map(|half| &func[half]);
    let is_pair = low.op == Op::UserData && high.op == Op::UserData && high.imm == low.imm + 1;
    is_pair.then_some(low.imm as u32)
}

impl Program<'_> {
    /// The address for [`fetch_shader`](Self::fetch_shader) in a draw that has this user data, if
    /// the program starts by calling one.
    pub fn find_fetch_shader(&self, user_data: &[u32]) -> Option<u64> {
        let mut registers = [None; 256];
        let given = registers.iter_mut().skip(self.user_data_base as usize).zip(user_data);
        given.for_each(|(register, &word)| *register = Some(word));
        let read = |registers: &[Option<u32>; 256], operand, word: usize| match operand {
            Operand::Scalar(first) => *registers.get(usize::from(first.0) + word)?,
            _ => None,
        };
        let mut code = self.code;
        for _ in 0..MAX_PROLOGUE {
            let inst = decode(self.isa, code).ok()?;
            code = code.get(inst.words()..)?;
            match inst.kind {
                Kind::Control(call) if call.op == Control::SwapPc => {
                    let [low, high] = [0, 1].map(|word| read(&registers, call.src[0], word));
                    return Some(address_in([low?, high?]));
                }
                Kind::Control(end) if end.op == Control::End => return None,
                Kind::Salu(salu) if let Some(dst) = salu.dst => {
                    let is_pair = inst.signature().sources[0] == Type::B64;
                    for word in 0..1 + usize::from(is_pair) {
                        let copy = read(&registers, salu.src[0], word);
                        *registers.get_mut(usize::from(dst.0) + word)? =
                            copy.filter(|_| salu.op == Salu::Mov);
                    }
                }
                Kind::Control(other) if let Some(dst) = other.dst => {
                    registers[usize::from(dst.0)] = None;
                }
                _ => {}
            }
        }
        None
    }
}
