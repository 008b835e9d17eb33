//! Where bindings go.

use super::assemble::assemble;
use super::fixture;
use crate::dxbc::{self, Bindable, BoundSize, Placement, Register};
use crate::{BindingKind, Module, Neighbour, NoteKind, Options, Stage};

fn register(name: &str) -> Register {
    name.parse().unwrap()
}

fn places(module: &Module) -> Vec<(u32, u32)> {
    module.bindings().iter().map(|binding| (binding.set, binding.number)).collect()
}

/// It uses cb2, t5, the counter of u1, u1 and u4, in that order.
fn counting() -> Vec<u8> {
    assemble(
        "dcl_constantbuffer cb2[1]; dcl_resource_raw t5; dcl_uav_structured u1, 4; dcl_uav_raw u4
         dcl_temps 1; dcl_thread_group 1, 1, 1
         mov r0.x, cb2[3].x; mov r0.x, cb2[0].x; ld_raw r0.x, r0.x, t5.xxxx; imm_atomic_alloc r0.y, u1
         store_structured u1.x, r0.y, l(0), r0.x; store_raw u4.x, l(0), r0.x; ret",
    )
}

#[test]
fn registers_are_their_own_bindings_and_the_rest_take_free_ones() {
    let module = dxbc::compile(&counting(), &Options::default()).unwrap();
    assert_eq!(places(&module), [(0, 2), (1, 5), (3, 5), (3, 1), (3, 4)]);
    let counter = module.bindings()[2];
    assert_eq!(
        (counter.kind, counter.registers.unwrap().first),
        (BindingKind::Counter, register("u1"))
    );
    assert!(module.bindings().iter().map(|it| it.written).eq([false, false, true, true, true]));

    let module = dxbc::compile(&fixture("ordered.ps_5_1"), &Options::default()).unwrap();
    let range = module.bindings().iter().find(|it| it.set == 1).unwrap().registers.unwrap();
    assert_eq!((range.first, range.count), (register("t2,space1"), None));
}

#[test]
fn the_caller_moves_bindings_and_none_is_shared() {
    let mut options = Options::default();
    let settings = &mut options.direct3d;
    (settings.sets, settings.first_bindings) = ([0; 4], [0, 10, 20, 1]);
    settings.placements.push(Placement::new(Bindable::Counter(register("u1")), 0, 5));
    // The default of u1 is now that of cb2, and that of u4 is the counter's place.
    let module = dxbc::compile(&counting(), &options).unwrap();
    assert_eq!(places(&module), [(0, 2), (0, 15), (0, 5), (0, 16), (0, 17)]);

    options.direct3d.placements.push(Placement::new(Bindable::Register(register("t5")), 0, 5));
    let error = dxbc::compile(&counting(), &options).unwrap_err();
    let rivals = "the compute shader's t5 and the counter of the compute shader's u1";
    assert_eq!(error.reason(), format!("both {rivals} are placed at set 0, binding 5"));
}

#[test]
fn a_stated_size_replaces_the_declared_one() {
    let mut options = Options::default();
    let size = |options: &Options| dxbc::compile(&counting(), options).unwrap().bindings()[0].kind;
    assert_eq!(size(&options), BindingKind::UniformBuffer { bytes: 16 });
    options.direct3d.bound_sizes.push(BoundSize::new(register("cb2"), 256));
    assert_eq!(size(&options), BindingKind::UniformBuffer { bytes: 256 });
}

#[test]
fn linked_stages_come_in_order_with_bindings_of_their_own() {
    let (vertex, pixel, mut options) =
        (fixture("cover.vs_5_0"), fixture("reordered.ps_5_0"), Options::default());
    let modules = dxbc::link(&[&pixel, &vertex], &options).unwrap();
    let found: Vec<_> = modules.iter().map(|module| (module.stage(), places(module))).collect();
    assert_eq!(found, [(Stage::Vertex, vec![(0, 0)]), (Stage::Pixel, vec![(0, 1)])]);
    assert!(modules[1].notes().iter().any(|note| note.kind == NoteKind::UnlinkedInput));

    options.pipeline.previous = Some(Neighbour::outputs_of(&modules[0]));
    assert_eq!(dxbc::compile(&pixel, &options).unwrap().inputs(), modules[1].inputs());
    let error = dxbc::link(&[&fixture("patch.hs_5_0"), &pixel], &options).unwrap_err();
    assert_eq!(error.reason(), "a hull shader cannot be linked to a pixel shader");
}
