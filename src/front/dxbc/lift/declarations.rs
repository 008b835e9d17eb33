//! Gathers a program's declarations, wherever they stand.

use rustc_hash::FxHashMap;

use crate::front::dxbc::chunk::halves;
use crate::front::dxbc::classes::MAX_SLOTS;
use crate::front::dxbc::code::{Code, Instruction};
use crate::front::dxbc::opcode::{Group, Opcode};
use crate::front::dxbc::operand::{File, Operand};
use crate::front::dxbc::range::{MAX_ROWS, Range};
use crate::ir::{Denormals, Setup};
use crate::{
    DepthPromise, Domain, Error, ErrorKind, GeometryModes, Interlock, Modes, Phase, PixelModes,
    Primitive, Spacing, Stage, Tessellation, Winding,
};

/// How many input or output registers a stage has.
pub const REGISTERS: usize = 32;
const MAX_TEMPS: u32 = 4096;
/// Four times what Direct3D allows of each.
const MAX_PRIVATE_WORDS: u32 = 64 << 10;
const MAX_SHARED_WORDS: u32 = 32 << 10;
/// An instance writes at least one of the patch's components.
const MAX_INSTANCES: u32 = 4 * REGISTERS as u32;

/// The number that declarations give `SV_SampleIndex`.
const SAMPLE_INDEX: u32 = 10;

/// The ranges of resources, each with its declaration.
pub type Ranges<'a> = Vec<(Range, &'a Instruction)>;

/// An `x#` or a `g#`: a part of private or shared memory. All three count words or elements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Array {
    pub start: u32,
    pub length: u32,
    /// Raw shared memory has none, and its elements are words.
    pub stride: Option<u32>,
}

/// A part of a hull shader.
#[derive(Clone, Copy, Debug)]
pub struct HullPhase {
    pub opcode: Opcode,
    /// The place of its first instruction.
    pub start: usize,
    pub instances: u32,
}

#[derive(Default)]
pub struct Declarations<'a> {
    pub setup: Setup,
    pub may_refactor: bool,
    pub temps: u32,
    pub indexable_temps: FxHashMap<u32, Array>,
    pub shared: FxHashMap<u32, Array>,
    pub immediate_constants: &'a [[u32; 4]],
    pub has_coherent_views: bool,

    /// The `INTERPOLATION_MODE` of each input register of a pixel shader.
    pub interpolations: [u8; REGISTERS],
    pub runs_per_sample: bool,
    /// A bit for each register that can be indexed: of the inputs, and of the outputs.
    pub indexable: [u32; 2],
    /// A bit for each `o#` of a pixel shader. Its signature may list more.
    pub targets: u32,
    /// The outputs that have registers of their own.
    pub special_outputs: smallvec::SmallVec<[File; 3]>,

    pub phases: Vec<HullPhase>,
    pub max_tess_factor: Option<f32>,
    pub reads_output_points: bool,

    /// The function body at each call site of a table.
    pub function_tables: FxHashMap<u32, &'a [u32]>,
    /// The tables that each interface slot may have.
    pub interface_slots: Vec<&'a [u32]>,
}

impl<'a> Declarations<'a> {
    pub fn read(code: &'a Code) -> Result<(Self, Ranges<'a>), Error> {
        let modes = match code.profile.stage {
            Stage::Vertex => Modes::Vertex,
            Stage::Hull => Modes::Hull(Tessellation::default()),
            Stage::Domain => Modes::Domain(Tessellation::default()),
            Stage::Geometry => Modes::Geometry(GeometryModes::default()),
            Stage::Pixel => Modes::Pixel(PixelModes::default()),
            _ => Modes::Compute,
        };
        let denormals = Denormals { keep_f32: false, keep_f64: true };
        let setup = Setup { modes, denormals, ..Setup::default() };
        let (mut declared, mut ranges) = (Self { setup, ..Self::default() }, Vec::new());
        for (at, instruction) in code.instructions.iter().enumerate() {
            if instruction.opcode.group() != Group::Declaration {
                continue;
            }
            match Range::declared_by(code, instruction)? {
                Some(range) => {
                    declared.has_coherent_views |= range.coherent;
                    if let (true, Modes::Pixel(modes)) = (range.ordered, &mut declared.setup.modes)
                    {
                        modes.interlock = Some(Interlock::Pixel);
                    }
                    ranges.push((range, instruction));
                }
                None => declared.add(code, at)?,
            }
        }
        declared.check_modes()?;
        Ok((declared, ranges))
    }

    fn add(&mut self, code: &'a Code, at: usize) -> Result<(), Error> {
        use Opcode::*;
        let instruction = &code.instructions[at];
        let (operands, words) = (code.operands(instruction), code.words(instruction));
        match instruction.opcode {
            DclGlobalFlags => {
                self.may_refactor = instruction.controls(11, 1) != 0;
                if let Modes::Pixel(modes) = &mut self.setup.modes {
                    modes.early_tests = instruction.controls(13, 1) != 0;
                }
            }
            DclTemps => self.temps = self.temps.max(at_most(instruction, words[0], MAX_TEMPS)?),
            DclIndexableTemp => self.add_indexable_temp(instruction, words)?,
            DclSharedRaw | DclSharedStructured => {
                self.add_shared(instruction, &operands[0], words)?
            }
            CustomData if instruction.is_immediate_constants() => {
                self.immediate_constants = words.as_chunks().0;
                at_most(instruction, self.immediate_constants.len() as u32, MAX_ROWS)?;
            }
            DclInput | DclInputSgv | DclInputSiv => {
                self.reads_output_points |= operands[0].file == File::OutputControlPoint;
            }
            DclInputPs | DclInputPsSgv | DclInputPsSiv if operands[0].file == File::Input => {
                let mode = instruction.controls(11, 4) as u8;
                let known = &mut self.interpolations[register(instruction, &operands[0])?];
                *known = mode.max(*known);
                self.runs_per_sample |= mode >= 6 || words.first() == Some(&SAMPLE_INDEX);
            }
            DclOutput | DclOutputSgv | DclOutputSiv => {
                self.add_output(instruction, &operands[0])?
            }
            DclIndexRange => {
                let (first, count) = (register(instruction, &operands[0])?, words[0]);
                let bits = (1u64 << at_most(instruction, count, REGISTERS as u32)?) - 1;
                self.indexable[usize::from(operands[0].file == File::Output)] |=
                    (bits << first) as u32;
            }
            DclFunctionTable => {
                self.function_tables.insert(words[0], &words[2..]);
            }
            DclInterface => {
                let first = at_most(instruction, words[0], MAX_SLOTS)?;
                let end = at_most(instruction, first + halves(words[2])[1], MAX_SLOTS)? as usize;
                self.interface_slots.resize(end.max(self.interface_slots.len()), &[]);
                self.interface_slots[first as usize..end].fill(&words[3..]);
            }
            CustomData | DclStream | DclFunctionBody | DclInputPs | DclInputPsSgv
            | DclInputPsSiv => {}
            _ => self.add_mode(instruction, words, at)?,
        }
        Ok(())
    }

    /// A hull shader's phases may each declare the same number, and then share the larger array.
    fn add_indexable_temp(
        &mut self,
        instruction: &Instruction,
        words: &[u32],
    ) -> Result<(), Error> {
        let known = self.indexable_temps.entry(words[0]).or_default();
        let length = at_most(instruction, words[1], MAX_TEMPS)?.max(known.length);
        let stride = at_most(instruction, words[2], 4)?.max(known.stride.unwrap_or(1));
        if (length, Some(stride)) != (known.length, known.stride) {
            let start = self.setup.private_words;
            *known = Array { start, length, stride: Some(stride) };
            self.setup.private_words =
                within(instruction, start + length * stride, MAX_PRIVATE_WORDS)?;
        }
        Ok(())
    }

    fn add_shared(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        words: &[u32],
    ) -> Result<(), Error> {
        if self.setup.modes != Modes::Compute {
            return Err(instruction.invalid("only a compute shader has it"));
        }
        let start = self.setup.shared_words;
        let (length, stride) = match instruction.opcode {
            Opcode::DclSharedRaw => (words[0] / 4, None),
            _ => (words[1], Some(instruction.stride_up_to(words[0], 4 * MAX_SHARED_WORDS)? / 4)),
        };
        let end = start.saturating_add(length.saturating_mul(stride.unwrap_or(1)));
        self.setup.shared_words = within(instruction, end, MAX_SHARED_WORDS)?;
        self.shared.insert(operand.indices[0].offset, Array { start, length, stride });
        Ok(())
    }

    fn add_output(&mut self, instruction: &Instruction, operand: &Operand) -> Result<(), Error> {
        let Modes::Pixel(modes) = &mut self.setup.modes else { return Ok(()) };
        let file = operand.file;
        match file {
            File::Output => self.targets |= 1 << register(instruction, operand)?,
            File::DepthGreaterOrEqual => modes.depth = Some(DepthPromise::Greater),
            File::DepthLessOrEqual => modes.depth = Some(DepthPromise::Less),
            _ => {}
        }
        if file != File::Output && !self.special_outputs.contains(&file) {
            self.special_outputs.push(file);
        }
        Ok(())
    }

    /// A declaration that only some stages have.
    fn add_mode(
        &mut self,
        instruction: &Instruction,
        words: &[u32],
        at: usize,
    ) -> Result<(), Error> {
        use Modes::{Compute, Domain as Evaluation, Geometry, Hull};
        use Opcode::*;
        let (opcode, choice) = (instruction.opcode, instruction.controls(11, 6));
        let unknown = || instruction.invalid(format!("it has no choice {choice}"));
        match (opcode, &mut self.setup.modes) {
            (DclThreadGroup, Compute) => {
                let size = [words[0], words[1], words[2]];
                let threads =
                    size.iter().fold(1, |product: u32, &axis| product.saturating_mul(axis));
                at_most(instruction, threads, 1024)?;
                self.setup.group_size = size;
            }
            (DclInputPrimitive, Geometry(modes)) => {
                modes.input = match choice {
                    1 => Primitive::Points,
                    2 => Primitive::Lines,
                    3 => Primitive::Triangles,
                    6 => Primitive::LinesWithAdjacency,
                    7 => Primitive::TrianglesWithAdjacency,
                    8..40 => {
                        return patch_input(instruction, choice - 7).map(|it| modes.input = it);
                    }
                    _ => return Err(unknown()),
                }
            }
            (DclOutputTopology, Geometry(modes)) => {
                modes.output = match choice {
                    1 => Primitive::Points,
                    3 => Primitive::Lines,
                    5 => Primitive::Triangles,
                    _ => return Err(unknown()),
                }
            }
            (DclMaxOut, Geometry(modes)) => {
                modes.max_vertices = at_most(instruction, words[0], 1024)?
            }
            (DclGsInstances, Geometry(modes)) => {
                modes.invocations = at_most(instruction, words[0], 32)?
            }
            (DclInputControlPoints, Hull(modes) | Evaluation(modes)) => {
                modes.input_points = at_most(instruction, choice, 32)?.max(1);
            }
            (DclOutputControlPoints, Hull(modes)) => {
                modes.output_points = at_most(instruction, choice, 32)?.max(1);
            }
            (DclTessDomain, Hull(modes) | Evaluation(modes)) => {
                let domains = [Domain::Isolines, Domain::Triangles, Domain::Quads];
                modes.domain =
                    Some(*domains.get((choice as usize).wrapping_sub(1)).ok_or_else(unknown)?);
            }
            (DclTessPartitioning, Hull(modes)) => {
                modes.spacing = Some(match choice {
                    // For `pow2`, the shader itself has rounded the factors.
                    1 | 2 => Spacing::Equal,
                    3 => Spacing::FractionalOdd,
                    4 => Spacing::FractionalEven,
                    _ => return Err(unknown()),
                });
            }
            (DclTessOutputPrimitive, Hull(modes)) if (1..=4).contains(&choice) => {
                modes.point_mode = choice == 1;
                modes.winding =
                    Some(if choice == 4 { Winding::CounterClockwise } else { Winding::Clockwise });
            }
            (DclTessOutputPrimitive, Hull(_)) => return Err(unknown()),
            (DclMaxTessFactor, Hull(_)) => self.max_tess_factor = Some(f32::from_bits(words[0])),
            (HsDecls, Hull(_)) => {}
            (HsControlPointPhase | HsForkPhase | HsJoinPhase, Hull(_)) => {
                self.phases.push(HullPhase { opcode, start: at + 1, instances: 1 });
            }
            (DclForkInstances | DclJoinInstances, _)
                if let Some(phase) = self.phases.last_mut() =>
            {
                phase.instances = at_most(instruction, words[0], MAX_INSTANCES)?;
            }
            (_, modes) => {
                return Err(
                    instruction.invalid(format!("it has no place in a {} shader", modes.stage()))
                );
            }
        }
        Ok(())
    }

    fn check_modes(&self) -> Result<(), Error> {
        use Opcode::*;
        let missing = match self.setup.modes {
            Modes::Compute if self.setup.group_size.contains(&0) => DclThreadGroup,
            Modes::Geometry(modes) if modes.max_vertices == 0 => DclMaxOut,
            Modes::Hull(modes) | Modes::Domain(modes) if modes.domain.is_none() => DclTessDomain,
            Modes::Hull(modes) | Modes::Domain(modes) if modes.input_points == 0 => {
                DclInputControlPoints
            }
            Modes::Hull(modes) if modes.output_points == 0 => DclOutputControlPoints,
            Modes::Hull(modes) if modes.spacing.is_none() => DclTessPartitioning,
            Modes::Hull(modes) if modes.winding.is_none() => DclTessOutputPrimitive,
            _ => return Ok(()),
        };
        let reason = format!("`{}` is missing, or declares nothing", missing.name());
        Err(Error::new(ErrorKind::Invalid, Phase::Lift, reason))
    }
}

/// The primitive with as many vertices as a patch that a geometry shader takes. The host draws
/// that list in the patches' place.
fn patch_input(instruction: &Instruction, points: u32) -> Result<Primitive, Error> {
    use Primitive::*;
    let mut lists =
        [Points, Lines, Triangles, LinesWithAdjacency, TrianglesWithAdjacency].into_iter();
    lists.find(|list| list.vertices() == points).ok_or_else(|| {
        let reason = format!("Vulkan has no geometry shader for primitives of {points} vertices");
        instruction.refusal(ErrorKind::Unsupported, reason)
    })
}

fn at_most(instruction: &Instruction, number: u32, most: u32) -> Result<u32, Error> {
    match number <= most {
        true => Ok(number),
        false => Err(instruction.invalid(format!("{number} is more than Direct3D's {most}"))),
    }
}

fn within(instruction: &Instruction, words: u32, limit: u32) -> Result<u32, Error> {
    let reason = || format!("such arrays take {words} words in all; the limit is {limit}");
    if words <= limit { Ok(words) } else { Err(instruction.refusal(ErrorKind::Limit, reason())) }
}

/// The register that an input or output declares. Any index before it counts vertices.
fn register(instruction: &Instruction, operand: &Operand) -> Result<usize, Error> {
    let number = operand.indices[usize::from(operand.index_count.max(1) - 1)].offset;
    Ok(at_most(instruction, number, REGISTERS as u32 - 1)? as usize)
}
