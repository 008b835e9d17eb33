//! Constant buffers, the immediate constant buffer, and what interfaces are linked to.

use super::Lifter;
use super::operands::{Words, ZEROS, components};
use super::resources::Named;
use crate::front::dxbc::Classes;
use crate::front::dxbc::operand::{File, Operand};
use crate::front::dxbc::range::{MAX_ROWS, Range, Shape};
use crate::ir::{Bool, Builder, Op, Type, U32, Value};

const SLOT_ROWS: u32 = Classes::SLOT_WORDS as u32 / 4;

/// Four constants.
#[derive(Clone, Copy)]
enum Row<'a> {
    Known([u32; 4]),
    /// A vector, which counts only if its row is in range.
    Loaded(Value, Bool<'a>),
}

impl Row<'_> {
    #[inline]
    fn word(self, b: &Builder, component: usize) -> Value {
        match self {
            Self::Known(words) => b.lit(words[component]).value,
            Self::Loaded(row, inside) if inside.value == Value::TRUE => b.extract(row, component),
            Self::Loaded(row, inside) => {
                inside.select::<u32>(b.val::<u32>(b.extract(row, component)), 0).value
            }
        }
    }
}

/// A row that a literal index has named.
#[derive(Clone, Copy)]
struct RecentRow {
    key: [u32; 3],
    vector: Value,
    /// [`Value::ENTRY`] for those not yet taken from it.
    words: Words,
}

/// Most operands that are no temporaries are such rows, so they skip the search for their buffer.
/// This also remembers them for longer than the builder would.
pub struct RecentRows(Vec<Option<RecentRow>>);

impl RecentRows {
    pub fn new(instructions: usize) -> Self {
        Self(vec![None; (instructions / 2).clamp(8, 512).next_power_of_two()])
    }

    fn place(&self, [x, y, z]: [u32; 3]) -> usize {
        x.wrapping_mul(37).wrapping_add(y).wrapping_add(z) as usize & (self.0.len() - 1)
    }
}

fn literal_key(operand: &Operand) -> Option<[u32; 3]> {
    let is_literal =
        operand.file == File::ConstantBuffer && !operand.indices.iter().any(|it| it.is_relative());
    is_literal.then(|| operand.indices.map(|index| index.offset))
}

impl<'a> Lifter<'a> {
    /// The components in `mask` of a source that is a row of constants.
    #[inline]
    pub(super) fn constants(&mut self, operand: &Operand, mask: u8) -> Words {
        let (b, mut words) = (self.b, ZEROS);
        let Some(key) = literal_key(operand) else {
            let row = self.constant_row(operand);
            components(mask).for_each(|at| words[at] = row.word(b, operand.component(at)));
            return words;
        };
        let place = self.recent_rows.place(key);
        let known = self.recent_rows.0[place].filter(|it| it.key == key && b.is_visible(it.vector));
        let mut recent = match known {
            Some(recent) => recent,
            None => match self.constant_row(operand) {
                Row::Loaded(vector, inside) if inside.value == Value::TRUE => {
                    RecentRow { key, vector, words: [Value::ENTRY; 4] }
                }
                _ => return words,
            },
        };
        for at in components(mask) {
            let word = &mut recent.words[operand.component(at)];
            if *word == Value::ENTRY || !b.is_visible(*word) {
                *word = b.extract(recent.vector, operand.component(at));
            }
            words[at] = *word;
        }
        self.recent_rows.0[place] = Some(recent);
        words
    }

    fn constant_row(&mut self, operand: &Operand) -> Row<'a> {
        match operand.file {
            File::ConstantBuffer => self.buffer_row(operand).unwrap_or(Row::Known([0; 4])),
            File::This => {
                let slot = self.index(operand.indices[0]);
                Row::Loaded(self.instance_row(slot, 0), self.b.lit(true))
            }
            _ => self.immediate_row(operand),
        }
    }

    fn buffer_row(&mut self, operand: &Operand) -> Option<Row<'a>> {
        let named = self.resource(operand)?;
        let row = self.index(operand.indices[1 + usize::from(self.code.profile.has_ranges())]);
        let rows = self.bound_rows(&named);
        let inside = self.is_in_range(row, rows);
        (inside.value != Value::FALSE).then(|| {
            let (place, element) =
                (self.place(&named), named.element.map_or(Value::ZERO, |it| it.value));
            let operands = [inside.select::<u32>(row, 0).value, element];
            Row::Loaded(self.b.emit(Op::UniformRow, Type::Vec4, &operands, place.into()), inside)
        })
    }

    /// The elements of a range whose sizes the caller has stated, each with its rows.
    fn stated_rows(&self, range: &Range) -> impl DoubleEndedIterator<Item = (u32, u32)> + use<'a> {
        let (stage, first, count) = (self.stage, range.register, range.count);
        self.settings.bound_sizes.iter().filter_map(move |size| {
            let element = size.register.index.checked_sub(first.index)?;
            let fits = size.stage.is_none_or(|it| it == stage)
                && (size.register.class, size.register.space) == (first.class, first.space)
                && count.is_none_or(|count| element < count);
            fits.then_some((element, (size.bytes / 16).min(MAX_ROWS)))
        })
    }

    fn bound_rows(&self, named: &Named<'a>) -> U32<'a> {
        let declared = self.b.lit(declared_rows(&named.range));
        self.stated_rows(&named.range).rfold(declared, |rows, (element, stated)| {
            named.element.map_or(rows.like(stated), |it| it.eq(element).select(stated, rows))
        })
    }

    /// The most rows that any buffer of a range is read for.
    pub(super) fn most_rows(&self, range: &Range) -> u32 {
        let (declared, mut stated) = (declared_rows(range), self.stated_rows(range).map(|it| it.1));
        if range.count == Some(1) {
            stated.next().unwrap_or(declared)
        } else {
            stated.fold(declared, u32::max)
        }
        .max(1)
    }

    /// The table ends in a row of zeros, which any index past it reads.
    fn immediate_row(&mut self, operand: &Operand) -> Row<'a> {
        let (row, rows) = (self.index(operand.indices[0]), self.declared.immediate_constants);
        if let Some(row) = row.constant() {
            return Row::Known(rows.get(row as usize).copied().unwrap_or_default());
        }
        self.is_in_range(row, row.like(rows.len() as u32));
        if self.b.func().table.is_empty() {
            self.b.set_table([rows, &[[0; 4]]].concat());
        }
        let row = row.min(rows.len() as u32);
        Row::Loaded(self.b.emit(Op::TableRow, Type::Vec4, &[row.value], 0), self.b.lit(true))
    }

    /// The number of the function table that an interface slot is linked to.
    pub(super) fn linked_table(&mut self, slot: U32<'a>) -> U32<'a> {
        let row = self.instance_row(slot, 1);
        self.b.val(self.b.extract(row, 0))
    }

    fn instance_row(&mut self, slot: U32<'a>, row: u32) -> Value {
        let slots = (self.declared.interface_slots.len() as u32).max(1);
        let place = self.class_instances_place(16 * SLOT_ROWS * slots);
        let row = slot.min(slots - 1) * SLOT_ROWS + row;
        self.b.emit(Op::UniformRow, Type::Vec4, &[row.value, Value::ZERO], place.into())
    }
}

const fn declared_rows(range: &Range) -> u32 {
    match range.shape {
        Shape::Constants { rows: rows @ 1.. } => rows,
        _ => MAX_ROWS,
    }
}
