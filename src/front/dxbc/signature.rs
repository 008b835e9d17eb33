//! Signatures: the names, types and registers of a stage's inputs and outputs.

use super::chunk::{Chunk, leading_words};
use crate::{Error, NumericClass, Semantic};

/// Each stream has 32 registers of four components.
const MAX_ELEMENTS: u32 = 4 * 32 * 4;

/// What the fixed-function stages make of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SystemValue {
    /// `SV_Position`.
    Position,
    /// `SV_ClipDistance`.
    ClipDistance,
    /// `SV_CullDistance`.
    CullDistance,
    /// `SV_RenderTargetArrayIndex`.
    RenderTargetArrayIndex,
    /// `SV_ViewportArrayIndex`.
    ViewportArrayIndex,
    /// `SV_VertexID`.
    VertexId,
    /// `SV_PrimitiveID`.
    PrimitiveId,
    /// `SV_InstanceID`.
    InstanceId,
    /// `SV_IsFrontFace`.
    IsFrontFace,
    /// `SV_SampleIndex`.
    SampleIndex,
    /// `SV_TessFactor`. Its semantic's index counts the edge.
    TessFactor,
    /// `SV_InsideTessFactor`.
    InsideTessFactor,
}

impl SystemValue {
    /// Targets, depth and coverage have numbers too, but the code says all about them.
    const fn from_number(number: u32) -> Option<Self> {
        Some(match number {
            1 => Self::Position,
            2 => Self::ClipDistance,
            3 => Self::CullDistance,
            4 => Self::RenderTargetArrayIndex,
            5 => Self::ViewportArrayIndex,
            6 => Self::VertexId,
            7 => Self::PrimitiveId,
            8 => Self::InstanceId,
            9 => Self::IsFrontFace,
            10 => Self::SampleIndex,
            11 | 13 | 15 | 16 => Self::TessFactor,
            12 | 14 => Self::InsideTessFactor,
            _ => return None,
        })
    }
}

/// One input or output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Element {
    /// Its name in HLSL.
    pub semantic: Semantic,
    /// Its meaning to the fixed-function stages.
    pub system_value: Option<SystemValue>,
    /// What its components hold.
    pub class: NumericClass,
    /// The number of its `v` or `o` register. Depth and the like have registers of their own.
    pub register: Option<u32>,
    /// A bit for each component of the register that it takes.
    pub mask: u8,
    /// The stream of a geometry shader's output.
    pub stream: u8,
    /// Whether 16 bits would do. It gets 32 all the same.
    pub minimum_precision: bool,
}

impl Element {
    /// The register's components that it takes.
    pub(super) const fn components(&self) -> std::ops::Range<u8> {
        self.mask.trailing_zeros() as u8..8 - self.mask.leading_zeros() as u8
    }
}

/// The three signatures of a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signatures {
    /// What it reads of each vertex or pixel.
    pub inputs: Vec<Element>,
    /// What it writes of each.
    pub outputs: Vec<Element>,
    /// What a hull shader writes of each patch, or a domain shader reads.
    pub patch_constants: Vec<Element>,
}

pub fn read(chunk: Chunk) -> Result<Vec<Element>, Error> {
    // The later forms start with a stream, and the last ends with a precision.
    let (size, start) = match chunk.tag[3] {
        b'1' => (32, 4),
        b'5' => (28, 4),
        _ => (24, 0),
    };
    let [count, table] = chunk.words(0)?;
    if count > MAX_ELEMENTS {
        return Err(chunk.invalid(format_args!("has {count} elements")));
    }
    let element = |record: &[u8]| {
        let [stream] = leading_words(&record[..start]);
        let [name, index, system_value, number, register, masks, precision] =
            leading_words(&record[start..]);
        let (name, mask) = (chunk.name(name)?, masks as u8);
        let register = Some(register).filter(|&register| register != u32::MAX);
        if stream > 3 || register > Some(31) || !(1..16).contains(&mask) {
            return Err(chunk.invalid(format_args!("puts {name}{index} outside the registers")));
        }
        Ok(Element {
            semantic: Semantic { name, index },
            system_value: SystemValue::from_number(system_value),
            class: match number {
                1 => NumericClass::Uint,
                2 => NumericClass::Sint,
                _ => NumericClass::Float,
            },
            register,
            mask,
            stream: stream as u8,
            minimum_precision: precision != 0,
        })
    };
    chunk.records(table, count, size)?.map(element).collect()
}
