//! An invocation's place in the dispatch, and the operations on its subgroup.

use super::Writer;
use super::section::Id;
use super::spec::{Spv, built_in, capability, scope};
use crate::Feature;
use crate::back::forms::Form;
use crate::ir::{Inst, Op, Type, Value};

impl Writer<'_> {
    pub(super) fn wave_operation(&mut self, value: Value, inst: &Inst) {
        let id = match inst.op {
            Op::GroupId => self.axis(built_in::WORKGROUP_ID, inst),
            Op::GroupCount => self.axis(built_in::NUM_WORKGROUPS, inst),
            Op::ThreadId => self.axis(built_in::LOCAL_INVOCATION_ID, inst),
            Op::ThreadIndex => self.built_in(built_in::LOCAL_INVOCATION_INDEX, Type::B32),
            Op::WaveIndex => self.subgroup_input(built_in::SUBGROUP_ID),
            Op::LaneId => self.subgroup_input(built_in::SUBGROUP_LOCAL_INVOCATION_ID),
            Op::Any => {
                self.require(Feature::SubgroupVote, capability::GROUP_NON_UNIFORM_VOTE);
                self.across_subgroup(Spv::GroupNonUniformAny, Type::Bool, inst)
            }
            Op::Ballot => {
                self.require(Feature::SubgroupBallot, capability::GROUP_NON_UNIFORM_BALLOT);
                let mask = self.across_subgroup(Spv::GroupNonUniformBallot, Type::Vec4, inst);
                let ty = self.word_type();
                self.emit(Spv::CompositeExtract, ty, [mask, inst.imm as u32])
            }
            Op::ReadLane => {
                self.require(Feature::SubgroupBallot, capability::GROUP_NON_UNIFORM_BALLOT);
                if self.func.constant(inst.args[1]).is_none() {
                    self.require(Feature::DynamicBroadcast, capability::GROUP_NON_UNIFORM_BALLOT);
                }
                self.across_subgroup(Spv::GroupNonUniformBroadcast, Type::B32, inst)
            }
            Op::Shuffle => {
                self.require(Feature::SubgroupShuffle, capability::GROUP_NON_UNIFORM_SHUFFLE);
                self.across_subgroup(Spv::GroupNonUniformShuffle, Type::B32, inst)
            }
            op => return self.unlowered(op),
        };
        self.define(value, id, Form::Int);
    }

    fn built_in(&mut self, which: u32, ty: Type) -> Id {
        let ty = self.ty(ty, Form::Int);
        let variable = self.input(which, ty);
        self.emit(Spv::Load, ty, [variable])
    }

    fn axis(&mut self, which: u32, inst: &Inst) -> Id {
        let (vector, ty) = (self.built_in(which, Type::Vec3), self.word_type());
        self.emit(Spv::CompositeExtract, ty, [vector, inst.imm as u32])
    }

    fn subgroup_input(&mut self, which: u32) -> Id {
        self.enable(capability::GROUP_NON_UNIFORM);
        self.built_in(which, Type::B32)
    }

    fn across_subgroup(&mut self, op: Spv, result: Type, inst: &Inst) -> Id {
        self.needs_whole_subgroup = true;
        let mut operands = [self.word(scope::SUBGROUP), 0, 0];
        for (id, &operand) in operands[1..].iter_mut().zip(inst.operands()) {
            *id = self.int(operand);
        }
        let ty = self.ty(result, Form::Int);
        self.emit_list(op, ty, &operands[..=inst.operands().len()])
    }
}
