//! Scalar memory, LDS, buffer and flat opcodes.

use super::{Encoding, Row, Signature};
use crate::front::amd::isa::{
    Access::{self, Load, Store},
    Atomic,
    AtomicOp::{self, *},
    Base::*,
    Ds::{self, *},
    Element::{self, *},
    Gws,
    Half::{self, *},
    Op, Pair,
    Smem::{self, Memory, RealTime, Time, WaveId},
    Transfer,
    Type::{self, *},
};

const fn whole(element: Element, count: u8) -> Transfer {
    Transfer { element, count, half: None }
}

const fn d16(element: Element, count: u8, half: Half) -> Transfer {
    Transfer { element, count, half: Some(half) }
}

pub(super) const fn atomic(op: AtomicOp, ty: Type) -> Atomic {
    Atomic { op, ty }
}

const fn silent(atomic: Atomic) -> Ds {
    Ds::Atomic { atomic, returns: false }
}

const fn returning(atomic: Atomic) -> Ds {
    Ds::Atomic { atomic, returns: true }
}

pub(super) const ROWS: &[Row] = rows! {
    Smrd, Op::Smem {
        "s_load_dword"           [ 0  0  _] Memory(Pointer, Load(whole(Dword, 1)));
        "s_load_dwordx2"         [ 1  1  _] Memory(Pointer, Load(whole(Dword, 2)));
        "s_load_dwordx4"         [ 2  2  _] Memory(Pointer, Load(whole(Dword, 4)));
        "s_load_dwordx8"         [ 3  3  _] Memory(Pointer, Load(whole(Dword, 8)));
        "s_load_dwordx16"        [ 4  4  _] Memory(Pointer, Load(whole(Dword, 16)));
        "s_buffer_load_dword"    [ 8  8  _] Memory(Descriptor, Load(whole(Dword, 1)));
        "s_buffer_load_dwordx2"  [ 9  9  _] Memory(Descriptor, Load(whole(Dword, 2)));
        "s_buffer_load_dwordx4"  [10 10  _] Memory(Descriptor, Load(whole(Dword, 4)));
        "s_buffer_load_dwordx8"  [11 11  _] Memory(Descriptor, Load(whole(Dword, 8)));
        "s_buffer_load_dwordx16" [12 12  _] Memory(Descriptor, Load(whole(Dword, 16)));
        "s_dcache_inv_vol"       [29 29  _] Smem::Cache;
        "s_memtime"              [30 30  _] Time;
        "s_dcache_inv"           [31 31  _] Smem::Cache;
    }

    Smem, Op::Smem {
        "s_load_dword"               [  _   _   0] Memory(Pointer, Load(whole(Dword, 1)));
        "s_load_dwordx2"             [  _   _   1] Memory(Pointer, Load(whole(Dword, 2)));
        "s_load_dwordx4"             [  _   _   2] Memory(Pointer, Load(whole(Dword, 4)));
        "s_load_dwordx8"             [  _   _   3] Memory(Pointer, Load(whole(Dword, 8)));
        "s_load_dwordx16"            [  _   _   4] Memory(Pointer, Load(whole(Dword, 16)));
        "s_scratch_load_dword"       [  _   _   5] Memory(Scratch, Load(whole(Dword, 1)));
        "s_scratch_load_dwordx2"     [  _   _   6] Memory(Scratch, Load(whole(Dword, 2)));
        "s_scratch_load_dwordx4"     [  _   _   7] Memory(Scratch, Load(whole(Dword, 4)));
        "s_buffer_load_dword"        [  _   _   8] Memory(Descriptor, Load(whole(Dword, 1)));
        "s_buffer_load_dwordx2"      [  _   _   9] Memory(Descriptor, Load(whole(Dword, 2)));
        "s_buffer_load_dwordx4"      [  _   _  10] Memory(Descriptor, Load(whole(Dword, 4)));
        "s_buffer_load_dwordx8"      [  _   _  11] Memory(Descriptor, Load(whole(Dword, 8)));
        "s_buffer_load_dwordx16"     [  _   _  12] Memory(Descriptor, Load(whole(Dword, 16)));
        "s_store_dword"              [  _   _  16] Memory(Pointer, Store(whole(Dword, 1)));
        "s_store_dwordx2"            [  _   _  17] Memory(Pointer, Store(whole(Dword, 2)));
        "s_store_dwordx4"            [  _   _  18] Memory(Pointer, Store(whole(Dword, 4)));
        "s_scratch_store_dword"      [  _   _  21] Memory(Scratch, Store(whole(Dword, 1)));
        "s_scratch_store_dwordx2"    [  _   _  22] Memory(Scratch, Store(whole(Dword, 2)));
        "s_scratch_store_dwordx4"    [  _   _  23] Memory(Scratch, Store(whole(Dword, 4)));
        "s_buffer_store_dword"       [  _   _  24] Memory(Descriptor, Store(whole(Dword, 1)));
        "s_buffer_store_dwordx2"     [  _   _  25] Memory(Descriptor, Store(whole(Dword, 2)));
        "s_buffer_store_dwordx4"     [  _   _  26] Memory(Descriptor, Store(whole(Dword, 4)));
        "s_gl1_inv"                  [  _   _  31] Smem::Cache;
        "s_dcache_inv"               [  _   _  32] Smem::Cache;
        "s_dcache_wb"                [  _   _  33] Smem::Cache;
        "s_memtime"                  [  _   _  36] Time;
        "s_memrealtime"              [  _   _  37] RealTime;
        "s_atc_probe"                [  _   _  38] Smem::Probe(Pointer);
        "s_atc_probe_buffer"         [  _   _  39] Smem::Probe(Descriptor);
        "s_dcache_discard"           [  _   _  40] Smem::Discard;
        "s_dcache_discard_x2"        [  _   _  41] Smem::Discard;
        "s_get_waveid_in_workgroup"  [  _   _  42] WaveId;
        "s_buffer_atomic_swap"       [  _   _  64] Memory(Descriptor, Access::Atomic(atomic(Swap, U32)));
        "s_buffer_atomic_cmpswap"    [  _   _  65] Memory(Descriptor, Access::Atomic(atomic(CompareSwap, U32)));
        "s_buffer_atomic_add"        [  _   _  66] Memory(Descriptor, Access::Atomic(atomic(Add, U32)));
        "s_buffer_atomic_sub"        [  _   _  67] Memory(Descriptor, Access::Atomic(atomic(Sub, U32)));
        "s_buffer_atomic_smin"       [  _   _  68] Memory(Descriptor, Access::Atomic(atomic(Min, I32)));
        "s_buffer_atomic_umin"       [  _   _  69] Memory(Descriptor, Access::Atomic(atomic(Min, U32)));
        "s_buffer_atomic_smax"       [  _   _  70] Memory(Descriptor, Access::Atomic(atomic(Max, I32)));
        "s_buffer_atomic_umax"       [  _   _  71] Memory(Descriptor, Access::Atomic(atomic(Max, U32)));
        "s_buffer_atomic_and"        [  _   _  72] Memory(Descriptor, Access::Atomic(atomic(And, U32)));
        "s_buffer_atomic_or"         [  _   _  73] Memory(Descriptor, Access::Atomic(atomic(Or, U32)));
        "s_buffer_atomic_xor"        [  _   _  74] Memory(Descriptor, Access::Atomic(atomic(Xor, U32)));
        "s_buffer_atomic_inc"        [  _   _  75] Memory(Descriptor, Access::Atomic(atomic(Inc, U32)));
        "s_buffer_atomic_dec"        [  _   _  76] Memory(Descriptor, Access::Atomic(atomic(Dec, U32)));
        "s_buffer_atomic_swap_x2"    [  _   _  96] Memory(Descriptor, Access::Atomic(atomic(Swap, U64)));
        "s_buffer_atomic_cmpswap_x2" [  _   _  97] Memory(Descriptor, Access::Atomic(atomic(CompareSwap, U64)));
        "s_buffer_atomic_add_x2"     [  _   _  98] Memory(Descriptor, Access::Atomic(atomic(Add, U64)));
        "s_buffer_atomic_sub_x2"     [  _   _  99] Memory(Descriptor, Access::Atomic(atomic(Sub, U64)));
        "s_buffer_atomic_smin_x2"    [  _   _ 100] Memory(Descriptor, Access::Atomic(atomic(Min, I64)));
        "s_buffer_atomic_umin_x2"    [  _   _ 101] Memory(Descriptor, Access::Atomic(atomic(Min, U64)));
        "s_buffer_atomic_smax_x2"    [  _   _ 102] Memory(Descriptor, Access::Atomic(atomic(Max, I64)));
        "s_buffer_atomic_umax_x2"    [  _   _ 103] Memory(Descriptor, Access::Atomic(atomic(Max, U64)));
        "s_buffer_atomic_and_x2"     [  _   _ 104] Memory(Descriptor, Access::Atomic(atomic(And, U64)));
        "s_buffer_atomic_or_x2"      [  _   _ 105] Memory(Descriptor, Access::Atomic(atomic(Or, U64)));
        "s_buffer_atomic_xor_x2"     [  _   _ 106] Memory(Descriptor, Access::Atomic(atomic(Xor, U64)));
        "s_buffer_atomic_inc_x2"     [  _   _ 107] Memory(Descriptor, Access::Atomic(atomic(Inc, U64)));
        "s_buffer_atomic_dec_x2"     [  _   _ 108] Memory(Descriptor, Access::Atomic(atomic(Dec, U64)));
        "s_atomic_swap"              [  _   _ 128] Memory(Pointer, Access::Atomic(atomic(Swap, U32)));
        "s_atomic_cmpswap"           [  _   _ 129] Memory(Pointer, Access::Atomic(atomic(CompareSwap, U32)));
        "s_atomic_add"               [  _   _ 130] Memory(Pointer, Access::Atomic(atomic(Add, U32)));
        "s_atomic_sub"               [  _   _ 131] Memory(Pointer, Access::Atomic(atomic(Sub, U32)));
        "s_atomic_smin"              [  _   _ 132] Memory(Pointer, Access::Atomic(atomic(Min, I32)));
        "s_atomic_umin"              [  _   _ 133] Memory(Pointer, Access::Atomic(atomic(Min, U32)));
        "s_atomic_smax"              [  _   _ 134] Memory(Pointer, Access::Atomic(atomic(Max, I32)));
        "s_atomic_umax"              [  _   _ 135] Memory(Pointer, Access::Atomic(atomic(Max, U32)));
        "s_atomic_and"               [  _   _ 136] Memory(Pointer, Access::Atomic(atomic(And, U32)));
        "s_atomic_or"                [  _   _ 137] Memory(Pointer, Access::Atomic(atomic(Or, U32)));
        "s_atomic_xor"               [  _   _ 138] Memory(Pointer, Access::Atomic(atomic(Xor, U32)));
        "s_atomic_inc"               [  _   _ 139] Memory(Pointer, Access::Atomic(atomic(Inc, U32)));
        "s_atomic_dec"               [  _   _ 140] Memory(Pointer, Access::Atomic(atomic(Dec, U32)));
        "s_atomic_swap_x2"           [  _   _ 160] Memory(Pointer, Access::Atomic(atomic(Swap, U64)));
        "s_atomic_cmpswap_x2"        [  _   _ 161] Memory(Pointer, Access::Atomic(atomic(CompareSwap, U64)));
        "s_atomic_add_x2"            [  _   _ 162] Memory(Pointer, Access::Atomic(atomic(Add, U64)));
        "s_atomic_sub_x2"            [  _   _ 163] Memory(Pointer, Access::Atomic(atomic(Sub, U64)));
        "s_atomic_smin_x2"           [  _   _ 164] Memory(Pointer, Access::Atomic(atomic(Min, I64)));
        "s_atomic_umin_x2"           [  _   _ 165] Memory(Pointer, Access::Atomic(atomic(Min, U64)));
        "s_atomic_smax_x2"           [  _   _ 166] Memory(Pointer, Access::Atomic(atomic(Max, I64)));
        "s_atomic_umax_x2"           [  _   _ 167] Memory(Pointer, Access::Atomic(atomic(Max, U64)));
        "s_atomic_and_x2"            [  _   _ 168] Memory(Pointer, Access::Atomic(atomic(And, U64)));
        "s_atomic_or_x2"             [  _   _ 169] Memory(Pointer, Access::Atomic(atomic(Or, U64)));
        "s_atomic_xor_x2"            [  _   _ 170] Memory(Pointer, Access::Atomic(atomic(Xor, U64)));
        "s_atomic_inc_x2"            [  _   _ 171] Memory(Pointer, Access::Atomic(atomic(Inc, U64)));
        "s_atomic_dec_x2"            [  _   _ 172] Memory(Pointer, Access::Atomic(atomic(Dec, U64)));
    }

    Ds, Op::Ds {
        "ds_add_u32"              [  0   0   0] silent(atomic(Add, U32));
        "ds_sub_u32"              [  1   1   1] silent(atomic(Sub, U32));
        "ds_rsub_u32"             [  2   2   2] silent(atomic(SubRev, U32));
        "ds_inc_u32"              [  3   3   3] silent(atomic(Inc, U32));
        "ds_dec_u32"              [  4   4   4] silent(atomic(Dec, U32));
        "ds_min_i32"              [  5   5   5] silent(atomic(Min, I32));
        "ds_max_i32"              [  6   6   6] silent(atomic(Max, I32));
        "ds_min_u32"              [  7   7   7] silent(atomic(Min, U32));
        "ds_max_u32"              [  8   8   8] silent(atomic(Max, U32));
        "ds_and_b32"              [  9   9   9] silent(atomic(And, U32));
        "ds_or_b32"               [ 10  10  10] silent(atomic(Or, U32));
        "ds_xor_b32"              [ 11  11  11] silent(atomic(Xor, U32));
        "ds_mskor_b32"            [ 12  12  12] silent(atomic(MaskOr, U32));
        "ds_write_b32"            [ 13  13  13] Write(whole(Dword, 1));
        "ds_write2_b32"           [ 14  14  14] Write2(Pair { dwords: 1, stride: 1 });
        "ds_write2st64_b32"       [ 15  15  15] Write2(Pair { dwords: 1, stride: 64 });
        "ds_cmpst_b32"            [ 16  16  16] silent(atomic(CompareSwap, U32));
        "ds_cmpst_f32"            [ 17  17  17] silent(atomic(CompareSwap, F32));
        "ds_min_f32"              [ 18  18  18] silent(atomic(Min, F32));
        "ds_max_f32"              [ 19  19  19] silent(atomic(Max, F32));
        "ds_nop"                  [ 20  20  20] Nop;
        "ds_add_f32"              [  _   _  21] silent(atomic(Add, F32));
        "ds_gws_sema_release_all" [ 24  24  24] Ds::Gws(Gws::ReleaseAll);
        "ds_gws_init"             [ 25  25  25] Ds::Gws(Gws::Init);
        "ds_gws_sema_v"           [ 26  26  26] Ds::Gws(Gws::Release);
        "ds_gws_sema_br"          [ 27  27  27] Ds::Gws(Gws::ReleaseMany);
        "ds_gws_sema_p"           [ 28  28  28] Ds::Gws(Gws::Acquire);
        "ds_gws_barrier"          [ 29  29  29] Ds::Gws(Gws::Barrier);
        "ds_write_b8"             [ 30  30  30] Write(whole(UByte, 1));
        "ds_write_b16"            [ 31  31  31] Write(whole(UShort, 1));
        "ds_add_rtn_u32"          [ 32  32  32] returning(atomic(Add, U32));
        "ds_sub_rtn_u32"          [ 33  33  33] returning(atomic(Sub, U32));
        "ds_rsub_rtn_u32"         [ 34  34  34] returning(atomic(SubRev, U32));
        "ds_inc_rtn_u32"          [ 35  35  35] returning(atomic(Inc, U32));
        "ds_dec_rtn_u32"          [ 36  36  36] returning(atomic(Dec, U32));
        "ds_min_rtn_i32"          [ 37  37  37] returning(atomic(Min, I32));
        "ds_max_rtn_i32"          [ 38  38  38] returning(atomic(Max, I32));
        "ds_min_rtn_u32"          [ 39  39  39] returning(atomic(Min, U32));
        "ds_max_rtn_u32"          [ 40  40  40] returning(atomic(Max, U32));
        "ds_and_rtn_b32"          [ 41  41  41] returning(atomic(And, U32));
        "ds_or_rtn_b32"           [ 42  42  42] returning(atomic(Or, U32));
        "ds_xor_rtn_b32"          [ 43  43  43] returning(atomic(Xor, U32));
        "ds_mskor_rtn_b32"        [ 44  44  44] returning(atomic(MaskOr, U32));
        "ds_wrxchg_rtn_b32"       [ 45  45  45] returning(atomic(Swap, U32));
        "ds_wrxchg2_rtn_b32"      [ 46  46  46] Swap2(Pair { dwords: 1, stride: 1 });
        "ds_wrxchg2st64_rtn_b32"  [ 47  47  47] Swap2(Pair { dwords: 1, stride: 64 });
        "ds_cmpst_rtn_b32"        [ 48  48  48] returning(atomic(CompareSwap, U32));
        "ds_cmpst_rtn_f32"        [ 49  49  49] returning(atomic(CompareSwap, F32));
        "ds_min_rtn_f32"          [ 50  50  50] returning(atomic(Min, F32));
        "ds_max_rtn_f32"          [ 51  51  51] returning(atomic(Max, F32));
        "ds_wrap_rtn_b32"         [ 52  52  52] returning(atomic(Wrap, U32));
        "ds_swizzle_b32"          [ 53  53  53] Swizzle;
        "ds_read_b32"             [ 54  54  54] Read(whole(Dword, 1));
        "ds_read2_b32"            [ 55  55  55] Read2(Pair { dwords: 1, stride: 1 });
        "ds_read2st64_b32"        [ 56  56  56] Read2(Pair { dwords: 1, stride: 64 });
        "ds_read_i8"              [ 57  57  57] Read(whole(SByte, 1));
        "ds_read_u8"              [ 58  58  58] Read(whole(UByte, 1));
        "ds_read_i16"             [ 59  59  59] Read(whole(SShort, 1));
        "ds_read_u16"             [ 60  60  60] Read(whole(UShort, 1));
        "ds_consume"              [ 61  61  61] Consume;
        "ds_append"               [ 62  62  62] Append;
        "ds_ordered_count"        [ 63  63  63] OrderedCount;
        "ds_add_u64"              [ 64  64  64] silent(atomic(Add, U64));
        "ds_sub_u64"              [ 65  65  65] silent(atomic(Sub, U64));
        "ds_rsub_u64"             [ 66  66  66] silent(atomic(SubRev, U64));
        "ds_inc_u64"              [ 67  67  67] silent(atomic(Inc, U64));
        "ds_dec_u64"              [ 68  68  68] silent(atomic(Dec, U64));
        "ds_min_i64"              [ 69  69  69] silent(atomic(Min, I64));
        "ds_max_i64"              [ 70  70  70] silent(atomic(Max, I64));
        "ds_min_u64"              [ 71  71  71] silent(atomic(Min, U64));
        "ds_max_u64"              [ 72  72  72] silent(atomic(Max, U64));
        "ds_and_b64"              [ 73  73  73] silent(atomic(And, U64));
        "ds_or_b64"               [ 74  74  74] silent(atomic(Or, U64));
        "ds_xor_b64"              [ 75  75  75] silent(atomic(Xor, U64));
        "ds_mskor_b64"            [ 76  76  76] silent(atomic(MaskOr, U64));
        "ds_write_b64"            [ 77  77  77] Write(whole(Dword, 2));
        "ds_write2_b64"           [ 78  78  78] Write2(Pair { dwords: 2, stride: 1 });
        "ds_write2st64_b64"       [ 79  79  79] Write2(Pair { dwords: 2, stride: 64 });
        "ds_cmpst_b64"            [ 80  80  80] silent(atomic(CompareSwap, U64));
        "ds_cmpst_f64"            [ 81  81  81] silent(atomic(CompareSwap, F64));
        "ds_min_f64"              [ 82  82  82] silent(atomic(Min, F64));
        "ds_max_f64"              [ 83  83  83] silent(atomic(Max, F64));
        "ds_add_rtn_f32"          [  _   _  85] returning(atomic(Add, F32));
        "ds_add_rtn_u64"          [ 96  96  96] returning(atomic(Add, U64));
        "ds_sub_rtn_u64"          [ 97  97  97] returning(atomic(Sub, U64));
        "ds_rsub_rtn_u64"         [ 98  98  98] returning(atomic(SubRev, U64));
        "ds_inc_rtn_u64"          [ 99  99  99] returning(atomic(Inc, U64));
        "ds_dec_rtn_u64"          [100 100 100] returning(atomic(Dec, U64));
        "ds_min_rtn_i64"          [101 101 101] returning(atomic(Min, I64));
        "ds_max_rtn_i64"          [102 102 102] returning(atomic(Max, I64));
        "ds_min_rtn_u64"          [103 103 103] returning(atomic(Min, U64));
        "ds_max_rtn_u64"          [104 104 104] returning(atomic(Max, U64));
        "ds_and_rtn_b64"          [105 105 105] returning(atomic(And, U64));
        "ds_or_rtn_b64"           [106 106 106] returning(atomic(Or, U64));
        "ds_xor_rtn_b64"          [107 107 107] returning(atomic(Xor, U64));
        "ds_mskor_rtn_b64"        [108 108 108] returning(atomic(MaskOr, U64));
        "ds_wrxchg_rtn_b64"       [109 109 109] returning(atomic(Swap, U64));
        "ds_wrxchg2_rtn_b64"      [110 110 110] Swap2(Pair { dwords: 2, stride: 1 });
        "ds_wrxchg2st64_rtn_b64"  [111 111 111] Swap2(Pair { dwords: 2, stride: 64 });
        "ds_cmpst_rtn_b64"        [112 112 112] returning(atomic(CompareSwap, U64));
        "ds_cmpst_rtn_f64"        [113 113 113] returning(atomic(CompareSwap, F64));
        "ds_min_rtn_f64"          [114 114 114] returning(atomic(Min, F64));
        "ds_max_rtn_f64"          [115 115 115] returning(atomic(Max, F64));
        "ds_read_b64"             [118 118 118] Read(whole(Dword, 2));
        "ds_read2_b64"            [119 119 119] Read2(Pair { dwords: 2, stride: 1 });
        "ds_read2st64_b64"        [120 120 120] Read2(Pair { dwords: 2, stride: 64 });
        "ds_condxchg32_rtn_b64"   [126 126 126] returning(atomic(ConditionalSwap, U64));
        "ds_add_src2_u32"         [128 128 128] AtomicFromMemory(atomic(Add, U32));
        "ds_sub_src2_u32"         [129 129 129] AtomicFromMemory(atomic(Sub, U32));
        "ds_rsub_src2_u32"        [130 130 130] AtomicFromMemory(atomic(SubRev, U32));
        "ds_inc_src2_u32"         [131 131 131] AtomicFromMemory(atomic(Inc, U32));
        "ds_dec_src2_u32"         [132 132 132] AtomicFromMemory(atomic(Dec, U32));
        "ds_min_src2_i32"         [133 133 133] AtomicFromMemory(atomic(Min, I32));
        "ds_max_src2_i32"         [134 134 134] AtomicFromMemory(atomic(Max, I32));
        "ds_min_src2_u32"         [135 135 135] AtomicFromMemory(atomic(Min, U32));
        "ds_max_src2_u32"         [136 136 136] AtomicFromMemory(atomic(Max, U32));
        "ds_and_src2_b32"         [137 137 137] AtomicFromMemory(atomic(And, U32));
        "ds_or_src2_b32"          [138 138 138] AtomicFromMemory(atomic(Or, U32));
        "ds_xor_src2_b32"         [139 139 139] AtomicFromMemory(atomic(Xor, U32));
        "ds_write_src2_b32"       [141 141 141] AtomicFromMemory(atomic(Swap, U32));
        "ds_min_src2_f32"         [146 146 146] AtomicFromMemory(atomic(Min, F32));
        "ds_max_src2_f32"         [147 147 147] AtomicFromMemory(atomic(Max, F32));
        "ds_add_src2_f32"         [  _   _ 149] AtomicFromMemory(atomic(Add, F32));
        "ds_write_b8_d16_hi"      [  _   _ 160] Write(d16(UByte, 1, High));
        "ds_write_b16_d16_hi"     [  _   _ 161] Write(d16(UShort, 1, High));
        "ds_read_u8_d16"          [  _   _ 162] Read(d16(UByte, 1, Low));
        "ds_read_u8_d16_hi"       [  _   _ 163] Read(d16(UByte, 1, High));
        "ds_read_i8_d16"          [  _   _ 164] Read(d16(SByte, 1, Low));
        "ds_read_i8_d16_hi"       [  _   _ 165] Read(d16(SByte, 1, High));
        "ds_read_u16_d16"         [  _   _ 166] Read(d16(UShort, 1, Low));
        "ds_read_u16_d16_hi"      [  _   _ 167] Read(d16(UShort, 1, High));
        "ds_write_addtid_b32"     [  _   _ 176] WriteAddTid;
        "ds_read_addtid_b32"      [  _   _ 177] ReadAddTid;
        "ds_permute_b32"          [  _   _ 178] Permute;
        "ds_bpermute_b32"         [  _   _ 179] BackwardPermute;
        "ds_add_src2_u64"         [192 192 192] AtomicFromMemory(atomic(Add, U64));
        "ds_sub_src2_u64"         [193 193 193] AtomicFromMemory(atomic(Sub, U64));
        "ds_rsub_src2_u64"        [194 194 194] AtomicFromMemory(atomic(SubRev, U64));
        "ds_inc_src2_u64"         [195 195 195] AtomicFromMemory(atomic(Inc, U64));
        "ds_dec_src2_u64"         [196 196 196] AtomicFromMemory(atomic(Dec, U64));
        "ds_min_src2_i64"         [197 197 197] AtomicFromMemory(atomic(Min, I64));
        "ds_max_src2_i64"         [198 198 198] AtomicFromMemory(atomic(Max, I64));
        "ds_min_src2_u64"         [199 199 199] AtomicFromMemory(atomic(Min, U64));
        "ds_max_src2_u64"         [200 200 200] AtomicFromMemory(atomic(Max, U64));
        "ds_and_src2_b64"         [201 201 201] AtomicFromMemory(atomic(And, U64));
        "ds_or_src2_b64"          [202 202 202] AtomicFromMemory(atomic(Or, U64));
        "ds_xor_src2_b64"         [203 203 203] AtomicFromMemory(atomic(Xor, U64));
        "ds_write_src2_b64"       [205 205 205] AtomicFromMemory(atomic(Swap, U64));
        "ds_min_src2_f64"         [210 210 210] AtomicFromMemory(atomic(Min, F64));
        "ds_max_src2_f64"         [211 211 211] AtomicFromMemory(atomic(Max, F64));
        "ds_write_b96"            [222 222 222] Write(whole(Dword, 3));
        "ds_write_b128"           [223 223 223] Write(whole(Dword, 4));
        "ds_condxchg32_rtn_b128"  [253 253   _] returning(atomic(ConditionalSwap, B128));
        "ds_read_b96"             [254 254 254] Read(whole(Dword, 3));
        "ds_read_b128"            [255 255 255] Read(whole(Dword, 4));
    }

    Mubuf, Op::Buffer {
        "buffer_load_format_x"         [  0   0   0] Load(whole(Format, 1));
        "buffer_load_format_xy"        [  1   1   1] Load(whole(Format, 2));
        "buffer_load_format_xyz"       [  2   2   2] Load(whole(Format, 3));
        "buffer_load_format_xyzw"      [  3   3   3] Load(whole(Format, 4));
        "buffer_store_format_x"        [  4   4   4] Store(whole(Format, 1));
        "buffer_store_format_xy"       [  5   5   5] Store(whole(Format, 2));
        "buffer_store_format_xyz"      [  6   6   6] Store(whole(Format, 3));
        "buffer_store_format_xyzw"     [  7   7   7] Store(whole(Format, 4));
        "buffer_load_ubyte"            [  8   8   8] Load(whole(UByte, 1));
        "buffer_load_sbyte"            [  9   9   9] Load(whole(SByte, 1));
        "buffer_load_ushort"           [ 10  10  10] Load(whole(UShort, 1));
        "buffer_load_sshort"           [ 11  11  11] Load(whole(SShort, 1));
        "buffer_load_dword"            [ 12  12  12] Load(whole(Dword, 1));
        "buffer_load_dwordx2"          [ 13  13  13] Load(whole(Dword, 2));
        "buffer_load_dwordx4"          [ 14  14  14] Load(whole(Dword, 4));
        "buffer_load_dwordx3"          [ 15  15  15] Load(whole(Dword, 3));
        "buffer_store_byte"            [ 24  24  24] Store(whole(UByte, 1));
        "buffer_store_byte_d16_hi"     [  _   _  25] Store(d16(UByte, 1, High));
        "buffer_store_short"           [ 26  26  26] Store(whole(UShort, 1));
        "buffer_store_short_d16_hi"    [  _   _  27] Store(d16(UShort, 1, High));
        "buffer_store_dword"           [ 28  28  28] Store(whole(Dword, 1));
        "buffer_store_dwordx2"         [ 29  29  29] Store(whole(Dword, 2));
        "buffer_store_dwordx4"         [ 30  30  30] Store(whole(Dword, 4));
        "buffer_store_dwordx3"         [ 31  31  31] Store(whole(Dword, 3));
        "buffer_load_ubyte_d16"        [  _   _  32] Load(d16(UByte, 1, Low));
        "buffer_load_ubyte_d16_hi"     [  _   _  33] Load(d16(UByte, 1, High));
        "buffer_load_sbyte_d16"        [  _   _  34] Load(d16(SByte, 1, Low));
        "buffer_load_sbyte_d16_hi"     [  _   _  35] Load(d16(SByte, 1, High));
        "buffer_load_short_d16"        [  _   _  36] Load(d16(UShort, 1, Low));
        "buffer_load_short_d16_hi"     [  _   _  37] Load(d16(UShort, 1, High));
        "buffer_load_format_d16_hi_x"  [  _   _  38] Load(d16(Format, 1, High));
        "buffer_store_format_d16_hi_x" [  _   _  39] Store(d16(Format, 1, High));
        "buffer_atomic_swap"           [ 48  48  48] Access::Atomic(atomic(Swap, U32));
        "buffer_atomic_cmpswap"        [ 49  49  49] Access::Atomic(atomic(CompareSwap, U32));
        "buffer_atomic_add"            [ 50  50  50] Access::Atomic(atomic(Add, U32));
        "buffer_atomic_sub"            [ 51  51  51] Access::Atomic(atomic(Sub, U32));
        "buffer_atomic_csub"           [  _   _  52] Access::Atomic(atomic(SubClamp, U32));
        "buffer_atomic_smin"           [ 53  53  53] Access::Atomic(atomic(Min, I32));
        "buffer_atomic_umin"           [ 54  54  54] Access::Atomic(atomic(Min, U32));
        "buffer_atomic_smax"           [ 55  55  55] Access::Atomic(atomic(Max, I32));
        "buffer_atomic_umax"           [ 56  56  56] Access::Atomic(atomic(Max, U32));
        "buffer_atomic_and"            [ 57  57  57] Access::Atomic(atomic(And, U32));
        "buffer_atomic_or"             [ 58  58  58] Access::Atomic(atomic(Or, U32));
        "buffer_atomic_xor"            [ 59  59  59] Access::Atomic(atomic(Xor, U32));
        "buffer_atomic_inc"            [ 60  60  60] Access::Atomic(atomic(Inc, U32));
        "buffer_atomic_dec"            [ 61  61  61] Access::Atomic(atomic(Dec, U32));
        "buffer_atomic_fcmpswap"       [ 62  62  62] Access::Atomic(atomic(CompareSwap, F32));
        "buffer_atomic_fmin"           [ 63  63  63] Access::Atomic(atomic(Min, F32));
        "buffer_atomic_fmax"           [ 64  64  64] Access::Atomic(atomic(Max, F32));
        "buffer_atomic_swap_x2"        [ 80  80  80] Access::Atomic(atomic(Swap, U64));
        "buffer_atomic_cmpswap_x2"     [ 81  81  81] Access::Atomic(atomic(CompareSwap, U64));
        "buffer_atomic_add_x2"         [ 82  82  82] Access::Atomic(atomic(Add, U64));
        "buffer_atomic_sub_x2"         [ 83  83  83] Access::Atomic(atomic(Sub, U64));
        "buffer_atomic_smin_x2"        [ 85  85  85] Access::Atomic(atomic(Min, I64));
        "buffer_atomic_umin_x2"        [ 86  86  86] Access::Atomic(atomic(Min, U64));
        "buffer_atomic_smax_x2"        [ 87  87  87] Access::Atomic(atomic(Max, I64));
        "buffer_atomic_umax_x2"        [ 88  88  88] Access::Atomic(atomic(Max, U64));
        "buffer_atomic_and_x2"         [ 89  89  89] Access::Atomic(atomic(And, U64));
        "buffer_atomic_or_x2"          [ 90  90  90] Access::Atomic(atomic(Or, U64));
        "buffer_atomic_xor_x2"         [ 91  91  91] Access::Atomic(atomic(Xor, U64));
        "buffer_atomic_inc_x2"         [ 92  92  92] Access::Atomic(atomic(Inc, U64));
        "buffer_atomic_dec_x2"         [ 93  93  93] Access::Atomic(atomic(Dec, U64));
        "buffer_atomic_fcmpswap_x2"    [ 94  94  94] Access::Atomic(atomic(CompareSwap, F64));
        "buffer_atomic_fmin_x2"        [ 95  95  95] Access::Atomic(atomic(Min, F64));
        "buffer_atomic_fmax_x2"        [ 96  96  96] Access::Atomic(atomic(Max, F64));
        "buffer_wbinvl1_vol"           [112 112   _] Access::Cache;
        "buffer_wbinvl1"               [113 113   _] Access::Cache;
        "buffer_gl0_inv"               [  _   _ 113] Access::Cache;
        "buffer_gl1_inv"               [  _   _ 114] Access::Cache;
        "buffer_load_format_d16_x"     [  _   _ 128] Load(d16(Format, 1, Low));
        "buffer_load_format_d16_xy"    [  _   _ 129] Load(d16(Format, 2, Low));
        "buffer_load_format_d16_xyz"   [  _   _ 130] Load(d16(Format, 3, Low));
        "buffer_load_format_d16_xyzw"  [  _   _ 131] Load(d16(Format, 4, Low));
        "buffer_store_format_d16_x"    [  _   _ 132] Store(d16(Format, 1, Low));
        "buffer_store_format_d16_xy"   [  _   _ 133] Store(d16(Format, 2, Low));
        "buffer_store_format_d16_xyz"  [  _   _ 134] Store(d16(Format, 3, Low));
        "buffer_store_format_d16_xyzw" [  _   _ 135] Store(d16(Format, 4, Low));
    }

    Mtbuf, Op::Buffer {
        "tbuffer_load_format_x"         [ 0  0  0] Load(whole(Format, 1));
        "tbuffer_load_format_xy"        [ 1  1  1] Load(whole(Format, 2));
        "tbuffer_load_format_xyz"       [ 2  2  2] Load(whole(Format, 3));
        "tbuffer_load_format_xyzw"      [ 3  3  3] Load(whole(Format, 4));
        "tbuffer_store_format_x"        [ 4  4  4] Store(whole(Format, 1));
        "tbuffer_store_format_xy"       [ 5  5  5] Store(whole(Format, 2));
        "tbuffer_store_format_xyz"      [ 6  6  6] Store(whole(Format, 3));
        "tbuffer_store_format_xyzw"     [ 7  7  7] Store(whole(Format, 4));
        "tbuffer_load_format_d16_x"     [ _  _  8] Load(d16(Format, 1, Low));
        "tbuffer_load_format_d16_xy"    [ _  _  9] Load(d16(Format, 2, Low));
        "tbuffer_load_format_d16_xyz"   [ _  _ 10] Load(d16(Format, 3, Low));
        "tbuffer_load_format_d16_xyzw"  [ _  _ 11] Load(d16(Format, 4, Low));
        "tbuffer_store_format_d16_x"    [ _  _ 12] Store(d16(Format, 1, Low));
        "tbuffer_store_format_d16_xy"   [ _  _ 13] Store(d16(Format, 2, Low));
        "tbuffer_store_format_d16_xyz"  [ _  _ 14] Store(d16(Format, 3, Low));
        "tbuffer_store_format_d16_xyzw" [ _  _ 15] Store(d16(Format, 4, Low));
    }

    Flat, Op::Flat {
        "flat_load_ubyte"         [ 8  8  8] Load(whole(UByte, 1));
        "flat_load_sbyte"         [ 9  9  9] Load(whole(SByte, 1));
        "flat_load_ushort"        [10 10 10] Load(whole(UShort, 1));
        "flat_load_sshort"        [11 11 11] Load(whole(SShort, 1));
        "flat_load_dword"         [12 12 12] Load(whole(Dword, 1));
        "flat_load_dwordx2"       [13 13 13] Load(whole(Dword, 2));
        "flat_load_dwordx4"       [14 14 14] Load(whole(Dword, 4));
        "flat_load_dwordx3"       [15 15 15] Load(whole(Dword, 3));
        "flat_store_byte"         [24 24 24] Store(whole(UByte, 1));
        "flat_store_byte_d16_hi"  [ _  _ 25] Store(d16(UByte, 1, High));
        "flat_store_short"        [26 26 26] Store(whole(UShort, 1));
        "flat_store_short_d16_hi" [ _  _ 27] Store(d16(UShort, 1, High));
        "flat_store_dword"        [28 28 28] Store(whole(Dword, 1));
        "flat_store_dwordx2"      [29 29 29] Store(whole(Dword, 2));
        "flat_store_dwordx4"      [30 30 30] Store(whole(Dword, 4));
        "flat_store_dwordx3"      [31 31 31] Store(whole(Dword, 3));
        "flat_load_ubyte_d16"     [ _  _ 32] Load(d16(UByte, 1, Low));
        "flat_load_ubyte_d16_hi"  [ _  _ 33] Load(d16(UByte, 1, High));
        "flat_load_sbyte_d16"     [ _  _ 34] Load(d16(SByte, 1, Low));
        "flat_load_sbyte_d16_hi"  [ _  _ 35] Load(d16(SByte, 1, High));
        "flat_load_short_d16"     [ _  _ 36] Load(d16(UShort, 1, Low));
        "flat_load_short_d16_hi"  [ _  _ 37] Load(d16(UShort, 1, High));
        "flat_atomic_swap"        [48 48 48] Access::Atomic(atomic(Swap, U32));
        "flat_atomic_cmpswap"     [49 49 49] Access::Atomic(atomic(CompareSwap, U32));
        "flat_atomic_add"         [50 50 50] Access::Atomic(atomic(Add, U32));
        "flat_atomic_sub"         [51 51 51] Access::Atomic(atomic(Sub, U32));
        "flat_atomic_smin"        [53 53 53] Access::Atomic(atomic(Min, I32));
        "flat_atomic_umin"        [54 54 54] Access::Atomic(atomic(Min, U32));
        "flat_atomic_smax"        [55 55 55] Access::Atomic(atomic(Max, I32));
        "flat_atomic_umax"        [56 56 56] Access::Atomic(atomic(Max, U32));
        "flat_atomic_and"         [57 57 57] Access::Atomic(atomic(And, U32));
        "flat_atomic_or"          [58 58 58] Access::Atomic(atomic(Or, U32));
        "flat_atomic_xor"         [59 59 59] Access::Atomic(atomic(Xor, U32));
        "flat_atomic_inc"         [60 60 60] Access::Atomic(atomic(Inc, U32));
        "flat_atomic_dec"         [61 61 61] Access::Atomic(atomic(Dec, U32));
        "flat_atomic_fcmpswap"    [62 62 62] Access::Atomic(atomic(CompareSwap, F32));
        "flat_atomic_fmin"        [63 63 63] Access::Atomic(atomic(Min, F32));
        "flat_atomic_fmax"        [64 64 64] Access::Atomic(atomic(Max, F32));
        "flat_atomic_swap_x2"     [80 80 80] Access::Atomic(atomic(Swap, U64));
        "flat_atomic_cmpswap_x2"  [81 81 81] Access::Atomic(atomic(CompareSwap, U64));
        "flat_atomic_add_x2"      [82 82 82] Access::Atomic(atomic(Add, U64));
        "flat_atomic_sub_x2"      [83 83 83] Access::Atomic(atomic(Sub, U64));
        "flat_atomic_smin_x2"     [85 85 85] Access::Atomic(atomic(Min, I64));
        "flat_atomic_umin_x2"     [86 86 86] Access::Atomic(atomic(Min, U64));
        "flat_atomic_smax_x2"     [87 87 87] Access::Atomic(atomic(Max, I64));
        "flat_atomic_umax_x2"     [88 88 88] Access::Atomic(atomic(Max, U64));
        "flat_atomic_and_x2"      [89 89 89] Access::Atomic(atomic(And, U64));
        "flat_atomic_or_x2"       [90 90 90] Access::Atomic(atomic(Or, U64));
        "flat_atomic_xor_x2"      [91 91 91] Access::Atomic(atomic(Xor, U64));
        "flat_atomic_inc_x2"      [92 92 92] Access::Atomic(atomic(Inc, U64));
        "flat_atomic_dec_x2"      [93 93 93] Access::Atomic(atomic(Dec, U64));
        "flat_atomic_fcmpswap_x2" [94 94 94] Access::Atomic(atomic(CompareSwap, F64));
        "flat_atomic_fmin_x2"     [95 95 95] Access::Atomic(atomic(Min, F64));
        "flat_atomic_fmax_x2"     [96 96 96] Access::Atomic(atomic(Max, F64));
    }

    Scratch, Op::Flat {
        "scratch_load_ubyte"         [ _  _  8] Load(whole(UByte, 1));
        "scratch_load_sbyte"         [ _  _  9] Load(whole(SByte, 1));
        "scratch_load_ushort"        [ _  _ 10] Load(whole(UShort, 1));
        "scratch_load_sshort"        [ _  _ 11] Load(whole(SShort, 1));
        "scratch_load_dword"         [ _  _ 12] Load(whole(Dword, 1));
        "scratch_load_dwordx2"       [ _  _ 13] Load(whole(Dword, 2));
        "scratch_load_dwordx4"       [ _  _ 14] Load(whole(Dword, 4));
        "scratch_load_dwordx3"       [ _  _ 15] Load(whole(Dword, 3));
        "scratch_store_byte"         [ _  _ 24] Store(whole(UByte, 1));
        "scratch_store_byte_d16_hi"  [ _  _ 25] Store(d16(UByte, 1, High));
        "scratch_store_short"        [ _  _ 26] Store(whole(UShort, 1));
        "scratch_store_short_d16_hi" [ _  _ 27] Store(d16(UShort, 1, High));
        "scratch_store_dword"        [ _  _ 28] Store(whole(Dword, 1));
        "scratch_store_dwordx2"      [ _  _ 29] Store(whole(Dword, 2));
        "scratch_store_dwordx4"      [ _  _ 30] Store(whole(Dword, 4));
        "scratch_store_dwordx3"      [ _  _ 31] Store(whole(Dword, 3));
        "scratch_load_ubyte_d16"     [ _  _ 32] Load(d16(UByte, 1, Low));
        "scratch_load_ubyte_d16_hi"  [ _  _ 33] Load(d16(UByte, 1, High));
        "scratch_load_sbyte_d16"     [ _  _ 34] Load(d16(SByte, 1, Low));
        "scratch_load_sbyte_d16_hi"  [ _  _ 35] Load(d16(SByte, 1, High));
        "scratch_load_short_d16"     [ _  _ 36] Load(d16(UShort, 1, Low));
        "scratch_load_short_d16_hi"  [ _  _ 37] Load(d16(UShort, 1, High));
    }

    Global, Op::Flat {
        "global_load_ubyte"         [ _  _  8] Load(whole(UByte, 1));
        "global_load_sbyte"         [ _  _  9] Load(whole(SByte, 1));
        "global_load_ushort"        [ _  _ 10] Load(whole(UShort, 1));
        "global_load_sshort"        [ _  _ 11] Load(whole(SShort, 1));
        "global_load_dword"         [ _  _ 12] Load(whole(Dword, 1));
        "global_load_dwordx2"       [ _  _ 13] Load(whole(Dword, 2));
        "global_load_dwordx4"       [ _  _ 14] Load(whole(Dword, 4));
        "global_load_dwordx3"       [ _  _ 15] Load(whole(Dword, 3));
        "global_store_byte"         [ _  _ 24] Store(whole(UByte, 1));
        "global_store_byte_d16_hi"  [ _  _ 25] Store(d16(UByte, 1, High));
        "global_store_short"        [ _  _ 26] Store(whole(UShort, 1));
        "global_store_short_d16_hi" [ _  _ 27] Store(d16(UShort, 1, High));
        "global_store_dword"        [ _  _ 28] Store(whole(Dword, 1));
        "global_store_dwordx2"      [ _  _ 29] Store(whole(Dword, 2));
        "global_store_dwordx4"      [ _  _ 30] Store(whole(Dword, 4));
        "global_store_dwordx3"      [ _  _ 31] Store(whole(Dword, 3));
        "global_load_ubyte_d16"     [ _  _ 32] Load(d16(UByte, 1, Low));
        "global_load_ubyte_d16_hi"  [ _  _ 33] Load(d16(UByte, 1, High));
        "global_load_sbyte_d16"     [ _  _ 34] Load(d16(SByte, 1, Low));
        "global_load_sbyte_d16_hi"  [ _  _ 35] Load(d16(SByte, 1, High));
        "global_load_short_d16"     [ _  _ 36] Load(d16(UShort, 1, Low));
        "global_load_short_d16_hi"  [ _  _ 37] Load(d16(UShort, 1, High));
        "global_atomic_swap"        [ _  _ 48] Access::Atomic(atomic(Swap, U32));
        "global_atomic_cmpswap"     [ _  _ 49] Access::Atomic(atomic(CompareSwap, U32));
        "global_atomic_add"         [ _  _ 50] Access::Atomic(atomic(Add, U32));
        "global_atomic_sub"         [ _  _ 51] Access::Atomic(atomic(Sub, U32));
        "global_atomic_csub"        [ _  _ 52] Access::Atomic(atomic(SubClamp, U32));
        "global_atomic_smin"        [ _  _ 53] Access::Atomic(atomic(Min, I32));
        "global_atomic_umin"        [ _  _ 54] Access::Atomic(atomic(Min, U32));
        "global_atomic_smax"        [ _  _ 55] Access::Atomic(atomic(Max, I32));
        "global_atomic_umax"        [ _  _ 56] Access::Atomic(atomic(Max, U32));
        "global_atomic_and"         [ _  _ 57] Access::Atomic(atomic(And, U32));
        "global_atomic_or"          [ _  _ 58] Access::Atomic(atomic(Or, U32));
        "global_atomic_xor"         [ _  _ 59] Access::Atomic(atomic(Xor, U32));
        "global_atomic_inc"         [ _  _ 60] Access::Atomic(atomic(Inc, U32));
        "global_atomic_dec"         [ _  _ 61] Access::Atomic(atomic(Dec, U32));
        "global_atomic_fcmpswap"    [ _  _ 62] Access::Atomic(atomic(CompareSwap, F32));
        "global_atomic_fmin"        [ _  _ 63] Access::Atomic(atomic(Min, F32));
        "global_atomic_fmax"        [ _  _ 64] Access::Atomic(atomic(Max, F32));
        "global_atomic_swap_x2"     [ _  _ 80] Access::Atomic(atomic(Swap, U64));
        "global_atomic_cmpswap_x2"  [ _  _ 81] Access::Atomic(atomic(CompareSwap, U64));
        "global_atomic_add_x2"      [ _  _ 82] Access::Atomic(atomic(Add, U64));
        "global_atomic_sub_x2"      [ _  _ 83] Access::Atomic(atomic(Sub, U64));
        "global_atomic_smin_x2"     [ _  _ 85] Access::Atomic(atomic(Min, I64));
        "global_atomic_umin_x2"     [ _  _ 86] Access::Atomic(atomic(Min, U64));
        "global_atomic_smax_x2"     [ _  _ 87] Access::Atomic(atomic(Max, I64));
        "global_atomic_umax_x2"     [ _  _ 88] Access::Atomic(atomic(Max, U64));
        "global_atomic_and_x2"      [ _  _ 89] Access::Atomic(atomic(And, U64));
        "global_atomic_or_x2"       [ _  _ 90] Access::Atomic(atomic(Or, U64));
        "global_atomic_xor_x2"      [ _  _ 91] Access::Atomic(atomic(Xor, U64));
        "global_atomic_inc_x2"      [ _  _ 92] Access::Atomic(atomic(Inc, U64));
        "global_atomic_dec_x2"      [ _  _ 93] Access::Atomic(atomic(Dec, U64));
        "global_atomic_fcmpswap_x2" [ _  _ 94] Access::Atomic(atomic(CompareSwap, F64));
        "global_atomic_fmin_x2"     [ _  _ 95] Access::Atomic(atomic(Min, F64));
        "global_atomic_fmax_x2"     [ _  _ 96] Access::Atomic(atomic(Max, F64));
    }
    Global, Op::FlatAddTid {
        "global_load_dword_addtid"  [ _  _ 22] Load(whole(Dword, 1));
        "global_store_dword_addtid" [ _  _ 23] Store(whole(Dword, 1));
    }
};
