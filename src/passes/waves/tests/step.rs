//! The pieces that test programs are made of, and their assembly.

/// One of `v1` to `v4`, counted from 0.
pub type Vgpr = usize;
/// One of `s20` to `s23`, counted from 0.
pub type Sgpr = usize;

/// The words of LDS that lie between the parts of two waves.
pub const PADDING: usize = 8;
/// The word of LDS at which each thread's word for [`Step::Exchange`] starts.
pub const EXCHANGE: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub enum Dpp {
    Quad(u8),
    ShiftLeft(usize),
    ShiftRight(usize),
    Rotate(usize),
    Mirror,
    HalfMirror,
    Share(usize),
    Xor(usize),
}

/// What becomes of a source lane that is switched off or out of range.
#[derive(Clone, Copy, Debug)]
pub struct Fetch {
    pub inactive: bool,
    pub bound_control: bool,
}

/// True in the lanes where the low byte of a register is below a limit.
#[derive(Clone, Copy, Debug)]
pub struct Below(pub Vgpr, pub u32);

/// A word in the wave's own part of LDS: the lane's number, xor the first, plus the second.
#[derive(Clone, Copy, Debug)]
pub struct Slot(pub usize, pub usize);

/// A destination comes first.
#[derive(Clone, Debug)]
pub enum Step {
    /// `a * 5 + b`, with 24 bits of `a`.
    Mix(Vgpr, Vgpr, Vgpr),
    XorScalar(Vgpr, Sgpr),
    ReadLane(Sgpr, Vgpr, Sgpr),
    ReadFirstLane(Sgpr, Vgpr),
    WriteLane(Vgpr, Sgpr, usize),
    /// Into the mask at `s20`, which the next two read.
    Ballot(Below),
    CountBelow(Vgpr),
    SelectByMask(Vgpr, Vgpr),
    Swizzle(Vgpr, Vgpr, u16),
    /// The last is the address.
    Gather(Vgpr, Vgpr, Vgpr),
    Scatter(Vgpr, Vgpr, Vgpr),
    /// Adds the permuted source, under a row mask and a bank mask.
    Dpp(Vgpr, Vgpr, Dpp, [u8; 2], Fetch),
    Dpp8(Vgpr, Vgpr, u32, bool),
    /// The flag picks the other row.
    Permlane(Vgpr, Vgpr, u64, bool, Fetch),

    Read(Vgpr, Slot),
    Write(Slot, Vgpr),
    Add(Slot, Vgpr),
    /// Reads what the thread so many further on in the group wrote, between two barriers.
    Exchange(Vgpr, Vgpr, usize),

    /// Under EXEC. The flag adds a branch for when no lane is left.
    If(Below, bool, Vec<Step>),
    /// All lanes of EXEC, if any of them says so.
    IfAny(Below, Vec<Step>),
    /// Each lane goes round once more than the two low bits of a register say.
    While(Vgpr, Vec<Step>),
    Repeat(u32, Vec<Step>),
    WholeWave(Vec<Step>),
    WholeQuads(Vec<Step>),
    EndIfAny(Below),
}

impl Dpp {
    fn text(self) -> String {
        match self {
            Self::Quad(selects) => {
                format!("quad_perm:{:?}", [0, 2, 4, 6].map(|at| selects >> at & 3))
            }
            Self::ShiftLeft(count) => format!("row_shl:{count}"),
            Self::ShiftRight(count) => format!("row_shr:{count}"),
            Self::Rotate(count) => format!("row_ror:{count}"),
            Self::Mirror => "row_mirror".into(),
            Self::HalfMirror => "row_half_mirror".into(),
            Self::Share(lane) => format!("row_share:{lane}"),
            Self::Xor(mask) => format!("row_xmask:{mask}"),
        }
    }
}

impl Below {
    fn text(self) -> String {
        format!("v_and_b32 v10, 0xff, v{}; v_cmp_gt_u32 VCC, {}, v10", self.0 + 1, self.1)
    }
}

impl Slot {
    fn text(self, access: String) -> String {
        let Self(flip, offset) = self;
        format!(
            "v_xor_b32 v10, {flip}, v0; v_mad_u32_u24 v10, v10, 4, s10; {access} offset:4*{offset}"
        )
    }
}

/// Writes the steps of one program.
pub struct Assembler {
    threads: u32,
    labels: u32,
    depth: usize,
}

impl Assembler {
    /// The program starts by clearing LDS, if it has any.
    pub fn program(steps: &[Step], threads: u32) -> String {
        let body = Self { threads, labels: 0, depth: 0 }.block(steps);
        let clear = [0, threads, 2 * threads, EXCHANGE as u32].map(|word| {
            format!(
                "v_lshlrev_b32 v10, 2, v0; v_mov_b32 v11, 0; ds_write_b32 v10, v11 offset:4*{word}"
            )
        });
        let clear = match body.contains("ds_read") {
            true => format!("{}; s_barrier; s_mul_i32 s10, s6, 4*{PADDING}", clear.join(";")),
            false => String::new(),
        };
        format!("{clear}; s_mov_b64 s[20:21], 5; s_mov_b64 s[22:23], 43; {body}")
    }

    fn block(&mut self, steps: &[Step]) -> String {
        self.depth += 1;
        let lines: Vec<_> = steps.iter().map(|step| self.step(step)).collect();
        self.depth -= 1;
        lines.join("\n")
    }

    fn step(&mut self, step: &Step) -> String {
        let (v, s) = (|at: &Vgpr| format!("v{}", at + 1), |at: &Sgpr| format!("s{}", at + 20));
        self.labels += 1;
        let (label, own) = (format!("label{}", self.labels), 30 + 2 * self.depth);
        let restore = format!("s_mov_mask EXEC, S[{own}]");
        match step {
            Step::Mix(dst, a, b) => format!("v_mad_u32_u24 {}, {}, 5, {}", v(dst), v(a), v(b)),
            Step::XorScalar(dst, a) => format!("v_xor_b32 {0}, {1}, {0}", v(dst), s(a)),
            Step::ReadLane(dst, a, lane) => {
                format!("v_readlane_b32 {}, {}, {}", s(dst), v(a), s(lane))
            }
            Step::ReadFirstLane(dst, a) => format!("v_readfirstlane_b32 {}, {}", s(dst), v(a)),
            Step::WriteLane(dst, a, lane) => {
                format!("v_writelane_b32 {}, {}, {lane}", v(dst), s(a))
            }
            Step::Ballot(test) => format!("{}; s_mov_mask S[20], VCC", test.text()),
            Step::CountBelow(dst) => format!(
                "v_mbcnt_lo_u32_b32 {0}, s20, {0}; v_mbcnt_hi_u32_b32 {0}, s21, {0}",
                v(dst)
            ),
            Step::SelectByMask(dst, a) => {
                format!("v_cndmask_b32 {0}, {0}, {1}, S[20]", v(dst), v(a))
            }
            Step::Swizzle(dst, a, pattern) => {
                format!("ds_swizzle_b32 {}, {} offset:{pattern}", v(dst), v(a))
            }
            Step::Gather(dst, a, at) => {
                format!("ds_bpermute_b32 {}, {}, {} offset:12", v(dst), v(at), v(a))
            }
            Step::Scatter(dst, a, at) => {
                format!("ds_permute_b32 {}, {}, {} offset:12", v(dst), v(at), v(a))
            }
            Step::Dpp(dst, a, control, [rows, banks], fetch) => format!(
                "v_add_nc_u32_dpp {0}, {1}, {0} {2} row_mask:{rows} bank_mask:{banks} {3} fi:{4}",
                v(dst),
                v(a),
                control.text(),
                if fetch.bound_control { "bound_ctrl:1" } else { "" },
                u8::from(fetch.inactive),
            ),
            Step::Dpp8(dst, a, selects, inactive) => {
                let selects: [u32; 8] = std::array::from_fn(|at| selects >> (3 * at) & 7);
                format!(
                    "v_mov_b32_dpp {}, {} dpp8:{selects:?} fi:{}",
                    v(dst),
                    v(a),
                    *inactive as u8
                )
            }
            Step::Permlane(dst, a, selects, across, fetch) => format!(
                "s_mov_b32 s12, {}; s_mov_b32 s13, {}; v_permlane{}16_b32 {}, {}, s12, s13 op_sel:{:?}",
                *selects as u32,
                selects >> 32,
                if *across { "x" } else { "" },
                v(dst),
                v(a),
                [fetch.inactive, fetch.bound_control].map(u8::from),
            ),
            Step::Read(dst, slot) => slot.text(format!("ds_read_b32 {}, v10", v(dst))),
            Step::Write(slot, a) => slot.text(format!("ds_write_b32 v10, {}", v(a))),
            Step::Add(slot, a) => slot.text(format!("ds_add_u32 v10, {}", v(a))),
            Step::Exchange(dst, a, distance) => format!(
                "v_lshlrev_b32 v10, 2, v0; ds_write_b32 v10, {} offset:4*{EXCHANGE}; s_barrier
                 v_cmp_gt_u32 VCC, {} - {distance}, v0; s_and_saveexec_mask S[{own}], VCC
                 ds_read_b32 {}, v10 offset:4*({EXCHANGE} + {distance}); {restore}; s_barrier",
                v(a),
                self.threads.max(*distance as u32),
                v(dst),
            ),
            Step::If(test, skips, body) => format!(
                "{}; s_and_saveexec_mask S[{own}], VCC; {}; {}; {label}: {restore}",
                test.text(),
                if *skips { format!("s_cbranch_execz {label}") } else { String::new() },
                self.block(body),
            ),
            Step::IfAny(test, body) => {
                format!("{}; s_cbranch_vccz {label}; {}; {label}:", test.text(), self.block(body))
            }
            Step::While(count, body) => format!(
                "s_mov_mask S[{own}], EXEC; v_and_b32 v{own}, 3, {}; {label}: {}
                 v_cmp_ne_u32 VCC, 0, v{own}; v_mad_i32_i24 v{own}, v{own}, 1, -1
                 s_and_mask EXEC, EXEC, VCC; s_cbranch_execnz {label}; {restore}",
                v(count),
                self.block(body),
            ),
            Step::Repeat(count, body) => format!(
                "s_mov_b32 s{own}, 1; {label}: {}
                 s_add_u32 s{own}, s{own}, 1; s_cmp_le_u32 s{own}, {count}; s_cbranch_scc1 {label}",
                self.block(body),
            ),
            Step::WholeWave(body) => {
                format!("s_or_saveexec_mask S[{own}], -1; {}; {restore}", self.block(body))
            }
            Step::WholeQuads(body) => format!(
                "s_mov_mask S[{own}], EXEC; s_wqm_mask EXEC, EXEC; {}; {restore}",
                self.block(body)
            ),
            Step::EndIfAny(test) => {
                format!("{}; s_cbranch_vccz {label}; END; {label}:", test.text())
            }
        }
    }
}
