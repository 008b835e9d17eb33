//! The opcode table, which drives the decoder, the disassembler and the coverage page.

/// The part of the lifter that an opcode belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Declarations, custom data, and the markers of a hull shader's phases.
    Declaration,
    Flow,
    Arithmetic,
    Double,
    /// Raw and structured buffers, shared memory, atomics and barriers.
    Memory,
    /// Textures and typed buffers.
    Texture,
    /// What only pixel shaders or geometry shaders have.
    Stage,
    /// What only a debugger sees.
    Debug,
}

macro_rules! opcodes {
    ($($number:literal $opcode:ident $name:literal $group:ident $operands:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode {
            $($opcode = $number,)*
        }

        impl Opcode {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$opcode),*];

            #[inline]
            pub const fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$opcode),)*
                    _ => None,
                }
            }

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$opcode => $name,)*
                }
            }

            #[inline]
            pub const fn group(self) -> Group {
                match self {
                    $(Self::$opcode => Group::$group,)*
                }
            }

            /// A letter for each operand: `d` a destination; `f`, `i`, `u` or `D` a float, signed,
            /// unsigned or double source, and `b` one of plain bits; `t` a resource; `s` a
            /// sampler; `r` any other register; `w` a bare word.
            #[inline]
            pub const fn operands(self) -> &'static [u8] {
                match self {
                    $(Self::$opcode => $operands.as_bytes(),)*
                }
            }
        }
    };
}

opcodes! {
      0 Add                    "add"                              Arithmetic  "dff";
      1 And                    "and"                              Arithmetic  "duu";
      2 Break                  "break"                            Flow        "";
      3 BreakC                 "breakc"                           Flow        "b";
      4 Call                   "call"                             Flow        "r";
      5 CallC                  "callc"                            Flow        "br";
      6 Case                   "case"                             Flow        "i";
      7 Continue               "continue"                         Flow        "";
      8 ContinueC              "continuec"                        Flow        "b";
      9 Cut                    "cut"                              Stage       "";
     10 Default                "default"                          Flow        "";
     11 DerivRtx               "deriv_rtx"                        Stage       "df";
     12 DerivRty               "deriv_rty"                        Stage       "df";
     13 Discard                "discard"                          Stage       "b";
     14 Div                    "div"                              Arithmetic  "dff";
     15 Dp2                    "dp2"                              Arithmetic  "dff";
     16 Dp3                    "dp3"                              Arithmetic  "dff";
     17 Dp4                    "dp4"                              Arithmetic  "dff";
     18 Else                   "else"                             Flow        "";
     19 Emit                   "emit"                             Stage       "";
     20 EmitThenCut            "emit_then_cut"                    Stage       "";
     21 EndIf                  "endif"                            Flow        "";
     22 EndLoop                "endloop"                          Flow        "";
     23 EndSwitch              "endswitch"                        Flow        "";
     24 Eq                     "eq"                               Arithmetic  "dff";
     25 Exp                    "exp"                              Arithmetic  "df";
     26 Frc                    "frc"                              Arithmetic  "df";
     27 FToI                   "ftoi"                             Arithmetic  "df";
     28 FToU                   "ftou"                             Arithmetic  "df";
     29 Ge                     "ge"                               Arithmetic  "dff";
     30 IAdd                   "iadd"                             Arithmetic  "dii";
     31 If                     "if"                               Flow        "b";
     32 IEq                    "ieq"                              Arithmetic  "dii";
     33 IGe                    "ige"                              Arithmetic  "dii";
     34 ILt                    "ilt"                              Arithmetic  "dii";
     35 IMad                   "imad"                             Arithmetic  "diii";
     36 IMax                   "imax"                             Arithmetic  "dii";
     37 IMin                   "imin"                             Arithmetic  "dii";
     38 IMul                   "imul"                             Arithmetic  "ddii";
     39 INe                    "ine"                              Arithmetic  "dii";
     40 INeg                   "ineg"                             Arithmetic  "di";
     41 IShl                   "ishl"                             Arithmetic  "dii";
     42 IShr                   "ishr"                             Arithmetic  "dii";
     43 IToF                   "itof"                             Arithmetic  "di";
     44 Label                  "label"                            Flow        "r";
     45 Ld                     "ld"                               Texture     "dit";
     46 LdMs                   "ldms"                             Texture     "diti";
     47 Log                    "log"                              Arithmetic  "df";
     48 Loop                   "loop"                             Flow        "";
     49 Lt                     "lt"                               Arithmetic  "dff";
     50 Mad                    "mad"                              Arithmetic  "dfff";
     51 Min                    "min"                              Arithmetic  "dff";
     52 Max                    "max"                              Arithmetic  "dff";
     53 CustomData             "customdata"                       Declaration "";
     54 Mov                    "mov"                              Arithmetic  "db";
     55 MovC                   "movc"                             Arithmetic  "dbbb";
     56 Mul                    "mul"                              Arithmetic  "dff";
     57 Ne                     "ne"                               Arithmetic  "dff";
     58 Nop                    "nop"                              Debug       "";
     59 Not                    "not"                              Arithmetic  "du";
     60 Or                     "or"                               Arithmetic  "duu";
     61 ResInfo                "resinfo"                          Texture     "dit";
     62 Ret                    "ret"                              Flow        "";
     63 RetC                   "retc"                             Flow        "b";
     64 RoundNe                "round_ne"                         Arithmetic  "df";
     65 RoundNi                "round_ni"                         Arithmetic  "df";
     66 RoundPi                "round_pi"                         Arithmetic  "df";
     67 RoundZ                 "round_z"                          Arithmetic  "df";
     68 Rsq                    "rsq"                              Arithmetic  "df";
     69 Sample                 "sample"                           Texture     "dfts";
     70 SampleC                "sample_c"                         Texture     "dftsf";
     71 SampleCLz              "sample_c_lz"                      Texture     "dftsf";
     72 SampleL                "sample_l"                         Texture     "dftsf";
     73 SampleD                "sample_d"                         Texture     "dftsff";
     74 SampleB                "sample_b"                         Texture     "dftsf";
     75 Sqrt                   "sqrt"                             Arithmetic  "df";
     76 Switch                 "switch"                           Flow        "i";
     77 SinCos                 "sincos"                           Arithmetic  "ddf";
     78 UDiv                   "udiv"                             Arithmetic  "dduu";
     79 ULt                    "ult"                              Arithmetic  "duu";
     80 UGe                    "uge"                              Arithmetic  "duu";
     81 UMul                   "umul"                             Arithmetic  "dduu";
     82 UMad                   "umad"                             Arithmetic  "duuu";
     83 UMax                   "umax"                             Arithmetic  "duu";
     84 UMin                   "umin"                             Arithmetic  "duu";
     85 UShr                   "ushr"                             Arithmetic  "duu";
     86 UToF                   "utof"                             Arithmetic  "du";
     87 Xor                    "xor"                              Arithmetic  "duu";
     88 DclResource            "dcl_resource"                     Declaration "rw";
     89 DclConstantBuffer      "dcl_constantbuffer"               Declaration "r";
     90 DclSampler             "dcl_sampler"                      Declaration "r";
     91 DclIndexRange          "dcl_indexrange"                   Declaration "rw";
     92 DclOutputTopology      "dcl_outputtopology"               Declaration "";
     93 DclInputPrimitive      "dcl_inputprimitive"               Declaration "";
     94 DclMaxOut              "dcl_maxout"                       Declaration "w";
     95 DclInput               "dcl_input"                        Declaration "r";
     96 DclInputSgv            "dcl_input_sgv"                    Declaration "rw";
     97 DclInputSiv            "dcl_input_siv"                    Declaration "rw";
     98 DclInputPs             "dcl_input_ps"                     Declaration "r";
     99 DclInputPsSgv          "dcl_input_ps_sgv"                 Declaration "rw";
    100 DclInputPsSiv          "dcl_input_ps_siv"                 Declaration "rw";
    101 DclOutput              "dcl_output"                       Declaration "r";
    102 DclOutputSgv           "dcl_output_sgv"                   Declaration "rw";
    103 DclOutputSiv           "dcl_output_siv"                   Declaration "rw";
    104 DclTemps               "dcl_temps"                        Declaration "w";
    105 DclIndexableTemp       "dcl_indexableTemp"                Declaration "www";
    106 DclGlobalFlags         "dcl_globalFlags"                  Declaration "";
    108 Lod                    "lod"                              Texture     "dfts";
    109 Gather4                "gather4"                          Texture     "dfts";
    110 SamplePos              "samplepos"                        Texture     "dti";
    111 SampleInfo             "sampleinfo"                       Texture     "dt";
    113 HsDecls                "hs_decls"                         Declaration "";
    114 HsControlPointPhase    "hs_control_point_phase"           Declaration "";
    115 HsForkPhase            "hs_fork_phase"                    Declaration "";
    116 HsJoinPhase            "hs_join_phase"                    Declaration "";
    117 EmitStream             "emit_stream"                      Stage       "r";
    118 CutStream              "cut_stream"                       Stage       "r";
    119 EmitThenCutStream      "emit_then_cut_stream"             Stage       "r";
    120 FCall                  "fcall"                            Flow        "wr";
    121 BufInfo                "bufinfo"                          Memory      "dt";
    122 DerivRtxCoarse         "deriv_rtx_coarse"                 Stage       "df";
    123 DerivRtxFine           "deriv_rtx_fine"                   Stage       "df";
    124 DerivRtyCoarse         "deriv_rty_coarse"                 Stage       "df";
    125 DerivRtyFine           "deriv_rty_fine"                   Stage       "df";
    126 Gather4C               "gather4_c"                        Texture     "dftsf";
    127 Gather4Po              "gather4_po"                       Texture     "dfits";
    128 Gather4PoC             "gather4_po_c"                     Texture     "dfitsf";
    129 Rcp                    "rcp"                              Arithmetic  "df";
    130 F32ToF16               "f32tof16"                         Arithmetic  "df";
    131 F16ToF32               "f16tof32"                         Arithmetic  "du";
    132 UAddC                  "uaddc"                            Arithmetic  "dduu";
    133 USubB                  "usubb"                            Arithmetic  "dduu";
    134 CountBits              "countbits"                        Arithmetic  "du";
    135 FirstBitHi             "firstbit_hi"                      Arithmetic  "du";
    136 FirstBitLo             "firstbit_lo"                      Arithmetic  "du";
    137 FirstBitShi            "firstbit_shi"                     Arithmetic  "di";
    138 UBfe                   "ubfe"                             Arithmetic  "duuu";
    139 IBfe                   "ibfe"                             Arithmetic  "duui";
    140 Bfi                    "bfi"                              Arithmetic  "duuuu";
    141 BfRev                  "bfrev"                            Arithmetic  "du";
    142 SwapC                  "swapc"                            Arithmetic  "ddbbb";
    143 DclStream              "dcl_stream"                       Declaration "r";
    144 DclFunctionBody        "dcl_function_body"                Declaration "w";
    145 DclFunctionTable       "dcl_function_table"               Declaration "ww";
    146 DclInterface           "dcl_interface"                    Declaration "www";
    147 DclInputControlPoints  "dcl_input_control_point_count"    Declaration "";
    148 DclOutputControlPoints "dcl_output_control_point_count"   Declaration "";
    149 DclTessDomain          "dcl_tessellator_domain"           Declaration "";
    150 DclTessPartitioning    "dcl_tessellator_partitioning"     Declaration "";
    151 DclTessOutputPrimitive "dcl_tessellator_output_primitive" Declaration "";
    152 DclMaxTessFactor       "dcl_hs_max_tessfactor"            Declaration "w";
    153 DclForkInstances       "dcl_hs_fork_phase_instance_count" Declaration "w";
    154 DclJoinInstances       "dcl_hs_join_phase_instance_count" Declaration "w";
    155 DclThreadGroup         "dcl_thread_group"                 Declaration "www";
    156 DclUavTyped            "dcl_uav_typed"                    Declaration "rw";
    157 DclUavRaw              "dcl_uav_raw"                      Declaration "r";
    158 DclUavStructured       "dcl_uav_structured"               Declaration "rw";
    159 DclSharedRaw           "dcl_tgsm_raw"                     Declaration "rw";
    160 DclSharedStructured    "dcl_tgsm_structured"              Declaration "rww";
    161 DclResourceRaw         "dcl_resource_raw"                 Declaration "r";
    162 DclResourceStructured  "dcl_resource_structured"          Declaration "rw";
    163 LdUavTyped             "ld_uav_typed"                     Texture     "dit";
    164 StoreUavTyped          "store_uav_typed"                  Texture     "tbb";
    165 LdRaw                  "ld_raw"                           Memory      "dit";
    166 StoreRaw               "store_raw"                        Memory      "tbb";
    167 LdStructured           "ld_structured"                    Memory      "diit";
    168 StoreStructured        "store_structured"                 Memory      "tbbb";
    169 AtomicAnd              "atomic_and"                       Memory      "tuu";
    170 AtomicOr               "atomic_or"                        Memory      "tuu";
    171 AtomicXor              "atomic_xor"                       Memory      "tuu";
    172 AtomicCmpStore         "atomic_cmp_store"                 Memory      "tuuu";
    173 AtomicIAdd             "atomic_iadd"                      Memory      "tii";
    174 AtomicIMax             "atomic_imax"                      Memory      "tii";
    175 AtomicIMin             "atomic_imin"                      Memory      "tii";
    176 AtomicUMax             "atomic_umax"                      Memory      "tuu";
    177 AtomicUMin             "atomic_umin"                      Memory      "tuu";
    178 ImmAtomicAlloc         "imm_atomic_alloc"                 Memory      "dt";
    179 ImmAtomicConsume       "imm_atomic_consume"               Memory      "dt";
    180 ImmAtomicIAdd          "imm_atomic_iadd"                  Memory      "dtii";
    181 ImmAtomicAnd           "imm_atomic_and"                   Memory      "dtuu";
    182 ImmAtomicOr            "imm_atomic_or"                    Memory      "dtuu";
    183 ImmAtomicXor           "imm_atomic_xor"                   Memory      "dtuu";
    184 ImmAtomicExch          "imm_atomic_exch"                  Memory      "dtuu";
    185 ImmAtomicCmpExch       "imm_atomic_cmp_exch"              Memory      "dtuuu";
    186 ImmAtomicIMax          "imm_atomic_imax"                  Memory      "dtii";
    187 ImmAtomicIMin          "imm_atomic_imin"                  Memory      "dtii";
    188 ImmAtomicUMax          "imm_atomic_umax"                  Memory      "dtuu";
    189 ImmAtomicUMin          "imm_atomic_umin"                  Memory      "dtuu";
    190 Sync                   "sync"                             Memory      "";
    191 DAdd                   "dadd"                             Double      "dDD";
    192 DMax                   "dmax"                             Double      "dDD";
    193 DMin                   "dmin"                             Double      "dDD";
    194 DMul                   "dmul"                             Double      "dDD";
    195 DEq                    "deq"                              Double      "dDD";
    196 DGe                    "dge"                              Double      "dDD";
    197 DLt                    "dlt"                              Double      "dDD";
    198 DNe                    "dne"                              Double      "dDD";
    199 DMov                   "dmov"                             Double      "dD";
    200 DMovC                  "dmovc"                            Double      "dbDD";
    201 DToF                   "dtof"                             Double      "dD";
    202 FToD                   "ftod"                             Double      "df";
    203 EvalSnapped            "eval_snapped"                     Stage       "dfi";
    204 EvalSampleIndex        "eval_sample_index"                Stage       "dfi";
    205 EvalCentroid           "eval_centroid"                    Stage       "df";
    206 DclGsInstances         "dcl_gsinstances"                  Declaration "w";
    207 Abort                  "abort"                            Debug       "";
    208 DebugBreak             "debug_break"                      Debug       "";
    210 DDiv                   "ddiv"                             Double      "dDD";
    211 DFma                   "dfma"                             Double      "dDDD";
    212 DRcp                   "drcp"                             Double      "dD";
    213 MSad                   "msad"                             Arithmetic  "duuu";
    214 DToI                   "dtoi"                             Double      "dD";
    215 DToU                   "dtou"                             Double      "dD";
    216 IToD                   "itod"                             Double      "di";
    217 UToD                   "utod"                             Double      "du";
    219 Gather4S               "gather4_s"                        Texture     "ddfts";
    220 Gather4CS              "gather4_c_s"                      Texture     "ddftsf";
    221 Gather4PoS             "gather4_po_s"                     Texture     "ddfits";
    222 Gather4PoCS            "gather4_po_c_s"                   Texture     "ddfitsf";
    223 LdS                    "ld_s"                             Texture     "ddit";
    224 LdMsS                  "ldms_s"                           Texture     "dditi";
    225 LdUavTypedS            "ld_uav_typed_s"                   Texture     "ddit";
    226 LdRawS                 "ld_raw_s"                         Memory      "ddit";
    227 LdStructuredS          "ld_structured_s"                  Memory      "ddiit";
    228 SampleLS               "sample_l_s"                       Texture     "ddftsf";
    229 SampleCLzS             "sample_c_lz_s"                    Texture     "ddftsf";
    230 SampleClS              "sample_cl_s"                      Texture     "ddftsf";
    231 SampleBClS             "sample_b_cl_s"                    Texture     "ddftsff";
    232 SampleDClS             "sample_d_cl_s"                    Texture     "ddftsfff";
    233 SampleCClS             "sample_c_cl_s"                    Texture     "ddftsff";
    234 CheckAccess            "check_access_fully_mapped"        Texture     "du";
}

impl Opcode {
    /// Whether it tests its first operand, and so ends in `_z` or `_nz`.
    pub const fn is_conditional(self) -> bool {
        use Opcode::*;
        matches!(self, If | BreakC | ContinueC | RetC | CallC | Discard)
    }

    pub const fn starts_phase(self) -> bool {
        matches!(self, Self::HsControlPointPhase | Self::HsForkPhase | Self::HsJoinPhase)
    }

    /// Whether bit 31 of its first word says that the next is its length.
    pub const fn can_be_long(self) -> bool {
        use Opcode::*;
        matches!(self, DclFunctionBody | DclFunctionTable | DclInterface | FCall | DclThreadGroup)
    }

    /// How many destinations its operands start with.
    #[inline]
    pub const fn destinations(self) -> usize {
        match self.operands() {
            [b'd', b'd', ..] => 2,
            [b'd', ..] => 1,
            _ => 0,
        }
    }
}
