//! A program's state as the fields of a request. Each struct is taken apart whole, so that a new
//! field cannot be forgotten here.

use super::json::{Json, object};
use crate::{
    Assembly, ColorTarget, ComputeState, DomainState, DrawWords, GeometryState, HullState,
    Neighbour, NggState, Options, PipelineState, PixelPipeline, PixelState, Place, Program,
    ResolutionScale, StageState, StreamOut, TessellationPipeline, VertexPipeline, VertexState,
};

/// What all stages have.
pub fn program(program: &Program, user_data: &[u32]) -> Json {
    let Program {
        isa,
        code,
        address,
        back: _,
        copy: _,
        fetch_shader: _,
        ref state,
        wave_size,
        user_data_base,
        user_data_count,
        float_mode,
        dx10_clamp,
        ieee_mode,
        scratch_bytes,
        stream_out,
    } = *program;
    let StreamOut { strides, copy_user_sgprs } = stream_out;
    object! {
        "isa": isa.to_string(),
        "stage": state.stage().to_string(),
        "wave_size": wave_size.lanes(),
        "code": Json::words(code),
        "code_address": address,
        "user_data": Json::words(user_data),
        "user_data_count": user_data_count,
        "user_data_base": user_data_base,
        "float_mode": Json::hex(float_mode.into()),
        "dx10_clamp": dx10_clamp,
        "ieee_mode": ieee_mode,
        "scratch_bytes": scratch_bytes,
        "stream_out": (stream_out != StreamOut::default())
            .then(|| object! { "strides": strides, "copy_user_sgprs": copy_user_sgprs }),
    }
}

/// The stage's own registers, and the state around it.
pub fn state(program: &Program, options: &Options) -> Json {
    let PipelineState { primitive, assembly, ref previous, .. } = options.pipeline;
    let Assembly { primitive: given, joining, index_bytes } = assembly;
    let is_compute = matches!(program.state, StageState::Compute(_));
    let mut fields = stage(&program.state, &options.pipeline);
    fields.extend(object! {
        "scale": (options.scale != ResolutionScale::default()).then(|| scale(options.scale)),
        "pipeline": (!is_compute).then(|| object! {
            "primitive": Json::name(primitive),
            "assembly": object! {
                "primitive": Json::name(given),
                "joining": Json::name(joining),
                "index_bytes": index_bytes,
            },
            "previous": previous.as_ref().map(neighbour),
        }),
    });
    fields
}

fn stage(state: &StageState, pipeline: &PipelineState) -> Json {
    let merged =
        |draw_words| vertex(&VertexState { draw_words, ..<_>::default() }, &pipeline.vertex);
    let tessellation = |mut fields: Json| {
        let TessellationPipeline { tf_param, min_level, max_level, control_word } =
            pipeline.tessellation;
        fields.extend(object! {
            "tf_param": Json::hex(tf_param),
            "min_level": Json::hex(min_level),
            "max_level": Json::hex(max_level),
            "control_word": control_word,
        });
        fields
    };
    match *state {
        StageState::Compute(ref state) => object! { "compute": compute(state) },
        StageState::Pixel(ref state) => object! { "pixel": pixel(state, &pipeline.pixel) },
        StageState::Vertex(ref state)
        | StageState::Local(ref state)
        | StageState::Export(ref state) => object! { "vertex": vertex(state, &pipeline.vertex) },
        StageState::Hull(HullState { input_points, output_points, off_chip, draw_words }) => {
            object! {
                "vertex": merged(draw_words),
                "tessellation": tessellation(object! {
                    "input_points": input_points,
                    "output_points": output_points,
                    "off_chip": off_chip,
                }),
            }
        }
        StageState::Domain(DomainState { ref ngg, off_chip, feeds_geometry }) => object! {
            "vertex": merged(DrawWords::default()),
            "tessellation":
                tessellation(object! { "off_chip": off_chip, "feeds_geometry": feeds_geometry }),
            "mesh": ngg.as_ref().map(mesh),
            "geometry": ngg.as_ref().and_then(|ngg| ngg.geometry.as_ref()).map(geometry),
        },
        StageState::Geometry(ref state) => {
            object! { "vertex": merged(DrawWords::default()), "geometry": geometry(state) }
        }
        StageState::Mesh(ref state) => object! {
            "vertex": merged(state.draw_words),
            "mesh": mesh(state),
            "geometry": state.geometry.as_ref().map(geometry),
        },
    }
}

fn compute(state: &ComputeState) -> Json {
    let ComputeState { threads, group_id, tg_size, thread_id_dims, lds_bytes } = *state;
    object! {
        "threads": threads,
        "group_id": group_id,
        "tg_size": tg_size,
        "thread_id_dims": thread_id_dims,
        "lds_bytes": lds_bytes,
    }
}

fn vertex(state: &VertexState, pipeline: &VertexPipeline) -> Json {
    let VertexState { vgpr_comp_cnt, ngg, draw_words } = *state;
    let DrawWords { base_vertex, base_instance, draw_index } = draw_words;
    let VertexPipeline {
        step_rates,
        host_inputs,
        list,
        out_cntl,
        point_size,
        depth_from_minus_one,
    } = *pipeline;
    object! {
        "vgpr_comp_cnt": vgpr_comp_cnt,
        "ngg": ngg,
        "base_vertex": base_vertex,
        "base_instance": base_instance,
        "draw_index": draw_index,
        "step_rates": step_rates,
        "host_inputs": host_inputs,
        "list": list.map(Json::name),
        "out_cntl": Json::hex(out_cntl),
        "point_size": Json::hex(point_size),
        "depth_from_minus_one": depth_from_minus_one,
    }
}

fn pixel(state: &PixelState, pipeline: &PixelPipeline) -> Json {
    let PixelState { input_ena, input_addr, lds_bytes } = *state;
    let PixelPipeline {
        input_cntl,
        baryc_cntl,
        col_format,
        z_format,
        db_shader_control,
        targets,
        dual_source,
        per_sample,
    } = *pipeline;
    let target = |ColorTarget { location, order, class, packing }| {
        object! {
            "location": location,
            "order": order,
            "class": class.map(Json::name),
            "packing": Json::name(packing),
        }
    };
    let unusual = (0..8).rfind(|&at| targets[at] != ColorTarget::new(at as u8));
    object! {
        "input_ena": Json::hex(input_ena),
        "input_addr": Json::hex(input_addr),
        "lds_bytes": lds_bytes,
        "input_cntl": Json::words(&input_cntl),
        "baryc_cntl": Json::hex(baryc_cntl),
        "col_format": Json::hex(col_format),
        "z_format": z_format,
        "db_shader_control": Json::hex(db_shader_control),
        "targets": unusual.map(|last| Json::list(targets.into_iter().take(last + 1).map(target))),
        "dual_source": dual_source,
        "per_sample": per_sample,
    }
}

fn geometry(state: &GeometryState) -> Json {
    let GeometryState { output, max_vertices, instances } = *state;
    object! { "output": Json::name(output), "max_vertices": max_vertices, "instances": instances }
}

fn mesh(state: &NggState) -> Json {
    let NggState { group_vertices, group_primitives, item_size, lds_bytes, .. } = *state;
    object! {
        "group_vertices": group_vertices,
        "group_primitives": group_primitives,
        "item_size": item_size,
        "lds_bytes": lds_bytes,
    }
}

fn scale(ResolutionScale { factor, targets, images }: ResolutionScale) -> Json {
    let places = (0..u128::BITS).filter(|place| images >> place & 1 != 0);
    object! { "factor": factor, "targets": targets, "images": Json::list(places) }
}

/// An AMD program asks only where the stage before it writes, and whether that streams out.
fn neighbour(Neighbour { stage, varyings }: &Neighbour) -> Json {
    let (mut locations, mut built_ins) = (Vec::new(), Vec::new());
    for varying in varyings {
        match varying.place {
            Place::Location(location) => locations.push(location),
            Place::BuiltIn(built_in) => built_ins.push(format!("{built_in:?}")),
        }
    }
    object! {
        "stage": stage.to_string(),
        "locations": Json::list(locations),
        "built_ins": Json::list(built_ins),
        "streams_out": varyings.iter().any(|varying| varying.capture.is_some()),
    }
}
