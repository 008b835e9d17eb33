//! The further programs of a request's pipeline.

use super::schema::{Annotated, RequestFile};
use super::value::Words;
use super::{Request, RequestError, invalid};
use crate::Stage;

/// With the request's own, one for each stage of the longest pipeline.
const MAX_LINKED: usize = 4;

/// Where the first linked program goes that has no address of its own. Each has 4 GiB.
const FREE_ADDRESS: u64 = 0xff00 << 32;

impl RequestFile {
    /// Itself, then what is linked to it.
    pub(super) fn programs(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.linked.iter().map(|Annotated(file)| file))
    }

    /// The field, the address and the words of each piece of its own code.
    pub(super) fn parts(&self) -> impl Iterator<Item = (&'static str, u64, &Words)> {
        let after = |address: u64, code: &Words| address.wrapping_add(4 * code.len() as u64);
        let mut end = after(self.code_address.0, &self.code);
        let further =
            [("back.code", &self.back), ("copy.code", &self.copy), ("fetch.code", &self.fetch)];
        let further = further.into_iter().filter_map(move |(field, part)| {
            let part = part.as_ref()?;
            let address = part.code_address.map_or(end.wrapping_add(255) & !255, |given| given.0);
            end = after(address, &part.code);
            Some((field, address, &part.code))
        });
        std::iter::once(("code", self.code_address.0, &self.code)).chain(further)
    }
}

/// Checks that the programs suit the kind of run, and gives each linked one an address.
pub(super) fn programs(file: &mut RequestFile) -> Result<Vec<Request>, RequestError> {
    let is_compute = file.stage == Stage::Compute;
    let misplaced = [
        ("draw", is_compute && file.draw.is_some()),
        ("linked", is_compute && !file.linked.is_empty()),
        ("dispatch", !is_compute && file.dispatch.is_some()),
    ];
    if let Some((field, _)) = misplaced.iter().find(|(_, given)| *given) {
        return Err(invalid(field, format!("a {} shader has none", file.stage)));
    }
    if file.linked.len() > MAX_LINKED {
        return Err(invalid("linked", format!("a pipeline has {} stages at most", MAX_LINKED + 1)));
    }
    let mut programs = Vec::new();
    for (at, Annotated(linked)) in (0..).zip(&mut file.linked) {
        if linked.code_address == file.code_address {
            linked.code_address.0 = FREE_ADDRESS + (at << 32);
        }
        let place = format!("linked[{at}]");
        check(linked).map_err(|reason| invalid(&place, reason))?;
        programs.push(Request::new(linked.clone()).map_err(|error| invalid(&place, error))?);
    }
    Ok(programs)
}

fn check(linked: &RequestFile) -> Result<(), String> {
    if linked.stage == Stage::Compute {
        return Err("a compute shader is no part of a draw".into());
    }
    let shared = [
        ("memory", !linked.memory.is_empty()),
        ("gds", linked.gds.len() > 0),
        ("images", !linked.images.is_empty()),
        ("linked", !linked.linked.is_empty()),
        ("draw", linked.draw.is_some()),
        ("expect", linked.expect.is_some()),
    ];
    match shared.iter().find(|(_, given)| *given) {
        Some((field, _)) => Err(format!("`{field}` belongs to the whole request")),
        None => Ok(()),
    }
}
