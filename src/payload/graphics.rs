//! What a payload says about the stages that work on vertices.

use super::Program;
use super::reader::{Reader, Result};

const MAX_ATTRIBUTES: u64 = 32;

/// The part that a linked program plays, in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Main,
    Back,
    Local,
    Hull,
    Domain,
    Pixel,
}

/// The program itself loads its attributes, so their descriptors are not needed.
pub struct Vertex {
    pub attributes: u32,
    pub calls_fetch_shader: bool,
    pub out_cntl: Option<u32>,
}

#[derive(Default)]
pub struct Graphics {
    pub linked: Vec<(Role, Program)>,
    pub mesh: Option<Mesh>,
    pub tessellation: Option<Tessellation>,
    /// Zero in a draw without indices.
    pub index_bytes: u32,
}

/// The sizes are those of a group.
pub struct Mesh {
    /// `VGT_PRIMITIVE_TYPE`.
    pub input: u32,
    pub primitives: u32,
    pub vertices: u32,
    pub output_vertices: u32,
    pub lds_words: u32,
    pub item_size: u32,
    pub output_corners: u32,
}

pub struct Tessellation {
    pub input_points: u32,
    pub output_points: u32,
    pub tf_param: u32,
}

impl Vertex {
    pub fn read(r: &mut Reader) -> Result<Self> {
        let _descriptors_and_registers = r.take(MAX_ATTRIBUTES * 32)?;
        let ([attributes, _attribute_table, _buffer_table], is_embedded) = (r.u32s()?, r.bool()?);
        let out_cntl = r.since(20, Reader::u32)?;
        Ok(Self { attributes, calls_fetch_shader: attributes > 0 && !is_embedded, out_cntl })
    }
}

impl Graphics {
    pub fn read(r: &mut Reader) -> Result<Self> {
        let (_first_user_sgpr, linked) = (r.u32()?, r.list(read_linked)?);
        let (mesh, tessellation) = (r.optional(Mesh::read)?, r.optional(Tessellation::read)?);
        let (index_address, [_indices, index_bytes, _instances]) = (r.u64()?, r.u32s()?);
        if r.flag_since(38)? {
            let _emulated_barycentrics = (r.bools::<3>()?, r.list(|r| r.take(9))?);
        }
        let index_bytes = if index_address == 0 { 0 } else { index_bytes };
        Ok(Self { linked, mesh, tessellation, index_bytes })
    }

    pub fn program(&self, role: Role) -> Option<&Program> {
        self.linked.iter().find(|(its_role, _)| *its_role == role).map(|(_, program)| program)
    }
}

fn read_linked(r: &mut Reader) -> Result<(Role, Program)> {
    use Role::*;
    let (number, roles) = (r.u8()?, [Main, Back, Local, Hull, Domain, Pixel]);
    let role = *roles.get(usize::from(number)).ok_or_else(|| r.unknown("role", number))?;
    let (program, [_user_data_register, user_data_base]) = (Program::read(r)?, r.u32s()?);
    Ok((role, Program { user_data_base, user_data: r.words()?, ..program }))
}

impl Mesh {
    fn read(r: &mut Reader) -> Result<Self> {
        let [input, primitives, vertices, output_vertices, _output_primitives] = r.u32s()?;
        let [_threads, lds_words, _provoking_vertex] = r.u32s()?;
        let item_size = r.since(4, Reader::u32)?.unwrap_or(4);
        let output_corners = r.since(31, Reader::u32)?.unwrap_or(3);
        Ok(Self {
            input,
            primitives,
            vertices,
            output_vertices,
            lds_words,
            item_size,
            output_corners,
        })
    }
}

impl Tessellation {
    fn read(r: &mut Reader) -> Result<Self> {
        let [input_points, output_points, domain, partitioning, topology] = r.u32s()?;
        r.skip(&[(22, 4), (24, 5), (39, 1)])?;
        let tf_param = domain & 3 | (partitioning & 7) << 2 | (topology & 7) << 5;
        Ok(Self { input_points, output_points, tf_param })
    }
}
