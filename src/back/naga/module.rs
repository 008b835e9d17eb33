//! What can be done with a finished module.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Binding, Expression, ResourceBinding, TypeInner};

use super::Result;
use super::types::lay_out;
use super::variables::name_of;
use crate::dxbc::Reflection;
use crate::{BindingKind, Error, ErrorKind, Modes, Module, Phase, Place};

/// The most that an identifier takes of a name.
const MAX_NAME_BYTES: usize = 64;

/// What the target lacks has been refused by name, so naga is left to find our own mistakes.
pub fn validate(module: &naga::Module) -> Result<ModuleInfo> {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).map_err(|error| {
        let first: &dyn std::error::Error = error.as_inner();
        let causes: Vec<_> =
            std::iter::successors(Some(first), |it| it.source()).map(|it| it.to_string()).collect();
        Error::new(
            ErrorKind::Internal,
            Phase::Compile,
            format!("naga refuses it: {}", causes.join(": ")),
        )
    })
}

pub const fn function_name(modes: Modes) -> &'static str {
    match modes {
        Modes::Hull(_) => "hull",
        Modes::Domain(_) => "domain",
        Modes::Geometry(_) => "geometry",
        _ => "main",
    }
}

pub fn global_name(modes: Modes, name: &str) -> String {
    match function_name(modes) {
        "main" => name.into(),
        stage => format!("{stage}_{name}"),
    }
}

/// Finishes the module of a Direct3D shader, and that of the stage before it.
pub fn link(
    mut module: Module,
    names: Option<Reflection>,
    previous: Option<&mut Module>,
) -> Module {
    if let Some(names) = names {
        module.name_resources(&names);
    }
    if let Some(previous) = previous {
        previous.link_to(&module);
    }
    module
}

impl Module {
    /// The validated module, unless the target is Vulkan's.
    ///
    /// It has the entry point `main`, or else the plain function `hull`, `domain` or `geometry`.
    pub fn naga(&self) -> Option<&naga::Module> {
        self.naga.as_deref()
    }

    /// Fits the outputs of a vertex shader to the pixel shader that follows it, and else does
    /// nothing. Outside Vulkan, the two must agree on their locations and how each is interpolated.
    ///
    /// The other outputs are lost, so link a clone to each pixel shader.
    /// [`dxbc::link`](crate::dxbc::link) does this for its modules.
    pub fn link_to(&mut self, pixel: &Self) {
        let (Modes::Vertex, Modes::Pixel(_), Some(module), Some(next)) =
            (self.modes, pixel.modes, &mut self.naga, &pixel.naga)
        else {
            return;
        };
        let location_of = |binding: &Option<Binding>| match binding {
            Some(Binding::Location { location, .. }) => Some(*location),
            _ => None,
        };
        let inputs = &next.entry_points[0].function.arguments;
        let input_at =
            |location| inputs.iter().find(|input| location_of(&input.binding) == Some(location));

        let mut function = std::mem::take(&mut module.entry_points[0].function);
        let result = function.expressions.iter_mut().next_back().map(|(_, last)| last);
        let Some(Expression::Compose { ty, components }) = result else {
            unreachable!("`gather_outputs` is last")
        };
        let TypeInner::Struct { members, .. } = module.types[*ty].inner.clone() else {
            unreachable!("so is its type")
        };
        let kept =
            members.into_iter().zip(components.clone()).filter_map(|(mut member, component)| {
                if let Some(location) = location_of(&member.binding) {
                    let input = input_at(location)?;
                    if next.types[input.ty].inner == module.types[member.ty].inner {
                        member.binding.clone_from(&input.binding);
                    }
                }
                Some((member, component))
            });
        let members;
        (members, *components) = kept.unzip();
        let linked = naga::Type { inner: lay_out(module, members), ..module.types[*ty].clone() };
        if linked != module.types[*ty] {
            module.types.replace(*ty, linked);
        }
        module.entry_points[0].function = function;
        for output in &mut self.varyings.outputs {
            output.live = !matches!(output.place, Place::Location(at) if input_at(at).is_none());
        }
    }

    /// Adds the source's names to those of the registers. Only letters and digits are taken, and
    /// they never come first, so no name is a keyword, a macro or anything but a name.
    fn name_resources(&mut self, reflection: &Reflection) {
        let Some(module) = &mut self.naga else { return };
        for binding in self.interface.bindings.iter().filter(|it| it.kind != BindingKind::Counter) {
            let Some(resource) = binding.registers.and_then(|it| reflection.at(it.first)) else {
                continue;
            };
            let (plain, place) =
                (name_of(binding), ResourceBinding { group: binding.set, binding: binding.number });
            let words = resource
                .name
                .split(|it: char| !it.is_ascii_alphanumeric())
                .filter(|it| !it.is_empty());
            let mut name = words.collect::<Vec<_>>().join("_");
            name.truncate(MAX_NAME_BYTES);
            let mut variables = module.global_variables.iter_mut().map(|(_, variable)| variable);
            if let Some(variable) =
                variables.find(|it| it.binding == Some(place)).filter(|_| name != plain)
            {
                variable.name = Some(global_name(self.modes, &format!("{plain}_{name}")));
            }
        }
    }
}
