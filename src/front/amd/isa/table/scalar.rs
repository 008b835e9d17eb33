//! Scalar ALU and control opcodes.

use super::{Encoding, Row, Signature, Trait};
use crate::front::amd::isa::{
    BitOp::*,
    BranchIf::{self, Debugging, ExecNonZero, ExecZero, SccSet, SccZero, VccNonZero, VccZero},
    Condition::*,
    Control::*,
    Half::*,
    Op,
    Relative::*,
    Salu::*,
    Type,
};

pub(super) const ROWS: &[Row] = rows! {
    Sop2, Op::Salu {
        "s_add_u32"         [ 0  0  0] Add,              U32 <- (U32, U32) + SetsScc;
        "s_sub_u32"         [ 1  1  1] Sub,              U32 <- (U32, U32) + SetsScc;
        "s_add_i32"         [ 2  2  2] Add,              I32 <- (I32, I32) + SetsScc;
        "s_sub_i32"         [ 3  3  3] Sub,              I32 <- (I32, I32) + SetsScc;
        "s_addc_u32"        [ 4  4  4] AddCarry,         U32 <- (U32, U32) + ReadsScc + SetsScc;
        "s_subb_u32"        [ 5  5  5] SubBorrow,        U32 <- (U32, U32) + ReadsScc + SetsScc;
        "s_min_i32"         [ 6  6  6] Min,              I32 <- (I32, I32) + SetsScc;
        "s_min_u32"         [ 7  7  7] Min,              U32 <- (U32, U32) + SetsScc;
        "s_max_i32"         [ 8  8  8] Max,              I32 <- (I32, I32) + SetsScc;
        "s_max_u32"         [ 9  9  9] Max,              U32 <- (U32, U32) + SetsScc;
        "s_cselect_b32"     [10 10 10] Select,           B32 <- (B32, B32) + ReadsScc;
        "s_cselect_b64"     [11 11 11] Select,           B64 <- (B64, B64) + ReadsScc;
        "s_and_b32"         [14 14 14] Bitwise(And),     B32 <- (B32, B32) + SetsScc;
        "s_and_b64"         [15 15 15] Bitwise(And),     B64 <- (B64, B64) + SetsScc;
        "s_or_b32"          [16 16 16] Bitwise(Or),      B32 <- (B32, B32) + SetsScc;
        "s_or_b64"          [17 17 17] Bitwise(Or),      B64 <- (B64, B64) + SetsScc;
        "s_xor_b32"         [18 18 18] Bitwise(Xor),     B32 <- (B32, B32) + SetsScc;
        "s_xor_b64"         [19 19 19] Bitwise(Xor),     B64 <- (B64, B64) + SetsScc;
        "s_andn2_b32"       [20 20 20] Bitwise(AndN2),   B32 <- (B32, B32) + SetsScc;
        "s_andn2_b64"       [21 21 21] Bitwise(AndN2),   B64 <- (B64, B64) + SetsScc;
        "s_orn2_b32"        [22 22 22] Bitwise(OrN2),    B32 <- (B32, B32) + SetsScc;
        "s_orn2_b64"        [23 23 23] Bitwise(OrN2),    B64 <- (B64, B64) + SetsScc;
        "s_nand_b32"        [24 24 24] Bitwise(Nand),    B32 <- (B32, B32) + SetsScc;
        "s_nand_b64"        [25 25 25] Bitwise(Nand),    B64 <- (B64, B64) + SetsScc;
        "s_nor_b32"         [26 26 26] Bitwise(Nor),     B32 <- (B32, B32) + SetsScc;
        "s_nor_b64"         [27 27 27] Bitwise(Nor),     B64 <- (B64, B64) + SetsScc;
        "s_xnor_b32"        [28 28 28] Bitwise(Xnor),    B32 <- (B32, B32) + SetsScc;
        "s_xnor_b64"        [29 29 29] Bitwise(Xnor),    B64 <- (B64, B64) + SetsScc;
        "s_lshl_b32"        [30 30 30] Shl,              U32 <- (U32, U32) + SetsScc;
        "s_lshl_b64"        [31 31 31] Shl,              U64 <- (U64, U32) + SetsScc;
        "s_lshr_b32"        [32 32 32] Shr,              U32 <- (U32, U32) + SetsScc;
        "s_lshr_b64"        [33 33 33] Shr,              U64 <- (U64, U32) + SetsScc;
        "s_ashr_i32"        [34 34 34] Shr,              I32 <- (I32, U32) + SetsScc;
        "s_ashr_i64"        [35 35 35] Shr,              I64 <- (I64, U32) + SetsScc;
        "s_bfm_b32"         [36 36 36] Bfm,              B32 <- (U32, U32);
        "s_bfm_b64"         [37 37 37] Bfm,              B64 <- (U32, U32);
        "s_mul_i32"         [38 38 38] Mul,              I32 <- (I32, I32);
        "s_bfe_u32"         [39 39 39] Bfe,              U32 <- (U32, U32) + SetsScc;
        "s_bfe_i32"         [40 40 40] Bfe,              I32 <- (I32, U32) + SetsScc;
        "s_bfe_u64"         [41 41 41] Bfe,              U64 <- (U64, U32) + SetsScc;
        "s_bfe_i64"         [42 42 42] Bfe,              I64 <- (I64, U32) + SetsScc;
        "s_absdiff_i32"     [44 44 44] AbsDiff,          I32 <- (I32, I32) + SetsScc;
        "s_lshl1_add_u32"   [ _  _ 46] ShlAdd(1),        U32 <- (U32, U32) + SetsScc;
        "s_lshl2_add_u32"   [ _  _ 47] ShlAdd(2),        U32 <- (U32, U32) + SetsScc;
        "s_lshl3_add_u32"   [ _  _ 48] ShlAdd(3),        U32 <- (U32, U32) + SetsScc;
        "s_lshl4_add_u32"   [ _  _ 49] ShlAdd(4),        U32 <- (U32, U32) + SetsScc;
        "s_pack_ll_b32_b16" [ _  _ 50] Pack(Low, Low),   B32 <- (B32, B32);
        "s_pack_lh_b32_b16" [ _  _ 51] Pack(Low, High),  B32 <- (B32, B32);
        "s_pack_hh_b32_b16" [ _  _ 52] Pack(High, High), B32 <- (B32, B32);
        "s_mul_hi_u32"      [ _  _ 53] MulHi,            U32 <- (U32, U32);
        "s_mul_hi_i32"      [ _  _ 54] MulHi,            I32 <- (I32, I32);
    }
    Sop2, Op::Control {
        "s_cbranch_g_fork" [43 43  _] ForkIndirect, Void <- (B64, B64);
    }

    Sop1, Op::Salu {
        "s_mov_b32"              [ 3  3  3] Mov,                     B32 <- (B32);
        "s_mov_b64"              [ 4  4  4] Mov,                     B64 <- (B64);
        "s_cmov_b32"             [ 5  5  5] Select,                  B32 <- (B32, B32) + ReadsDst + ReadsScc;
        "s_cmov_b64"             [ 6  6  6] Select,                  B64 <- (B64, B64) + ReadsDst + ReadsScc;
        "s_not_b32"              [ 7  7  7] Not,                     B32 <- (B32) + SetsScc;
        "s_not_b64"              [ 8  8  8] Not,                     B64 <- (B64) + SetsScc;
        "s_wqm_b32"              [ 9  9  9] Wqm,                     B32 <- (B32) + SetsScc;
        "s_wqm_b64"              [10 10 10] Wqm,                     B64 <- (B64) + SetsScc;
        "s_brev_b32"             [11 11 11] BitReverse,              B32 <- (B32);
        "s_brev_b64"             [12 12 12] BitReverse,              B64 <- (B64);
        "s_bcnt0_i32_b32"        [13 13 13] CountBits(false),        U32 <- (B32) + SetsScc;
        "s_bcnt0_i32_b64"        [14 14 14] CountBits(false),        U32 <- (B64) + SetsScc;
        "s_bcnt1_i32_b32"        [15 15 15] CountBits(true),         U32 <- (B32) + SetsScc;
        "s_bcnt1_i32_b64"        [16 16 16] CountBits(true),         U32 <- (B64) + SetsScc;
        "s_ff0_i32_b32"          [17 17 17] FindLowest(false),       I32 <- (B32);
        "s_ff0_i32_b64"          [18 18 18] FindLowest(false),       I32 <- (B64);
        "s_ff1_i32_b32"          [19 19 19] FindLowest(true),        I32 <- (B32);
        "s_ff1_i32_b64"          [20 20 20] FindLowest(true),        I32 <- (B64);
        "s_flbit_i32_b32"        [21 21 21] FindHighest,             I32 <- (U32);
        "s_flbit_i32_b64"        [22 22 22] FindHighest,             I32 <- (U64);
        "s_flbit_i32"            [23 23 23] FindHighest,             I32 <- (I32);
        "s_flbit_i32_i64"        [24 24 24] FindHighest,             I32 <- (I64);
        "s_sext_i32_i8"          [25 25 25] SignExtend(8),           I32 <- (I32);
        "s_sext_i32_i16"         [26 26 26] SignExtend(16),          I32 <- (I32);
        "s_bitset0_b32"          [27 27 27] SetBit(false),           B32 <- (U32, B32) + ReadsDst;
        "s_bitset0_b64"          [28 28 28] SetBit(false),           B64 <- (U32, B64) + ReadsDst;
        "s_bitset1_b32"          [29 29 29] SetBit(true),            B32 <- (U32, B32) + ReadsDst;
        "s_bitset1_b64"          [30 30 30] SetBit(true),            B64 <- (U32, B64) + ReadsDst;
        "s_and_saveexec_b64"     [36 36 36] SaveExec(And),           B64 <- (B64) + SetsScc;
        "s_or_saveexec_b64"      [37 37 37] SaveExec(Or),            B64 <- (B64) + SetsScc;
        "s_xor_saveexec_b64"     [38 38 38] SaveExec(Xor),           B64 <- (B64) + SetsScc;
        "s_andn2_saveexec_b64"   [39 39 39] SaveExec(AndN2),         B64 <- (B64) + SetsScc;
        "s_orn2_saveexec_b64"    [40 40 40] SaveExec(OrN2),          B64 <- (B64) + SetsScc;
        "s_nand_saveexec_b64"    [41 41 41] SaveExec(Nand),          B64 <- (B64) + SetsScc;
        "s_nor_saveexec_b64"     [42 42 42] SaveExec(Nor),           B64 <- (B64) + SetsScc;
        "s_xnor_saveexec_b64"    [43 43 43] SaveExec(Xnor),          B64 <- (B64) + SetsScc;
        "s_quadmask_b32"         [44 44 44] QuadMask,                B32 <- (B32) + SetsScc;
        "s_quadmask_b64"         [45 45 45] QuadMask,                B64 <- (B64) + SetsScc;
        "s_movrels_b32"          [46 46 46] MoveRelative(Source),    B32 <- (B32);
        "s_movrels_b64"          [47 47 47] MoveRelative(Source),    B64 <- (B64);
        "s_movreld_b32"          [48 48 48] MoveRelative(Destination), B32 <- (B32);
        "s_movreld_b64"          [49 49 49] MoveRelative(Destination), B64 <- (B64);
        "s_mov_regrd_b32"        [51 51  _] Mov,                     B32 <- (B32);
        "s_abs_i32"              [52 52 52] Abs,                     I32 <- (I32) + SetsScc;
        "s_mov_fed_b32"          [53 53  _] Mov,                     B32 <- (B32);
        "s_andn1_saveexec_b64"   [ _  _ 55] SaveExec(AndN1),         B64 <- (B64) + SetsScc;
        "s_orn1_saveexec_b64"    [ _  _ 56] SaveExec(OrN1),          B64 <- (B64) + SetsScc;
        "s_andn1_wrexec_b64"     [ _  _ 57] WriteExec(AndN1),        B64 <- (B64) + SetsScc;
        "s_andn2_wrexec_b64"     [ _  _ 58] WriteExec(AndN2),        B64 <- (B64) + SetsScc;
        "s_bitreplicate_b64_b32" [ _  _ 59] BitReplicate,            B64 <- (B32);
        "s_and_saveexec_b32"     [ _  _ 60] SaveExec(And),           B32 <- (B32) + SetsScc;
        "s_or_saveexec_b32"      [ _  _ 61] SaveExec(Or),            B32 <- (B32) + SetsScc;
        "s_xor_saveexec_b32"     [ _  _ 62] SaveExec(Xor),           B32 <- (B32) + SetsScc;
        "s_andn2_saveexec_b32"   [ _  _ 63] SaveExec(AndN2),         B32 <- (B32) + SetsScc;
        "s_orn2_saveexec_b32"    [ _  _ 64] SaveExec(OrN2),          B32 <- (B32) + SetsScc;
        "s_nand_saveexec_b32"    [ _  _ 65] SaveExec(Nand),          B32 <- (B32) + SetsScc;
        "s_nor_saveexec_b32"     [ _  _ 66] SaveExec(Nor),           B32 <- (B32) + SetsScc;
        "s_xnor_saveexec_b32"    [ _  _ 67] SaveExec(Xnor),          B32 <- (B32) + SetsScc;
        "s_andn1_saveexec_b32"   [ _  _ 68] SaveExec(AndN1),         B32 <- (B32) + SetsScc;
        "s_orn1_saveexec_b32"    [ _  _ 69] SaveExec(OrN1),          B32 <- (B32) + SetsScc;
        "s_andn1_wrexec_b32"     [ _  _ 70] WriteExec(AndN1),        B32 <- (B32) + SetsScc;
        "s_andn2_wrexec_b32"     [ _  _ 71] WriteExec(AndN2),        B32 <- (B32) + SetsScc;
        "s_movrelsd_2_b32"       [ _  _ 73] MoveRelative(Split),     B32 <- (B32);
    }
    Sop1, Op::Control {
        "s_getpc_b64"    [31 31 31] GetPc,          B64 <- ();
        "s_setpc_b64"    [32 32 32] SetPc,          Void <- (B64);
        "s_swappc_b64"   [33 33 33] SwapPc,         B64 <- (B64);
        "s_rfe_b64"      [34 34 34] ReturnFromTrap, Void <- (B64);
        "s_cbranch_join" [50 50  _] Join,           Void <- (B32);
    }

    Sopk, Op::Salu {
        "s_movk_i32"    [ 0  0  0] Mov,         B32 <- (I32);
        "s_cmovk_i32"   [ 2  2  2] Select,      B32 <- (I32, B32) + ReadsDst + ReadsScc;
        "s_cmpk_eq_i32" [ 3  3  3] Compare(Eq), Void <- (I32, I32) + SetsScc;
        "s_cmpk_lg_i32" [ 4  4  4] Compare(Lg), Void <- (I32, I32) + SetsScc;
        "s_cmpk_gt_i32" [ 5  5  5] Compare(Gt), Void <- (I32, I32) + SetsScc;
        "s_cmpk_ge_i32" [ 6  6  6] Compare(Ge), Void <- (I32, I32) + SetsScc;
        "s_cmpk_lt_i32" [ 7  7  7] Compare(Lt), Void <- (I32, I32) + SetsScc;
        "s_cmpk_le_i32" [ 8  8  8] Compare(Le), Void <- (I32, I32) + SetsScc;
        "s_cmpk_eq_u32" [ 9  9  9] Compare(Eq), Void <- (U32, U32) + SetsScc;
        "s_cmpk_lg_u32" [10 10 10] Compare(Lg), Void <- (U32, U32) + SetsScc;
        "s_cmpk_gt_u32" [11 11 11] Compare(Gt), Void <- (U32, U32) + SetsScc;
        "s_cmpk_ge_u32" [12 12 12] Compare(Ge), Void <- (U32, U32) + SetsScc;
        "s_cmpk_lt_u32" [13 13 13] Compare(Lt), Void <- (U32, U32) + SetsScc;
        "s_cmpk_le_u32" [14 14 14] Compare(Le), Void <- (U32, U32) + SetsScc;
        "s_addk_i32"    [15 15 15] Add,         I32 <- (I32, I32) + SetsScc;
        "s_mulk_i32"    [16 16 16] Mul,         I32 <- (I32, I32);
    }
    Sopk, Op::Control {
        "s_version"              [ _  _  1] Hint,                    Void <- () + Immediate;
        "s_cbranch_i_fork"       [17 17  _] Fork,               Void <- (B64);
        "s_getreg_b32"           [18 18 18] GetReg,             B32 <- ();
        "s_setreg_b32"           [19 19 19] SetReg,             Void <- (B32);
        "s_getreg_regrd_b32"     [20 20  _] GetReg,             B32 <- ();
        "s_setreg_imm32_b32"     [21 21 21] SetReg,             Void <- (B32) + LiteralLast;
        "s_call_b64"             [ _  _ 22] Call,               B64 <- ();
        "s_waitcnt_vscnt"        [ _  _ 23] Wait,               Void <- (B32);
        "s_waitcnt_vmcnt"        [ _  _ 24] Wait,               Void <- (B32);
        "s_waitcnt_expcnt"       [ _  _ 25] Wait,               Void <- (B32);
        "s_waitcnt_lgkmcnt"      [ _  _ 26] Wait,               Void <- (B32);
        "s_subvector_loop_begin" [ _  _ 27] SubvectorLoopBegin, B32 <- (B32) + ReadsDst;
        "s_subvector_loop_end"   [ _  _ 28] SubvectorLoopEnd,   B32 <- (B32) + ReadsDst;
    }

    Sopc, Op::Salu {
        "s_cmp_eq_i32"  [ 0  0  0] Compare(Eq),    Void <- (I32, I32) + SetsScc;
        "s_cmp_lg_i32"  [ 1  1  1] Compare(Lg),    Void <- (I32, I32) + SetsScc;
        "s_cmp_gt_i32"  [ 2  2  2] Compare(Gt),    Void <- (I32, I32) + SetsScc;
        "s_cmp_ge_i32"  [ 3  3  3] Compare(Ge),    Void <- (I32, I32) + SetsScc;
        "s_cmp_lt_i32"  [ 4  4  4] Compare(Lt),    Void <- (I32, I32) + SetsScc;
        "s_cmp_le_i32"  [ 5  5  5] Compare(Le),    Void <- (I32, I32) + SetsScc;
        "s_cmp_eq_u32"  [ 6  6  6] Compare(Eq),    Void <- (U32, U32) + SetsScc;
        "s_cmp_lg_u32"  [ 7  7  7] Compare(Lg),    Void <- (U32, U32) + SetsScc;
        "s_cmp_gt_u32"  [ 8  8  8] Compare(Gt),    Void <- (U32, U32) + SetsScc;
        "s_cmp_ge_u32"  [ 9  9  9] Compare(Ge),    Void <- (U32, U32) + SetsScc;
        "s_cmp_lt_u32"  [10 10 10] Compare(Lt),    Void <- (U32, U32) + SetsScc;
        "s_cmp_le_u32"  [11 11 11] Compare(Le),    Void <- (U32, U32) + SetsScc;
        "s_bitcmp0_b32" [12 12 12] TestBit(false), Void <- (B32, U32) + SetsScc;
        "s_bitcmp1_b32" [13 13 13] TestBit(true),  Void <- (B32, U32) + SetsScc;
        "s_bitcmp0_b64" [14 14 14] TestBit(false), Void <- (B64, U32) + SetsScc;
        "s_bitcmp1_b64" [15 15 15] TestBit(true),  Void <- (B64, U32) + SetsScc;
        "s_cmp_eq_u64"  [ _  _ 18] Compare(Eq),    Void <- (U64, U64) + SetsScc;
        "s_cmp_lg_u64"  [ _  _ 19] Compare(Lg),    Void <- (U64, U64) + SetsScc;
    }
    Sopc, Op::Control {
        "s_setvskip" [16 16  _] SetVskip, Void <- (B32, U32);
    }

    Sopp, Op::Control {
        "s_nop"                      [ 0  0  0] Hint,                    Void <- () + Immediate;
        "s_endpgm"                   [ 1  1  1] End;
        "s_branch"                   [ 2  2  2] Branch(BranchIf::Always);
        "s_wakeup"                   [ _  _  3] Hint;
        "s_cbranch_scc0"             [ 4  4  4] Branch(SccZero),         Void <- () + ReadsScc;
        "s_cbranch_scc1"             [ 5  5  5] Branch(SccSet),          Void <- () + ReadsScc;
        "s_cbranch_vccz"             [ 6  6  6] Branch(VccZero);
        "s_cbranch_vccnz"            [ 7  7  7] Branch(VccNonZero);
        "s_cbranch_execz"            [ 8  8  8] Branch(ExecZero);
        "s_cbranch_execnz"           [ 9  9  9] Branch(ExecNonZero);
        "s_barrier"                  [10 10 10] Barrier;
        "s_setkill"                  [11 11 11] Kill,                    Void <- () + Immediate;
        "s_waitcnt"                  [12 12 12] Wait;
        "s_sethalt"                  [13 13 13] Halt,                    Void <- () + Immediate;
        "s_sleep"                    [14 14 14] Hint,                    Void <- () + Immediate;
        "s_setprio"                  [15 15 15] Hint,                    Void <- () + Immediate;
        "s_sendmsg"                  [16 16 16] SendMessage;
        "s_sendmsghalt"              [17 17 17] SendMessageAndHalt;
        "s_trap"                     [18 18 18] Trap,                    Void <- () + Immediate;
        "s_icache_inv"               [19 19 19] Hint;
        "s_incperflevel"             [20 20 20] Hint,                    Void <- () + Immediate;
        "s_decperflevel"             [21 21 21] Hint,                    Void <- () + Immediate;
        "s_ttracedata"               [22 22 22] Hint;
        "s_cbranch_cdbgsys"          [23 23 23] Branch(Debugging);
        "s_cbranch_cdbguser"         [24 24 24] Branch(Debugging);
        "s_cbranch_cdbgsys_or_user"  [25 25 25] Branch(Debugging);
        "s_cbranch_cdbgsys_and_user" [26 26 26] Branch(Debugging);
        "s_endpgm_saved"             [ _  _ 27] End;
        "s_endpgm_ordered_ps_done"   [ _  _ 30] End;
        "s_code_end"                 [ _  _ 31] CodeEnd;
        "s_inst_prefetch"            [ _  _ 32] Hint,                    Void <- () + Immediate;
        "s_clause"                   [ _  _ 33] Hint,                    Void <- () + Immediate;
        "s_wait_idle"                [ _  _ 34] Hint;
        "s_waitcnt_depctr"           [ _  _ 35] Hint,                    Void <- () + Immediate;
        "s_round_mode"               [ _  _ 36] RoundMode,               Void <- () + Immediate;
        "s_denorm_mode"              [ _  _ 37] DenormMode,              Void <- () + Immediate;
        "s_ttracedata_imm"           [ _  _ 40] Hint,                    Void <- () + Immediate;
    }
};
