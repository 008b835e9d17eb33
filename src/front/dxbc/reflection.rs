//! The RDEF chunk: the names of resources, and the layouts of buffers.

use super::chunk::{Chunk, halves, leading_words};
use super::code::Code;
use super::range::{Range, Shape};
use super::{Register, RegisterClass};
use crate::Error;

/// Structures nest no deeper in any source that compiles.
const MAX_DEPTH: u32 = 32;
/// The most variables and members together. Types are shared, so a small chunk can spell many.
const MAX_VARIABLES: u32 = 1 << 16;

/// What a shader says of its resources.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reflection {
    /// The compiler that made it. A stripped container does not say.
    pub creator: Option<String>,
    /// What is bound to it.
    pub resources: Vec<Resource>,
}

/// A resource, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// Its name in the source, or else its register.
    pub name: String,
    /// Its first register.
    pub register: Register,
    /// How many registers it takes, unless it is unbounded.
    pub count: Option<u32>,
    /// The size of a constant buffer or of a structured buffer's element, and otherwise 0.
    pub bytes: u32,
    /// What those bytes hold.
    pub variables: Vec<Variable>,
}

/// A variable in a buffer, or a member of a structure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its byte offset in the buffer or the structure.
    pub offset: u32,
    /// Its type as HLSL writes it, such as `float3x2`, less the length of an array.
    pub type_name: String,
    /// The rows and the columns of a scalar, a vector or a matrix.
    pub shape: (u32, u32),
    /// Whether a matrix is stored row after row.
    pub row_major: bool,
    /// The length of an array, and otherwise 0.
    pub elements: u32,
    /// Whether the program reads it. A member says what its variable does.
    pub used: bool,
    /// The bytes of its initialiser, if it has one.
    pub default: Vec<u8>,
    /// The members of a structure.
    pub members: Vec<Variable>,
}

/// The kinds of buffer description that belong to no register.
const INTERFACE_POINTERS: u32 = 2;
const USED: u32 = 2;

impl Reflection {
    pub(super) fn read(chunk: Chunk) -> Result<Self, Error> {
        let [buffer_count, buffers, resource_count, table, version, _, creator] = chunk.words(0)?;
        let model = version & 0xffff;
        let mut resources = Vec::new();
        for record in chunk.records(table, resource_count, if model > 0x500 { 40 } else { 32 })? {
            let [name, kind, _, _, _, index, count, _, space] = leading_words(record);
            let class = match kind {
                0 => RegisterClass::ConstantBuffer,
                1 | 2 | 5 | 7 => RegisterClass::Resource,
                3 => RegisterClass::Sampler,
                _ => RegisterClass::Uav,
            };
            resources.push(Resource {
                name: chunk.name(name)?,
                register: Register { class, space, index },
                count: Some(count).filter(|count| (1..u32::MAX).contains(count)),
                bytes: 0,
                variables: Vec::new(),
            });
        }

        let mut places = rustc_hash::FxHashMap::default();
        places.extend(resources.iter().map(|it| it.name.clone()).zip(0..));
        let mut layouts = Layouts { chunk, has_names: model >= 0x500, left: MAX_VARIABLES };
        for record in chunk.records(buffers, buffer_count, 24)? {
            let [name, count, table, bytes, _, kind] = leading_words(record);
            if let Some(&place) = places.get(&chunk.name(name)?)
                && kind != INTERFACE_POINTERS
            {
                let resource: &mut Resource = &mut resources[place];
                (resource.bytes, resource.variables) = (bytes, layouts.variables(table, count)?);
            }
        }
        Ok(Self { creator: Some(chunk.name(creator)?), resources })
    }

    pub(super) fn of_declarations(code: &Code) -> Result<Self, Error> {
        let mut resources = Vec::new();
        for instruction in &code.instructions {
            let Some(range) = Range::declared_by(code, instruction)? else { continue };
            resources.push(Resource {
                name: range.register.to_string(),
                register: range.register,
                count: range.count,
                bytes: match range.shape {
                    Shape::Constants { rows } => 16 * rows,
                    Shape::Structured { stride } => stride,
                    _ => 0,
                },
                variables: Vec::new(),
            });
        }
        Ok(Self { creator: None, resources })
    }

    /// The resource that a register is a part of.
    pub fn at(&self, register: Register) -> Option<&Resource> {
        self.resources.iter().find(|Resource { register: first, count, .. }| {
            (first.class, first.space) == (register.class, register.space)
                && first.index <= register.index
                && count.is_none_or(|count| register.index - first.index < count)
        })
    }
}

struct Layouts<'a> {
    chunk: Chunk<'a>,
    /// From Shader Model 5 on, records are longer and types have names.
    has_names: bool,
    left: u32,
}

impl Layouts<'_> {
    fn variables(&mut self, table: u32, count: u32) -> Result<Vec<Variable>, Error> {
        let records = self.chunk.records(table, count, if self.has_names { 40 } else { 24 })?;
        let variable = |record| {
            let [name, offset, bytes, flags, ty, default] = leading_words(record);
            let mut variable = self.variable([name, ty, offset], flags & USED != 0, 0)?;
            if default != 0 {
                variable.default = self.chunk.slice(default, bytes.into())?.to_vec();
                self.spend(bytes / 256)?;
            }
            Ok(variable)
        };
        records.map(variable).collect()
    }

    fn spend(&mut self, count: u32) -> Result<(), Error> {
        let too_many = || self.chunk.invalid(format_args!("has over {MAX_VARIABLES} variables"));
        self.left = self.left.checked_sub(count).ok_or_else(too_many)?;
        Ok(())
    }

    fn variable(&mut self, record: [u32; 3], used: bool, depth: u32) -> Result<Variable, Error> {
        let (chunk, [name, ty, offset]) = (self.chunk, record);
        self.spend(1)?;
        if depth > MAX_DEPTH {
            return Err(chunk.invalid(format_args!("nests structures over {MAX_DEPTH} deep")));
        }
        let [kind, shape, counts, members] = chunk.words(ty)?;
        let ([class, scalar], [rows, columns]) = (halves(kind), halves(shape));
        let [elements, member_count] = halves(counts);
        let type_name = match (class, scalar_name(scalar)) {
            (0, Some(scalar)) => scalar.into(),
            (1, Some(scalar)) => format!("{scalar}{columns}"),
            (2 | 3, Some(scalar)) => format!("{scalar}{rows}x{columns}"),
            _ if self.has_names => chunk.name(chunk.words::<9>(ty)?[8])?,
            _ => "struct".into(),
        };
        let members = (chunk.records(members, member_count, 12)?)
            .map(|member| self.variable(leading_words(member), used, depth + 1));
        Ok(Variable {
            name: chunk.name(name)?,
            offset,
            type_name,
            shape: (rows, columns),
            row_major: class == 2,
            elements,
            used,
            default: Vec::new(),
            members: members.collect::<Result<_, _>>()?,
        })
    }
}

/// The name of a `D3D_SHADER_VARIABLE_TYPE`.
const fn scalar_name(number: u32) -> Option<&'static str> {
    Some(match number {
        1 => "bool",
        2 => "int",
        3 => "float",
        19 => "uint",
        39 => "double",
        52 => "min8float",
        53 => "min10float",
        54 => "min16float",
        55 => "min12int",
        56 => "min16int",
        57 => "min16uint",
        _ => return None,
    })
}
