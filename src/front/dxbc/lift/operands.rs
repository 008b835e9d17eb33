//! Reads sources and writes destinations, with their modifiers.

use std::ops::Range;

use super::Lifter;
use super::declarations::{Array, REGISTERS};
use super::variables::{FIRST_TEMP, SPECIAL_OUTPUTS, Variable, Variables};
use crate::front::dxbc::Rule;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::operand::{File, Index, Operand, Selection};
use crate::ir::{Access, Bool, F32, Float, Memory, Op, Type, U32, Val, Value};

/// The components of an operand. Those that were not asked for are zero.
pub type Words = [Value; 4];

pub const ZEROS: Words = [Value::ZERO; 4];

/// The components in a mask.
#[inline]
pub fn components(mask: u8) -> impl Iterator<Item = usize> + Clone {
    (0..4).filter(move |component| mask >> component & 1 != 0)
}

/// The mask of the first few components.
pub const fn first(count: usize) -> u8 {
    (1 << count) - 1
}

/// The variables that a destination's first component may be, four apart. It may be empty.
pub fn reach(operand: &Operand, variables: &Variables) -> Range<Variable> {
    let index = operand.indices[0];
    let at = |base: Variable, end: Variable| {
        let variable = base + 4 * index.offset as usize;
        variable..end.min(variable + 1)
    };
    match operand.file {
        File::Temp => at(FIRST_TEMP, variables.registers().end),
        File::Output if index.is_relative() => 0..SPECIAL_OUTPUTS,
        File::Output => at(0, SPECIAL_OUTPUTS),
        file => match special_output(file) {
            Some(variable) if operand.mask == 1 => variable..variable + 1,
            _ => 0..0,
        },
    }
}

pub const fn special_output(file: File) -> Option<Variable> {
    match file {
        File::Depth | File::DepthGreaterOrEqual | File::DepthLessOrEqual => Some(SPECIAL_OUTPUTS),
        File::OutputCoverage => Some(SPECIAL_OUTPUTS + 1),
        File::StencilReference => Some(SPECIAL_OUTPUTS + 2),
        _ => None,
    }
}

/// The result of a comparison: all ones or zero.
pub fn to_mask(condition: Bool) -> U32 {
    condition.select(u32::MAX, 0)
}

pub fn with_modifiers<'b, T: Float>(operand: &Operand, number: Val<'b, T>) -> Val<'b, T> {
    let number = if operand.is_absolute() { number.abs() } else { number };
    if operand.is_negated() { -number } else { number }
}

impl<'a> Lifter<'a> {
    /// The components in `mask` of the instruction's operand `at`, with its modifiers.
    #[inline]
    pub(super) fn source(&mut self, at: usize, mask: u8) -> Words {
        let operand = &self.operands[at];
        let mut words = self.read(operand, mask);
        if operand.is_negated() || operand.is_absolute() {
            let kinds = self.instruction.map_or(&[][..], |it| it.opcode.operands());
            for component in components(mask) {
                let word = self.b.val::<u32>(words[component]);
                words[component] = match kinds[at] {
                    b'i' | b'u' if operand.is_negated() => (word.like(0) - word).value,
                    b'i' | b'u' => word.value,
                    _ => with_modifiers(operand, word.cast::<f32>()).value,
                };
            }
        }
        words
    }

    /// The first component of a source.
    pub(super) fn scalar(&mut self, at: usize) -> U32<'a> {
        self.b.val(self.source(at, 1)[0])
    }

    /// The components in `mask` of any source, swizzled but without its modifiers.
    #[inline]
    pub(super) fn read(&mut self, operand: &Operand, mask: u8) -> Words {
        let (b, mut words) = (self.b, ZEROS);
        match operand.file {
            File::Temp => {
                let register = reach(operand, &self.variables);
                if register.is_empty() {
                    return self.undeclared(operand);
                }
                words = std::array::from_fn(|at| {
                    self.variables[register.start + operand.component(at)]
                });
            }
            File::Literal | File::DoubleLiteral => {
                let literal = self.code.literal(operand);
                for at in components(mask) {
                    let word = match operand.selection {
                        Selection::Swizzle | Selection::One => operand.component(at),
                        _ => at,
                    };
                    words[at] = b.constant(Type::B32, literal[word % literal.len()].into());
                }
            }
            File::ConstantBuffer | File::ImmediateConstants | File::This => {
                return self.constants(operand, mask);
            }
            File::IndexableTemp => {
                let Some((inside, first, stride)) = self.element(operand) else { return ZEROS };
                for at in components(mask).filter(|&at| operand.component(at) < stride) {
                    let word = inside.select(first + operand.component(at) as u32, 0);
                    let loaded = b.load(Access::new(Memory::Private), Type::B32, b.lit(true), word);
                    words[at] = inside.select::<u32>(b.val::<u32>(loaded), 0).value;
                }
            }
            _ => return self.input(operand, mask, None),
        }
        words
    }

    #[cold]
    pub(super) fn undeclared(&mut self, operand: &Operand) -> Words {
        let (name, number) = (operand.file.name(), operand.indices[0].offset);
        self.invalid(match operand.index_count {
            0 => format!("`{name}` has no place here"),
            _ => format!("`{name}{number}` is not declared, or has no place here"),
        });
        ZEROS
    }

    #[inline]
    pub(super) fn index(&mut self, index: Index) -> U32<'a> {
        match self.code.relative(index) {
            Some(register) => self.b.val::<u32>(self.read(register, 1)[0]) + index.offset,
            None => self.b.lit(index.offset),
        }
    }

    /// Whether an element of an indexable temporary exists, its first word, and how many it has.
    fn element(&mut self, operand: &Operand) -> Option<(Bool<'a>, U32<'a>, usize)> {
        let Some(&Array { start, length: length @ 1.., stride: Some(stride) }) =
            self.declared.indexable_temps.get(&operand.indices[0].offset)
        else {
            self.undeclared(operand);
            return None;
        };
        let element = self.index(operand.indices[1]);
        Some((
            self.is_in_range(element, self.b.lit(length)),
            element * stride + start,
            stride as usize,
        ))
    }

    /// The test behind Direct3D's rule for accesses out of range.
    pub(super) fn is_in_range(&mut self, index: U32<'a>, length: U32<'a>) -> Bool<'a> {
        let inside = index.lt(length);
        if inside.value != Value::TRUE {
            self.rules.add(Rule::OutOfRange);
        }
        inside
    }

    /// The registers that an index may name, each with the condition that it does.
    pub(super) fn candidates(
        &mut self,
        index: Index,
        is_output: bool,
    ) -> impl Iterator<Item = (usize, Bool<'a>)> + Clone + use<'a> {
        let number = self.index(index);
        let registers = match (number.constant(), self.declared.indexable[usize::from(is_output)]) {
            (Some(known), _) => 1u32.checked_shl(known as u32).unwrap_or(0),
            (None, 0) => u32::MAX,
            (None, declared) => declared,
        };
        let numbers = registers.trailing_zeros()..REGISTERS as u32 - registers.leading_zeros();
        numbers
            .filter(move |at| registers >> at & 1 != 0)
            .map(move |at| (at as usize, number.eq(at)))
    }

    /// Writes the instruction's destination `at`, which may be `null`.
    #[inline]
    pub(super) fn write(&mut self, at: usize, words: Words) {
        let (b, operand) = (self.b, &self.operands[at]);
        match operand.file {
            File::Null => {}
            File::IndexableTemp => {
                let Some((inside, first, stride)) = self.element(operand) else { return };
                for at in operand.written().filter(|&at| at < stride) {
                    b.store(Access::new(Memory::Private), inside, first + at as u32, words[at]);
                }
            }
            File::Output if operand.indices[0].is_relative() => {
                for (register, is_named) in self.candidates(operand.indices[0], true) {
                    for (at, variable) in operand.written().map(|at| (at, 4 * register + at)) {
                        let [new, old] =
                            [words[at], self.variables[variable]].map(|it| b.val::<u32>(it));
                        self.variables.set(variable, is_named.select(new, old).value);
                    }
                }
            }
            _ => match reach(operand, &self.variables).next() {
                Some(first) => {
                    operand.written().for_each(|at| self.variables.set(first + at, words[at]))
                }
                None => _ = self.undeclared(operand),
            },
        }
    }

    /// Writes the first destination with floats, which the instruction may saturate.
    #[inline]
    pub(super) fn write_floats(&mut self, instruction: &Instruction, mut words: Words) {
        if instruction.saturates() {
            for at in self.operands[0].written() {
                words[at] = self.saturate::<f32>(self.b.val(words[at])).value;
            }
        }
        self.write(0, words);
    }

    pub(super) fn saturate<T: Float>(&mut self, number: Val<'a, T>) -> Val<'a, T> {
        self.rules.add(Rule::MinMaxNan);
        number.ternary(Op::FClamp, number.number(0.0), number.number(1.0))
    }

    /// Writes the first destination with what a resource gave, through its operand's swizzle.
    pub(super) fn write_swizzled(
        &mut self,
        resource: &Operand,
        mut word: impl FnMut(usize) -> Value,
    ) {
        let mut words = ZEROS;
        self.operands[0].written().for_each(|at| words[at] = word(resource.component(at)));
        if let Some(instruction) = self.instruction {
            self.write_floats(instruction, words);
        }
    }

    pub(super) fn float(&self, word: Value) -> F32<'a> {
        self.b.val(word)
    }
}
