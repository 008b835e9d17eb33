//! Checks, without running it, that a module still does what its source does. An empty module
//! would satisfy a validator too.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use rspirv::dr::{self, Operand::IdRef};
use rspirv::spirv::{Decoration, Op, StorageClass};

use super::FIXTURES;
use super::assemble::assemble;
use crate::dxbc::{self, Container, Register, SystemValue};
use crate::front::dxbc::code::Code;
use crate::front::dxbc::opcode::{Group, Opcode};
use crate::front::dxbc::operand::{File, Operand};
use crate::front::dxbc::range::Range;
use crate::{BindingKind, Module, Options, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Use(Register),
    Write(Register),
    Count(Register),
    WriteShared,
    Discard,
    Emit,
}

/// How many instructions have each effect. Of uses, only the first counts.
#[derive(Default)]
struct Effects(BTreeMap<Effect, usize>);

impl Effects {
    fn add(&mut self, effect: Effect) {
        let count = self.0.entry(effect).or_default();
        *count = if matches!(effect, Effect::Use(_)) { 1 } else { *count + 1 };
    }

    fn of_source(code: &Code) -> Self {
        use Opcode::*;
        let ranges: Vec<_> = code
            .instructions
            .iter()
            .filter_map(|it| Range::declared_by(code, it).unwrap())
            .collect();
        let register = |operand: &Operand| {
            let id = Some(operand.indices[0]).filter(|id| !id.is_relative())?.offset;
            let mut ranges = ranges.iter();
            let found =
                ranges.find(|it| (File::of(it.register.class), it.id) == (operand.file, id));
            found.map(|range| range.register)
        };
        let mut effects = Self::default();
        for instruction in &code.instructions {
            let (opcode, mut operands) = (instruction.opcode, code.operands(instruction).to_vec());
            let is_store = opcode.name().contains("store") || opcode.name().contains("atomic");
            match opcode {
                _ if opcode.group() == Group::Declaration => continue,
                ImmAtomicAlloc | ImmAtomicConsume => {
                    effects.add(Effect::Count(register(&operands[1]).unwrap()));
                    continue;
                }
                Discard => effects.add(Effect::Discard),
                Emit | EmitStream | EmitThenCut | EmitThenCutStream => effects.add(Effect::Emit),
                _ if is_store => {
                    let target = register(&operands[opcode.destinations()]);
                    effects.add(target.map_or(Effect::WriteShared, Effect::Write));
                }
                _ => {}
            }
            while let Some(operand) = operands.pop() {
                operands.extend(operand.indices.iter().filter_map(|&index| code.relative(index)));
                register(&operand).into_iter().for_each(|it| effects.add(Effect::Use(it)));
            }
        }
        effects
    }

    /// Gives the number of output variables that it stores to as well.
    fn of_module(module: &Module) -> (Self, usize) {
        let spirv = dr::load_words(module.spirv()).unwrap();
        let decoration = |id, kind| {
            let start = [IdRef(id), dr::Operand::Decoration(kind)];
            let found = spirv.annotations.iter().find(|it| it.operands.starts_with(&start))?;
            Some(found.operands[2].unwrap_literal_bit32())
        };
        // The variable that each pointer or image comes from.
        let mut roots = HashMap::new();
        for variable in
            spirv.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable)
        {
            let id = variable.result_id.unwrap();
            let place =
                decoration(id, Decoration::DescriptorSet).zip(decoration(id, Decoration::Binding));
            let binding = module.bindings().iter().find(|it| Some((it.set, it.number)) == place);
            roots.insert(id, (id, variable.operands[0].unwrap_storage_class(), binding));
        }

        let (mut effects, mut outputs) = (Self::default(), HashSet::new());
        for instruction in spirv.functions.iter().flat_map(dr::Function::all_inst_iter) {
            let op = instruction.class.opcode;
            match op {
                Op::DemoteToHelperInvocation => effects.add(Effect::Discard),
                Op::EmitVertex | Op::EmitStreamVertex => effects.add(Effect::Emit),
                _ => {}
            }
            let Some(IdRef(first)) = instruction.operands.first() else { continue };
            let Some(&(id, class, binding)) = roots.get(first) else { continue };
            let register = binding.and_then(|it| it.registers).map(|it| it.first);
            let is_counter = binding.is_some_and(|it| it.kind == BindingKind::Counter);
            let is_store = matches!(op, Op::Store | Op::ImageWrite)
                || instruction.class.opname.starts_with("Atomic");
            match (is_store, register, class) {
                (true, Some(register), _) if is_counter => effects.add(Effect::Count(register)),
                (true, Some(register), _) => effects.add(Effect::Write(register)),
                (true, _, StorageClass::Workgroup) => effects.add(Effect::WriteShared),
                (true, _, StorageClass::Output) => _ = outputs.insert(id),
                _ => {}
            }
            register
                .filter(|_| !is_counter)
                .into_iter()
                .for_each(|it| effects.add(Effect::Use(it)));
            if matches!(op, Op::AccessChain | Op::Load | Op::ImageTexelPointer) {
                roots.insert(instruction.result_id.unwrap(), (id, class, binding));
            }
        }
        (effects, outputs.len())
    }
}

/// What the module of a container lacks.
fn losses(bytes: &[u8]) -> Vec<String> {
    let container = Container::parse(bytes).unwrap();
    // rspirv cannot load the execution mode that this feature brings.
    let target = Target { float_controls2: false, ..Target::default() };
    let module = dxbc::compile(bytes, &Options::new(target)).unwrap();
    let (Effects(kept), stored) = Effects::of_module(&module);
    let Effects(wanted) = Effects::of_source(&container.decode().unwrap());
    let lost = wanted.iter().filter(|&(effect, count)| kept.get(effect) < Some(count));
    let mut losses: Vec<_> = lost.map(|(effect, _)| format!("{effect:?}")).collect();

    let mut signatures = container.signatures().unwrap();
    if module.stage() == crate::Stage::Hull {
        signatures.outputs.append(&mut signatures.patch_constants);
    }
    for element in &signatures.outputs {
        // Depth, tessellation factors and the like are built-ins that have no semantic.
        let is_there = |output: &crate::Varying| match (&output.semantic, element.system_value) {
            (_, Some(SystemValue::TessFactor)) => output.is(crate::BuiltIn::TessLevelOuter),
            (_, Some(SystemValue::InsideTessFactor)) => output.is(crate::BuiltIn::TessLevelInner),
            (None, _) => element.register.is_none(),
            (Some(semantic), _) => (semantic, output.stream) == (&element.semantic, element.stream),
        };
        if !module.outputs().iter().any(is_there) {
            losses.push(format!("{:?}", element.semantic));
        }
    }
    let variables: HashSet<_> =
        module.outputs().iter().map(|it| (it.place, it.first_component)).collect();
    if stored < variables.len() {
        losses.push(format!("{} of its outputs", variables.len() - stored));
    }
    losses
}

/// `WAVELIFT_DXBC` names a folder of containers to check in place of the fixtures.
#[test]
fn modules_keep_their_outputs_stores_and_resources() {
    let folder = std::env::var_os("WAVELIFT_DXBC").map_or(FIXTURES.into(), PathBuf::from);
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|it| it.unwrap().into_path());
    let paths: Vec<_> = paths.filter(|it| it.extension().is_some_and(|it| it == "dxbc")).collect();
    let report = |path: &PathBuf| {
        let losses = losses(&std::fs::read(path).unwrap());
        (!losses.is_empty()).then(|| format!("{} loses {}", path.display(), losses.join(", ")))
    };
    let reports: Vec<_> = paths.iter().filter_map(report).collect();
    println!("{} containers checked", paths.len());
    assert!(!paths.is_empty() && reports.is_empty(), "{reports:#?}");
}

#[test]
fn what_a_module_drops_is_noticed() {
    let found = losses(&assemble(
        "dcl_resource_raw t0; dcl_uav_raw u0; dcl_temps 1; dcl_thread_group 1, 1, 1
         ld_raw r0.x, l(0), t0.xxxx; store_raw u0.x, l(0), l(1); ret; store_raw u0.x, l(4), l(1)",
    ));
    let [unread, written] = ["t0", "u0"].map(|name| name.parse().unwrap());
    assert_eq!(found, [Effect::Use(unread), Effect::Write(written)].map(|it| format!("{it:?}")));
}
