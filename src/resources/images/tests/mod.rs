//! Image instructions, on the interpreter and on a device. The expected values follow from AMD's
//! manuals and from the contents of the images, which are simple functions of a texel's place.

mod choice;
mod rays;
mod sampling;
mod texels;

use serde_json::{Value, json};

use crate::descriptor::field::{Field, image, sampler};
use crate::exec::testing::{interpret, request, run_on_device, words};
use crate::request::Request;
use crate::{Format, ImageType, Isa};

const BOTH: [Isa; 2] = [Isa::Gcn2, Isa::Rdna2];
const OUTPUT: u32 = 0x10_0000;
const IMAGE: u32 = 0x30_0000;
const TABLE: u32 = 0x20_0000;

/// The fields of an S#, on top of point filters that wrap, with all levels in range.
type SamplerFields<'a> = &'a [(Field, u32)];
const LINEAR: SamplerFields = &[(sampler::MAG_FILTER, 1), (sampler::MIN_FILTER, 1)];

fn set<const N: usize>(isa: Isa, words: &mut [u32; N], fields: &[(Field, u32)]) {
    for &(field, value) in fields {
        let bits = field.bits(isa);
        words[bits.word] &= !(bits.mask() << bits.shift);
        words[bits.word] |= (value & bits.mask()) << bits.shift;
    }
}

fn sampler_words(isa: Isa, fields: SamplerFields) -> [u32; 4] {
    let mut words = [0; 4];
    set(isa, &mut words, &[(sampler::MAX_LOD, 0xfff), (sampler::MIP_FILTER, 1)]);
    set(isa, &mut words, fields);
    words
}

fn buffer_words(isa: Isa) -> [u32; 4] {
    [OUTPUT, 0, 0x1000, if isa == Isa::Rdna2 { 0x3101_6fac } else { 0x2_7fac }]
}

fn floats<const N: usize>(values: [f32; N]) -> [u32; N] {
    values.map(f32::to_bits)
}

fn halves(low: f32, high: f32) -> u32 {
    let [low, high] = [low, high].map(|it| u32::from(half::f16::from_f32(it).to_bits()));
    low | high << 16
}

/// An image, and a T# that shows all of it.
#[derive(Clone)]
struct Texture {
    address: u32,
    image_type: ImageType,
    /// AMD's name.
    format: &'static str,
    size: [u32; 3],
    layers: u32,
    samples: u32,
    mips: Vec<Vec<u32>>,
    edits: Vec<(Field, u32)>,
}

impl Texture {
    fn flat(format: &'static str, size: [u32; 2], texels: &[u32]) -> Self {
        Self {
            address: IMAGE,
            image_type: ImageType::D2,
            format,
            size: [size[0], size[1], 1],
            layers: 1,
            samples: 1,
            mips: vec![texels.to_vec()],
            edits: Vec::new(),
        }
    }

    /// Each texel is `(x, y, z or layer, level)`.
    fn places(image_type: ImageType, size: [u32; 3], layers: u32, levels: u32) -> Self {
        let level = |level: u32| {
            let [width, height, depth] = size.map(|axis| (axis >> level).max(1));
            let texel = move |at| [at % width, at / width % height, at / width / height, level];
            (0..width * height * depth * layers).flat_map(texel).map(|it| (it as f32).to_bits())
        };
        let mips = (0..levels).map(|at| level(at).collect()).collect();
        Self { image_type, size, layers, mips, ..Self::flat("32_32_32_32_FLOAT", [1, 1], &[]) }
    }

    fn with(mut self, field: Field, value: u32) -> Self {
        self.edits.push((field, value));
        self
    }

    fn format(&self) -> Format {
        (0..2048).filter_map(Format::from_code).find(|it| it.to_string() == self.format).unwrap()
    }

    fn words(&self, isa: Isa) -> [u32; 8] {
        let (format, [width, height, depth]) = (self.format(), self.size.map(|axis| axis - 1));
        let unified = (0..512).find(|&number| Format::decode(isa, number, 0) == Some(format));
        let code = u32::from(format.code());
        let last_level = self.samples.ilog2() + self.mips.len() as u32 - 1;
        let mut words = [0; 8];
        let fields = [
            (image::BASE_LOW, self.address >> 8),
            (image::FORMAT, if isa == Isa::Rdna2 { unified.unwrap() } else { code >> 4 }),
            (image::NUMBER_FORMAT, code),
            (image::WIDTH_LOW, width),
            (image::WIDTH_HIGH, width >> image::WIDTH_LOW.bits(isa).width),
            (image::HEIGHT, height),
            (image::DST_SEL, 0xfac),
            (image::LAST_LEVEL, last_level),
            (image::TYPE, self.image_type as u32),
            if depth > 0 { (image::DEPTH, depth) } else { (image::LAST_ARRAY, self.layers - 1) },
        ];
        set(isa, &mut words, &fields);
        set(isa, &mut words, &self.edits);
        words
    }

    fn json(&self) -> Value {
        let format = self.format().vulkan().or(self.format().raw().vulkan()).unwrap();
        let mips: Vec<_> = self.mips.iter().map(|level| words(level)).collect();
        let Self { address, size, layers, samples, .. } = self;
        json!({ "address": address, "format": format.name(), "size": size, "layers": layers,
                "samples": samples, "mips": mips })
    }

    /// The modifier by which an instruction says what its address is for.
    fn dimension(&self, isa: Isa) -> String {
        let names = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
        match isa {
            Isa::Rdna2 => format!("dim:SQ_RSRC_IMG_{}", names[self.image_type as usize - 8]),
            _ => if self.image_type.is_layered() { "da" } else { "" }.into(),
        }
    }
}

fn registers(first: usize, count: usize) -> String {
    format!("v[{first}:{}]", first + count - 1)
}

/// One thread that runs instructions on one texture, and stores each result.
struct Script {
    isa: Isa,
    texture: Texture,
    sampler: [u32; 4],
    lines: Vec<String>,
    expected: Vec<u32>,
    texels: Option<Vec<Vec<u32>>>,
    tolerance: Option<f64>,
}

impl Script {
    fn new(isa: Isa, texture: &Texture, sampler: SamplerFields) -> Self {
        Self {
            isa,
            texture: texture.clone(),
            sampler: sampler_words(isa, sampler),
            lines: Vec::new(),
            expected: Vec::new(),
            texels: None,
            tolerance: None,
        }
    }

    fn line(&mut self, line: &str) -> &mut Self {
        self.lines.push(line.into());
        self
    }

    fn fill(&mut self, first: usize, values: &[u32]) -> &mut Self {
        let moves = (first..).zip(values).map(|(at, word)| format!("v_mov_b32 v{at}, {word:#x}"));
        self.lines.extend(moves);
        self
    }

    /// `text` is a mnemonic less `image_`, then modifiers. Its address is from v8 on.
    fn instruction(&mut self, text: &str, address_words: usize, data_words: usize) -> &mut Self {
        let (name, modifiers) = text.split_once(' ').unwrap_or((text, ""));
        let has_sampler = ["sample", "gather", "get_lod"].iter().any(|it| name.starts_with(it));
        let sampler = if has_sampler { ", s[8:11]" } else { "" };
        let (mask, flags) = match modifiers.starts_with("dmask") {
            true => modifiers.split_once(' ').unwrap_or((modifiers, "")),
            false => ("dmask:0xf", modifiers),
        };
        let (data, address) = (registers(0, data_words), registers(8, address_words));
        let dimension = self.texture.dimension(self.isa);
        let rest = if self.isa == Isa::Rdna2 { [&dimension, flags] } else { [flags, &dimension] };
        let rest = rest.join(" ");
        self.line(&format!("image_{name} {data}, {address}, s[0:7]{sampler} {mask} {rest}"))
    }

    /// The registers from v0 on must hold these words.
    fn expect(&mut self, result: &[u32]) -> &mut Self {
        for (at, &word) in result.iter().enumerate() {
            let offset = 4 * self.expected.len();
            self.line(&format!("buffer_store_dword v{at}, off, s[12:15], 0 offset:{offset}"));
            self.expected.push(word);
        }
        self
    }

    fn gives(&mut self, text: &str, address: &[u32], result: &[u32]) -> &mut Self {
        self.fill(8, address).instruction(text, address.len(), result.len()).expect(result)
    }

    /// The same with floats, within a small tolerance.
    fn near(&mut self, text: &str, address: &[f32], result: &[f32]) -> &mut Self {
        let [address, result] =
            [address, result].map(|all| all.iter().map(|it| it.to_bits()).collect::<Vec<_>>());
        self.tolerance.get_or_insert(0.01);
        self.gives(text, &address, &result)
    }

    fn writes(&mut self, text: &str, address: &[u32], data: &[u32]) -> &mut Self {
        self.fill(0, data).fill(8, address).instruction(text, address.len(), data.len())
    }

    fn leaves(&mut self, mips: &[&[u32]]) -> &mut Self {
        self.texels = Some(mips.iter().map(|level| level.to_vec()).collect());
        self
    }

    fn request(&self) -> Request {
        let isa = self.isa;
        let user_data = [&self.texture.words(isa)[..], &self.sampler, &buffer_words(isa)].concat();
        let mips: Vec<_> = self.texels.iter().flatten().map(|level| words(level)).collect();
        let mut results = json!({ "address": OUTPUT, "words": words(&self.expected) });
        if let Some(tolerance) = self.tolerance {
            results["tolerance"] = tolerance.into();
        }
        request(json!({
            "version": 1,
            "isa": isa.to_string(),
            "x-asm": format!("{}\ns_endpgm", self.lines.join("\n")),
            "user_data": words(&user_data),
            "compute": { "threads": [1, 1, 1] },
            "memory": [{ "address": OUTPUT, "words": "deadbeef*256" }],
            "images": [self.texture.json()],
            "expect": { "memory": [results], "images": [{ "address": IMAGE, "mips": mips }] },
        }))
    }

    #[track_caller]
    fn check(&self) {
        check(&self.request());
    }
}

#[track_caller]
fn check(request: &Request) {
    interpret(request, 32);
    run_on_device(request);
}
