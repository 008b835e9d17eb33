//! Loads and stores of elements that have a format.

use super::site::Site;
use super::{Request, Resources};
use crate::Format;
use crate::ir::{Bool, Op, Payload, Type, U32, Value};
use crate::passes::formats;
use crate::resources::buffer::may_straddle;

impl<'b> Resources<'b> {
    /// `own` is the code of the instruction's format, if it has one.
    pub(super) fn transfer_formatted(
        &mut self,
        site: &Site<'b>,
        request: &Request<'b>,
        own: Option<u16>,
        d16: bool,
    ) -> Value {
        let Some(selected) = site.shape.selection(own) else {
            return self.transfer_any_format(site, request, d16);
        };
        let Some((format, dst_sel)) = selected else { return request.gives_zeros() };
        let (b, target, class) = (self.b, self.target, format.numeric_class());
        let site = site.all_or_nothing(b.lit(format.block_bytes()));

        if request.op == Op::GuestStore {
            let widen = |value| if d16 { formats::widen(class, value, target) } else { value };
            let components = formats::unswizzle(dst_sel, request.data_words().map(widen));
            let words = formats::encode(format, components, target);
            self.store_element(&site, request.active, format, words);
            return Value::ZERO;
        }
        let words = self.load_element(&site, request.active, format);
        let mut components = formats::decode(format, &words, target);
        // Out of range, all is zero, even where bits that are zero mean something else.
        let of_zeros = formats::decode(format, &[b.lit(0); 4], target);
        for (component, of_zeros) in components.iter_mut().zip(of_zeros) {
            if of_zeros.value != Value::ZERO {
                *component = site.allowed.select(*component, 0u32);
            }
        }
        let narrow = |value| if d16 { formats::narrow(class, value, target) } else { value };
        request.gives(formats::swizzle(class, dst_sel, components).map(narrow))
    }

    fn load_element(&mut self, site: &Site<'b>, active: Bool<'b>, format: Format) -> [U32<'b>; 4] {
        let b = self.b;
        let mut words = [b.lit(0); 4];
        for Piece { offset, bits } in pieces(site, format) {
            let (site, first) = (site.advanced(b.lit(offset / 8)), offset as usize / 32);
            if bits < 32 {
                let part = b.val::<u32>(self.load_part(&site, active, payload(bits)));
                words[first] = words[first] | part.field(0, bits) << (offset % 32);
                continue;
            }
            let count = bits as usize / 32;
            let loaded = self.load_words(&site, active, Type::words(count));
            for (at, word) in words[..count].iter_mut().enumerate() {
                *word = b.val(b.extract(loaded, at));
            }
        }
        words
    }

    fn store_element(
        &mut self,
        site: &Site<'b>,
        active: Bool<'b>,
        format: Format,
        words: [U32<'b>; 4],
    ) {
        let b = self.b;
        for Piece { offset, bits } in pieces(site, format) {
            let data = match bits {
                ..32 => (words[offset as usize / 32] >> (offset % 32)).value,
                _ => b.vector(&words.map(|word| word.value)[..bits as usize / 32]),
            };
            self.store(&site.advanced(b.lit(offset / 8)), active, payload(bits), data);
        }
    }
}

/// Some bits of an element that one access moves.
struct Piece {
    offset: u32,
    bits: u32,
}

/// The whole element, or each component if it might lie across two words.
fn pieces(site: &Site, format: Format) -> impl Iterator<Item = Piece> + use<> {
    let bytes = format.block_bytes();
    let is_split = may_straddle(format) && !site.is_aligned(bytes.min(4));
    let count = if is_split { format.components().len() as u32 } else { 1 };
    let bits = 8 * bytes / count;
    (0..count).map(move |at| Piece { offset: at * bits, bits })
}

fn payload(bits: u32) -> Payload {
    match bits {
        8 => Payload::Byte,
        16 => Payload::Short,
        _ => Payload::Words,
    }
}
