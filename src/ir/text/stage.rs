//! The text form of a stage's modes and declarations. What is at its default is left out.
//!
//! ```text
//! stage geometry, input triangles, output lines, max_vertices 4
//! declare input location 1, component 2, float 2, flat
//! declare output position, invariant
//! ```

use std::fmt::{self, Debug, Display, Formatter};

use crate::ir::{Capture, Modes, Place, Semantic, Varying};

/// A variant such as `FragCoord`, shown as `frag_coord`.
pub(super) fn word(variant: impl Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !word.is_empty() {
            word.push('_');
        }
        word.push(letter.to_ascii_lowercase());
    }
    word
}

/// Writes the fields after the first.
struct Fields<'a, 'f>(&'a mut Formatter<'f>);

impl Fields<'_, '_> {
    fn flag(&mut self, name: &str, set: bool) -> fmt::Result {
        if set { write!(self.0, ", {name}") } else { Ok(()) }
    }

    fn count(&mut self, name: &str, count: impl Into<u32>) -> fmt::Result {
        match count.into() {
            0 => Ok(()),
            count => write!(self.0, ", {name} {count}"),
        }
    }

    fn choice(&mut self, name: &str, choice: Option<impl Debug>) -> fmt::Result {
        choice.map_or(Ok(()), |choice| write!(self.0, ", {name} {}", word(choice)))
    }

    fn unusual<T: Debug + Default + PartialEq>(&mut self, choice: T) -> fmt::Result {
        self.flag(&word(&choice), choice != T::default())
    }
}

impl Display for Modes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.stage())?;
        let mut fields = Fields(f);
        match *self {
            Self::Compute | Self::Vertex => Ok(()),
            Self::Hull(modes) | Self::Domain(modes) => {
                fields.count("input_points", modes.input_points)?;
                fields.count("output_points", modes.output_points)?;
                fields.choice("domain", modes.domain)?;
                fields.choice("spacing", modes.spacing)?;
                fields.choice("winding", modes.winding)?;
                fields.flag("point_mode", modes.point_mode)
            }
            Self::Geometry(modes) => {
                fields.choice("input", Some(modes.input))?;
                fields.choice("output", Some(modes.output))?;
                fields.count("max_vertices", modes.max_vertices)?;
                fields.count("invocations", modes.invocations)
            }
            Self::Mesh(modes) => {
                fields.choice("output", Some(modes.output))?;
                fields.count("max_vertices", modes.max_vertices)?;
                fields.count("max_primitives", modes.max_primitives)
            }
            Self::Pixel(modes) => {
                fields.flag("early_tests", modes.early_tests)?;
                fields.flag("per_sample", modes.per_sample)?;
                fields.choice("depth", modes.depth)?;
                fields.choice("interlock", modes.interlock)
            }
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(built_in) => f.write_str(&word(built_in)),
            Self::Location(location) => write!(f, "location {location}"),
        }
    }
}

impl Display for Varying {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.place)?;
        let mut fields = Fields(f);
        fields.count("component", self.first_component)?;
        if !matches!(self.place, Place::BuiltIn(which) if which.shape().1 == self.components) {
            fields.count(&word(self.class), self.components)?;
        }
        fields.unusual(self.rate)?;
        fields.unusual(self.interpolation)?;
        fields.unusual(self.sampling)?;
        fields.count("blend_index", self.blend_index)?;
        fields.count("stream", self.stream)?;
        fields.flag("invariant", self.invariant)?;
        fields.flag("unread", !self.live)?;
        if let Some(Capture { buffer, offset, stride }) = self.capture {
            write!(f, ", capture {buffer} {offset} {stride}")?;
        }
        if let Some(Semantic { name, index }) = &self.semantic {
            write!(f, ", semantic {} {index}", name.escape_default())?;
        }
        Ok(())
    }
}
