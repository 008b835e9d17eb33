//! Finds the resource that an operand names, and gives it a binding when it is first used.

use super::Lifter;
use super::declarations::Ranges;
use crate::dxbc::Registers;
use crate::front::dxbc::code::Extension;
use crate::front::dxbc::operand::{File, Index, Operand};
use crate::front::dxbc::range::{MAX_ROWS, Range, Shape, Texels};
use crate::front::dxbc::{Bindable, Register, RegisterClass};
use crate::ir::U32;
use crate::{
    Binding, BindingKind, DescriptorSource, Error, ErrorKind, ImageBinding, SamplerBinding,
    SamplerMode, ViewFormat,
};

/// How many constant buffers, views and samplers a stage has in Direct3D 11.
const SLOTS: [u32; 3] = [14, 128, 16];
/// Far more than a device allows of any kind.
const MAX_BINDINGS: usize = 1 << 12;

struct Entry {
    range: Range,
    /// The places of its binding and of its counter's.
    places: [Option<u16>; 2],
}

pub struct Resources {
    /// The declared ranges by class and id, and then the arrays that class instances index.
    entries: Vec<Entry>,
    declared: usize,
    bindings: Vec<Binding>,
    bindables: Vec<Bindable>,
    class_instances: Option<u16>,
}

impl Resources {
    pub fn new(mut ranges: Ranges) -> Result<Self, Error> {
        let key = |(range, _): &(Range, _)| (range.register.class, range.id);
        ranges.sort_by_key(key);
        if let Some([_, (_, again)]) = ranges.array_windows().find(|[a, b]| key(a) == key(b)) {
            return Err(again.invalid("its register is declared twice"));
        }
        let declared = ranges.len();
        Ok(Self {
            entries: ranges
                .into_iter()
                .map(|(range, _)| Entry { range, places: [None; 2] })
                .collect(),
            declared,
            bindings: Vec::with_capacity(declared),
            bindables: Vec::with_capacity(declared),
            class_instances: None,
        })
    }

    pub fn finish(self) -> (Vec<Binding>, Vec<Bindable>) {
        (self.bindings, self.bindables)
    }
}

/// A resource that an instruction uses.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    entry: usize,
    pub range: Range,
    /// Its place in the range, if that is an array.
    pub element: Option<U32<'a>>,
}

impl<'a> Lifter<'a> {
    /// Refuses an operand that is no declared resource.
    #[inline]
    pub(super) fn resource(&mut self, operand: &Operand) -> Option<Named<'a>> {
        let class = match operand.file {
            File::ConstantBuffer => Some(RegisterClass::ConstantBuffer),
            File::Resource => Some(RegisterClass::Resource),
            File::Sampler => Some(RegisterClass::Sampler),
            File::Uav => Some(RegisterClass::Uav),
            _ => None,
        };
        let [id, number, _] = operand.indices;
        let found = class.and_then(|class| match id.is_relative() {
            true => Some((self.class_members(class)?, id)),
            false => {
                let declared = &self.resources.entries[..self.resources.declared];
                let key = |entry: &Entry| (entry.range.register.class, entry.range.id);
                Some((declared.binary_search_by_key(&(class, id.offset), key).ok()?, number))
            }
        });
        let Some((entry, number)) = found else {
            self.undeclared(operand);
            return None;
        };
        let range = self.resources.entries[entry].range;
        let element = (range.count != Some(1)).then(|| self.element_of(&range, number));
        Some(Named { entry, range, element })
    }

    /// Direct3D leaves an index past a range undefined. Here it stays within the binding.
    fn element_of(&mut self, range: &Range, number: Index) -> U32<'a> {
        let offset = number.offset.wrapping_sub(range.register.index);
        let element = self.index(Index { offset, ..number });
        let count = range.count.or(self.settings.unbounded_length);
        count.map_or(element, |count| element.min(count.saturating_sub(1)))
    }

    /// The array of all registers of a class, as the current instruction sees them.
    fn class_members(&mut self, class: RegisterClass) -> Option<usize> {
        let count = SLOTS.get(class as usize).filter(|_| !self.code.profile.has_ranges())?;
        let shape = match class {
            RegisterClass::ConstantBuffer => Shape::Constants { rows: MAX_ROWS },
            RegisterClass::Sampler => Shape::Sampler,
            _ => {
                let extension = |kind| self.code.extension(self.instruction?, kind);
                let fields = extension(Extension::Dimension)?;
                match fields & 31 {
                    11 => Shape::Raw,
                    12 => Shape::Structured {
                        stride: self.instruction?.stride(fields >> 5 & 0xfff).ok()?,
                    },
                    dimension => {
                        Shape::Typed(Texels::new(dimension, extension(Extension::ReturnType)?)?)
                    }
                }
            }
        };
        let Resources { entries, declared, .. } = &mut self.resources;
        let arrays = &entries[*declared..];
        if let Some(known) = arrays.iter().position(|entry| entry.range.shape == shape) {
            return Some(*declared + known);
        }
        let id = arrays.iter().filter(|entry| entry.range.register.class == class).count() as u32;
        let (register, count) = (Register::new(class, 0), Some(*count));
        let range = Range { id, register, count, shape, coherent: false, ordered: false };
        entries.push(Entry { range, places: [None; 2] });
        Some(entries.len() - 1)
    }

    /// The place of a resource among the bindings.
    #[inline]
    pub(super) fn place(&mut self, named: &Named) -> u16 {
        self.resources.entries[named.entry].places[0].unwrap_or_else(|| self.bind(named))
    }

    fn bind(&mut self, named: &Named) -> u16 {
        let Range { id, register, count, shape, .. } = named.range;
        let source = DescriptorSource::Registers;
        let kind = match shape {
            Shape::Constants { .. } => {
                BindingKind::UniformBuffer { bytes: 16 * self.most_rows(&named.range) }
            }
            Shape::Sampler => {
                BindingKind::Sampler(SamplerBinding { source, mode: SamplerMode::Plain })
            }
            Shape::Raw | Shape::Structured { .. } => BindingKind::StorageBuffer,
            Shape::Typed(Texels { view, multisampled, class }) => {
                let image = ImageBinding {
                    source,
                    storage: register.class == RegisterClass::Uav,
                    view_type: view.unwrap_or(crate::ViewType::D1),
                    multisampled,
                    format: ViewFormat::Own,
                    class,
                    level: 0,
                };
                if view.is_some() {
                    BindingKind::Image(image)
                } else {
                    BindingKind::TexelBuffer(image)
                }
            }
        };
        let what = match named.entry < self.resources.declared {
            true => Bindable::Register(register),
            false => Bindable::ClassMembers(register.class, id),
        };
        let place = self.add_binding(what, kind, Some(Registers { first: register, count }));
        *self.resources.entries[named.entry].places[0].insert(place)
    }

    pub(super) fn counter_place(&mut self, named: &Named) -> u16 {
        self.resources.entries[named.entry].places[1].unwrap_or_else(|| {
            let Range { register: first, count, .. } = named.range;
            let registers = Some(Registers { first, count });
            let place = self.add_binding(Bindable::Counter(first), BindingKind::Counter, registers);
            self.binding(place).written = true;
            *self.resources.entries[named.entry].places[1].insert(place)
        })
    }

    pub(super) fn class_instances_place(&mut self, bytes: u32) -> u16 {
        self.resources.class_instances.unwrap_or_else(|| {
            let kind = BindingKind::ClassInstances { bytes };
            let place = self.add_binding(Bindable::ClassInstances, kind, None);
            *self.resources.class_instances.insert(place)
        })
    }

    fn add_binding(
        &mut self,
        what: Bindable,
        kind: BindingKind,
        registers: Option<Registers>,
    ) -> u16 {
        if self.resources.bindings.len() == MAX_BINDINGS {
            self.refuse(ErrorKind::Limit, format!("it uses over {MAX_BINDINGS} resources"));
        }
        self.resources.bindables.push(what);
        self.resources.bindings.push(Binding {
            set: 0,
            number: 0,
            kind,
            written: false,
            registers,
        });
        self.resources.bindings.len() as u16 - 1
    }

    /// Instructions say more of a binding than its declaration does.
    pub(super) fn binding(&mut self, place: u16) -> &mut Binding {
        &mut self.resources.bindings[usize::from(place)]
    }

    /// The place of a resource that the instruction writes.
    pub(super) fn written_place(&mut self, named: &Named) -> u16 {
        if named.range.register.class != RegisterClass::Uav {
            self.invalid(format!("`{}` cannot be written", named.range.register));
        }
        let place = self.place(named);
        self.binding(place).written = true;
        place
    }

    #[cold]
    pub(super) fn wrong_kind(&mut self, named: &Named) {
        self.invalid(format!("`{}` is not declared as what it needs", named.range.register));
    }
}
