//! Loads and stores through a descriptor whose format only the shader knows.
//!
//! Code for each format would be huge. So a loop moves one component at a time, and chooses among
//! the conversions that a component can need.

use super::shape::Shape;
use super::site::Site;
use super::{Request, Resources, for_each_word};
use crate::descriptor::field::buffer as field;
use crate::descriptor::{Component, NumberKind};
use crate::ir::{Bool, Op, Payload, Type, U32, Value};
use crate::passes::formats;
use crate::{Format, NumericClass};

/// How many values the format fields have, taken together.
const FORMAT_COUNT: u32 = 128;
/// The `DST_SEL` values of the constant one and of the first component.
const SELECT_ONE: u32 = 1;
const SELECT_X: u32 = 4;

/// A format as shader code sees it.
struct AnyFormat<'b> {
    /// A byte for each component. It is zero for a format that is null or reserved.
    widths: U32<'b>,
    kind: U32<'b>,
    /// The kinds and widths that a component can have.
    conversions: Vec<(NumberKind, u32)>,
}

impl<'b> AnyFormat<'b> {
    fn decode(shape: &Shape<'b>) -> Self {
        let number_bits = field::NUMBER_FORMAT.bits(shape.isa).width;
        let index = shape.field(field::FORMAT) << number_bits | shape.field(field::NUMBER_FORMAT);
        let format =
            |at: u32| Format::decode(shape.isa, at >> number_bits, at % (1 << number_bits));
        let widths = |at| format(at).into_iter().flat_map(Format::components).map(|it| it.width);

        let mut conversions = Vec::new();
        for format in (0..FORMAT_COUNT).filter_map(format) {
            conversions.extend(format.components().map(|it| (format.kind(), it.width)));
        }
        conversions.sort_by_key(|&(kind, width)| (width, kind as u32));
        conversions.dedup();

        let kind = |at| format(at).map_or(0, |format| format.kind() as u32);
        let eight_kinds = (0..FORMAT_COUNT).step_by(8).map(|at| pack((at..at + 8).map(kind), 4));
        Self {
            widths: look_up(index, (0..FORMAT_COUNT).map(|at| pack(widths(at), 8))),
            kind: look_up(index >> 3, eight_kinds).field((index & 7) << 2, 4),
            conversions,
        }
    }

    /// The offset of a component and its width, in bits.
    fn component(&self, at: U32<'b>) -> (U32<'b>, U32<'b>) {
        // Each byte of the product is the sum of the bytes below it.
        let offsets = self.widths * 0x0101_0100;
        (offsets.field(at << 3, 8), self.widths.field(at << 3, 8))
    }

    fn bytes(&self) -> U32<'b> {
        (self.widths * 0x0101_0101) >> (24 + 3)
    }

    /// What `each` gives for the format's class.
    fn by_class(&self, each: impl Fn(NumericClass) -> U32<'b>) -> U32<'b> {
        let is = |kind: NumberKind| self.kind.eq(kind as u32);
        let others =
            is(NumberKind::Sint).select(each(NumericClass::Sint), each(NumericClass::Float));
        is(NumberKind::Uint).select(each(NumericClass::Uint), others)
    }

    /// What `each` gives for a component of this width.
    fn by_conversion(&self, width: U32<'b>, each: impl Fn(NumberKind, u32) -> U32<'b>) -> U32<'b> {
        let found = width << 4 | self.kind;
        self.conversions.iter().fold(width.like(0), |others, &(kind, width)| {
            found.eq(width << 4 | kind as u32).select(each(kind, width), others)
        })
    }
}

/// Puts the first of some fields in the lowest bits of a word.
fn pack(fields: impl Iterator<Item = u32>, bits: u32) -> u32 {
    fields.zip(0..).map(|(field, at)| field << (at * bits)).sum()
}

/// An entry of a table, at the cost of a select for each change of value.
fn look_up<'b>(index: U32<'b>, table: impl Iterator<Item = u32>) -> U32<'b> {
    let (mut found, mut last) = (index.like(0), 0);
    for (entry, at) in table.zip(0..) {
        if std::mem::replace(&mut last, entry) != entry {
            found = index.lt(at).select(found, entry);
        }
    }
    found
}

impl<'b> Resources<'b> {
    pub(super) fn transfer_any_format(
        &mut self,
        site: &Site<'b>,
        request: &Request<'b>,
        d16: bool,
    ) -> Value {
        let (b, target, format) = (self.b, self.target, AnyFormat::decode(&site.shape));
        let dst_sel = [0, 3, 6, 9].map(|shift| site.shape.field(field::DST_SEL).field(shift, 3));
        let mut site = site.all_or_nothing(format.bytes());
        site.allowed = site.allowed & format.widths.ne(0);

        if request.op == Op::GuestStore {
            let widen = |value| format.by_class(|class| formats::widen(class, value, target));
            let values = request.data_words().map(|value| if d16 { widen(value) } else { value });
            for_each_word(b, 4, false, |at| {
                let selects = dst_sel.iter().zip(values).rev();
                let value = selects.fold(b.lit(0), |later, (select, value)| {
                    select.eq(at + SELECT_X).select(value, later)
                });
                self.store_component(&site, request.active, &format, at, value);
                at.like(0)
            });
            return Value::ZERO;
        }
        let one = format.by_class(|class| b.lit(formats::one(class)));
        let components = for_each_word(b, 4, false, |at| {
            let is_missing_w = site.allowed & at.eq(3) & format.component(at).1.eq(0);
            is_missing_w.select(one, self.load_component(&site, request.active, &format, at))
        });
        request.gives(dst_sel.map(|select| {
            let constant = select.eq(SELECT_ONE).select(one, 0u32);
            let value = (SELECT_X..).zip(components).fold(constant, |others, (code, component)| {
                select.eq(code).select(component, others)
            });
            if d16 { format.by_class(|class| formats::narrow(class, value, target)) } else { value }
        }))
    }

    fn load_component(
        &mut self,
        site: &Site<'b>,
        active: Bool<'b>,
        format: &AnyFormat<'b>,
        at: U32<'b>,
    ) -> U32<'b> {
        let (offset, width) = format.component(at);
        let cell = self.cell(&site.advanced(offset >> 3), active & width.ne(0), 1, false);
        let word = self.b.val::<u32>(cell.load(Payload::Words, Type::B32));
        let bits = word >> ((cell.byte & 3) << 3 | offset & 7);
        let value = format.by_conversion(width, |kind, width| {
            formats::decode_component(kind, bits, Component { offset: 0, width }, self.target)
        });
        site.allowed.select(value, 0u32)
    }

    fn store_component(
        &mut self,
        site: &Site<'b>,
        active: Bool<'b>,
        format: &AnyFormat<'b>,
        at: U32<'b>,
        value: U32<'b>,
    ) {
        let (offset, width) = format.component(at);
        let bits = format.by_conversion(width, |kind, width| {
            formats::encode_component(kind, value, width, self.target)
        });
        let cell = self.cell(&site.advanced(offset >> 3), active & width.ne(0), 1, true);
        let mask = width.like(u32::MAX) >> (width.like(32) - width);
        cell.store_bits(self.flow, mask, bits, (cell.byte & 3) << 3 | offset & 7);
    }
}
