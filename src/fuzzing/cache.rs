//! Plans and modules from a cache file whose checksums are right, whoever made it.

use std::path::Path;

use super::amd::{Case, Guest};
use super::{Fuzzer, Mutator, read_module};
use crate::stored::{Stored, choices};
use crate::{Module, Plan};

/// What is read and found whole must be safe to use.
pub const CACHE: Fuzzer =
    Fuzzer { seeds, mutate, run, describe: |input| format!("{:x?}", Entry::read(&mut &*input)) };

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
enum Entry {
    Plan(Plan, Guest),
    Modules(Vec<Module>),
}

choices! {
    Entry { Plan(plan, guest) = 0, Modules(modules) = 1 }
}

fn seeds(path: &Path, bytes: &[u8]) -> Vec<Vec<u8>> {
    let entries = |case: Case| {
        let mut modules = case.compile();
        // The cache does not look into it.
        modules.iter_mut().for_each(|module| module.spirv.clear());
        let plan = crate::lift(&case.program(), &case.guest.mapped()).ok()?.plan;
        Some([Entry::Plan(plan, case.guest), Entry::Modules(modules)])
    };
    let entries = Case::of_file(path, bytes).into_iter().filter_map(entries);
    entries.flatten().map(|entry| entry.to_stored()).collect()
}

fn mutate(mutator: &mut Mutator, mut input: &[u8], mut donor: &[u8]) -> Option<Vec<u8>> {
    let mut entry = Entry::read(&mut input)?;
    match (&mut entry, Entry::read(&mut donor)?) {
        (Entry::Plan(_, guest), Entry::Plan(_, donor)) if mutator.one_in(4) => {
            guest.change(&donor, mutator);
        }
        (Entry::Plan(plan, _), _) => mutator.field(plan),
        (Entry::Modules(modules), _) => mutator.field(modules),
    }
    Some(entry.to_stored())
}

fn run(mut input: &[u8]) -> Vec<Module> {
    match Entry::read(&mut input) {
        Some(Entry::Plan(plan, guest)) if plan.is_whole() => drop(guest.resolve(&plan)),
        Some(Entry::Modules(modules)) => {
            modules.iter().filter(|module| module.is_whole()).for_each(read_module);
        }
        _ => {}
    }
    Vec::new()
}
