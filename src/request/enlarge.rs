//! Makes a small request large enough to keep a GPU busy, without spelling its data out as text.

use serde::Deserialize;

use super::state::Region;
use super::{MAX_WORDS, Request, RequestError, invalid};
use crate::descriptor::field::{buffer, image};
use crate::{BufferDescriptor, ImageDescriptor};

/// How a buffer or an image grows. Either repeats the words that it has.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub(crate) enum Growth {
    Buffer {
        times: u32,
        /// What each copy adds to the words of the one before, for a buffer of indices.
        #[serde(default)]
        step: u32,
    },
    Image {
        size: [u16; 3],
    },
}

impl Request {
    /// Grows what the descriptor at `address` shows. Only the places and the tolerances of
    /// `expect` still hold afterwards.
    pub(crate) fn enlarge(&mut self, address: u64, growth: Growth) -> Result<(), RequestError> {
        let grown = match growth {
            Growth::Buffer { times, step } => self.repeat_buffer(address, times, step),
            Growth::Image { size } => self.resize_image(address, size.map(u32::from)),
        };
        grown.ok_or_else(|| {
            invalid(format!("the descriptor at {address:#x}"), format!("it cannot be {growth:?}"))
        })
    }

    /// The large buffer goes after all other memory.
    fn repeat_buffer(&mut self, address: u64, times: u32, step: u32) -> Option<()> {
        let (isa, state) = (self.file.isa, &mut self.state);
        let mut descriptor = state.array(address)?;
        let old = BufferDescriptor::new(isa, descriptor);
        let once = state.contents(&old).filter(|it| fits(it.len(), times as usize))?;
        let mut words = once.repeat(times as usize);
        if step != 0 {
            for at in once.len()..words.len() {
                words[at] = words[at - once.len()].wrapping_add(step);
            }
        }
        let base = state.regions.last()?.end().next_multiple_of(1 << 20);
        state.regions.push(Region { address: base, words });

        buffer::BASE_LOW.set(isa, &mut descriptor, base as u32);
        buffer::BASE_HIGH.set(isa, &mut descriptor, (base >> 32) as u32);
        buffer::RECORDS.set(isa, &mut descriptor, old.records() * times);
        state.write(address, &descriptor);
        let expected = self.file.expect.iter_mut().flat_map(|expect| &mut expect.memory);
        expected.filter(|it| it.address.0 == old.address()).for_each(|it| it.address.0 = base);
        Some(())
    }

    fn resize_image(&mut self, address: u64, size: [u32; 3]) -> Option<()> {
        let (isa, state) = (self.file.isa, &mut self.state);
        let mut descriptor = state.array(address)?;
        let [width, height, depth] = size.map(|extent| extent.wrapping_sub(1));
        let low_bits = image::WIDTH_LOW.bits(isa).width;
        for (field, value) in [
            (image::WIDTH_LOW, width),
            (image::WIDTH_HIGH, width >> low_bits),
            (image::PITCH, width),
            (image::HEIGHT, height),
            (image::DEPTH, depth),
        ] {
            field.set(isa, &mut descriptor, value);
        }
        let new = Some(ImageDescriptor::new(isa, descriptor)).filter(|it| it.size() == size)?;
        state.write(address, &descriptor);

        let at = state.image_index(new.address())?;
        let image = &mut state.images[at];
        image.size = size;
        let length = Some(image.level_bytes(0).div_ceil(4) as usize).filter(|&it| fits(it, 1))?;
        let [words] = &mut image.mips[..] else { return None };
        *words = words.repeat(length.div_ceil(words.len()));
        words.truncate(length);
        Some(())
    }
}

fn fits(words: usize, times: usize) -> bool {
    (1..=MAX_WORDS).contains(&words.saturating_mul(times))
}
