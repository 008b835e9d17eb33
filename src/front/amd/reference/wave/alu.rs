//! Feeds the registers of a wave to the reference of each ALU opcode.

use super::super::case::{Case, Modifiers};
use super::super::model::{Expected, Mode, Model, Operands};
use super::super::number::{F32, F64, ones};
use super::{Determined, Doubt, Machine, Wave, Word, unknown};
use crate::Isa;
use crate::front::amd::isa::{
    Encoding, Form, Instruction, Operand, Salu, ScalarInst, Sgpr, Special, Trait, Type, Unused,
    Valu, ValuInst,
};

/// The operands of one lane.
struct Inputs {
    operands: Operands,
    /// What is known of all that the result depends on.
    doubt: Doubt,
    /// Where an operand became some NaN, if that is all that the operation needs to know of it.
    nan: Option<u16>,
}

impl Wave {
    /// An operand that is the same for all lanes.
    pub(super) fn uniform(&self, operand: Operand, ty: Type, literal: u32) -> u64 {
        match operand {
            Operand::None => 0,
            Operand::Scalar(first) if ty == Type::Mask => self.mask(first),
            Operand::Scalar(first) => self.scalar(first, ty.dwords()),
            Operand::Special(Special::Scc) => self.scc.into(),
            Operand::Special(Special::VccZero) => (self.mask(Sgpr::VCC) == 0).into(),
            Operand::Special(Special::ExecZero) => (self.mask(Sgpr::EXEC) == 0).into(),
            _ => operand.constant(ty, literal).expect("the model knows the operand"),
        }
    }

    fn operand(&self, operand: Operand, ty: Type, literal: u32, lane: usize) -> (u128, Doubt) {
        let Operand::Vector(first) = operand else {
            return (self.uniform(operand, ty, literal).into(), Doubt::None);
        };
        let low = self.vector(first, lane);
        (1..ty.dwords()).fold((low.bits.into(), low.doubt), |(bits, doubt), n| {
            let word = self.vector(first.dword(n), lane);
            (bits | u128::from(word.bits) << (32 * n), doubt.with(word.doubt))
        })
    }

    /// `first` is the first source, if DPP has fetched it.
    fn inputs(
        &self,
        inst: &Instruction,
        valu: &ValuInst,
        mode: &Mode,
        (lane, first): (usize, Option<Word>),
    ) -> Inputs {
        let signature = inst.signature();
        let mask = match valu.src[2] {
            operand if signature.sources[2] == Type::Mask => self.uniform(operand, Type::Mask, 0),
            _ => self.mask(Sgpr::VCC),
        };
        let flag = mask >> lane & 1 == 1;
        let (destination, old_doubt) = self.operand(valu.dst, signature.result, 0, lane);
        let keeps_a_part = signature.result.is_16_bit()
            || matches!(valu.form, Form::Sdwa(sdwa) if sdwa.unused == Unused::Preserve);
        let mut doubt = if keeps_a_part { old_doubt.with(Doubt::None) } else { Doubt::None };
        let (mut sources, mut nan) = ([0; 3], None);
        for (at, source) in sources.iter_mut().enumerate().take(signature.source_count()) {
            let ty = signature.sources[at];
            let (bits, own) = match first.filter(|_| at == 0) {
                Some(word) => (word.bits.into(), word.doubt),
                None => self.operand(valu.src[at], ty, valu.literal, lane),
            };
            *source = match valu.form {
                Form::Sdwa(sdwa) if at < 2 => {
                    let (offset, count) = sdwa.src[at].bits();
                    extend(bits >> offset, count, valu.modifiers.sext(at))
                }
                _ => bits,
            };
            match own {
                _ if valu.op == Valu::Cndmask && at != usize::from(flag) => {}
                Doubt::Nan(origin) if takes_any_nan(valu, ty, mode) => nan = Some(origin),
                _ if mode.on_device && is_denormal(ty, *source) => doubt = Doubt::Open(self.pc),
                _ => doubt = doubt.with(own),
            }
        }
        if signature.has(Trait::LiteralFactor) {
            sources[1] = sources[2];
        }
        let operands = Operands { sources, destination, flag, exec: 1, lane: lane as u32 };
        Inputs { operands, doubt, nan }
    }
}

impl Machine<'_> {
    fn model(&mut self, pc: u16, inst: &Instruction, case: impl Fn() -> Case) -> &Model {
        let make = || super::super::model(&case()).unwrap_or_else(|| unknown(inst));
        self.models[usize::from(pc)].get_or_insert_with(make)
    }

    pub(super) fn scalar_alu(
        &mut self,
        wave: &mut Wave,
        inst: &Instruction,
        salu: &ScalarInst<Salu>,
    ) {
        let (row, mode) = (inst.row(), self.mode);
        let source =
            |at: usize| wave.uniform(salu.src[at], row.signature.sources[at], salu.literal);
        let dwords = row.signature.result.dwords();
        // A compare with a constant has its register where the others have a destination.
        let destination = salu.dst.map_or(source(0), |dst| wave.scalar(dst, dwords));
        let operands = Operands {
            sources: [source(0).into(), source(1).into(), 0],
            destination: destination.into(),
            flag: wave.scc,
            exec: wave.scalar(Sgpr::EXEC, 2),
            lane: 0,
        };
        let case = || Case { row, constant: salu.immediate.into(), modifiers: None };
        let results = self.model(wave.pc, inst, case)(&operands, &mode).results;
        wave.scc = results.flag;
        wave.set_scalar(salu.dst.unwrap_or(Sgpr::NULL), dwords, results.destination as u64);
        if matches!(salu.op, Salu::SaveExec(_) | Salu::WriteExec(_)) {
            wave.set_scalar(Sgpr::EXEC, dwords, (results.destination >> 64) as u64);
        }
    }

    pub(super) fn vector_alu(
        &mut self,
        wave: &mut Wave,
        inst: &Instruction,
        valu: &ValuInst,
    ) -> Determined<()> {
        // wavelift takes what Neo adds to act as it does on RDNA, but for the range of angles.
        let is_added =
            inst.row().opcode(Isa::Gcn2).is_none() && !matches!(valu.op, Valu::Sin | Valu::Cos);
        let mode = Mode { isa: if is_added { Isa::Rdna2 } else { self.mode.isa }, ..self.mode };
        let model = self.model(wave.pc, inst, || case(inst, valu));
        let result = inst.signature().result;
        let writes_exec = matches!(
            valu.op,
            Valu::Compare { writes_exec: true, .. } | Valu::Class { writes_exec: true }
        );
        let (mut flags, mut written) = (0, Vec::with_capacity(wave.lanes));
        for lane in wave.active() {
            let Some(first) = wave.first_source(valu, lane) else { continue };
            let Inputs { operands, doubt, nan } = wave.inputs(inst, valu, &mode, (lane, first));
            let after = model(&operands, &mode);
            let is_open =
                after.any_flag || mode.on_device && driver_decides(model, &operands, mode);
            let doubt = if is_open { doubt.with(Doubt::Open(wave.pc)) } else { doubt };
            if valu.sdst.is_some() || writes_exec {
                wave.certain(Word { bits: 0, doubt })?;
                let flag = if writes_exec { after.results.active } else { after.results.flag };
                flags |= u64::from(flag) << lane;
            }
            let doubt = match (doubt, nan) {
                (Doubt::None, Some(origin)) if result == Type::B32 && moves(valu) => {
                    Doubt::Nan(origin)
                }
                (Doubt::None, _) => openness(&after, valu, wave.pc),
                _ => doubt,
            };
            written.push((lane, place(valu, &operands, after.results.destination), doubt));
        }
        if let Operand::Vector(first) = valu.dst {
            for (lane, bits, doubt) in written {
                for n in 0..result.dwords() {
                    let word = Word { bits: (bits >> (32 * n)) as u32, doubt };
                    wave.vectors[first.dword(n).index()][lane] = word;
                }
            }
        }
        for mask in valu.sdst.into_iter().chain(writes_exec.then_some(Sgpr::EXEC)) {
            wave.set_mask(mask, flags);
        }
        Ok(())
    }
}

fn case(inst: &Instruction, valu: &ValuInst) -> Case {
    let (row, given) = (inst.row(), valu.modifiers);
    let bits = |is_set: &dyn Fn(usize) -> bool| (0..3).map(|at| u32::from(is_set(at)) << at).sum();
    let factors = [None, Some(2.0), Some(4.0), Some(0.5)];
    let modifiers = Modifiers {
        neg: bits(&|at| given.neg(at)),
        abs: bits(&|at| given.abs(at) || given.neg_hi(at)),
        op_sel: bits(&|at| given.op_sel(at)) + 8 * u32::from(given.op_sel_dst()),
        op_sel_hi: bits(&|at| given.op_sel_hi(at) || row.encoding != Encoding::Vop3p),
        omod: factors.iter().position(|&factor| factor == given.omod()).unwrap() as u32,
        clamp: given.clamp(),
    };
    Case { row, constant: valu.literal, modifiers: Some(modifiers) }
}

/// The low `count` bits as a word.
fn extend(bits: u128, count: u32, is_signed: bool) -> u128 {
    let is_negative = is_signed && bits >> (count - 1) & 1 == 1;
    bits & ones(count) | if is_negative { ones(32) ^ ones(count) } else { 0 }
}

/// Puts a result where SDWA says.
fn place(valu: &ValuInst, operands: &Operands, result: u128) -> u128 {
    let Form::Sdwa(sdwa) = valu.form else { return result };
    let (offset, count) = sdwa.dst.bits();
    let kept = if sdwa.unused == Unused::Preserve { operands.destination } else { 0 };
    extend(result, count, sdwa.unused == Unused::SignExtend) << offset
        | kept & !(ones(count) << offset)
}

fn moves(valu: &ValuInst) -> bool {
    matches!(valu.op, Valu::Mov | Valu::Cndmask)
}

/// Whether the result is the same for every NaN in an operand, or else is that NaN.
fn takes_any_nan(valu: &ValuInst, ty: Type, mode: &Mode) -> bool {
    use Valu::*;
    match valu.op {
        _ if matches!(valu.form, Form::Sdwa(_)) => false,
        Class { .. } | ConvertRound | ConvertFloor | Mix { .. } => false,
        FMin | FMax | FMin3 | FMax3 | FMed3 => !mode.ieee && ty == Type::F32,
        _ => moves(valu) || ty == Type::F32,
    }
}

fn is_denormal(ty: Type, raw: u128) -> bool {
    [(Type::F32, F32), (Type::F64, F64)]
        .into_iter()
        .any(|(of, format)| of == ty && format.is_denormal(format.float(raw)))
}

/// Whether the result depends on what a device does with denormals.
fn driver_decides(model: &Model, operands: &Operands, mode: Mode) -> bool {
    let with = |host_denormals| model(operands, &Mode { host_denormals, ..mode }).results;
    [Some(3), Some(4)].into_iter().any(|rule| with(rule) != with(None))
}

/// What is known of a result whose operands are all known.
fn openness(after: &Expected, valu: &ValuInst, pc: u16) -> Doubt {
    let mut loose = after.loose;
    for (shift, float) in [0, 16].into_iter().zip(after.floats) {
        match float {
            Some((F32, range)) if range.0.is_nan() && !matches!(valu.form, Form::Sdwa(_)) => {
                return Doubt::Nan(pc);
            }
            Some((format, range)) if range.0 == range.1 && range.0.total_cmp(&range.1).is_eq() => {
                loose &= !(ones(format.bits) << shift);
            }
            _ => {}
        }
    }
    if loose == 0 { Doubt::None } else { Doubt::Open(pc) }
}
