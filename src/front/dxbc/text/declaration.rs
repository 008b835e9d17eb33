//! The text of declarations.

use std::fmt::{self, Formatter};

use super::operand::{Literal, Text};
use super::{DIMENSIONS, named, return_types};
use crate::front::dxbc::chunk::halves;
use crate::front::dxbc::code::{Code, Instruction};
use crate::front::dxbc::opcode::Opcode;

/// From bit 11 on.
const GLOBAL_FLAGS: [&str; 9] = [
    "refactoringAllowed",
    "enableDoublePrecisionFloatOps",
    "forceEarlyDepthStencil",
    "enableRawAndStructuredBuffers",
    "skipOptimization",
    "enableMinimumPrecision",
    "enable11_1DoubleExtensions",
    "enable11_1ShaderExtensions",
    "allResourcesBound",
];

const SYSTEM_VALUES: &[&str] = &[
    "undefined",
    "position",
    "clip_distance",
    "cull_distance",
    "rendertarget_array_index",
    "viewport_array_index",
    "vertex_id",
    "primitive_id",
    "instance_id",
    "is_front_face",
    "sampleIndex",
    "finalQuadUeq0EdgeTessFactor",
    "finalQuadVeq0EdgeTessFactor",
    "finalQuadUeq1EdgeTessFactor",
    "finalQuadVeq1EdgeTessFactor",
    "finalQuadUInsideTessFactor",
    "finalQuadVInsideTessFactor",
    "finalTriUeq0EdgeTessFactor",
    "finalTriVeq0EdgeTessFactor",
    "finalTriWeq0EdgeTessFactor",
    "finalTriInsideTessFactor",
    "finalLineDetailTessFactor",
    "finalLineDensityTessFactor",
];

const INTERPOLATIONS: &[&str] = &[
    "undefined",
    "constant",
    "linear",
    "linear centroid",
    "linear noperspective",
    "linear noperspective centroid",
    "linear sample",
    "linear noperspective sample",
];

const PRIMITIVES: &[&str] = &["", "point", "line", "triangle", "", "", "lineadj", "triangleadj"];
const TOPOLOGIES: &[&str] =
    &["", "pointlist", "linelist", "linestrip", "trianglelist", "trianglestrip"];
const DOMAINS: &[&str] = &["", "isoline", "tri", "quad"];
const PARTITIONINGS: &[&str] = &["", "integer", "pow2", "fractional_odd", "fractional_even"];
const TESSELLATOR_OUTPUTS: &[&str] = &["", "point", "line", "triangle_cw", "triangle_ccw"];
const SAMPLER_MODES: &[&str] = &["default", "comparison", "mono"];

fn list(prefix: &str, numbers: &[u32]) -> String {
    numbers.iter().map(|number| format!("{prefix}{number}")).collect::<Vec<_>>().join(", ")
}

pub fn write(f: &mut Formatter, code: &Code, instruction: &Instruction) -> fmt::Result {
    use Opcode::*;
    let (opcode, words) = (instruction.opcode, code.words(instruction));
    if opcode == CustomData {
        return custom_data(f, instruction, words);
    }
    f.write_str(opcode.name())?;
    let register = || Text::new(code, &code.operands(instruction)[0], b'r');
    let field = |names, bits| named(names, instruction.controls(11, bits));
    match opcode {
        DclGlobalFlags => {
            let flags =
                (11..).zip(GLOBAL_FLAGS).filter(|flag| instruction.controls(flag.0, 1) != 0);
            write!(f, " {}", flags.map(|flag| flag.1).collect::<Vec<_>>().join(" | "))
        }
        DclInput | DclOutput | DclStream => write!(f, " {}", register()),
        DclInputSgv | DclInputSiv | DclOutputSgv | DclOutputSiv => {
            write!(f, " {}, {}", register(), named(SYSTEM_VALUES, words[0]))
        }
        DclInputPs => write!(f, " {} {}", field(INTERPOLATIONS, 4), register()),
        DclInputPsSgv | DclInputPsSiv => {
            if instruction.controls(11, 4) != 0 {
                write!(f, " {}", field(INTERPOLATIONS, 4))?;
            }
            write!(f, " {}, {}", register(), named(SYSTEM_VALUES, words[0]))
        }
        DclIndexRange => write!(f, " {} {}", register(), words[0]),
        DclIndexableTemp => write!(f, " x{}[{}], {}", words[0], words[1], words[2]),
        DclSharedRaw | DclSharedStructured => write!(f, " {}, {}", register(), list("", words)),
        DclTemps | DclMaxOut | DclGsInstances | DclForkInstances | DclJoinInstances
        | DclThreadGroup => write!(f, " {}", list("", words)),
        DclInputPrimitive => match instruction.controls(11, 6) {
            patch @ 8..40 => write!(f, " patch{}", patch - 7),
            _ => write!(f, " {}", field(PRIMITIVES, 6)),
        },
        DclOutputTopology => write!(f, " {}", field(TOPOLOGIES, 7)),
        DclInputControlPoints | DclOutputControlPoints => {
            write!(f, " {}", instruction.controls(11, 6))
        }
        DclTessDomain => write!(f, " domain_{}", field(DOMAINS, 2)),
        DclTessPartitioning => write!(f, " partitioning_{}", field(PARTITIONINGS, 3)),
        DclTessOutputPrimitive => write!(f, " output_{}", field(TESSELLATOR_OUTPUTS, 3)),
        DclMaxTessFactor => write!(f, " l({})", Literal(words[0], b'f')),
        DclFunctionBody => write!(f, " fb{}", words[0]),
        DclFunctionTable => write!(f, " ft{} = {{{}}}", words[0], list("fb", &words[2..])),
        DclInterface => {
            let suffix = if instruction.controls(11, 1) != 0 { "_dynamicindexed" } else { "" };
            let (slots, tables) = (halves(words[2])[1], list("ft", &words[3..]));
            write!(f, "{suffix} fp{}[{slots}][{}] = {{{tables}}}", words[0], words[1])
        }
        HsDecls | HsControlPointPhase | HsForkPhase | HsJoinPhase => Ok(()),
        _ => resource(f, code, instruction),
    }
}

fn resource(f: &mut Formatter, code: &Code, instruction: &Instruction) -> fmt::Result {
    use Opcode::*;
    let (opcode, words) = (instruction.opcode, code.words(instruction));
    let is_typed = matches!(opcode, DclResource | DclUavTyped);
    if is_typed {
        write!(f, "_{}", named(DIMENSIONS, instruction.controls(11, 5)))?;
    }
    if matches!(opcode, DclUavTyped | DclUavRaw | DclUavStructured) {
        for (suffix, bit) in [("_glc", 16), ("_rov", 17), ("_opc", 23)] {
            f.write_str(if instruction.controls(bit, 1) != 0 { suffix } else { "" })?;
        }
    } else if is_typed && matches!(instruction.controls(11, 5), 4 | 9) {
        write!(f, "({})", instruction.controls(16, 7))?;
    }
    if is_typed {
        f.write_str(" ")?;
        return_types(f, words[0])?;
    }

    let (operand, has_ranges) = (&code.operands(instruction)[0], code.profile.has_ranges());
    let (name, [id, first, last]) = (operand.file.name(), operand.indices.map(|it| it.offset));
    match last {
        _ if !has_ranges && opcode != DclConstantBuffer => write!(f, " {name}{id}")?,
        _ if !has_ranges => write!(f, " CB{id}")?,
        u32::MAX => write!(f, " {}{id}[{first}:*]", name.to_uppercase())?,
        _ => write!(f, " {}{id}[{first}:{last}]", name.to_uppercase())?,
    }
    match opcode {
        DclConstantBuffer => {
            let rows = words.first().filter(|_| has_ranges).unwrap_or(&first);
            let indexing = if instruction.controls(11, 1) != 0 { "dynamic" } else { "immediate" };
            write!(f, "[{rows}], {indexing}Indexed")?;
        }
        DclSampler => write!(f, ", mode_{}", named(SAMPLER_MODES, instruction.controls(11, 4)))?,
        DclResourceStructured | DclUavStructured => write!(f, ", {}", words[0])?,
        _ => {}
    }
    words.last().filter(|_| has_ranges).map_or(Ok(()), |space| write!(f, ", space={space}"))
}

fn custom_data(f: &mut Formatter, instruction: &Instruction, words: &[u32]) -> fmt::Result {
    const START: &str = "dcl_immediateConstantBuffer {";
    if !instruction.is_immediate_constants() {
        let class = instruction.controls(11, 21);
        return write!(f, "// custom data of class {class}: {} words", words.len());
    }
    f.write_str(START)?;
    for (at, row) in words.chunks(4).enumerate() {
        if at > 0 {
            write!(f, ",\n{:1$}", "", START.len())?;
        }
        let row: Vec<_> = row.iter().map(|&word| Literal(word, b'b').to_string()).collect();
        write!(f, " {{ {}}}", row.join(", "))?;
    }
    f.write_str(" }")
}
