//! Reads the lines that give a stage's modes and declarations.

use std::fmt::Debug;
use std::str::FromStr;

use super::stage::word;
use crate::NumericClass;
use crate::ir::*;

pub fn is_declaration(line: &str) -> bool {
    line.starts_with("stage ") || line.starts_with("declare ")
}

pub fn declare(b: &Builder, line: &str) -> Result<(), String> {
    let mut fields = line.split(',').map(|field| field.split_whitespace().collect::<Vec<_>>());
    match *fields.next().unwrap_or_default() {
        ["stage", stage] => b.set_modes(fields.try_fold(plain_modes(stage)?, with_mode)?),
        ["declare", direction @ ("input" | "output"), ref place @ ..] => {
            let varying = fields.try_fold(plain_varying(place)?, with_field)?;
            let Varyings { inputs, outputs } = &mut *b.varyings();
            if direction == "input" { inputs } else { outputs }.push(varying);
        }
        ref words => return Err(unknown(words)),
    }
    Ok(())
}

/// `entry.component`
pub fn port(text: &str) -> Result<Port, String> {
    let (entry, component) = text.split_once('.').unwrap_or((text, "0"));
    Ok(Port { entry: count(entry)?, component: count(component)? })
}

fn plain_modes(stage: &str) -> Result<Modes, String> {
    let all = [
        Modes::Compute,
        Modes::Vertex,
        Modes::Hull(<_>::default()),
        Modes::Domain(<_>::default()),
        Modes::Geometry(<_>::default()),
        Modes::Mesh(<_>::default()),
        Modes::Pixel(<_>::default()),
    ];
    all.into_iter().find(|modes| word(modes.stage()) == stage).ok_or_else(|| unknown(&[stage]))
}

fn with_mode(mut modes: Modes, field: Vec<&str>) -> Result<Modes, String> {
    use {Primitive::*, Spacing::*};
    let primitive = |name| {
        choice(name, &[Points, Lines, Triangles, LinesWithAdjacency, TrianglesWithAdjacency])
    };
    match (&mut modes, &*field) {
        (Modes::Hull(it) | Modes::Domain(it), field) => match *field {
            ["input_points", n] => it.input_points = count(n)?,
            ["output_points", n] => it.output_points = count(n)?,
            ["domain", name] => {
                it.domain =
                    Some(choice(name, &[Domain::Isolines, Domain::Triangles, Domain::Quads])?);
            }
            ["spacing", name] => {
                it.spacing = Some(choice(name, &[Equal, FractionalEven, FractionalOdd])?);
            }
            ["winding", name] => {
                it.winding = Some(choice(name, &[Winding::Clockwise, Winding::CounterClockwise])?);
            }
            ["point_mode"] => it.point_mode = true,
            _ => return Err(unknown(field)),
        },
        (Modes::Geometry(it), ["input", name]) => it.input = primitive(name)?,
        (Modes::Geometry(it), ["output", name]) => it.output = primitive(name)?,
        (Modes::Geometry(it), ["max_vertices", n]) => it.max_vertices = count(n)?,
        (Modes::Geometry(it), ["invocations", n]) => it.invocations = count(n)?,
        (Modes::Mesh(it), ["output", name]) => it.output = primitive(name)?,
        (Modes::Mesh(it), ["max_vertices", n]) => it.max_vertices = count(n)?,
        (Modes::Mesh(it), ["max_primitives", n]) => it.max_primitives = count(n)?,
        (Modes::Pixel(it), ["early_tests"]) => it.early_tests = true,
        (Modes::Pixel(it), ["per_sample"]) => it.per_sample = true,
        (Modes::Pixel(it), ["depth", name]) => {
            it.depth = Some(choice(name, &[DepthPromise::Greater, DepthPromise::Less])?);
        }
        (Modes::Pixel(it), ["interlock", name]) => {
            it.interlock = Some(choice(name, &[Interlock::Pixel, Interlock::Sample])?);
        }
        (_, field) => return Err(unknown(field)),
    }
    Ok(modes)
}

/// A location holds four floats unless it says otherwise.
fn plain_varying(place: &[&str]) -> Result<Varying, String> {
    match *place {
        ["location", n] => Ok(Varying::location(count(n)?, NumericClass::Float, 4)),
        [name] => Ok(Varying::built_in(choice(name, BuiltIn::ALL)?)),
        _ => Err(unknown(place)),
    }
}

fn with_field(mut it: Varying, field: Vec<&str>) -> Result<Varying, String> {
    use Interpolation::{Flat, Linear, PerVertex};
    match *field {
        ["component", n] => it.first_component = count(n)?,
        ["blend_index", n] => it.blend_index = count(n)?,
        ["stream", n] => it.stream = count(n)?,
        ["invariant"] => it.invariant = true,
        ["capture", buffer, offset, stride] => {
            let [buffer, offset, stride] = [count(buffer)?, count(offset)?, count(stride)?];
            it.capture = Some(Capture { buffer, offset, stride });
        }
        ["semantic", name, n] => {
            it.semantic = Some(Semantic { name: name.into(), index: count(n)? })
        }
        [name] if let Ok(rate) = choice(name, &[Rate::Patch, Rate::Primitive]) => it.rate = rate,
        [name] if let Ok(how) = choice(name, &[Linear, Flat, PerVertex]) => it.interpolation = how,
        [name] => it.sampling = choice(name, &[Sampling::Centroid, Sampling::Sample])?,
        [name, n] => {
            it.class =
                choice(name, &[NumericClass::Float, NumericClass::Sint, NumericClass::Uint])?;
            it.components = count(n)?;
        }
        _ => return Err(unknown(&field)),
    }
    Ok(it)
}

fn choice<T: Copy + Debug>(name: &str, all: &[T]) -> Result<T, String> {
    all.iter().copied().find(|choice| word(choice) == name).ok_or_else(|| unknown(&[name]))
}

fn count<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("`{text}` is not a count"))
}

fn unknown(words: &[&str]) -> String {
    format!("`{}` means nothing here", words.join(" "))
}
