use crate::ir::{Function, Level, verify};

#[test]
fn printed_text_parses_to_the_same_function() {
    let text = "\
setup group_size 8 4 1, lanes 32, shared_words 16, private_words 2, keep_f64, buffers_overlap
%0 = thread_id[0]
%1 = ult %0, 5  @0x8
if %1
    %2 = load.vec2[buffer3 coherent] true, %0  @0x10
    %3 = extract[1] %2
else
    barrier
endif
%4 = merge %3, undef.b32
loop true
    %5 = param uniform 0u64, %7
    %6 = param[1] %1, %9
    %7 = iadd %5, 0x100000000u64
    %8 = atomic.b32[device compareswap] %6, %7, %4, 0xff
    %9 = ieq %0, %8
repeat %9
%10 = exit %8
%11 = vector.vec3 %10, %4, 1
store[shared] %1, %0, %11
";
    let func: Function = text.parse().unwrap();
    verify(&func, Level::Host).unwrap();
    assert_eq!(format!("{func:#}"), text);
    assert_eq!(format!("{:#}", func.to_string().parse::<Function>().unwrap()), text);
}

#[test]
fn a_stage_prints_its_modes_and_declarations() {
    let text = "\
setup group_size 1 1 1, lanes 0, shared_words 0, private_words 0
stage geometry, input lines_with_adjacency, output points, max_vertices 4, invocations 2
declare input location 1, component 2, sint 2, semantic TEXCOORD 3
declare output clip_distance, float 3
declare output location 0, float 4, stream 1, invariant, capture 2 4 32
%0 = input[0.1] 3
output[1.2] true, 0, %0
emit_vertex[1] true
";
    let func: Function = text.parse().unwrap();
    verify(&func, Level::Host).unwrap();
    assert_eq!(format!("{func:#}"), text);
}

#[test]
fn the_operations_of_a_stage_need_it_and_their_declarations() {
    for (text, reason) in [
        ("stage vertex\ndemote true", "`demote` has no place here in a vertex shader"),
        ("stage pixel\nbegin_interlock", "`begin_interlock` has no place here in a pixel shader"),
        (
            "stage pixel\ndeclare output depth\noutput[0.1] true, 0, 0",
            "`output` names 0.1, which is not declared",
        ),
        (
            "stage pixel\ndeclare input layer\n%a = at_centroid[0.0]",
            "`at_centroid` cannot interpolate layer",
        ),
        (
            "stage mesh\ndeclare output primitive_indices\noutput[0.0] true, 0, 0",
            "`output` writes only a part of a primitive's indices",
        ),
    ] {
        assert_eq!(verify(&text.parse().unwrap(), Level::Host).unwrap_err().reason, reason);
    }
}

#[test]
fn snippets_may_be_short() {
    let func: Function = "
        %lane = lane_id
        %last = ieq %lane, -1 ; never
        if %last
            %sum = fadd 1.5, 0.5
            store[private] true, 0, %sum
        endif"
        .parse()
        .unwrap();
    insta::assert_snapshot!(format!("{func:#}"), @r"
    setup group_size 1 1 1, lanes 0, shared_words 0, private_words 0
    %0 = lane_id
    %1 = ieq %0, 0xffffffff
    if %1
        store[private] true, 0, 0x40000000
    else
    endif
    ");
}

#[test]
fn errors_name_the_line() {
    for (text, message) in [
        ("\n%a = frob 1", "line 2: `frob` is not an opcode"),
        ("%a = not %b", "line 1: %b is not defined"),
        ("%a = iadd 1, 2u64", "line 1: `iadd` cannot take b64 as operand 2"),
        ("%a = select true", "line 1: `select` cannot take 1 operands"),
        ("%a = lane_id\n%a = lane_id", "line 2: `lane_id` defines %a again"),
        ("if true\n%a = lane_id\nendif\n%b = not %a", "line 4: %a is outside its region"),
        ("if true\nendif\nbarrier\n%a = merge 1, 2", "line 4: `merge` is out of place"),
        (
            "loop true\n%a = param 0, true\nrepeat false",
            "line 2: `param` cannot take bool as operand 2",
        ),
        ("loop true\nendif", "line 2: `endif` is out of place"),
        ("loop true", "line 1: `loop` is never closed"),
        ("%a = load.b32[disk] true, 0", "line 1: `disk` is not a memory"),
    ] {
        assert_eq!(text.parse::<Function>().unwrap_err().to_string(), message);
    }
}
