//! The programs that take two host stages.

use super::{Lowered, lower, lower_as};
use crate::ir::{Modes, Setup};
use crate::passes::stages::lists;
use crate::passes::stages::tessellation::{check_geometry_half, relay};
use crate::{Api, Error, Isa, Key, Options, Shader, Stage};

/// Lowers each host stage of a program, in pipeline order. They share its layout.
pub fn lower_all(shader: &Shader, key: &Key, options: &Options) -> Result<Vec<Lowered>, Error> {
    let setup = shader.func.setup;
    Ok(match (shader.stage(), setup.modes) {
        _ if options.target.api != Api::Vulkan => vec![lower(shader, key, options)?],
        (Stage::Hull, _) if shader.source.isa == Isa::Rdna2 => {
            let hull = lower(shader, key, options)?;
            vec![Lowered::generated(relay::vertex_shader(&hull.func), &hull.interface), hull]
        }
        (Stage::Domain, Modes::Geometry(_)) => {
            // The proof that lanes can run alone took them all to be launched.
            let mut options = Options { force_waves: true, ..options.clone() };
            let modes = Modes::Domain(<_>::default());
            let one_vertex = Setup { modes, group_size: [1; 3], ..setup };
            let domain = lower_as(shader, one_vertex, key, &options)?;
            options.layout.step_past(&domain.interface.bindings, &domain.interface.constants);
            let geometry = lower(shader, key, &options)?;
            check_geometry_half(&geometry.func)?;
            vec![domain, geometry]
        }
        (Stage::Vertex, _) if let Some(list) = options.pipeline.vertex.list => {
            let mut vertex = lower(shader, key, options)?;
            let func = super::tidy(lists::geometry_shader(&mut vertex.func, list)?, "lists");
            let geometry = Lowered::generated(func, &vertex.interface);
            vec![vertex, geometry]
        }
        _ => vec![lower(shader, key, options)?],
    })
}
