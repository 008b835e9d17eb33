//! Image instructions. They keep their raw words, because only the T# says what those mean.

use smallvec::SmallVec;

use super::{Lifter, unsupported};
use crate::descriptor::field::{Field, image as field};
use crate::front::amd::isa::{ImageBits, ImageFlags, ImageInst, ImageKind, Sgpr, Vgpr};
use crate::ir::{Function, ImageAction, ImageForm, ImageOption, Op, Type, U32, Update, Value};
use crate::{Error, ImageType};

type Words = SmallVec<[Value; 16]>;

const OPTIONS_BY_FLAG: [(ImageOption, ImageFlags); 10] = [
    (ImageOption::Offset, ImageFlags::OFFSET),
    (ImageOption::Bias, ImageFlags::BIAS),
    (ImageOption::Compare, ImageFlags::COMPARE),
    (ImageOption::Gradients, ImageFlags::DERIVATIVES),
    (ImageOption::Level, ImageFlags::of(&[ImageFlags::LOD, ImageFlags::MIP])),
    (ImageOption::Clamp, ImageFlags::CLAMP),
    (ImageOption::LevelZero, ImageFlags::LOD_ZERO),
    (ImageOption::HalfGradients, ImageFlags::G16),
    (ImageOption::Words, ImageFlags::PACKED),
    (ImageOption::Signed, ImageFlags::SIGNED),
];

const OPTIONS_BY_BIT: [(ImageOption, ImageBits); 5] = [
    (ImageOption::Layered, ImageBits::ARRAY),
    (ImageOption::Unnormalized, ImageBits::UNORM),
    (ImageOption::HalfAddress, ImageBits::A16),
    (ImageOption::HalfData, ImageBits::D16),
    (ImageOption::Coherent, ImageBits::GLC),
];

impl<'b> Lifter<'b> {
    pub(super) fn image(&mut self, inst: &ImageInst) -> Result<(), Error> {
        let action = match inst.op.kind {
            ImageKind::IntersectRay | ImageKind::IntersectRay64 => {
                if inst.dmask != 0xf || inst.result_dwords() != 4 || inst.has(ImageBits::D16) {
                    return Err(unsupported("a ray's result is four whole words"));
                }
                self.intersect_ray(inst);
                return Ok(());
            }
            ImageKind::ResInfo => {
                let size = self.image_size(inst);
                let chosen = (0..4).filter(|at| inst.dmask.max(1) >> at & 1 != 0);
                self.set_image_result(inst, chosen.map(|at| size[at]));
                return Ok(());
            }
            ImageKind::Load => ImageAction::Load,
            ImageKind::MsaaLoad => ImageAction::LoadSamples,
            ImageKind::Store => ImageAction::Store,
            ImageKind::Atomic(atomic) => ImageAction::Atomic(Update::from(atomic)),
            ImageKind::Sample => ImageAction::Sample,
            ImageKind::Gather => ImageAction::Gather,
            ImageKind::GatherHorizontal => ImageAction::GatherRow,
            ImageKind::Lod => ImageAction::QueryLevel,
        };
        let mut form = form(inst, action)?;
        let reads_quad = form.is_implicit() && self.is_pixel();
        let lanes = if reads_quad { self.active_quad() } else { self.exec() };
        let word = |&register: &Vgpr| self.b.under(lanes.value, self.whole_vgpr(register).value);
        let mut address: Words = inst.address().iter().map(word).collect();
        if let Some(direction) = cube_direction(&self.b.func(), form, &address) {
            form.set(ImageOption::Direction, true);
            address.insert_from_slice(0, &direction);
        }

        let (b, image) = (self.b, self.image_descriptor(inst));
        if inst.image_type == Some(ImageType::D3) && !action.has_sampler() {
            if form.has(ImageOption::HalfAddress) {
                let pair = b.val::<u32>(address[1]);
                address[1] = pair.with_field(self.slice(&image, pair & 0xffff), 0, 16).value;
            } else {
                address[2] = self.slice(&image, b.val(address[2])).value;
            }
        }
        let (op, companion): (_, Words) = if action.writes() {
            let data = (0..inst.data_dwords()).map(|at| self.vgpr(Vgpr(inst.data.0 + at)).value);
            (Op::GuestImageWrite, data.collect())
        } else {
            let sampler = action.has_sampler().then(|| self.sampler_descriptor(inst));
            (Op::GuestImageRead, sampler.into_iter().flatten().collect())
        };
        let args = [self.exec().value, b.tuple(&image), b.tuple(&companion), b.tuple(&address)];
        let result = b.emit(op, Type::Vec4, &args, form.to_immediate());
        self.set_image_result(inst, (0..4).map(|at| b.val(b.extract(result, at))));
        Ok(())
    }

    fn sgprs(&self, first: Sgpr, count: u8) -> impl Iterator<Item = Value> {
        (0..count).map(move |at| self.sgpr(first.dword(at)).value)
    }

    fn image_descriptor(&self, inst: &ImageInst) -> [Value; 8] {
        let mut words = self.sgprs(inst.resource, inst.resource_dwords());
        std::array::from_fn(|_| words.next().unwrap_or(Value::ZERO))
    }

    fn image_field(&self, descriptor: &[Value; 8], field: Field) -> U32<'b> {
        let bits = field.bits(self.program.isa);
        self.b.val::<u32>(descriptor[bits.word]).field(bits.shift, bits.width)
    }

    /// The place in a 3D image of a slice of its view. One outside the view is outside any image.
    fn slice(&self, descriptor: &[Value; 8], z: U32<'b>) -> U32<'b> {
        let get = |field| self.image_field(descriptor, field);
        let (first, last) = (get(field::BASE_ARRAY), get(field::LAST_ARRAY));
        let in_view = z.le(last.max(first) - first).select::<u32>(z + first, u32::MAX);
        get(field::SLICES).bit(0).select(in_view, z)
    }

    /// Leaves out what the shader puts in reserved bits, which would hide where the S# is from.
    fn sampler_descriptor(&self, inst: &ImageInst) -> [Value; 4] {
        const RESERVED: u32 = 0x3fff_f000;
        let mut words = [0, 1, 2, 3].map(|at| self.sgpr(inst.sampler.dword(at)).value);
        let func = self.b.func();
        if let Some([x, y, ..]) = func.defined_by(Op::Or, words[3]) {
            let mut pairs = [(x, y), (y, x)].into_iter();
            let kept = pairs.find(|&(_, added)| func.possible_bits(added) & !RESERVED == 0);
            words[3] = kept.map_or(words[3], |(kept, _)| kept);
        }
        words
    }

    /// Every texel is resident, so the status that may follow the data is zero.
    fn set_image_result(&mut self, inst: &ImageInst, words: impl Iterator<Item = U32<'b>>) {
        let count = inst.result_dwords();
        let has_status = inst.has(ImageBits::TFE) || inst.has(ImageBits::LWE);
        let data = words.take(count.saturating_sub(has_status.into()).into());
        let is_odd = inst.has(ImageBits::D16) && inst.components() % 2 == 1;
        let zero = self.b.lit(0);
        for (at, word) in (0..count).zip(data.chain([zero])) {
            let register = Vgpr(inst.data.0 + at);
            let is_half = is_odd && at == inst.components() / 2;
            let word = if is_half { self.vgpr(register).with_field(word, 0, 16) } else { word };
            self.set_vgpr(register, word);
        }
    }

    /// The width, height, depth and number of levels. Layers follow the last axis.
    fn image_size(&self, inst: &ImageInst) -> [U32<'b>; 4] {
        let (isa, words) = (self.program.isa, self.image_descriptor(inst));
        let get = |field| self.image_field(&words, field);
        let image_type = get(field::TYPE);
        let is = |types: &[ImageType]| {
            let set: u32 = types.iter().map(|&one| 1 << one as u32).sum();
            (image_type.like(set) >> image_type).bit(0)
        };
        use ImageType::*;
        let single = is(&[D2Multisampled, D2MultisampledArray]);
        let first = single.select(0, get(field::BASE_LEVEL));
        let levels = single.select(0, get(field::LAST_LEVEL).max(first) - first) + 1;
        let level = self.vgpr(inst.address()[0]);
        let level = if inst.has(ImageBits::A16) { level & 0xffff } else { level };
        let shrunk = |last: U32<'b>| ((last + 1) >> (first + level)).max(1);

        let low_width = field::WIDTH_LOW.bits(isa).width;
        let width = shrunk(get(field::WIDTH_HIGH) << low_width | get(field::WIDTH_LOW));
        let base_layer = get(field::BASE_ARRAY);
        let layers = get(field::LAST_ARRAY).max(base_layer) - base_layer + 1;
        let height = is(&[D1]).select(1, is(&[D1Array]).select(layers, shrunk(get(field::HEIGHT))));
        let slices = get(field::SLICES).bit(0).select(layers, shrunk(get(field::DEPTH)));
        let layers = is(&[Cube, D2Array, D2MultisampledArray]).select(layers, 1);
        let depth = is(&[D3]).select::<u32>(slices, layers);

        let exists = image_type.ge(D1 as u32) & get(field::FORMAT).ne(0);
        let [x, y, z] = [width, height, depth].map(|n| (exists & level.lt(levels)).select(n, 0));
        [x, y, z, exists.select(levels, 0)]
    }
}

fn form(inst: &ImageInst, action: ImageAction) -> Result<ImageForm, Error> {
    let layout = inst.image_type.map_or(0, |image_type| image_type as u8);
    let mut form = ImageForm { action, layout, mask: inst.dmask.max(1), options: 0 };
    for (option, flags) in OPTIONS_BY_FLAG {
        form.set(option, inst.op.flags.has(flags));
    }
    for (option, bit) in OPTIONS_BY_BIT {
        form.set(option, inst.has(bit));
    }
    if let ImageKind::Atomic(atomic) = inst.op.kind {
        match (atomic.op.operands(), inst.dmask, inst.has(ImageBits::D16)) {
            (1, 0x1, false) | (2, 0x3, false) => {}
            (1, 0x3, false) | (2, 0xf, false) => form.set(ImageOption::Words, true),
            _ => return Err(unsupported("an image atomic moves values of 32 or 64 bits")),
        }
    }
    Ok(form)
}

/// The vector from which `v_cube*` made an address, if it did so in the usual way.
fn cube_direction(func: &Function, form: ImageForm, address: &[Value]) -> Option<[Value; 3]> {
    use ImageOption::*;
    let may_be_cube = form.layout == 0 || form.layout == ImageType::Cube as u8;
    if !may_be_cube || !form.action.has_sampler() || form.has(Gradients) || form.has(HalfAddress) {
        return None;
    }
    let first = [Offset, Bias, Compare].into_iter().filter(|&option| form.has(option)).count();
    let &[s, t, face] = address.get(first..)?.first_chunk()?;
    let is = |value, number: f32| func.constant(value) == Some(number.to_bits().into());
    // `coordinate / |major| + 1.5`
    let projected = |op, value: Value| {
        let ([x, y, ..], centre) = match (func[value].op, func[value].args) {
            (Op::Fma, args) => (args, args[2]),
            (Op::FAdd, [product, centre, ..]) => (func.defined_by(Op::FMul, product)?, centre),
            _ => return None,
        };
        [(x, y), (y, x)].into_iter().find_map(|(coordinate, scale)| {
            let [one, length, ..] = func.defined_by(Op::FDiv, scale)?;
            let major = func.defined_by(Op::CubeMajor, func.defined_by(Op::FAbs, length)?[0])?;
            (is(one, 1.0) && is(centre, 1.5) && func.defined_by(op, coordinate)? == major)
                .then_some(major)
        })
    };
    let direction @ [x, y, z, _] = projected(Op::CubeS, s)?;
    // In an array, `8 * layer` is added to the face.
    let terms = match func[face].op {
        Op::FAdd => &func[face].args[..2],
        Op::Fma => &func[face].args[2..3],
        _ => &[face],
    };
    let has_face = terms.iter().any(|&term| func.defined_by(Op::CubeFace, term) == Some(direction));
    (has_face && projected(Op::CubeT, t)? == direction).then_some([x, y, z])
}
