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
fn an_input_is_not_marked_constant_where_the_output_overlaps_it() {
    let read_only_marks = |input: u32| {
        let request = testing::request(serde_json::json!({
            "isa": "rdna2",
            "x-asm": "buffer_load_dwordx2 v[4:5], off, s[4:7], 0
                buffer_store_dword v5, off, s[0:3], 0
                buffer_store_dword v4, off, s[0:3], 0 offset:4\n s_endpgm",
            "user_data": format!("2008 0 8 31016fac {input:x} 0 8 31016fac"),
            "memory": [{ "address": "0x2000", "words": "1 2 3 4 5 6" }],
        }));
        let options = Options::default();
        let result =
            crate::recompile(&request.program(), request.user_data(), request.state(), &options);
        let is_non_writable = |words: &&[u32]| matches!(words, [0x3_0047, _, 24]);
        result.unwrap().modules[0].spirv().windows(3).filter(is_non_writable).count()
    };
    assert_eq!([0x2000, 0x2004, 0x2008, 0x200c, 0x2010].map(read_only_marks), [1, 0, 0, 0, 1]);
}

#[test]
fn a_short_table_is_an_array_or_else_goes_through_the_page_table() {
    let request = load().request(Way::Table);
    let target = Target { descriptor_indexing: true, ..bare() };
    let array = BindingKind::Buffers { first: 1, count: 2 };
    assert!(kinds(&interpret_on(&request, target).modules[0]).contains(&(array, false)));

    let target = Target { device_addresses: true, ..bare() };
    assert!(
        kinds(&interpret_on(&request, target).modules[0])
            .contains(&(BindingKind::PageTable, false))
    );

    let error = compile(&load(), Way::Table, &Options::new(bare())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingFeature);
    assert!(error.reason().contains("descriptorIndexing"), "{error}");
}

#[test]
#[cfg(feature = "naga")]
fn glsl_has_no_arrays_of_bindings_whatever_the_target_was() {
    let options = Options::new(Target::named("wgpu").unwrap());
    let module = compile(&load(), Way::Table, &options).unwrap();
    let error = module.text(crate::Language::Glsl).unwrap_err();
    assert!(error.reason().ends_with("the language lacks descriptorIndexing"), "{error}");
}

#[test]
fn each_lane_of_a_waterfall_loop_takes_its_own_element() {
    let code = "s_mov_b64 s[16:17], exec
        again: v_readfirstlane_b32 s12, v4\n v_cmp_eq_u32 vcc, s12, v4\n s_and_saveexec_b64 s[14:15], vcc
        s_and_b32 s12, s12, 3\n s_lshl_b32 s12, s12, 4\n s_load_dwordx4 s[8:11], s[4:5], s12
        buffer_load_dword v5, off, s[8:11], 0 offset:16
        s_xor_b64 exec, exec, s[14:15]\n s_cbranch_execnz again\n s_mov_b64 exec, s[16:17]";
    let case = Case::new(Isa::Rdna2, code).inputs([[1], [0], [3], [2]]).gives([
        [1, 104],
        [0, 0],
        [3, 0],
        [2, 104],
    ]);
    // The second differs in shape from the output's, so no binding can serve both.
    for (case, is_array) in [(case.clone(), true), (case.records(32, 1).range_check(0), false)] {
        case.check_in(&[Way::Known]);
        let module = compile(&case, Way::Known, &Options::default()).unwrap();
        assert_eq!(module.features().contains(Feature::DescriptorIndexing), is_array);
    }
}

#[test]
fn a_descriptor_behind_one_of_two_pointers_is_bound() {
    let code = "s_add_u32 s12, s4, 16\n s_cmp_eq_u32 s6, 0\n s_cselect_b32 s12, s12, s4
        s_mov_b32 s13, s5\n s_load_dwordx4 s[8:11], s[12:13], 0
        buffer_load_dword v4, v20, s[8:11], 0 offen";
    let case = Case { code: code.into(), ..load() };
    let module = interpret_on(&case.request(Way::Known), bare()).modules.remove(0);
    assert!(module.bindings().iter().all(|binding| binding.kind.buffers().len() == 1));
}

#[test]
fn a_chain_leads_from_the_user_data_to_the_descriptor() {
    let code = "s_or_b32 s9, s9, 1 << 30\n buffer_load_dword v4, v20, s[8:11], 0 offen";
    let request = Case::new(Isa::Rdna2, code).request(Way::Known);
    let chain = crate::lift(&request.program(), request.state()).unwrap().plan().buffer_chain(1);
    let links: Vec<_> = chain.links.iter().map(|link| (link.text.as_str(), link.at)).collect();
    assert_eq!(chain.words, "(c[7], c[12], c[9:10])");
    assert_eq!(
        links,
        [("c[7:10] = load from user[4:5] + 0x10", Some(4)), ("c[12] = or c[8], 0x40000000", None)]
    );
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
