//! Which bindings and features each kind of descriptor takes.

use super::{Case, Way, interpret_on, testing};
use crate::{BindingKind, Error, ErrorKind, Feature, Isa, Module, NoteKind, Options, Target};

fn load() -> Case {
    Case::new(Isa::Rdna2, "buffer_load_dword v4, v20, s[8:11], 0 offen").gives([
        [100],
        [104],
        [108],
        [112],
    ])
}

fn compile(case: &Case, way: Way, options: &Options) -> Result<Module, Error> {
    let request = case.request(way);
    let result =
        crate::recompile(&request.program(), request.user_data(), request.state(), options);
    Ok(result?.modules.remove(0))
}

fn bare() -> Target {
    Target { device_addresses: false, descriptor_indexing: false, ..Target::default() }
}

fn kinds(module: &Module) -> Vec<(BindingKind, bool)> {
    module.bindings().iter().map(|binding| (binding.kind, binding.written)).collect()
}

#[test]
fn descriptors_that_resolve_finds_need_no_feature() {
    let buffer = |index, written| (BindingKind::Buffer { index }, written);
    let options = Options::new(bare());
    let module = compile(&load(), Way::Known, &options).unwrap();
    assert_eq!(kinds(&module), [buffer(0, true), buffer(1, false)]);
    let module = compile(&load(), Way::OneOfTwo, &options).unwrap();
    assert_eq!(kinds(&module), [buffer(0, true), buffer(1, false), buffer(2, false)]);
}

#[test]
fn any_other_is_refused_by_the_name_of_what_it_needs() {
    let error = compile(&load(), Way::Untraced, &Options::new(bare())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingFeature);
    assert!(error.reason().contains("bufferDeviceAddress"), "{error}");
    assert_eq!(error.instruction(), Some("s_load_dwordx4"));
}

#[test]
fn the_page_table_needs_only_device_addresses() {
    let target = Target { int64: false, ..Target::default() };
    let module = compile(&load(), Way::Untraced, &Options::new(target)).unwrap();
    assert!(module.features().contains(Feature::DeviceAddresses));
}

#[test]
fn buffers_past_the_targets_limit_go_through_the_page_table() {
    let request = load().request(Way::OneOfTwo);
    let target = Target { max_storage_buffers: 2, ..Target::default() };
    let kinds = kinds(&interpret_on(&request, target).modules[0]);
    assert_eq!(kinds, [(BindingKind::PageTable, false), (BindingKind::Misses, true)]);

    let options = Options::new(Target { max_storage_buffers: 2, ..bare() });
    assert_eq!(compile(&load(), Way::OneOfTwo, &options).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn without_device_addresses_a_buffer_ends_at_its_records_with_a_note() {
    let case = Case::new(Isa::Rdna2, "buffer_load_dword v4, v20, s[8:11], 0 offen")
        .records(16, 2)
        .range_check(1)
        .gives([[100], [104], [0], [0]]);
    let module = interpret_on(&case.request(Way::Known), bare()).modules.remove(0);
    assert_eq!(module.notes()[0].kind, NoteKind::BufferEndsAtRecords);
}

#[test]
fn constants_past_the_push_range_overflow_to_a_buffer() {
    let mut options = Options::default();
    options.layout.push_constants = 8..12;
    (options.layout.set, options.layout.first_binding) = (1, 5);
    let module = compile(&load(), Way::Known, &options).unwrap();
    assert_eq!(module.constants().push_range(), 8..12);
    let first = module.bindings()[0];
    assert_eq!((first.set, first.number, first.kind), (1, 5, BindingKind::Constants));

    testing::try_interpret(&load().request(Way::Known), &options).unwrap();
}
