//! Where each field lies in a descriptor's words.
//!
//! The decoders read these on the host, and the compiler reads the same ones in shader code.

use crate::program::Isa;

/// A run of bits within one word. A width of 0 is a field that the ISA lacks, and reads as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub(crate) word: usize,
    pub(crate) shift: u32,
    pub(crate) width: u32,
}

impl Bits {
    /// The field's largest value.
    #[inline]
    pub(crate) const fn mask(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }

    #[inline]
    const fn get(self, words: &[u32]) -> u32 {
        words[self.word] >> self.shift & self.mask()
    }
}

/// A descriptor field, with its place in each generation. The PS4 Pro has the PS4's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    gcn2: Bits,
    rdna2: Bits,
}

impl Field {
    #[inline]
    pub(crate) const fn bits(self, isa: Isa) -> Bits {
        match isa {
            Isa::Gcn2 | Isa::Gcn2Neo => self.gcn2,
            Isa::Rdna2 => self.rdna2,
        }
    }

    /// The field's value in a whole descriptor.
    #[inline]
    pub(crate) const fn get(self, isa: Isa, words: &[u32]) -> u32 {
        // Extracting in each arm keeps the shifts constant, and equal arms merge.
        match isa {
            Isa::Gcn2 | Isa::Gcn2Neo => self.gcn2.get(words),
            Isa::Rdna2 => self.rdna2.get(words),
        }
    }

    /// Puts in as much of `value` as the field holds.
    #[cfg(feature = "cli")]
    pub(crate) fn set(self, isa: Isa, words: &mut [u32], value: u32) {
        let bits = self.bits(isa);
        words[bits.word] ^= (bits.get(words) ^ value & bits.mask()) << bits.shift;
    }
}

/// Declares fields as `NAME gcn2 rdna2;`, each place being `(word, shift, width)` or `_`.
macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident $gcn2:tt $rdna2:tt;)*) => {$(
        $(#[$doc])*
        pub(crate) const $name: super::Field =
            super::Field { gcn2: fields!(@bits $gcn2), rdna2: fields!(@bits $rdna2) };
    )*};
    (@bits _) => { fields!(@bits (0, 0, 0)) };
    (@bits ($word:literal, $shift:literal, $width:literal)) => {
        super::Bits { word: $word, shift: $shift, width: $width }
    };
}

/// The fields of a V#.
pub(crate) mod buffer {
    fields! {
        //             gcn2        rdna2
        BASE_LOW       (0, 0, 32)  (0, 0, 32);
        BASE_HIGH      (1, 0, 16)  (1, 0, 16);
        STRIDE         (1, 16, 14) (1, 16, 14);
        SWIZZLE_ENABLE (1, 31, 1)  (1, 31, 1);
        RECORDS        (2, 0, 32)  (2, 0, 32);
        /// Three bits for each of x, y, z and w.
        DST_SEL        (3, 0, 12)  (3, 0, 12);
        NUMBER_FORMAT  (3, 12, 3)  _;
        /// The data format on GCN2, the unified format on RDNA2. Zero is an unbound buffer.
        FORMAT         (3, 15, 4)  (3, 12, 7);
        /// `2 << n` bytes. RDNA2's elements are always 4 bytes.
        ELEMENT_SIZE   (3, 19, 2)  _;
        /// `8 << n` records.
        INDEX_STRIDE   (3, 21, 2)  (3, 21, 2);
        ADD_TID        (3, 23, 1)  (3, 23, 1);
        OOB_SELECT     _           (3, 28, 2);
    }
}

/// The fields of a T#. Sizes are stored less one.
pub(crate) mod image {
    fields! {
        //            gcn2        rdna2
        /// Bits 39:8 of the address.
        BASE_LOW      (0, 0, 32)  (0, 0, 32);
        BASE_HIGH     (1, 0, 8)   (1, 0, 8);
        /// Fixed point, with 8 bits of fraction.
        MIN_LOD       (1, 8, 12)  (1, 8, 12);
        /// The data format on GCN2, the unified format on RDNA2.
        FORMAT        (1, 20, 6)  (1, 20, 9);
        NUMBER_FORMAT (1, 26, 4)  _;
        /// RDNA2's width straddles two words: `WIDTH_HIGH` goes above these bits.
        WIDTH_LOW     _           (1, 30, 2);
        WIDTH_HIGH    (2, 0, 14)  (2, 0, 12);
        HEIGHT        (2, 14, 14) (2, 14, 14);
        /// Three bits for each of x, y, z and w.
        DST_SEL       (3, 0, 12)  (3, 0, 12);
        BASE_LEVEL    (3, 12, 4)  (3, 12, 4);
        /// For a multisampled image, log2 of the number of samples.
        LAST_LEVEL    (3, 16, 4)  (3, 16, 4);
        TILING        (3, 20, 5)  (3, 20, 5);
        TYPE          (3, 28, 4)  (3, 28, 4);
        DEPTH         (4, 0, 13)  (4, 0, 13);
        PITCH         (4, 13, 14) _;
        BASE_ARRAY    (5, 0, 13)  (4, 16, 13);
        /// Only for arrays and cubes: gfx1030 keeps a 1D or 2D image's pitch in the same bits.
        LAST_ARRAY    (5, 13, 13) (4, 0, 13);
        /// A 3D image is seen as the slices `BASE_ARRAY` to `LAST_ARRAY` of its base level.
        SLICES        _           (5, 0, 1);
        MAX_MIP       _           (5, 4, 4);
    }
}

/// The fields of an S#. Levels of detail are fixed point, with 8 bits of fraction.
pub(crate) mod sampler {
    fields! {
        //                 gcn2        rdna2
        CLAMP_X            (0, 0, 3)   (0, 0, 3);
        CLAMP_Y            (0, 3, 3)   (0, 3, 3);
        CLAMP_Z            (0, 6, 3)   (0, 6, 3);
        MAX_ANISO_RATIO    (0, 9, 3)   (0, 9, 3);
        DEPTH_COMPARE      (0, 12, 3)  (0, 12, 3);
        FORCE_UNNORMALIZED (0, 15, 1)  (0, 15, 1);
        FORCE_DEGAMMA      (0, 20, 1)  (0, 20, 1);
        TRUNC_COORD        (0, 27, 1)  (0, 27, 1);
        DISABLE_CUBE_WRAP  (0, 28, 1)  (0, 28, 1);
        FILTER_MODE        (0, 29, 2)  (0, 29, 2);
        SKIP_DEGAMMA       _           (0, 31, 1);
        MIN_LOD            (1, 0, 12)  (1, 0, 12);
        MAX_LOD            (1, 12, 12) (1, 12, 12);
        /// Signed.
        LOD_BIAS           (2, 0, 14)  (2, 0, 14);
        /// Bit 0 is linear, and bit 1 anisotropic.
        MAG_FILTER         (2, 20, 2)  (2, 20, 2);
        MIN_FILTER         (2, 22, 2)  (2, 22, 2);
        Z_FILTER           (2, 24, 2)  (2, 24, 2);
        MIP_FILTER         (2, 26, 2)  (2, 26, 2);
        BORDER_COLOR_INDEX (3, 0, 12)  (3, 0, 12);
        BORDER_COLOR_TYPE  (3, 30, 2)  (3, 30, 2);
    }
}

/// The value of a fixed-point level of detail.
#[inline]
pub(super) fn level_of_detail(fixed: i32) -> f32 {
    fixed as f32 / 256.0
}
