//! What a container says of itself.

use super::assemble::assemble;
use super::{files, fixture};
use crate::dxbc::{self, Container, Rule, SystemValue};
use crate::{Accuracy, NumericClass, OUTPUT_VERSION, Options};

#[test]
fn the_disassembly_is_microsofts() {
    for path in files("shaders", "asm") {
        let bytes = std::fs::read(path.with_extension("dxbc")).unwrap();
        let expected = std::fs::read_to_string(&path).unwrap();
        assert_eq!(Container::parse(&bytes).unwrap().disassemble().unwrap(), expected, "{path:?}");
    }
}

#[test]
fn reflection_has_names_and_layouts() {
    let bytes = fixture("classes.ps_5_0");
    let reflection = Container::parse(&bytes).unwrap().reflection().unwrap();
    assert_eq!(reflection.at("t0".parse().unwrap()).unwrap().name, "wood.image");
    let buffer = reflection.at("cb1".parse().unwrap()).unwrap();
    let [flats, which, lights] = &buffer.variables[..] else { panic!("{buffer:?}") };
    assert_eq!((&*buffer.name, buffer.bytes), ("Instances", 272));
    assert_eq!((&*flats.type_name, flats.elements), ("Flat", 2));
    assert_eq!(
        (&*which.type_name, which.offset, &which.default[..]),
        ("uint", 32, &[7, 0, 0, 0][..])
    );
    let frames = &lights.members[1];
    assert_eq!((lights.offset, lights.used, which.used), (48, false, true));
    assert_eq!(
        (&*frames.type_name, frames.offset, frames.elements, frames.row_major),
        ("float3x2", 16, 2, true)
    );
}

#[test]
fn an_unbounded_range_holds_all_later_registers_of_its_space() {
    let bytes = fixture("ordered.ps_5_1");
    let container = Container::parse(&bytes).unwrap();
    let reflection = container.reflection().unwrap();
    let name = |register: &str| reflection.at(register.parse().unwrap()).map(|it| &*it.name);
    assert_eq!([name("t900,space1"), name("t1,space1"), name("t2")], [Some("numbers"), None, None]);
    const ROVS: u64 = 0x1000;
    assert_eq!(container.feature_flags() & ROVS, ROVS);
}

#[test]
fn a_stripped_container_names_resources_by_register() {
    let bytes = assemble("dcl_constantbuffer cb3[2]; dcl_uav_structured u1, 12; ret");
    let reflection = Container::parse(&bytes).unwrap().reflection().unwrap();
    let found: Vec<_> = reflection.resources.iter().map(|it| (&*it.name, it.bytes)).collect();
    assert_eq!((reflection.creator.as_deref(), &found[..]), (None, &[("cb3", 32), ("u1", 12)][..]));
}

#[test]
fn signatures_keep_streams_precision_and_packing() {
    let signatures = |name| Container::parse(&fixture(name)).unwrap().signatures().unwrap();
    let pair = &signatures("streams.gs_5_0").outputs[2];
    assert_eq!(
        (&*pair.semantic.name, pair.stream, pair.register, pair.class),
        ("PAIR", 1, Some(0), NumericClass::Uint)
    );
    assert!(signatures("two_sources.ps_5_0").inputs[0].minimum_precision);
    assert_eq!(
        signatures("patch.hs_5_0").patch_constants[0].system_value,
        Some(SystemValue::TessFactor)
    );

    let module = dxbc::compile(&fixture("cover.vs_5_0"), &Options::default()).unwrap();
    let mut outputs = module.outputs().iter();
    let numbers =
        outputs.find(|it| it.semantic.as_ref().is_some_and(|it| it.name == "NUMBERS")).unwrap();
    assert_eq!(
        (numbers.place, numbers.first_component, numbers.components),
        (crate::Place::Location(1), 2, 2)
    );
}

#[test]
fn a_module_says_where_it_comes_from_and_which_rules_it_keeps() {
    let bytes = assemble(
        "dcl_uav_raw u0; dcl_temps 1; dcl_thread_group 4, 1, 1
         udiv r0.x, null, l(9), vThreadID.x; f32tof16 r0.x, r0.x; store_raw u0.x, l(0), r0.x; ret",
    );
    let module = dxbc::compile(&bytes, &Options::default()).unwrap();
    let hash = Container::parse(&bytes).unwrap().hash();
    let expected =
        format!("dxbc cs_5_0 shader {hash:016x}: 4 instructions, output version {OUTPUT_VERSION}");
    assert_eq!(module.provenance().to_string(), expected);
    assert!(module.rules().eq([Rule::DivisionByZero, Rule::HalfConversion, Rule::OutOfRange]));
    let fast = Options { accuracy: Accuracy::fast(), ..Options::default() };
    assert!(
        dxbc::compile(&bytes, &fast).unwrap().rules().eq([Rule::DivisionByZero, Rule::OutOfRange])
    );
}
