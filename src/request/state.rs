//! What a run reads and writes: guest memory, the global data share and images.

use std::ops::Range;

use super::frame::Frame;
use super::registers::{BindingResult, Contents, Slot};
use super::schema::{self, ImageResult, RegionResult, RequestFile, Results};
use super::value::{Number, Words};
use super::{MAX_WORDS, RequestError, check_limit, invalid};
use crate::descriptor::{BufferDescriptor, Format, VulkanFormat};
use crate::program::GuestMemory;

/// The global data share is 64 KiB.
const GDS_WORDS: usize = 16 << 10;
const ADDRESS_SPACE: u64 = 1 << 48;
/// The most that a T# can describe.
const MAX_SIZE: [u32; 3] = [16384, 16384, 8192];
const MAX_LAYERS: u32 = 8192;

/// A run of guest memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    /// A multiple of four.
    pub(crate) address: u64,
    pub(crate) words: Vec<u32>,
}

impl Region {
    /// The address after the last byte.
    pub(crate) fn end(&self) -> u64 {
        self.address + 4 * self.words.len() as u64
    }
}

/// The untiled texels of each T# whose base is `address`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Image {
    pub(crate) address: u64,
    /// The format that the request names.
    pub(crate) vulkan_format: VulkanFormat,
    /// The guest format with the same bits.
    pub(crate) format: Format,
    pub(crate) size: [u32; 3],
    pub(crate) layers: u32,
    /// Those of a texel follow each other.
    pub(crate) samples: u32,
    /// Each level tightly packed, layer after layer and row after row, then padded to a word.
    pub(crate) mips: Vec<Vec<u32>>,
}

impl Image {
    pub(super) fn new(place: &str, entry: &schema::Image) -> Result<Self, RequestError> {
        let error = |field: &str, reason: String| invalid(format_args!("{place}.{field}"), reason);
        let (address, size, layers) = (entry.address.0, entry.size.numbers(), entry.layers.0);
        check_address(&format!("{place}.address"), address, 256, 0)?;
        let (vulkan_format, format) = Format::from_vulkan_name(&entry.format).ok_or_else(|| {
            let reason = "is not the Vulkan name of a guest format, such as R8G8B8A8_UNORM";
            error("format", format!("`{:.40}` {reason}", entry.format))
        })?;
        if size.iter().zip(MAX_SIZE).any(|(extent, limit)| !(1..=limit).contains(extent)) {
            return Err(error("size", format!("{size:?} is not from [1, 1, 1] to {MAX_SIZE:?}")));
        }
        if !(1..=MAX_LAYERS).contains(&layers) {
            return Err(error("layers", format!("{layers} is not from 1 to {MAX_LAYERS}")));
        }
        let (levels, most) = (entry.mips.len(), (size[0] | size[1] | size[2]).ilog2() as usize + 1);
        if !(1..=most).contains(&levels) {
            return Err(error("mips", format!("this size has 1 to {most} levels, not {levels}")));
        }
        let samples = entry.samples.0;
        if !samples.is_power_of_two() || samples > 16 {
            return Err(error("samples", format!("{samples} is not 1, 2, 4, 8 or 16")));
        }
        if samples > 1 && (levels, size[2], format.block_size()) != (1, 1, [1, 1]) {
            let reason = "a multisampled image is flat and uncompressed, and has one level";
            return Err(error("samples", reason.into()));
        }
        let mut image =
            Self { address, vulkan_format, format, size, layers, samples, mips: Vec::new() };
        for (level, words) in (0..).zip(&entry.mips) {
            let (given, needed) = (words.len() as u64, image.level_bytes(level).div_ceil(4));
            if given != needed {
                let reason = format!("the level has {needed} words, but {given} are given");
                return Err(error(&format!("mips[{level}]"), reason));
            }
            image.mips.push(words.iter().collect());
        }
        Ok(image)
    }

    /// The width, height and depth of one of the image's levels.
    pub(crate) fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|extent| (extent >> level).max(1))
    }

    /// The size of one of the image's levels with all its layers, less the padding.
    pub(crate) fn level_bytes(&self, level: u32) -> u64 {
        let ([width, height, depth], block) = (self.level_size(level), self.format.block_size());
        let blocks = [width.div_ceil(block[0]), height.div_ceil(block[1]), depth, self.layers];
        blocks.into_iter().map(u64::from).product::<u64>()
            * u64::from(self.format.block_bytes() * self.samples)
    }
}

/// The guest's state. A runner changes words in it, but no address or length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct State {
    /// By rising address, none empty and none overlapping. Each program is one of them.
    pub(crate) regions: Vec<Region>,
    /// The whole global data share.
    pub(crate) gds: Vec<u32>,
    /// By rising address.
    pub(crate) images: Vec<Image>,
    /// A Direct3D shader has these in place of all the above.
    pub(crate) bindings: Vec<(Slot, Contents)>,
    pub(crate) frame: Frame,
    /// The addresses of the regions that are programs.
    code: Vec<u64>,
}

impl State {
    pub(super) fn new(file: &RequestFile) -> Result<Self, RequestError> {
        check_limit("gds", [file.gds.len()], GDS_WORDS)?;
        let gds = file.gds.iter().chain(std::iter::repeat(0)).take(GDS_WORDS).collect();
        let regions = regions(file)?;
        let code = file.programs().flat_map(RequestFile::parts).map(|(_, at, _)| at).collect();
        let frame = file.draw.as_ref().map(|draw| Frame::of_request(draw, file.expect.as_ref()));
        let frame = frame.transpose()?.unwrap_or_default();
        Ok(Self { regions, gds, images: images(&file.images)?, bindings: Vec::new(), frame, code })
    }

    pub(super) fn of_bindings(bindings: Vec<(Slot, Contents)>, frame: Frame) -> Self {
        Self { bindings, frame, ..Self::default() }
    }

    /// The words of the program, or of the piece of one, that starts at `address`.
    pub(super) fn code(&self, address: u64) -> &[u32] {
        &self.regions[self.regions.partition_point(|region| region.address < address)].words
    }

    /// The index in `images` of the one whose base is `address`.
    pub(crate) fn image_index(&self, address: u64) -> Option<usize> {
        self.images.binary_search_by_key(&address, |image| image.address).ok()
    }

    /// The region that holds the byte at `address`, and the index of its word there.
    fn locate(&self, address: u64) -> Option<(usize, usize)> {
        let index = self.regions.partition_point(|it| it.address <= address).checked_sub(1)?;
        let (region, word) = (&self.regions[index], (address - self.regions[index].address) / 4);
        (word < region.words.len() as u64).then_some((index, word as usize))
    }

    /// The first of up to `count` words from `address` that lie in one region.
    fn piece(&self, address: u64, count: usize) -> Option<(usize, Range<usize>)> {
        let (index, start) = self.locate(address).filter(|_| address.is_multiple_of(4))?;
        Some((index, start..self.regions[index].words.len().min(start + count)))
    }

    /// The word that holds the byte at `address`.
    pub(crate) fn word(&self, address: u64) -> Option<u32> {
        self.locate(address).map(|(region, at)| self.regions[region].words[at])
    }

    pub(crate) fn byte(&self, address: u64) -> Option<u8> {
        self.word(address).map(|word| word.to_le_bytes()[(address % 4) as usize])
    }

    /// The words of a descriptor.
    pub(crate) fn array<const WORDS: usize>(&self, address: u64) -> Option<[u32; WORDS]> {
        let mut words = [0; WORDS];
        self.read(address, &mut words).then_some(words)
    }

    /// Up to `count` words from `address`, as far as its region goes.
    pub(super) fn words(&self, address: u64, count: usize) -> Option<&[u32]> {
        self.piece(address, count).map(|(index, range)| &self.regions[index].words[range])
    }

    /// The words of a buffer, if they lie in one region.
    pub(crate) fn contents(&self, buffer: &BufferDescriptor) -> Option<&[u32]> {
        let count = buffer.size().div_ceil(4) as usize;
        self.words(buffer.address(), count).filter(|words| words.len() == count)
    }

    /// Stores words from `address`, a multiple of four. Stops and returns false where memory ends.
    pub(crate) fn write(&mut self, mut address: u64, mut words: &[u32]) -> bool {
        while !words.is_empty() {
            let Some((index, range)) = self.piece(address, words.len()) else { return false };
            let (head, rest) = words.split_at(range.len());
            self.regions[index].words[range].copy_from_slice(head);
            (address, words) = (self.regions[index].end(), rest);
        }
        true
    }

    /// Everything but the code, in the shape of `expect`.
    pub(crate) fn to_json(&self) -> String {
        let exactly = |words: &Vec<u32>| words.iter().copied().map(Some).collect();
        let data = self.regions.iter().filter(|region| !self.code.contains(&region.address));
        let memory = data.map(|region| RegionResult {
            address: Number(region.address),
            words: exactly(&region.words),
            tolerance: None,
        });
        let images = self.images.iter().map(|image| ImageResult {
            address: Number(image.address),
            mips: image.mips.iter().map(exactly).collect(),
            tolerance: None,
        });
        let gds = exactly(&self.gds);
        let mut results =
            Results { memory: memory.collect(), gds, images: images.collect(), ..<_>::default() };
        results.bindings = self.bindings.iter().map(BindingResult::of).collect();
        self.frame.report(&mut results);
        schema::to_json(&results)
    }
}

impl GuestMemory for State {
    fn read(&self, address: u64, words: &mut [u32]) -> bool {
        let found = self.locate(address).filter(|_| address.is_multiple_of(4));
        match found.and_then(|(index, at)| self.regions[index].words[at..].get(..words.len())) {
            Some(run) => words.copy_from_slice(run),
            None => return self.read_pieces(address, words),
        }
        true
    }
}

impl State {
    /// A read may run on into a region that begins where another ends.
    #[cold]
    fn read_pieces(&self, mut address: u64, mut words: &mut [u32]) -> bool {
        while !words.is_empty() {
            let Some((index, range)) = self.piece(address, words.len()) else { return false };
            let (head, rest) = words.split_at_mut(range.len());
            head.copy_from_slice(&self.regions[index].words[range]);
            (address, words) = (self.regions[index].end(), rest);
        }
        true
    }
}

/// Checks that `words` words from `address` are aligned and within the address space.
pub(super) fn check_address(
    place: &str,
    address: u64,
    alignment: u64,
    words: usize,
) -> Result<(), RequestError> {
    if !address.is_multiple_of(alignment) {
        return Err(invalid(place, format!("{address:#x} is not a multiple of {alignment}")));
    }
    if address >= ADDRESS_SPACE || address + 4 * words as u64 > ADDRESS_SPACE {
        return Err(invalid(
            place,
            format!("the words at {address:#x} go past the 48-bit address space"),
        ));
    }
    Ok(())
}

fn regions(file: &RequestFile) -> Result<Vec<Region>, RequestError> {
    let lengths = file.memory.iter().map(|entry| entry.words.len());
    check_limit(
        "code and memory",
        lengths.chain(file.programs().flat_map(RequestFile::parts).map(|(.., code)| code.len())),
        MAX_WORDS,
    )?;

    let region = |name: String, address_field: &str, address: u64, words: &Words| {
        check_address(address_field, address, 4, words.len())?;
        if words.len() == 0 {
            return Err(invalid(name, "it has no words"));
        }
        Ok((name, Region { address, words: words.iter().collect() }))
    };
    let mut named = Vec::new();
    for (at, program) in file.programs().enumerate() {
        let owner = at.checked_sub(1).map(|at| format!("linked[{at}].")).unwrap_or_default();
        for (field, address, code) in program.parts() {
            let name = format!("{owner}{field}");
            named.push(region(name.clone(), &format!("{name}_address"), address, code)?);
        }
    }
    for (at, entry) in file.memory.iter().enumerate() {
        let address_field = format!("memory[{at}].address");
        named.push(region(format!("memory[{at}]"), &address_field, entry.address.0, &entry.words)?);
    }

    named.sort_by_key(|(_, region)| region.address);
    for [(low_name, low), (name, high)] in named.array_windows() {
        if high.address < low.end() {
            let span = format!("{:#x}..{:#x}", low.address, low.end());
            return Err(invalid(
                name,
                format!("{:#x} overlaps {low_name}, at {span}", high.address),
            ));
        }
    }
    Ok(named.into_iter().map(|(_, region)| region).collect())
}

fn images(entries: &[schema::Image]) -> Result<Vec<Image>, RequestError> {
    check_limit("images", entries.iter().flat_map(|entry| &entry.mips).map(Words::len), MAX_WORDS)?;
    let mut images = (entries.iter().enumerate())
        .map(|(at, entry)| Image::new(&format!("images[{at}]"), entry))
        .collect::<Result<Vec<_>, _>>()?;
    images.sort_by_key(|image| image.address);
    match images.array_windows().find(|[low, high]| low.address == high.address) {
        Some([image, _]) => Err(invalid("images", format!("two are at {:#x}", image.address))),
        None => Ok(images),
    }
}
