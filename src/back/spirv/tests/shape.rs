//! What the modules look like: valid, small, and asking no more of the target than they need.

use super::{compile, listing, parse};
use crate::{ErrorKind, Feature, NoteKind, Target};

const LOADS: &str = "
    %i = thread_index
    %x = load.b32[buffer0] true, %i
    %y = load.b32[buffer1] true, %i
";

fn minimal() -> Target {
    Target::named("vulkan1.3").unwrap()
}

fn text_for(target: &Target, body: &str) -> String {
    listing(&compile(&parse(&format!("{LOADS}{body}")), target).unwrap())
}

#[track_caller]
fn assert_counts(text: &str, counts: &[(&str, usize)]) {
    for &(word, count) in counts {
        assert_eq!(
            text.split_whitespace().filter(|&found| found == word).count(),
            count,
            "{word} in\n{text}"
        );
    }
}

#[test]
fn an_empty_function_needs_nothing() {
    for name in Target::NAMES {
        let module = compile(&parse(""), &Target::named(name).unwrap()).unwrap();
        assert_eq!((module.features().iter().count(), module.notes().len()), (0, 0));
        assert_counts(&listing(&module), &[("OpCapability", 1)]);
    }
    assert_eq!(Target::named(Target::NAMES[0]), Some(Target::default()));
}

#[test]
fn floats_stay_floats_through_selects_and_loops() {
    let body = "
        loop true
            %sum = param 0, %next
            %more = fadd %sum, %x
            %small = flt %more, %y
            %next = select %small, %more, %sum
        repeat %small
        %last = exit %next
        %scaled = fmul %last, %x
        store[buffer0] true, %i, %scaled";
    assert_counts(&text_for(&minimal(), body), &[("OpBitcast", 3), ("NoContraction", 2)]);
    let counts = [("NoContraction", 0), ("FPFastMathDefault", 1), ("RoundingModeRTE", 2)];
    assert_counts(&text_for(&Target::default(), body), &counts);
}

#[test]
fn a_multiply_add_is_sure_to_be_fused_only_with_the_extension() {
    let body = "
        %single = fma %x, %y, %x
        %wide = f32_to_f64 %single
        %double = fma %wide, %wide, %wide
        store[buffer0] true, %i, %double";
    let fused = Target { fma: true, ..Target::default() };
    assert_counts(&text_for(&fused, body), &[("OpFmaKHR", 2), ("Fma", 0)]);
    assert_counts(&text_for(&Target::default(), body), &[("OpFmaKHR", 0), ("Fma", 2)]);
}

#[test]
fn a_cast_is_reused_only_where_it_dominates() {
    let body = "
        %c = ult %i, %y
        if %c
            %a = fadd %x, 1.0
            %b = fmul %x, %a
            store[buffer0] true, 0, %b
        else
            %d = fsub %x, 1.0
            store[buffer0] true, 1, %d
        endif
        %e = sqrt %x
        store[buffer0] true, 2, %e";
    assert_counts(&text_for(&minimal(), body), &[("OpBitcast", 6)]);
}

#[test]
fn inverse_compares_and_empty_arms_take_no_instruction() {
    let body = "
        %less = flt %x, %y
        %not = not %less
        if %not
            store[buffer0] true, 0, 1
        endif
        %r = merge %x, %y
        store[buffer0] true, 1, %r";
    let counts = [("OpLogicalNot", 0), ("OpLabel", 3), ("NonWritable", 1), ("Aliased", 2)];
    assert_counts(&text_for(&minimal(), body), &counts);
}

#[test]
fn a_condition_that_a_loop_does_not_compute_is_copied_inside_it() {
    let from_before = "%again = param true, %less";
    let trading_places = "%again = param true, %other\n%other = param %less, %again";
    for (params, copies) in [(from_before, 1), (trading_places, 2)] {
        let body = format!(
            "%less = ult %x, %y
            loop true
                {params}
                store[buffer0] true, 0, 1
            repeat %again"
        );
        assert_counts(&text_for(&minimal(), &body), &[("OpCopyObject", copies)]);
    }
}

#[test]
fn a_field_at_each_lanes_own_offset_is_shifted_down_first() {
    let body = "
        %lane = lane_id
        %field = ufield %x, %lane, 1
        store[buffer0] true, 0, %field";
    assert_counts(&text_for(&minimal(), body), &[("OpBitFieldUExtract", 0)]);
}

#[test]
fn a_compare_that_only_nan_fails_asks_for_nan() {
    for (compare, only_nan_fails) in [
        ("fle 0, %size", true),
        ("flt 0xbf800000, %size", true),
        ("fle %negative, 0", true),
        ("flt 0, %size", false),
        ("fle 0x3f800000, %size", false),
        ("fle %size, 0", false),
    ] {
        let body = format!(
            "%size = fabs %x
            %negative = fneg %size
            %holds = {compare}
            %r = select %holds, %y, 7
            store[buffer0] true, 0, %r"
        );
        assert_counts(&text_for(&minimal(), &body), &[("OpIsNan", only_nan_fails.into())]);
    }
}

#[test]
fn a_mask_stands_between_a_conversion_to_f16_and_its_inverse() {
    let body = "
        %half = pack_half %x
        %pair = insert_field %half, %y, 16, 16
        %single = unpack_half %pair
        store[buffer0] true, 0, %single";
    assert_counts(&text_for(&Target::default(), body), &[("OpBitwiseAnd", 1)]);
}

#[test]
fn only_counts_that_may_be_too_large_are_masked() {
    let body = "
        %count = ushr %y, 27
        %a = shl %x, %count
        %b = ushr %a, %y
        store[buffer0] true, 0, %b";
    assert_counts(&text_for(&minimal(), body), &[("OpBitwiseAnd", 1)]);
}

#[test]
fn doubles_need_no_64_bit_integers() {
    let body = "
        %d = join %x, %y
        %flipped = xor %d, 0x8000000000000000u64
        %c = ult %x, %i
        %chosen = select %c, %flipped, %d
        %sum = fadd %chosen, 1.5f64
        %high = high %sum
        store[buffer0] true, %high, %sum";
    let module = compile(&parse(&format!("{LOADS}{body}")), &Target { float64: true, ..minimal() });
    assert_eq!(module.unwrap().features().iter().collect::<Vec<_>>(), [Feature::Float64]);
}

#[test]
fn accesses_with_one_predicate_share_a_selection() {
    let body = "
        %c = ult %x, %y
        %v = load.vec4[buffer0] %c, %x
        %a = extract[1] %v
        %j = imul %x, %y
        %k = load.b32[pushconstants] true, 1
        %l = iadd %j, %k
        %b = load.b32[buffer1] %c, %l
        %sum = iadd %a, %b
        store[buffer0] true, 0, %sum";
    let counts = [("OpSelectionMerge", 1), ("OpPhi", 2), ("OpAccessChain", 6)];
    assert_counts(&text_for(&minimal(), body), &counts);
}

#[test]
fn denormal_modes_are_asked_for_or_noted() {
    let body = "%r = fadd %x, %y\nstore[buffer0] true, 0, %r";
    let mut target = Target { float_controls2: false, ..Target::default() };
    let notes = |target: &Target, setup: &str| {
        let module = compile(&parse(&format!("{setup}{LOADS}{body}")), target).unwrap();
        module.notes().iter().map(|note| note.kind).collect::<Vec<_>>()
    };
    assert_eq!(notes(&minimal(), ""), [NoteKind::HostDenormals, NoteKind::HostFloatRules]);
    target.float32_controls.flush_denormals = true;
    assert_eq!(notes(&target, ""), []);
    assert_eq!(notes(&target, "setup keep_f32"), [NoteKind::HostDenormals]);
    assert_counts(
        &text_for(&target, body),
        &[("DenormFlushToZero", 2), ("SignedZeroInfNanPreserve", 2)],
    );
    target.float32_controls.keep_denormals = true;
    assert_eq!(notes(&target, "setup keep_f32"), []);
}

#[test]
fn a_missing_feature_is_named() {
    let wide = "%w = join %x, %y\n";
    let target = Target { device_addresses: false, ..minimal() };
    for (body, name) in [
        ("%r = imul %w, %w @0x40", "shaderInt64"),
        ("%r = sqrt %w @0x40", "shaderFloat64"),
        ("%r = load.b32[device] true, %w @0x40", "bufferDeviceAddress"),
        ("%r = atomic.b64[buffer0 add] true, 0, %w @0x40", "shaderBufferInt64Atomics"),
        ("%r = shuffle %x, %y @0x40", "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"),
    ] {
        let func = parse(&format!("{LOADS}{wide}{body}\nstore[buffer0] true, 0, %r"));
        let error = compile(&func, &target).unwrap_err();
        assert_eq!((error.kind(), error.offset()), (ErrorKind::MissingFeature, Some(0x40)));
        assert_eq!(error.reason(), format!("the target lacks {name}"));
        let module = compile(&func, &Target::default()).unwrap();
        assert!(module.features().iter().any(|feature| feature.name() == name));
    }
}

#[test]
fn limits_are_kept() {
    let nested = |depth: u32| {
        let open: String = (0..depth).map(|n| format!("%c{n} = ieq %x, {n}\nif %c{n}\n")).collect();
        format!("{LOADS}{open}store[buffer0] true, 0, 1\n{}", "endif\n".repeat(depth as usize))
    };
    compile(&parse(&nested(100)), &minimal()).unwrap();
    for text in [
        &nested(1024),
        "setup group_size 16 16 1",
        "setup group_size 1 1 128",
        "setup shared_words 4097\nstore[shared] true, 0, 1",
    ] {
        assert_eq!(compile(&parse(text), &minimal()).unwrap_err().kind(), ErrorKind::Limit);
    }
}
