//! Global variables, each declared when it is first used.

use naga::{AddressSpace, Expression, GlobalVariable, Handle, Literal, ResourceBinding, Scalar};
use naga::{Span, StorageAccess, TypeInner};

use super::types::{array_size, member};
use super::{Expr, Result, Ty, Writer, check_limit};
use crate::back::forms::Form;
use crate::ir::{Memory, Modes, Op, Value};
use crate::passes::portable::Usage;
use crate::{Api, Binding, BindingKind, Feature, NoteKind, SamplerMode};

type Global = Handle<GlobalVariable>;

/// Far more than any compiler takes, and far less than would overflow a size.
const MAX_PRIVATE_BYTES: u32 = 1 << 26;

pub struct Variables {
    /// By binding.
    bound: Vec<Option<Global>>,
    shared: Option<Global>,
    private: Option<Global>,
    table: Option<Global>,
    uniform_word: Option<Global>,
}

impl Variables {
    pub fn new(bindings: usize) -> Self {
        Self {
            bound: vec![None; bindings],
            shared: None,
            private: None,
            table: None,
            uniform_word: None,
        }
    }
}

impl Writer<'_> {
    /// The names in a function's module start with its stage, so that a host can join the texts.
    fn global(&mut self, name: &str, space: AddressSpace, ty: Ty) -> Global {
        let name = Some(super::module::global_name(self.func.setup.modes, name));
        let (binding, init, memory_decorations) = (None, None, <_>::default());
        let variable = GlobalVariable { name, space, binding, ty, init, memory_decorations };
        self.module.global_variables.append(variable, Span::UNDEFINED)
    }

    fn pointer_to(&mut self, variable: Global) -> Expr {
        self.add(Expression::GlobalVariable(variable))
    }

    /// If one word of an array is atomic, all are. That also makes accesses coherent.
    fn words_type(&mut self, usage: Usage, length: Option<u32>) -> Ty {
        let is_atomic = usage.atomic || usage.coherent && usage.written;
        let inner = if is_atomic { TypeInner::Atomic } else { TypeInner::Scalar };
        let word = self.declare_type(inner(Scalar::U32));
        self.array_type(word, length)
    }

    /// A pointer to the word that lies `step` past `index`.
    pub(super) fn word_pointer(&mut self, memory: Memory, index: Value, step: u32) -> Result<Expr> {
        let setup = self.func.setup;
        let (array, length) = match memory {
            Memory::Buffer(place) => {
                let element = self.func.defined_by(Op::Join, index).map(|halves| halves[1]);
                (self.descriptor(place, element.unwrap_or(index))?, None)
            }
            Memory::Shared => {
                let variable = self.variables.shared.unwrap_or_else(|| {
                    let ty = self
                        .words_type(self.usages[self.usages.len() - 1], Some(setup.shared_words));
                    self.global("shared_words", AddressSpace::WorkGroup, ty)
                });
                self.variables.shared = Some(variable);
                (self.pointer_to(variable), Some(setup.shared_words))
            }
            Memory::Private => {
                check_limit(
                    "bytes of private memory",
                    4 * u64::from(setup.private_words),
                    MAX_PRIVATE_BYTES,
                )?;
                let variable = self.variables.private.unwrap_or_else(|| {
                    let ty = self.words_type(Usage::default(), Some(setup.private_words));
                    self.global("private_words", AddressSpace::Private, ty)
                });
                self.variables.private = Some(variable);
                (self.pointer_to(variable), Some(setup.private_words))
            }
            _ => return Err(super::unlowered(Op::Load)),
        };
        Ok(self.element(array, index, step, length))
    }

    /// A pointer to the word through which a workgroup shows that a condition is uniform.
    pub(super) fn uniform_word(&mut self) -> Expr {
        let variable = self.variables.uniform_word.unwrap_or_else(|| {
            let ty = self.vector_type(Scalar::U32, 1);
            self.global("uniform_word", AddressSpace::WorkGroup, ty)
        });
        self.variables.uniform_word = Some(variable);
        self.pointer_to(variable)
    }

    pub(super) fn table(&mut self) -> Expr {
        let variable = self.variables.table.unwrap_or_else(|| {
            let row = self.vector_type(Scalar::U32, 4);
            let ty = self.array_type(row, Some(self.func.table.len() as u32));
            let variable = self.global("table", AddressSpace::Private, ty);
            let mut add =
                |expression| self.module.global_expressions.append(expression, Span::UNDEFINED);
            let components = (self.func.table.iter())
                .map(|words| {
                    let components =
                        words.map(|word| add(Expression::Literal(Literal::U32(word)))).into();
                    add(Expression::Compose { ty: row, components })
                })
                .collect();
            let init = add(Expression::Compose { ty, components });
            self.module.global_variables[variable].init = Some(init);
            variable
        });
        self.variables.table = Some(variable);
        self.pointer_to(variable)
    }

    /// An image, a sampler, or a pointer to a buffer's array. If the binding is an array of those,
    /// the last word of `element` picks one.
    pub(super) fn descriptor(&mut self, place: u16, element: Value) -> Result<Expr> {
        let (place, binding) = (usize::from(place), self.interface.bindings[usize::from(place)]);
        let variable = match self.variables.bound[place] {
            Some(variable) => variable,
            None => self.declare_binding(binding, self.usages[place])?,
        };
        self.variables.bound[place] = Some(variable);
        let base = self.pointer_to(variable);
        if !binding.is_array() {
            return Ok(base);
        }
        let index = self.word_of(element, self.func[element].ty.word_count() - 1, Form::Int);
        let chosen = self.add(Expression::Access { base, index });
        let is_handle = self.module.global_variables[variable].space == AddressSpace::Handle;
        Ok(if is_handle { chosen } else { self.part(chosen, 0) })
    }

    fn declare_binding(&mut self, binding: Binding, usage: Usage) -> Result<Global> {
        let (space, mut ty) = match (binding.kind, binding.kind.uniform_rows()) {
            (_, Some(rows)) => {
                let row = self.vector_type(Scalar::F32, 4);
                (AddressSpace::Uniform, self.array_type(row, Some(rows)))
            }
            (BindingKind::Image(image), _) => {
                (AddressSpace::Handle, self.image_type(image, usage)?)
            }
            (BindingKind::Sampler(sampler), _) => {
                let comparison = sampler.mode == SamplerMode::Compare;
                (AddressSpace::Handle, self.declare_type(TypeInner::Sampler { comparison }))
            }
            _ => {
                let mut access = StorageAccess::LOAD;
                access.set(StorageAccess::STORE, usage.written);
                (AddressSpace::Storage { access }, self.words_type(usage, None))
            }
        };
        if binding.is_array() {
            self.require(Feature::DescriptorIndexing)?;
            if space != AddressSpace::Handle {
                ty = self.struct_type("Element".into(), vec![member("contents", ty, None)]);
            }
            let count = match binding.kind {
                BindingKind::Buffers { count, .. } => Some(count),
                _ => binding.registers.and_then(|registers| registers.count),
            };
            ty = self.declare_type(TypeInner::BindingArray { base: ty, size: array_size(count) });
        }
        match self.func.setup.modes {
            Modes::Vertex if usage.written => self.require(Feature::VertexStores)?,
            Modes::Pixel(_) if usage.written => self.require(Feature::PixelStores)?,
            _ => {}
        }
        let variable = self.global(&name_of(&binding), space, ty);
        let place = ResourceBinding { group: binding.set, binding: binding.number };
        self.module.global_variables[variable].binding = Some(place);
        Ok(variable)
    }

    /// Keeps the bindings that are used, since a layout that WebGPU derives has no others.
    pub(super) fn settle_bindings(&mut self) -> Result {
        let mut facts = self.variables.bound.iter().zip(&self.usages);
        self.interface.bindings.retain_mut(|binding| {
            let (variable, usage) = facts.next().expect("each binding has both");
            binding.written = usage.written;
            variable.is_some()
        });

        let words = self.variables.shared.map_or(0, |_| u64::from(self.func.setup.shared_words));
        let shared =
            (4 * words).next_multiple_of(16) + self.variables.uniform_word.map_or(0, |_| 16);
        let target = &self.options.target;
        check_limit("bytes of shared memory", shared, target.shared_memory_bytes)?;
        let mut counts = [0; 5];
        for binding in &self.interface.bindings {
            counts[match binding.kind {
                kind if kind.uniform_rows().is_some() => 0,
                BindingKind::Image(image) => 1 + usize::from(image.storage),
                BindingKind::Sampler(_) => 3,
                _ => 4,
            }] += 1;
        }
        check_limit("storage buffers", counts[4], target.max_storage_buffers)?;

        let is_past_defaults = shared > 16 << 10
            || self.func.setup.modes == Modes::Compute && self.func.setup.threads() > 256
            || counts.into_iter().zip([12, 16, 4, 16, 8]).any(|(count, limit)| count > limit);
        if is_past_defaults && target.api == Api::WebGpu {
            self.interface.notes.add(NoteKind::PastDefaultLimits, None);
        }
        Ok(())
    }
}

pub fn name_of(binding: &Binding) -> String {
    let kind = match (binding.kind, binding.registers) {
        (BindingKind::Counter, Some(registers)) => {
            return format!("u{}_counter", registers.first.index);
        }
        (_, Some(registers)) => return registers.first.to_string().replace(',', "_"),
        (BindingKind::Image(_) | BindingKind::Texels { .. }, _) => "image",
        (BindingKind::Sampler(_), _) => "sampler",
        (BindingKind::Constants, _) => return "constants".into(),
        (BindingKind::PageTable, _) => return "page_table".into(),
        (BindingKind::Probe, _) => return "probe".into(),
        (BindingKind::Pages, _) => return "pages".into(),
        (BindingKind::DrawParameters, _) => return "draw_parameters".into(),
        _ => "buffer",
    };
    format!("{kind}{}", binding.number)
}
