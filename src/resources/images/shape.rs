//! What a T# changes in the code of an instruction that uses it: one word of the key.

use super::Support;
use crate::descriptor::field::image as field;
use crate::ir::{ImageAction, ImageForm, ImageOption};
use crate::passes::formats::is_convertible;
use crate::{Format, ImageDescriptor, ImageType, NumericClass, Swizzle, ViewType};

/// What stands on the host for a T#.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// Nothing: it reads as zero.
    Null,
    /// Nothing, though the guest's hardware might make something of it.
    Unusable,
    /// Nothing: hosts keep each sample in the fragment of its own number.
    Fmask,
    View(ViewType),
    Multisampled(ViewType),
}

impl Geometry {
    const ALL: [Self; 12] = [
        Self::Null,
        Self::Unusable,
        Self::Fmask,
        Self::View(ViewType::D1),
        Self::View(ViewType::D2),
        Self::View(ViewType::D3),
        Self::View(ViewType::Cube),
        Self::View(ViewType::D1Array),
        Self::View(ViewType::D2Array),
        Self::View(ViewType::CubeArray),
        Self::Multisampled(ViewType::D2),
        Self::Multisampled(ViewType::D2Array),
    ];

    pub fn view_type(self) -> Option<ViewType> {
        match self {
            Self::View(view_type) | Self::Multisampled(view_type) => Some(view_type),
            _ => None,
        }
    }

    /// The view has layers if the address has, whatever the image has.
    #[inline]
    fn of(form: ImageForm, image_type: ImageType, layers: u32) -> Self {
        use ImageType::*;
        let layout = ImageType::decode(form.layout.into());
        let layered = layout
            .map_or(form.has(ImageOption::Layered) || image_type == Cube, |layout| {
                layout.is_layered() || layout == D3
            });
        let flat = if layered { ViewType::D2Array } else { ViewType::D2 };
        let as_cube = form.action.has_sampler() && matches!(layout, None | Some(Cube));
        match image_type {
            D1 | D1Array => Self::View(if layered { ViewType::D1Array } else { ViewType::D1 }),
            D3 => Self::View(ViewType::D3),
            Cube if as_cube && layers >= 12 => Self::View(ViewType::CubeArray),
            Cube if as_cube && layers >= 6 => Self::View(ViewType::Cube),
            D2 | D2Array | Cube => Self::View(flat),
            _ if form.action.has_sampler() => Self::Unusable,
            _ => Self::Multisampled(flat),
        }
    }

    /// The type of image whose address a GCN2 instruction has.
    pub fn layout(self) -> ImageType {
        match self {
            Self::View(ViewType::D1) => ImageType::D1,
            Self::View(ViewType::D3) => ImageType::D3,
            Self::View(ViewType::Cube | ViewType::CubeArray) => ImageType::Cube,
            Self::View(ViewType::D1Array) => ImageType::D1Array,
            Self::View(ViewType::D2Array) => ImageType::D2Array,
            Self::Multisampled(ViewType::D2) => ImageType::D2Multisampled,
            Self::Multisampled(_) => ImageType::D2MultisampledArray,
            _ => ImageType::D2,
        }
    }

    /// Its place in [`ALL`](Self::ALL).
    fn code(self) -> u32 {
        match self {
            Self::Null => 0,
            Self::Unusable => 1,
            Self::Fmask => 2,
            Self::View(view_type) => 3 + view_type as u32,
            Self::Multisampled(view_type) => 10 + u32::from(view_type.is_array()),
        }
    }
}

/// Who converts between a texel's bits and its components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texels {
    Host(NumericClass),
    /// The shader, which sees the bits as unsigned integers.
    Shader(Format),
}

impl Texels {
    const CLASSES: [NumericClass; 3] =
        [NumericClass::Float, NumericClass::Uint, NumericClass::Sint];

    /// What the guest's registers hold.
    pub fn class(self) -> NumericClass {
        match self {
            Self::Host(class) => class,
            Self::Shader(format) => format.numeric_class(),
        }
    }

    #[inline(always)]
    fn of(form: ImageForm, format: Format, geometry: Geometry, storage: bool) -> Option<Self> {
        let (bytes, separate) = (format.block_bytes(), is_convertible(format));
        let raw_fits = separate && (bytes != 12 || !storage);
        if let ImageAction::Atomic(_) = form.action {
            let wanted = if form.has(ImageOption::Words) { 8 } else { 4 };
            return (separate && bytes == wanted).then(|| Self::Shader(format.raw()));
        }
        if form.has(ImageOption::Words) {
            return raw_fits.then(|| Self::Shader(format.raw()));
        }
        let support = Support::of(format);
        let native = match (storage, form.has(ImageOption::Compare)) {
            (true, _) => support.stores,
            (_, true) => support.compares && geometry != Geometry::View(ViewType::D3),
            _ => support.samples,
        };
        if native {
            return Some(Self::Host(format.numeric_class()));
        }
        raw_fits.then_some(Self::Shader(format))
    }
}

/// All that the code of one instruction takes from its T#.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub geometry: Geometry,
    pub texels: Texels,
    /// Whether it is a storage image, rather than a sampled one.
    pub storage: bool,
    /// The `DST_SEL` fields that the shader must apply, because the view cannot.
    pub dst_sel: u32,
    /// How many levels need views of their own.
    pub levels: u32,
}

impl Shape {
    const IDENTITY: u32 = 0xfac;
    const DST_SEL_SHIFT: u32 = 16;
    const LEVELS_SHIFT: u32 = 28;

    const fn plain(geometry: Geometry, texels: Texels, storage: bool) -> Self {
        Self { geometry, texels, storage, dst_sel: Self::IDENTITY, levels: 1 }
    }

    pub const fn unbound(geometry: Geometry) -> Self {
        Self::plain(geometry, Texels::Host(NumericClass::Float), false)
    }

    /// A load that is coherent goes through a storage image, to see what the dispatch writes.
    fn wants_storage(form: ImageForm) -> bool {
        form.action.writes() || !form.action.has_sampler() && form.has(ImageOption::Coherent)
    }

    #[inline(always)]
    pub fn of(form: ImageForm, image: &ImageDescriptor) -> Self {
        let Some(image_type) = image.image_type() else { return Self::unbound(Geometry::Null) };
        if image.is_null() {
            return Self::null(image);
        }
        let Some(format) = image.format() else { return Self::unbound(Geometry::Unusable) };
        if format.is_fmask() {
            return Self::unbound(Geometry::Fmask);
        }
        let is_writable = || is_convertible(format) && format.block_bytes() != 12;
        let storage = Self::wants_storage(form) && (form.action.writes() || is_writable());
        let geometry = Geometry::of(form, image_type, image.layer_count());
        let Some(texels) = Texels::of(form, format, geometry, storage) else {
            return Self::unbound(Geometry::Unusable);
        };
        let mut shape = Self::plain(geometry, texels, storage);
        if !Self::moves_bits(form) && (storage || matches!(texels, Texels::Shader(_))) {
            shape.dst_sel = image.get(field::DST_SEL);
        }
        if storage && form.has(ImageOption::Level) {
            shape.levels = image.level_count();
        }
        shape
    }

    /// It still gives one for a component that is selected as one.
    #[cold]
    fn null(image: &ImageDescriptor) -> Self {
        let has_one = image.dst_sel().contains(&Swizzle::One);
        let dst_sel = if has_one { image.get(field::DST_SEL) } else { Self::IDENTITY };
        Self { dst_sel, ..Self::unbound(Geometry::Null) }
    }

    /// Whether the instruction moves a texel's bits, rather than its components.
    pub fn moves_bits(form: ImageForm) -> bool {
        form.has(ImageOption::Words) || matches!(form.action, ImageAction::Atomic(_))
    }

    /// The one to compile for where there is no descriptor at all.
    pub fn likeliest(form: ImageForm) -> Self {
        let image_type = ImageType::decode(form.layout.into()).unwrap_or(ImageType::D2);
        let texels = match form.action {
            ImageAction::Atomic(_) if form.has(ImageOption::Words) => {
                Texels::Shader(Format::unsigned(8))
            }
            _ if Self::moves_bits(form) => Texels::Shader(Format::unsigned(4)),
            _ if form.has(ImageOption::Compare) && image_type == ImageType::D3 => {
                return Self::unbound(Geometry::Unusable);
            }
            _ => Texels::Host(NumericClass::Float),
        };
        Self::plain(Geometry::of(form, image_type, 6), texels, Self::wants_storage(form))
    }

    pub fn swizzle(self) -> [Swizzle; 4] {
        Swizzle::decode(self.dst_sel)
    }

    #[inline]
    pub fn word(self) -> u32 {
        // No format has a code below 16.
        let texels = match self.texels {
            Texels::Host(class) => class as u32,
            Texels::Shader(format) => format.code().into(),
        };
        self.geometry.code()
            | texels << 4
            | u32::from(self.storage) << 15
            | self.dst_sel << Self::DST_SEL_SHIFT
            | (self.levels - 1) << Self::LEVELS_SHIFT
    }

    /// The inverse of [`word`](Self::word), if the result suits the instruction.
    pub fn from_word(form: ImageForm, word: u32) -> Option<Self> {
        let code = (word >> 4 & 0x7ff) as u16;
        let texels = match Texels::CLASSES.get(usize::from(code)) {
            Some(&class) => Texels::Host(class),
            None => Texels::Shader(Format::from_code(code).filter(|&it| is_convertible(it))?),
        };
        let shape = Self {
            geometry: *Geometry::ALL.get(word as usize & 15)?,
            texels,
            storage: word >> 15 & 1 != 0,
            dst_sel: word >> Self::DST_SEL_SHIFT & 0xfff,
            levels: (word >> Self::LEVELS_SHIFT) + 1,
        };
        let has_its_texels = match texels {
            Texels::Host(_) if Self::moves_bits(form) => false,
            Texels::Host(class) if form.has(ImageOption::Compare) => {
                class == NumericClass::Float && shape.geometry != Geometry::View(ViewType::D3)
            }
            Texels::Shader(format) if Self::moves_bits(form) => {
                Texels::of(form, format, shape.geometry, shape.storage) == Some(texels)
            }
            Texels::Shader(format) => format.block_bytes() != 12 || !shape.storage,
            Texels::Host(_) => true,
        };
        let suits = match (shape.geometry, form.action.has_sampler()) {
            (Geometry::Null | Geometry::Unusable | Geometry::Fmask, _) => true,
            _ if !has_its_texels => false,
            _ if shape.levels > 1 && !shape.storage => false,
            (Geometry::Multisampled(_), true) => false,
            (_, true) => !shape.storage,
            (Geometry::View(ViewType::Cube | ViewType::CubeArray), false) => false,
            (_, false) => shape.storage || !form.action.writes(),
        };
        suits.then_some(shape)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_cannot_ask_the_host_for_what_it_lacks() {
        let mut form = ImageForm { action: ImageAction::Sample, layout: 0, mask: 1, options: 0 };
        form.set(ImageOption::Compare, true);
        let suits = |view_type, class| {
            let shape = Shape::plain(Geometry::View(view_type), Texels::Host(class), false);
            Shape::from_word(form, shape.word()) == Some(shape)
        };
        assert!(suits(ViewType::D2, NumericClass::Float));
        assert!(!suits(ViewType::D3, NumericClass::Float));
        assert!(!suits(ViewType::D2, NumericClass::Uint));
    }
}
