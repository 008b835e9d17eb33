//! The opcode table. Its documentation is the IR's specification.

/// How an operation relates to the rest of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A constant, or any value at all.
    Constant,
    /// A function of its operands, which [`evaluate`](super::evaluate) computes.
    Pure,
    /// Like `Pure`, and its first two operands can be swapped.
    Commutative,
    /// Gathers or takes apart a vector or a tuple.
    Aggregate,
    /// A function of whole vectors.
    Vectorwise,
    /// A function of its operands and of something that is fixed for the wave.
    WaveInput,
    /// A function of its operands and of something that is fixed for the lane.
    LaneInput,
    /// Combines the lanes of a wave into one value for all of them.
    Reduction,
    /// Moves values between the lanes of a wave.
    Exchange,
    /// Reads something that may change. It can be removed, but not moved or shared.
    Read,
    /// Must happen, in order.
    Effect,
    /// A marker, or a value that passes through one.
    Control,
}

/// Whether a back end can be handed an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It is lowered first.
    Guest,
    Host,
}

/// What may stand as an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Void,
    Bool,
    B32,
    B64,
    Tuple,
    /// 32 or 64 bits; all `N` of an instruction are the same.
    N,
    /// `Bool`, 32 or 64 bits; all `T` of an instruction are the same.
    T,
    /// Any type. For a result, the builder is told which.
    Free,
    /// Any number of operands, of any types.
    Rest,
}

struct Row {
    name: &'static str,
    class: Class,
    level: Level,
    operands: &'static [Slot],
    result: Slot,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $op:ident $name:literal $level:ident $class:ident ($($operand:ident),*) -> $result:ident;)*) => {
        /// An operation. A first operand called `active` switches it off; it then gives zeros.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $op,)*
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$op),*];
        }

        static ROWS: [Row; Op::ALL.len()] = [$(Row {
            name: $name,
            class: Class::$class,
            level: Level::$level,
            operands: &[$(Slot::$operand),*],
            result: Slot::$result,
        }),*];
    };
}

opcodes! {
    /// The marker of the outermost region.
    Entry         "entry"          Host  Control     () -> Void;
    If            "if"             Host  Control     (Bool) -> Void;
    /// `(if)`
    Else          "else"           Host  Control     (Void) -> Void;
    /// `(else)`
    EndIf         "endif"          Host  Control     (Void) -> Void;
    /// `(then value, else value, endif)`. Only other merges and constants stand between it and
    /// the `endif`.
    Merge         "merge"          Host  Control     (T, T, Void) -> T;
    /// `(exec)`: the lanes that are switched on at entry, which only analyses look at.
    Loop          "loop"           Host  Control     (Bool) -> Void;
    /// `(first, next)`, right after `loop`. The immediate is 1 for the one that carries EXEC.
    Param         "param"          Host  Control     (T, T) -> T;
    /// `(again, loop)`
    Repeat        "repeat"         Host  Control     (Bool, Void) -> Void;
    /// `(value, repeat)`: what the value was in the last iteration.
    Exit          "exit"           Host  Control     (T, Void) -> T;

    /// The immediate.
    Const         "const"          Host  Constant    () -> Free;
    /// A value that no execution looks at.
    Undef         "undef"          Host  Constant    () -> Free;

    /// Two to four words.
    Vector        "vector"         Host  Aggregate   (Rest) -> Free;
    /// The word of a vector that the immediate counts.
    Extract       "extract"        Host  Aggregate   (Free) -> B32;
    /// Up to three operands, or three and a tuple with the rest.
    Tuple         "tuple"          Host  Aggregate   (Rest) -> Tuple;

    Select        "select"         Host  Pure        (Bool, T, T) -> T;
    And           "and"            Host  Commutative (T, T) -> T;
    Or            "or"             Host  Commutative (T, T) -> T;
    Xor           "xor"            Host  Commutative (T, T) -> T;
    Not           "not"            Host  Pure        (T) -> T;

    IAdd          "iadd"           Host  Commutative (N, N) -> N;
    ISub          "isub"           Host  Pure        (N, N) -> N;
    IMul          "imul"           Host  Commutative (N, N) -> N;
    UMulHigh      "umul_high"      Host  Commutative (B32, B32) -> B32;
    SMulHigh      "smul_high"      Host  Commutative (B32, B32) -> B32;
    /// The divisor must not be zero.
    UDiv          "udiv"           Host  Pure        (B32, B32) -> B32;
    /// The divisor must not be zero.
    URem          "urem"           Host  Pure        (B32, B32) -> B32;
    UMin          "umin"           Host  Commutative (N, N) -> N;
    UMax          "umax"           Host  Commutative (N, N) -> N;
    SMin          "smin"           Host  Commutative (N, N) -> N;
    SMax          "smax"           Host  Commutative (N, N) -> N;
    /// All three shifts take their count modulo the width.
    Shl           "shl"            Host  Pure        (N, B32) -> N;
    UShr          "ushr"           Host  Pure        (N, B32) -> N;
    SShr          "sshr"           Host  Pure        (N, B32) -> N;
    /// `(value, offset, count)`, where `offset + count` is at most 32.
    UField        "ufield"         Host  Pure        (B32, B32, B32) -> B32;
    /// Like `ufield`, with the sign extended.
    SField        "sfield"         Host  Pure        (B32, B32, B32) -> B32;
    /// `(base, value, offset, count)`, where `offset + count` is at most 32.
    InsertField   "insert_field"   Host  Pure        (B32, B32, B32, B32) -> B32;
    BitCount      "bit_count"      Host  Pure        (B32) -> B32;
    BitReverse    "bit_reverse"    Host  Pure        (B32) -> B32;
    /// The index of the lowest set bit, or -1.
    LowestBit     "lowest_bit"     Host  Pure        (B32) -> B32;
    /// The index of the highest set bit, or -1.
    HighestBit    "highest_bit"    Host  Pure        (B32) -> B32;
    IEq           "ieq"            Host  Commutative (N, N) -> Bool;
    ULt           "ult"            Host  Pure        (N, N) -> Bool;
    SLt           "slt"            Host  Pure        (N, N) -> Bool;
    /// `(low, high)`
    Join          "join"           Host  Pure        (B32, B32) -> B64;
    Low           "low"            Host  Pure        (B64) -> B32;
    High          "high"           Host  Pure        (B64) -> B32;

    /// Float arithmetic rounds to nearest even, is never contracted, and keeps infinities and
    /// signed zeros. Which NaN it gives is open.
    FAdd          "fadd"           Host  Commutative (N, N) -> N;
    FSub          "fsub"           Host  Pure        (N, N) -> N;
    FMul          "fmul"           Host  Commutative (N, N) -> N;
    /// Rounds once. If the immediate is 1, a host may round the product too.
    Fma           "fma"            Host  Commutative (N, N, N) -> N;
    /// The sum of the products of two vectors of floats, rounded after any of the steps.
    Dot           "dot"            Host  Vectorwise  (Free, Free) -> B32;
    /// As exact as the host makes it, like the six below.
    FDiv          "fdiv"           Host  Pure        (N, N) -> N;
    Sqrt          "sqrt"           Host  Pure        (N) -> N;
    InverseSqrt   "inverse_sqrt"   Host  Pure        (N) -> N;
    Exp2          "exp2"           Host  Pure        (B32) -> B32;
    Log2          "log2"           Host  Pure        (B32) -> B32;
    /// Of radians.
    Sin           "sin"            Host  Pure        (B32) -> B32;
    Cos           "cos"            Host  Pure        (B32) -> B32;
    /// A host may treat this and `fabs` as arithmetic, so raw bits must not go through them.
    FNeg          "fneg"           Host  Pure        (N) -> N;
    FAbs          "fabs"           Host  Pure        (N) -> N;
    /// If one operand is NaN, the other. Of two zeros, either, unless the target has
    /// `float_controls2` or `ordered_zeros`: then minus zero is the lower.
    FMin          "fmin"           Host  Commutative (N, N) -> N;
    FMax          "fmax"           Host  Commutative (N, N) -> N;
    /// `(x, low, high)`: `fmin(fmax(x, low), high)`, where `low` is below `high`.
    FClamp        "fclamp"         Host  Pure        (N, N, N) -> N;
    Floor         "floor"          Host  Pure        (N) -> N;
    Ceil          "ceil"           Host  Pure        (N) -> N;
    Trunc         "trunc"          Host  Pure        (N) -> N;
    RoundEven     "round_even"     Host  Pure        (N) -> N;
    /// False if an operand is NaN, like the three below.
    FEq           "feq"            Host  Commutative (N, N) -> Bool;
    FLt           "flt"            Host  Pure        (N, N) -> Bool;
    FLe           "fle"            Host  Pure        (N, N) -> Bool;
    FLessOrMore   "fless_or_more"  Host  Commutative (N, N) -> Bool;
    IsNan         "is_nan"         Host  Pure        (N) -> Bool;
    UToF32        "u_to_f32"       Host  Pure        (B32) -> B32;
    SToF32        "s_to_f32"       Host  Pure        (B32) -> B32;
    UToF64        "u_to_f64"       Host  Pure        (B32) -> B64;
    SToF64        "s_to_f64"       Host  Pure        (B32) -> B64;
    /// Rounds toward zero. The result is open if it does not fit, as in `f_to_s`.
    FToU          "f_to_u"         Host  Pure        (N) -> B32;
    FToS          "f_to_s"         Host  Pure        (N) -> B32;
    F32ToF64      "f32_to_f64"     Host  Pure        (B32) -> B64;
    F64ToF32      "f64_to_f32"     Host  Pure        (B64) -> B32;
    /// From the f16 in the low half of a word, and to one with zeros above it. Unless the target
    /// has `float16`, these two may flush f16 denormals and round either way.
    UnpackHalf    "unpack_half"    Host  Pure        (B32) -> B32;
    PackHalf      "pack_half"      Host  Pure        (B32) -> B32;

    /// Like `unpack_half` and `pack_half`, but exact on any target.
    F16ToF32      "f16_to_f32"     Guest Pure        (B32) -> B32;
    F32ToF16      "f32_to_f16"     Guest Pure        (B32) -> B32;
    F32ToF16TowardZero "f32_to_f16_toward_zero" Guest Pure (B32) -> B32;
    /// A sum of f32 that is odd if it is inexact, and so can be rounded again.
    AddToOdd      "add_to_odd"     Guest Commutative (B32, B32) -> B32;
    /// Plus zero if either factor is a zero.
    MulLegacy     "mul_legacy"     Guest Commutative (B32, B32) -> B32;
    /// Like `fmin` and `fmax`, with minus zero below plus zero.
    FMinOrdered   "fmin_ordered"   Guest Commutative (N, N) -> N;
    FMaxOrdered   "fmax_ordered"   Guest Commutative (N, N) -> N;
    /// Like `f_to_u` and `f_to_s`, but they give the nearest limit, and zero for NaN.
    FToUSaturate  "f_to_u_saturate" Guest Pure       (N) -> B32;
    FToSSaturate  "f_to_s_saturate" Guest Pure       (N) -> B32;
    /// `x - floor(x)`, kept below one.
    Fract         "fract"          Guest Pure        (N) -> N;
    /// Of whole turns.
    SinTurns      "sin_turns"      Guest Pure        (B32) -> B32;
    CosTurns      "cos_turns"      Guest Pure        (B32) -> B32;
    /// `(x, y, z)`: the number of the cube's face that a direction points at, the two coordinates
    /// on that face before they are divided, and twice the component along its axis.
    CubeFace      "cube_face"      Guest Pure        (B32, B32, B32) -> B32;
    CubeS         "cube_s"         Guest Pure        (B32, B32, B32) -> B32;
    CubeT         "cube_t"         Guest Pure        (B32, B32, B32) -> B32;
    CubeMajor     "cube_major"     Guest Pure        (B32, B32, B32) -> B32;
    /// Makes a denormal a zero of its sign, whatever the function does with them.
    Flush         "flush"          Guest Pure        (N) -> N;
    /// Its operand, which the guest computes with denormals and the function without.
    WantDenormals "want_denormals" Guest Pure        (N) -> N;
    /// Within one ULP.
    Reciprocal    "reciprocal"     Guest Pure        (B32) -> B32;
    /// Correctly rounded.
    Divide        "divide"         Guest Pure        (N, N) -> N;
    /// `(x, denominator, numerator)`: `x`, which is one of the two, scaled so that the steps of a
    /// division stay in range.
    DivScale      "div_scale"      Guest Pure        (N, N, N) -> N;
    /// `(denominator, numerator)`: whether `div_scale` changes their quotient.
    DivScaleFlag  "div_scale_flag" Guest Pure        (N, N) -> Bool;
    /// `(a, b, c, flag)`: an `fma` that undoes that change before it rounds.
    DivFmas       "div_fmas"       Guest Pure        (N, N, N, Bool) -> N;

    /// `(vertex)`: a component of an input. The immediate of this and the six below is a
    /// [`Port`](super::Port). The vertex exists, and is ignored unless the entry is an array.
    Input         "input"          Host  LaneInput   (B32) -> B32;
    /// `(vertex, component)`: the same of an input with more than four, which exists.
    InputWord     "input_word"     Host  LaneInput   (B32, B32) -> B32;
    /// A component of a float input, interpolated at another place than it declares.
    AtCentroid    "at_centroid"    Host  LaneInput   () -> B32;
    AtSample      "at_sample"      Host  LaneInput   (B32) -> B32;
    /// `(x, y)`, in pixels from the centre.
    AtOffset      "at_offset"      Host  LaneInput   (B32, B32) -> B32;
    /// `(active, vertex, words)`: writes one component, or several from a vector. A hull shader's
    /// vertex is its `invocation_id` input. A mesh shader names a vertex or a primitive below the
    /// counts that it has set, and writes a primitive's indices all at once.
    Output        "output"         Host  Effect      (Bool, B32, Free) -> Void;
    /// `(active, vertex)`: what a hull shader wrote; if in another invocation, before a `barrier`.
    ReadOutput    "read_output"    Host  Read        (Bool, B32) -> B32;
    /// The [`Derivative`](super::Derivative) of a float that the immediate names. The whole quad
    /// comes here together, as it does for the two below.
    Derivative    "derivative"     Host  Exchange    (B32) -> B32;
    /// The value in the quad's lane that the immediate counts: bit 0 is x, and bit 1 is y.
    QuadBroadcast "quad_broadcast" Host  Exchange    (B32) -> B32;
    /// The value in the quad's lane whose number differs in the immediate's bits, from 1 to 3.
    QuadSwap      "quad_swap"      Host  Exchange    (B32) -> B32;
    /// `(active)`: makes the lane a helper. A helper runs on, but its outputs and stores are
    /// dropped and its atomics give any value.
    Demote        "demote"         Host  Effect      (Bool) -> Void;
    /// `(active)`: whether the lane began as a helper or has been demoted.
    IsHelper      "is_helper"      Host  Read        (Bool) -> Bool;
    /// The bounds of the critical section. Each stands once, in the outermost region.
    BeginInterlock "begin_interlock" Host Effect     () -> Void;
    EndInterlock  "end_interlock"  Host  Effect      () -> Void;
    /// `(active)`: sends the outputs to the stream in the immediate, and leaves them undefined.
    EmitVertex    "emit_vertex"    Host  Effect      (Bool) -> Void;
    /// `(active)`: ends the strip of the stream in the immediate.
    EndPrimitive  "end_primitive"  Host  Effect      (Bool) -> Void;
    /// `(vertices, primitives)`. The whole workgroup comes here once, with the same counts, before
    /// it writes an output.
    SetMeshCounts "set_mesh_counts" Host Effect      (B32, B32) -> Void;

    /// The user SGPR that the immediate counts, from the first.
    UserData      "user_data"      Guest WaveInput   () -> B32;
    /// Along the axis in the immediate, like `group_count` and `thread_id`.
    GroupId       "group_id"       Host  WaveInput   () -> B32;
    GroupCount    "group_count"    Host  WaveInput   () -> B32;
    ThreadId      "thread_id"      Host  LaneInput   () -> B32;
    /// The thread id as one number, with x varying fastest.
    ThreadIndex   "thread_index"   Host  LaneInput   () -> B32;
    /// The number of the wave within its group.
    WaveIndex     "wave_index"     Host  WaveInput   () -> B32;
    LaneId        "lane_id"        Host  LaneInput   () -> B32;
    /// Whether the lane holds a thread. In the last wave of a group, some may not.
    Launched      "launched"       Guest LaneInput   () -> Bool;
    /// Whether the lane began as a helper, which only completes its quad.
    Helper        "helper"         Guest LaneInput   () -> Bool;
    /// The [`VertexInput`](super::VertexInput) in the immediate.
    VertexInput   "vertex_input"   Guest LaneInput   () -> B32;
    /// One of those that is the same for the whole draw.
    DrawInput     "draw_input"     Guest WaveInput   () -> B32;
    /// The [`PixelInput`](super::PixelInput) in the immediate.
    PixelInput    "pixel_input"    Guest LaneInput   () -> B32;
    /// The [`Attribute`](super::Attribute) in the immediate.
    Attribute     "attribute"      Guest LaneInput   () -> B32;
    /// `(weight, sum)`: that attribute times the weight, plus the sum.
    Interpolate   "interpolate"    Guest LaneInput   (B32, B32) -> B32;
    /// `(active, data)`: sends four words as the [`Export`](super::Export) in the immediate says.
    Export        "export"         Guest Effect      (Bool, Free) -> Void;
    /// The [`GeometryInput`](super::GeometryInput) in the immediate.
    GeometryInput "geometry_input" Guest LaneInput   () -> B32;
    /// The [`GroupSize`](super::GroupSize) in the immediate.
    GroupSize     "group_size"     Guest WaveInput   () -> B32;
    /// `(vertex, further)`: the word of a vertex in a ring that is so far past the immediate.
    RingInput     "ring_input"     Guest LaneInput   (B32, B32) -> B32;
    /// The vertex stream that a copy shader runs for.
    Stream        "stream"         Guest WaveInput   () -> B32;
    /// How much is filled of the stream-out buffer in the immediate.
    StreamOffset  "stream_offset"  Guest WaveInput   () -> B32;
    /// `(active, word)`: streams it out to the [`StreamPlace`](super::StreamPlace) in the immediate.
    Capture       "capture"        Guest Effect      (Bool, B32) -> Void;
    /// The immediate, kept from folding so that the lifter can tell what is computed from it.
    Tagged        "tagged"         Guest WaveInput   () -> B32;
    /// `(index)`: a word of the [`PatchMemory`](super::PatchMemory) that a hull program has left.
    PatchLoad     "patch_load"     Guest LaneInput   (B32) -> B32;
    /// `(low, high)`: this lane's bit of a mask.
    LaneBit       "lane_bit"       Guest LaneInput   (B32, B32) -> Bool;

    /// Whether the operand is true in any lane.
    Any           "any"            Host  Reduction   (Bool) -> Bool;
    /// A bit per lane, for the 32 lanes that the immediate counts.
    Ballot        "ballot"         Host  Reduction   (Bool) -> B32;
    /// `(value, lane)`: the lane is uniform and exists.
    ReadLane      "read_lane"      Host  Reduction   (B32, B32) -> B32;
    /// `(value, exec)`: the value in the first lane where `exec` is true, or else in lane 0.
    ReadFirstLane "read_first"     Guest Reduction   (B32, Bool) -> B32;
    /// `(value, lane)`: each lane names one that exists.
    Shuffle       "shuffle"        Host  Exchange    (B32, B32) -> B32;
    /// The value in the lane of the pixel's quad that its two bits of the immediate count.
    QuadPermute   "quad_permute"   Guest Exchange    (B32) -> B32;

    /// `(low, high, offset)`: one to four words from the guest address `high:low + offset`, plus
    /// the low half of the immediate as a signed number. Each part is rounded down to a multiple
    /// of four, and the sum has 48 bits. Bit 32 of the immediate says that the dispatch itself
    /// may have written them.
    ScalarLoad    "scalar_load"    Guest Read        (B32, B32, B32) -> Free;
    /// `(V#, offset)`: the same within a buffer. Words past its end are zero.
    ScalarBufferLoad "scalar_buffer_load" Guest Read (Free, B32) -> Free;
    /// `(active, base, place)`. The immediate of these three is a
    /// [`GuestAccess`](super::GuestAccess), whose space says what the operands are.
    GuestLoad     "guest_load"     Guest Read        (Bool, Free, Free) -> Free;
    /// `(active, base, place, data)`
    GuestStore    "guest_store"    Guest Effect      (Bool, Free, Free, Free) -> Void;
    /// `(active, base, place, data)`, where the data is the words of both operands.
    GuestAtomic   "guest_atomic"   Guest Effect      (Bool, Free, Free, Free) -> Free;

    /// `(active, T#, S#, address)`: up to four words, as the guest's registers get them. The
    /// immediate of these two is an [`ImageForm`](super::ImageForm).
    GuestImageRead "guest_image_read" Guest Read     (Bool, Tuple, Tuple, Tuple) -> Free;
    /// `(active, T#, data, address)`
    GuestImageWrite "guest_image_write" Guest Effect (Bool, Tuple, Tuple, Tuple) -> Free;

    /// `(active, index, a, b)`: any atomic on LDS or GDS, with one operand or two. The immediate
    /// is for [`Update::on_memory`](super::Update::on_memory).
    ShareAtomic   "share_atomic"   Guest Effect      (Bool, B32, Rest) -> Free;

    /// `(active, index)`. The immediate of the memory operations is an [`Access`](super::Access).
    /// The index counts words, and all of an active access is in bounds.
    Load          "load"           Host  Read        (Bool, N) -> Free;
    /// `(active, index, value)`
    Store         "store"          Host  Effect      (Bool, N, Free) -> Void;
    /// `(active, index, value, expected)`, where only a compare and swap has the last. It gives
    /// what the memory held.
    Atomic        "atomic"         Host  Effect      (Bool, N, Rest) -> Free;
    /// `(active, operands)`, like all image operations: see [`ImageCall`](super::ImageCall). It
    /// gives four filtered components, or the one result of a comparison. With neither a level nor
    /// gradients, it takes differences across the quad, all of which must run it.
    ImageSample   "image_sample"   Host  Read        (Bool, Tuple) -> Free;
    /// One component of the four texels that a linear filter would read in the first level.
    ImageGather   "image_gather"   Host  Read        (Bool, Tuple) -> Free;
    /// The level that a sample would read, and its level of detail before any clamp.
    ImageDetail   "image_detail"   Host  Read        (Bool, Tuple) -> Free;
    /// The four components of a texel. One that is out of range has zeros for bits, but without
    /// `robustImageAccess2` its alpha may be 1, and its level must exist.
    ImageLoad     "image_load"     Host  Read        (Bool, Tuple) -> Free;
    /// Does nothing out of range, like `image_atomic`, which then gives zero.
    ImageStore    "image_store"    Host  Effect      (Bool, Tuple) -> Void;
    ImageAtomic   "image_atomic"   Host  Effect      (Bool, Tuple) -> N;
    /// A word for each axis of a level that exists, and one for the number of layers or cubes.
    ImageSize     "image_size"     Host  Read        (Bool, Tuple) -> Free;
    /// How many levels a sampled image has, or how many samples a multisampled one.
    ImageLevels   "image_levels"   Host  Read        (Bool, Tuple) -> B32;
    /// `(element)`: the words of the buffer whose place among the bindings is the immediate. If
    /// that is an array of buffers, the operand picks one, as the last does in `uniform_row`.
    BufferLength  "buffer_length"  Host  WaveInput   (B32) -> B32;
    /// `(row, element)`: four words of the uniform buffer in the immediate. The row exists.
    UniformRow    "uniform_row"    Host  WaveInput   (B32, B32) -> Free;
    /// `(row)`: the same of [`Function::table`](super::Function::table).
    TableRow      "table_row"      Host  WaveInput   (B32) -> Free;
    /// `(readings)`: the low and the high word of a time that never goes backwards. The operand
    /// counts the wave's readings, and stands in on a host that has no clock.
    Clock         "clock"          Guest Read        (B32) -> Free;
    /// The two words of the subgroup's clock.
    HostClock     "host_clock"     Host  Read        () -> Free;
    /// Waits for the workgroup, or a hull shader's patch, and orders its accesses to all memory.
    Barrier       "barrier"        Host  Effect      () -> Void;
    /// The same for the wave alone.
    WaveBarrier   "wave_barrier"   Host  Effect      () -> Void;
    /// Orders this lane's accesses to buffers, as the whole device sees them.
    Fence         "fence"          Host  Effect      () -> Void;
    /// `(active, words)`: shows them in the message of [`Function::debug`](super::Function::debug)
    /// that the immediate counts. A helper shows nothing.
    Print         "print"          Host  Effect      (Bool, Tuple) -> Void;
}

impl Op {
    #[inline]
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    #[inline]
    pub fn class(self) -> Class {
        self.row().class
    }

    pub fn level(self) -> Level {
        self.row().level
    }

    pub fn operands(self) -> &'static [Slot] {
        self.row().operands
    }

    pub fn result(self) -> Slot {
        self.row().result
    }

    /// Whether [`evaluate`](super::evaluate) computes it.
    pub fn is_pure(self) -> bool {
        matches!(self.class(), Class::Pure | Class::Commutative)
    }

    /// Whether it touches memory, and its first operand says in which lanes.
    pub fn is_predicated(self) -> bool {
        matches!(self.class(), Class::Read | Class::Effect)
            && self.operands().first() == Some(&Slot::Bool)
    }

    /// Whether its immediate is an [`Access`](super::Access).
    pub fn has_access(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Atomic)
    }

    /// Whether its immediate and operands are an [`ImageCall`](super::ImageCall).
    pub fn is_image_call(self) -> bool {
        (Self::ImageSample as u8..=Self::ImageLevels as u8).contains(&(self as u8))
    }

    /// Whether it is a marker that starts a region.
    pub fn opens_region(self) -> bool {
        matches!(self, Self::If | Self::Else | Self::Loop)
    }
}
