//! Image opcodes.
//!
//! On the consoles, a sample's opcode plus 128 is its `_g16` form if it takes derivatives, as on
//! any RDNA, and otherwise an `_a` form that no manual lists.

use super::memory::atomic;
use super::{Encoding, Row, Signature};
use crate::front::amd::isa::{
    AtomicOp::*,
    Image, ImageFlags,
    ImageKind::{self, *},
    Op,
    Type::{self, *},
};

macro_rules! image {
    ($kind:expr $(, $flag:ident)*) => {
        Image { kind: $kind, flags: ImageFlags::of(&[$(ImageFlags::$flag),*]) }
    };
}

pub(super) const ROWS: &[Row] = rows! {
    Mimg, Op::Image {
        "image_load"                 [  0   0   0] image!(Load);
        "image_load_mip"             [  1   1   1] image!(Load, MIP);
        "image_load_pck"             [  2   2   2] image!(Load, PACKED);
        "image_load_pck_sgn"         [  3   3   3] image!(Load, PACKED, SIGNED);
        "image_load_mip_pck"         [  4   4   4] image!(Load, MIP, PACKED);
        "image_load_mip_pck_sgn"     [  5   5   5] image!(Load, MIP, PACKED, SIGNED);
        "image_store"                [  8   8   8] image!(Store);
        "image_store_mip"            [  9   9   9] image!(Store, MIP);
        "image_store_pck"            [ 10  10  10] image!(Store, PACKED);
        "image_store_mip_pck"        [ 11  11  11] image!(Store, MIP, PACKED);
        "image_get_resinfo"          [ 14  14  14] image!(ResInfo, MIP);
        "image_atomic_swap"          [ 15  15  15] image!(ImageKind::Atomic(atomic(Swap, U32)));
        "image_atomic_cmpswap"       [ 16  16  16] image!(ImageKind::Atomic(atomic(CompareSwap, U32)));
        "image_atomic_add"           [ 17  17  17] image!(ImageKind::Atomic(atomic(Add, U32)));
        "image_atomic_sub"           [ 18  18  18] image!(ImageKind::Atomic(atomic(Sub, U32)));
        "image_atomic_smin"          [ 20  20  20] image!(ImageKind::Atomic(atomic(Min, I32)));
        "image_atomic_umin"          [ 21  21  21] image!(ImageKind::Atomic(atomic(Min, U32)));
        "image_atomic_smax"          [ 22  22  22] image!(ImageKind::Atomic(atomic(Max, I32)));
        "image_atomic_umax"          [ 23  23  23] image!(ImageKind::Atomic(atomic(Max, U32)));
        "image_atomic_and"           [ 24  24  24] image!(ImageKind::Atomic(atomic(And, U32)));
        "image_atomic_or"            [ 25  25  25] image!(ImageKind::Atomic(atomic(Or, U32)));
        "image_atomic_xor"           [ 26  26  26] image!(ImageKind::Atomic(atomic(Xor, U32)));
        "image_atomic_inc"           [ 27  27  27] image!(ImageKind::Atomic(atomic(Inc, U32)));
        "image_atomic_dec"           [ 28  28  28] image!(ImageKind::Atomic(atomic(Dec, U32)));
        "image_atomic_fcmpswap"      [ 29  29  29] image!(ImageKind::Atomic(atomic(CompareSwap, F32)));
        "image_atomic_fmin"          [ 30  30  30] image!(ImageKind::Atomic(atomic(Min, F32)));
        "image_atomic_fmax"          [ 31  31  31] image!(ImageKind::Atomic(atomic(Max, F32)));
        "image_sample"               [ 32  32  32] image!(Sample);
        "image_sample_cl"            [ 33  33  33] image!(Sample, CLAMP);
        "image_sample_d"             [ 34  34  34] image!(Sample, DERIVATIVES);
        "image_sample_d_cl"          [ 35  35  35] image!(Sample, DERIVATIVES, CLAMP);
        "image_sample_l"             [ 36  36  36] image!(Sample, LOD);
        "image_sample_b"             [ 37  37  37] image!(Sample, BIAS);
        "image_sample_b_cl"          [ 38  38  38] image!(Sample, BIAS, CLAMP);
        "image_sample_lz"            [ 39  39  39] image!(Sample, LOD_ZERO);
        "image_sample_c"             [ 40  40  40] image!(Sample, COMPARE);
        "image_sample_c_cl"          [ 41  41  41] image!(Sample, COMPARE, CLAMP);
        "image_sample_c_d"           [ 42  42  42] image!(Sample, COMPARE, DERIVATIVES);
        "image_sample_c_d_cl"        [ 43  43  43] image!(Sample, COMPARE, DERIVATIVES, CLAMP);
        "image_sample_c_l"           [ 44  44  44] image!(Sample, COMPARE, LOD);
        "image_sample_c_b"           [ 45  45  45] image!(Sample, COMPARE, BIAS);
        "image_sample_c_b_cl"        [ 46  46  46] image!(Sample, COMPARE, BIAS, CLAMP);
        "image_sample_c_lz"          [ 47  47  47] image!(Sample, COMPARE, LOD_ZERO);
        "image_sample_o"             [ 48  48  48] image!(Sample, OFFSET);
        "image_sample_cl_o"          [ 49  49  49] image!(Sample, CLAMP, OFFSET);
        "image_sample_d_o"           [ 50  50  50] image!(Sample, DERIVATIVES, OFFSET);
        "image_sample_d_cl_o"        [ 51  51  51] image!(Sample, DERIVATIVES, CLAMP, OFFSET);
        "image_sample_l_o"           [ 52  52  52] image!(Sample, LOD, OFFSET);
        "image_sample_b_o"           [ 53  53  53] image!(Sample, BIAS, OFFSET);
        "image_sample_b_cl_o"        [ 54  54  54] image!(Sample, BIAS, CLAMP, OFFSET);
        "image_sample_lz_o"          [ 55  55  55] image!(Sample, LOD_ZERO, OFFSET);
        "image_sample_c_o"           [ 56  56  56] image!(Sample, COMPARE, OFFSET);
        "image_sample_c_cl_o"        [ 57  57  57] image!(Sample, COMPARE, CLAMP, OFFSET);
        "image_sample_c_d_o"         [ 58  58  58] image!(Sample, COMPARE, DERIVATIVES, OFFSET);
        "image_sample_c_d_cl_o"      [ 59  59  59] image!(Sample, COMPARE, DERIVATIVES, CLAMP, OFFSET);
        "image_sample_c_l_o"         [ 60  60  60] image!(Sample, COMPARE, LOD, OFFSET);
        "image_sample_c_b_o"         [ 61  61  61] image!(Sample, COMPARE, BIAS, OFFSET);
        "image_sample_c_b_cl_o"      [ 62  62  62] image!(Sample, COMPARE, BIAS, CLAMP, OFFSET);
        "image_sample_c_lz_o"        [ 63  63  63] image!(Sample, COMPARE, LOD_ZERO, OFFSET);
        "image_gather4"              [ 64  64  64] image!(Gather);
        "image_gather4_cl"           [ 65  65  65] image!(Gather, CLAMP);
        "image_gather4_l"            [ 68  68  68] image!(Gather, LOD);
        "image_gather4_b"            [ 69  69  69] image!(Gather, BIAS);
        "image_gather4_b_cl"         [ 70  70  70] image!(Gather, BIAS, CLAMP);
        "image_gather4_lz"           [ 71  71  71] image!(Gather, LOD_ZERO);
        "image_gather4_c"            [ 72  72  72] image!(Gather, COMPARE);
        "image_gather4_c_cl"         [ 73  73  73] image!(Gather, COMPARE, CLAMP);
        "image_gather4_c_l"          [ 76  76  76] image!(Gather, COMPARE, LOD);
        "image_gather4_c_b"          [ 77  77  77] image!(Gather, COMPARE, BIAS);
        "image_gather4_c_b_cl"       [ 78  78  78] image!(Gather, COMPARE, BIAS, CLAMP);
        "image_gather4_c_lz"         [ 79  79  79] image!(Gather, COMPARE, LOD_ZERO);
        "image_gather4_o"            [ 80  80  80] image!(Gather, OFFSET);
        "image_gather4_cl_o"         [ 81  81  81] image!(Gather, CLAMP, OFFSET);
        "image_gather4_l_o"          [ 84  84  84] image!(Gather, LOD, OFFSET);
        "image_gather4_b_o"          [ 85  85  85] image!(Gather, BIAS, OFFSET);
        "image_gather4_b_cl_o"       [ 86  86  86] image!(Gather, BIAS, CLAMP, OFFSET);
        "image_gather4_lz_o"         [ 87  87  87] image!(Gather, LOD_ZERO, OFFSET);
        "image_gather4_c_o"          [ 88  88  88] image!(Gather, COMPARE, OFFSET);
        "image_gather4_c_cl_o"       [ 89  89  89] image!(Gather, COMPARE, CLAMP, OFFSET);
        "image_gather4_c_l_o"        [ 92  92  92] image!(Gather, COMPARE, LOD, OFFSET);
        "image_gather4_c_b_o"        [ 93  93  93] image!(Gather, COMPARE, BIAS, OFFSET);
        "image_gather4_c_b_cl_o"     [ 94  94  94] image!(Gather, COMPARE, BIAS, CLAMP, OFFSET);
        "image_gather4_c_lz_o"       [ 95  95  95] image!(Gather, COMPARE, LOD_ZERO, OFFSET);
        "image_get_lod"              [ 96  96  96] image!(Lod);
        "image_gather4h"             [  _   _  97] image!(GatherHorizontal);
        "image_sample_cd"            [104 104 104] image!(Sample, DERIVATIVES, COARSE);
        "image_sample_cd_cl"         [105 105 105] image!(Sample, DERIVATIVES, COARSE, CLAMP);
        "image_sample_c_cd"          [106 106 106] image!(Sample, COMPARE, DERIVATIVES, COARSE);
        "image_sample_c_cd_cl"       [107 107 107] image!(Sample, COMPARE, DERIVATIVES, COARSE, CLAMP);
        "image_sample_cd_o"          [108 108 108] image!(Sample, DERIVATIVES, COARSE, OFFSET);
        "image_sample_cd_cl_o"       [109 109 109] image!(Sample, DERIVATIVES, COARSE, CLAMP, OFFSET);
        "image_sample_c_cd_o"        [110 110 110] image!(Sample, COMPARE, DERIVATIVES, COARSE, OFFSET);
        "image_sample_c_cd_cl_o"     [111 111 111] image!(Sample, COMPARE, DERIVATIVES, COARSE, CLAMP, OFFSET);
        "image_msaa_load"            [  _   _ 128] image!(MsaaLoad);
        "image_sample_a"             [  _ 160 160] image!(Sample, ADJUST);
        "image_sample_cl_a"          [  _ 161 161] image!(Sample, CLAMP, ADJUST);
        "image_sample_d_g16"         [  _ 162 162] image!(Sample, DERIVATIVES, G16);
        "image_sample_d_cl_g16"      [  _ 163 163] image!(Sample, DERIVATIVES, CLAMP, G16);
        "image_sample_l_a"           [  _ 164   _] image!(Sample, LOD, ADJUST);
        "image_sample_b_a"           [  _ 165 165] image!(Sample, BIAS, ADJUST);
        "image_sample_b_cl_a"        [  _ 166 166] image!(Sample, BIAS, CLAMP, ADJUST);
        "image_sample_lz_a"          [  _ 167   _] image!(Sample, LOD_ZERO, ADJUST);
        "image_sample_c_a"           [  _ 168 168] image!(Sample, COMPARE, ADJUST);
        "image_sample_c_cl_a"        [  _ 169 169] image!(Sample, COMPARE, CLAMP, ADJUST);
        "image_sample_c_d_g16"       [  _ 170 170] image!(Sample, COMPARE, DERIVATIVES, G16);
        "image_sample_c_d_cl_g16"    [  _ 171 171] image!(Sample, COMPARE, DERIVATIVES, CLAMP, G16);
        "image_sample_c_l_a"         [  _ 172   _] image!(Sample, COMPARE, LOD, ADJUST);
        "image_sample_c_b_a"         [  _ 173 173] image!(Sample, COMPARE, BIAS, ADJUST);
        "image_sample_c_b_cl_a"      [  _ 174 174] image!(Sample, COMPARE, BIAS, CLAMP, ADJUST);
        "image_sample_c_lz_a"        [  _ 175   _] image!(Sample, COMPARE, LOD_ZERO, ADJUST);
        "image_sample_o_a"           [  _ 176 176] image!(Sample, OFFSET, ADJUST);
        "image_sample_cl_o_a"        [  _ 177 177] image!(Sample, CLAMP, OFFSET, ADJUST);
        "image_sample_d_o_g16"       [  _ 178 178] image!(Sample, DERIVATIVES, OFFSET, G16);
        "image_sample_d_cl_o_g16"    [  _ 179 179] image!(Sample, DERIVATIVES, CLAMP, OFFSET, G16);
        "image_sample_l_o_a"         [  _ 180   _] image!(Sample, LOD, OFFSET, ADJUST);
        "image_sample_b_o_a"         [  _ 181 181] image!(Sample, BIAS, OFFSET, ADJUST);
        "image_sample_b_cl_o_a"      [  _ 182 182] image!(Sample, BIAS, CLAMP, OFFSET, ADJUST);
        "image_sample_lz_o_a"        [  _ 183   _] image!(Sample, LOD_ZERO, OFFSET, ADJUST);
        "image_sample_c_o_a"         [  _ 184 184] image!(Sample, COMPARE, OFFSET, ADJUST);
        "image_sample_c_cl_o_a"      [  _ 185 185] image!(Sample, COMPARE, CLAMP, OFFSET, ADJUST);
        "image_sample_c_d_o_g16"     [  _ 186 186] image!(Sample, COMPARE, DERIVATIVES, OFFSET, G16);
        "image_sample_c_d_cl_o_g16"  [  _ 187 187] image!(Sample, COMPARE, DERIVATIVES, CLAMP, OFFSET, G16);
        "image_sample_c_l_o_a"       [  _ 188   _] image!(Sample, COMPARE, LOD, OFFSET, ADJUST);
        "image_sample_c_b_o_a"       [  _ 189 189] image!(Sample, COMPARE, BIAS, OFFSET, ADJUST);
        "image_sample_c_b_cl_o_a"    [  _ 190 190] image!(Sample, COMPARE, BIAS, CLAMP, OFFSET, ADJUST);
        "image_sample_c_lz_o_a"      [  _ 191   _] image!(Sample, COMPARE, LOD_ZERO, OFFSET, ADJUST);
        "image_gather4_a"            [  _ 192   _] image!(Gather, ADJUST);
        "image_gather4_cl_a"         [  _ 193   _] image!(Gather, CLAMP, ADJUST);
        "image_bvh_intersect_ray"    [  _   _ 230] image!(IntersectRay);
        "image_bvh64_intersect_ray"  [  _   _ 231] image!(IntersectRay64);
        "image_sample_cd_g16"        [  _   _ 232] image!(Sample, DERIVATIVES, COARSE, G16);
        "image_sample_cd_cl_g16"     [  _   _ 233] image!(Sample, DERIVATIVES, COARSE, CLAMP, G16);
        "image_sample_c_cd_g16"      [  _   _ 234] image!(Sample, COMPARE, DERIVATIVES, COARSE, G16);
        "image_sample_c_cd_cl_g16"   [  _   _ 235] image!(Sample, COMPARE, DERIVATIVES, COARSE, CLAMP, G16);
        "image_sample_cd_o_g16"      [  _   _ 236] image!(Sample, DERIVATIVES, COARSE, OFFSET, G16);
        "image_sample_cd_cl_o_g16"   [  _   _ 237] image!(Sample, DERIVATIVES, COARSE, CLAMP, OFFSET, G16);
        "image_sample_c_cd_o_g16"    [  _   _ 238] image!(Sample, COMPARE, DERIVATIVES, COARSE, OFFSET, G16);
        "image_sample_c_cd_cl_o_g16" [  _   _ 239] image!(Sample, COMPARE, DERIVATIVES, COARSE, CLAMP, OFFSET, G16);
    }
};
