//! Gives each binding of a pipeline a set and a number of its own.

use rustc_hash::FxHashMap;

use super::{Bindable, Register, RegisterClass, Settings};
use crate::{Binding, Error, ErrorKind, Phase, Stage};

/// A binding that waits for its place.
pub struct Unplaced<'a> {
    pub stage: Stage,
    pub what: Bindable,
    pub binding: &'a mut Binding,
}

/// The caller's placements come first. Then registers of space 0 take their own numbers, earlier
/// stages first. The rest follow the highest number in their set.
pub fn assign(mut waiting: Vec<Unplaced>, settings: &Settings) -> Result<(), Error> {
    let mut taken = FxHashMap::with_capacity_and_hasher(waiting.len(), <_>::default());
    let mut clash = None;
    waiting.retain_mut(|it| {
        let mut placements = settings.placements.iter();
        let Some(wish) = placements
            .find(|wish| wish.what == it.what && wish.stage.is_none_or(|stage| stage == it.stage))
        else {
            return true;
        };
        (it.binding.set, it.binding.number) = (wish.set, wish.number);
        if let Some(rival) = taken.insert((wish.set, wish.number), (it.stage, it.what)) {
            clash = Some((wish, [rival, (it.stage, it.what)]));
        }
        false
    });
    if let Some((wish, rivals)) = clash {
        let [first, second] = rivals.map(|(stage, what)| describe(stage, what));
        let (set, number) = (wish.set, wish.number);
        let reason = format!("both {first} and {second} are placed at set {set}, binding {number}");
        return Err(Error::new(ErrorKind::Invalid, Phase::Compile, reason));
    }

    waiting.retain_mut(|it| {
        let class = class_of(it.what) as usize;
        it.binding.set = settings.sets[class];
        let Bindable::Register(Register { space: 0, index, .. }) = it.what else { return true };
        it.binding.number = settings.first_bindings[class].wrapping_add(index);
        let place = (it.binding.set, it.binding.number);
        *taken.entry(place).or_insert((it.stage, it.what)) != (it.stage, it.what)
    });

    let mut next = [None; 4];
    for Unplaced { stage, what, binding } in waiting {
        let number = next[class_of(what) as usize].get_or_insert_with(|| {
            let numbers = taken.keys().filter(|place| place.0 == binding.set).map(|place| place.1);
            numbers.max().unwrap_or(0)
        });
        while taken.contains_key(&(binding.set, *number)) {
            *number = number.wrapping_add(1);
        }
        binding.number = *number;
        taken.insert((binding.set, *number), (stage, what));
    }
    Ok(())
}

const fn class_of(what: Bindable) -> RegisterClass {
    match what {
        Bindable::Register(register) | Bindable::Counter(register) => register.class,
        Bindable::ClassInstances => RegisterClass::ConstantBuffer,
        Bindable::ClassMembers(class, _) => class,
    }
}

fn describe(stage: Stage, what: Bindable) -> String {
    match what {
        Bindable::Register(register) => format!("the {stage} shader's {register}"),
        Bindable::Counter(register) => format!("the counter of the {stage} shader's {register}"),
        Bindable::ClassInstances => format!("the {stage} shader's class instances"),
        Bindable::ClassMembers(..) => format!("the {stage} shader's class members"),
    }
}
