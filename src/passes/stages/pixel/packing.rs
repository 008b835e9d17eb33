//! Fills colour targets whose format the host lacks.

use crate::descriptor::NumberKind;
use crate::ir::{F32, Op, U32};
use crate::passes::formats;
use crate::{Packing, Target};

/// Whether a packing starts from floats or from integers.
pub fn takes_floats(packing: Packing) -> Option<bool> {
    use Packing::*;
    match packing {
        None => Option::None,
        Unorm10_11_11 | Unorm10_11_11Truncated | Float11_11_10 | Unorm4_4_4_4 => Some(true),
        Uint | UintClamp8 | UintClamp16 | UintMask8 | UintMask16 => Some(false),
    }
}

/// The components of the output. `None` if a word needs a component that is absent.
pub fn pack<'b>(
    packing: Packing,
    components: [Option<U32<'b>>; 4],
    target: &Target,
) -> Option<[Option<U32<'b>>; 4]> {
    let each = |convert: fn(U32<'b>) -> U32<'b>| Some(components.map(|value| value.map(convert)));
    let word = |widths: &[u32], encode: &dyn Fn(U32<'b>, u32) -> U32<'b>| {
        let zero = components[0]?.like(0);
        let (mut word, mut offset) = (zero, 0);
        for (component, &width) in components.into_iter().zip(widths) {
            word = word | encode(component?, width) << offset;
            offset += width;
        }
        Some([word, zero, zero, zero].map(Some))
    };
    match packing {
        Packing::None | Packing::Uint => Some(components),
        Packing::UintClamp8 => each(|value| value.min(0xff)),
        Packing::UintClamp16 => each(|value| value.min(0xffff)),
        Packing::UintMask8 => each(|value| value & 0xff),
        Packing::UintMask16 => each(|value| value & 0xffff),
        Packing::Unorm10_11_11 => word(&[11, 11, 10], &nearest),
        Packing::Unorm10_11_11Truncated => word(&[11, 11, 10], &truncated),
        Packing::Unorm4_4_4_4 => word(&[4; 4], &nearest),
        Packing::Float11_11_10 => word(&[10, 11, 11], &|value, width| {
            formats::encode_component(NumberKind::Float, value, width, target)
        }),
    }
}

/// `x` clamped to 0..=1, then the whole part and the fraction of `x * 2^width`.
///
/// The product with `2^width - 1` is `whole + fraction - x`. An f32 product could round across
/// the step, but all of these are exact.
fn scaled(component: U32, width: u32) -> (F32, U32, F32) {
    let x = component.cast::<f32>().max(0.0).min(1.0);
    let product = x * (1 << width) as f32;
    let whole = product.unary::<f32>(Op::Floor);
    (x, whole.unary(Op::FToU), product - whole)
}

fn nearest(component: U32, width: u32) -> U32 {
    let (x, whole, fraction) = scaled(component, width);
    whole + (fraction - 0.5).ge(x).select(1, (fraction + 0.5).lt(x).select(u32::MAX, 0))
}

fn truncated(component: U32, width: u32) -> U32 {
    let (x, whole, fraction) = scaled(component, width);
    whole - fraction.lt(x).select(1, 0)
}
