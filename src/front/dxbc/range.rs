//! The declarations of resources, in one form for all shader models.

use super::code::{Code, Instruction};
use super::opcode::Opcode;
use super::operand::File;
use super::{Register, RegisterClass};
use crate::{Error, NumericClass, ViewType};

/// The most rows of four words in a constant buffer.
pub const MAX_ROWS: u32 = 4096;
const MAX_STRIDE: u32 = 2048;

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// With no rows, the size is not known.
    Constants {
        rows: u32,
    },
    Sampler,
    Raw,
    /// The stride is in bytes.
    Structured {
        stride: u32,
    },
    Typed(Texels),
}

/// A texture or a typed buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texels {
    /// A buffer has none.
    pub view: Option<ViewType>,
    pub multisampled: bool,
    pub class: NumericClass,
}

impl Texels {
    /// From a `RESOURCE_DIMENSION`, and the `RESOURCE_RETURN_TYPE` of each component.
    pub fn new(dimension: u32, returns: u32) -> Option<Self> {
        let view = match dimension {
            1 => None,
            2 => Some(ViewType::D1),
            3 | 4 => Some(ViewType::D2),
            5 => Some(ViewType::D3),
            6 => Some(ViewType::Cube),
            7 => Some(ViewType::D1Array),
            8 | 9 => Some(ViewType::D2Array),
            10 => Some(ViewType::CubeArray),
            _ => return None,
        };
        // The bits of a `tbuffer`, and of doubles, come as they are.
        let class = match returns & 15 {
            1 | 2 | 5 => NumericClass::Float,
            3 => NumericClass::Sint,
            _ => NumericClass::Uint,
        };
        Some(Self { view, multisampled: matches!(dimension, 4 | 9), class })
    }
}

/// Registers that are declared together. Before Shader Model 5.1, there is only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// What instructions call it.
    pub id: u32,
    /// The first.
    pub register: Register,
    /// There is none if it is unbounded.
    pub count: Option<u32>,
    pub shape: Shape,
    /// Other groups see its writes.
    pub coherent: bool,
    /// It is a rasterizer-ordered view.
    pub ordered: bool,
}

impl Range {
    /// Gives `None` for an instruction that declares no resource.
    pub fn declared_by(code: &Code, instruction: &Instruction) -> Result<Option<Self>, Error> {
        use Opcode::*;
        let class = match instruction.opcode {
            DclConstantBuffer => RegisterClass::ConstantBuffer,
            DclResource | DclResourceRaw | DclResourceStructured => RegisterClass::Resource,
            DclSampler => RegisterClass::Sampler,
            DclUavTyped | DclUavRaw | DclUavStructured => RegisterClass::Uav,
            _ => return Ok(None),
        };
        let (operand, words) = (&code.operands(instruction)[0], code.words(instruction));
        if operand.file != File::of(class) {
            return Err(instruction.invalid("it declares a register of another kind"));
        }
        let [id, first, last] = operand.indices.map(|index| index.offset);
        let detail = words.first().copied().unwrap_or(0);
        let (register, count) = if code.profile.has_ranges() {
            let space = *words.last().ok_or_else(|| instruction.invalid("it has no space"))?;
            let past = last.checked_sub(first);
            let past = past.ok_or_else(|| instruction.invalid("its range runs backwards"))?;
            (Register { class, space, index: first }, (last != u32::MAX).then(|| past + 1))
        } else {
            (Register::new(class, id), Some(1))
        };

        let shape = match instruction.opcode {
            DclConstantBuffer => match if code.profile.has_ranges() { detail } else { first } {
                rows @ ..=MAX_ROWS => Shape::Constants { rows },
                rows => return Err(instruction.invalid(format!("{rows} rows are over {MAX_ROWS}"))),
            },
            DclSampler => Shape::Sampler,
            DclResourceRaw | DclUavRaw => Shape::Raw,
            DclResourceStructured | DclUavStructured => {
                Shape::Structured { stride: instruction.stride(detail)? }
            }
            _ => Shape::Typed(
                Texels::new(instruction.controls(11, 5), detail)
                    .ok_or_else(|| instruction.invalid("its dimension is unknown"))?,
            ),
        };
        let flag = |bit| class == RegisterClass::Uav && instruction.controls(bit, 1) != 0;
        Ok(Some(Self { id, register, count, shape, coherent: flag(16), ordered: flag(17) }))
    }
}

impl Instruction {
    /// Checks the size of a buffer's structure.
    pub fn stride(&self, bytes: u32) -> Result<u32, Error> {
        self.stride_up_to(bytes, MAX_STRIDE)
    }

    pub fn stride_up_to(&self, bytes: u32, most: u32) -> Result<u32, Error> {
        if bytes.is_multiple_of(4) && (4..=most).contains(&bytes) {
            return Ok(bytes);
        }
        Err(self.invalid(format!("a stride of {bytes} is not a multiple of 4 up to {most}")))
    }
}
