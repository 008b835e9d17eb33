//! What `wavelift inspect` shows of a Direct3D container.

use std::fmt;

use serde::Serialize;

use crate::Error;
use crate::dxbc::{Container, Element, Resource, Variable};

#[derive(Serialize)]
pub struct ContainerFacts {
    profile: String,
    creator: Option<String>,
    feature_flags: u64,
    inputs: Vec<ElementFacts>,
    outputs: Vec<ElementFacts>,
    patch_constants: Vec<ElementFacts>,
    resources: Vec<ResourceFacts>,
    classes: Vec<String>,
    class_instances: Vec<String>,
    interface_slots: usize,
}

#[derive(Serialize)]
struct ElementFacts {
    semantic: String,
    index: u32,
    register: Option<u32>,
    components: String,
    class: String,
    stream: u8,
}

#[derive(Serialize)]
struct ResourceFacts {
    name: String,
    register: String,
    /// There is none for an unbounded range.
    count: Option<u32>,
    bytes: u32,
    variables: Vec<VariableFacts>,
}

#[derive(Serialize)]
struct VariableFacts {
    name: String,
    #[serde(rename = "type")]
    type_name: String,
    offset: u32,
    elements: u32,
    row_major: bool,
    used: bool,
    members: Vec<VariableFacts>,
}

impl ContainerFacts {
    pub fn new(bytes: &[u8]) -> Result<Self, Error> {
        let container = Container::parse(bytes)?;
        let (signatures, reflection, classes) =
            (container.signatures()?, container.reflection()?, container.classes()?);
        let elements =
            |elements: Vec<Element>| elements.into_iter().map(ElementFacts::new).collect();
        Ok(Self {
            profile: container.profile().to_string(),
            creator: reflection.creator,
            feature_flags: container.feature_flags(),
            inputs: elements(signatures.inputs),
            outputs: elements(signatures.outputs),
            patch_constants: elements(signatures.patch_constants),
            resources: reflection.resources.into_iter().map(ResourceFacts::new).collect(),
            interface_slots: classes.slot_count(),
            class_instances: classes.instances.into_iter().map(|instance| instance.name).collect(),
            classes: classes.names,
        })
    }
}

impl ElementFacts {
    fn new(element: Element) -> Self {
        let Element { semantic, register, mask, class, stream, .. } = element;
        let components = (0..)
            .zip("xyzw".chars())
            .filter(|(at, _)| mask >> at & 1 != 0)
            .map(|it| it.1)
            .collect();
        let class = format!("{class:?}").to_lowercase();
        Self { semantic: semantic.name, index: semantic.index, register, components, class, stream }
    }
}

impl ResourceFacts {
    fn new(Resource { name, register, count, bytes, variables, .. }: Resource) -> Self {
        let variables = variables.into_iter().map(VariableFacts::new).collect();
        Self { name, register: register.to_string(), count, bytes, variables }
    }
}

impl VariableFacts {
    fn new(variable: Variable) -> Self {
        let Variable { name, type_name, offset, elements, row_major, used, members, .. } = variable;
        let members = members.into_iter().map(Self::new).collect();
        Self { name, type_name, offset, elements, row_major, used, members }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        let (name, type_name) = (self.name.escape_debug(), self.type_name.escape_debug());
        let offset = self.offset;
        write!(
            f,
            "{:indent$}{offset:4}: {}{type_name} {name}",
            "",
            if self.row_major { "row_major " } else { "" }
        )?;
        if self.elements > 0 {
            write!(f, "[{}]", self.elements)?;
        }
        writeln!(f, "{}", if self.used { "" } else { " (unused)" })?;
        self.members.iter().try_for_each(|member| member.write(f, indent + 4))
    }
}

impl fmt::Display for ContainerFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let creator = self.creator.as_deref().unwrap_or("stripped").escape_debug();
        writeln!(
            f,
            "{} container: {creator}, feature flags {:#x}",
            self.profile, self.feature_flags
        )?;
        for (title, elements) in [
            ("input", &self.inputs),
            ("output", &self.outputs),
            ("patch constant", &self.patch_constants),
        ] {
            for ElementFacts { semantic, index, register, components, class, stream } in elements {
                write!(f, "  {title} {}{index}: {class}", semantic.escape_debug())?;
                register
                    .map_or(Ok(()), |register| write!(f, " in register {register}.{components}"))?;
                if *stream == 0 { writeln!(f) } else { writeln!(f, " of stream {stream}") }?;
            }
        }
        for ResourceFacts { name, register, count, bytes, variables } in &self.resources {
            write!(f, "  resource {register}: {}", name.escape_debug())?;
            match count {
                Some(1) => {}
                Some(count) => write!(f, "[{count}]")?,
                None => f.write_str("[]")?,
            }
            if *bytes == 0 { writeln!(f) } else { writeln!(f, ", {bytes} bytes") }?;
            variables.iter().try_for_each(|variable| variable.write(f, 4))?;
        }
        if self.interface_slots > 0 {
            writeln!(f, "  interface slots: {}", self.interface_slots)?;
            writeln!(f, "  classes: {}", self.classes.join(", ").escape_debug())?;
            writeln!(f, "  class instances: {}", self.class_instances.join(", ").escape_debug())?;
        }
        Ok(())
    }
}
