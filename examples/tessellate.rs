//! Calls Direct3D's hull and domain shaders from a compute pass, on wgpu.
//!
//! WebGPU has no tessellator, so each is a plain WGSL function. This host cuts the patch's square
//! into a grid and prints its vertices; a renderer would draw them from the buffer.

use std::error::Error;

use pollster::block_on;
use wavelift::{Language, Modes, Options, Target, dxbc};
use wgpu::BufferUsages;

const HULL: &[u8] = include_bytes!("../tests/dxbc/shaders/patch.hs_5_0.dxbc");
const DOMAIN: &[u8] = include_bytes!("../tests/dxbc/shaders/patch.ds_5_0.dxbc");

/// The vertices along a side of the grid.
const SIDE: u32 = 3;

const CALLER: &str = "
    @group(0) @binding(0) var<storage, read_write> grid: array<DomainOutput>;

    @compute @workgroup_size(SIDE, SIDE)
    fn main(@builtin(local_invocation_id) place: vec3u, @builtin(local_invocation_index) index: u32) {
        var given: HullInput;
        for (var at = 0u; at < GIVEN; at++) {
            given.vertices[at].locations[0] = vec4f(1, 2, 3, 4) * f32(at + 1);
        }
        let made = hull(given);

        var input: DomainInput;
        for (var at = 0u; at < MADE; at++) {
            input.vertices[at].locations = made.vertices[at].locations;
        }
        input.locations = made.locations;
        input.tess_level_outer = made.tess_level_outer;
        input.tess_level_inner = made.tess_level_inner;
        input.tess_coord = vec3f(place) / f32(SIDE - 1);
        grid[index] = domain(input);
    }";

/// The colour and the position of a vertex, as `DomainOutput` has them: location 0 is not used.
type Vertex = [[f32; 4]; 3];

fn tessellate() -> Result<Vec<Vertex>, Box<dyn Error>> {
    let options = Options::new(Target::named("webgpu").ok_or("no such target")?);
    let modules = dxbc::link(&[HULL, DOMAIN], &options)?;
    let Modes::Hull(state) = modules[0].modes() else { return Err("no hull shader".into()) };
    let (given, made) = (state.input_points, state.output_points);
    let mut wgsl = format!("const SIDE = {SIDE}u; const GIVEN = {given}u; const MADE = {made}u;\n");
    for module in &modules {
        wgsl += &module.text(Language::Wgsl)?;
    }

    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    let source = wgpu::ShaderSource::Wgsl((wgsl + CALLER).into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let size = u64::from(SIDE * SIDE) * size_of::<Vertex>() as u64;
    let [grid, copy] = [
        BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        BufferUsages::MAP_READ | BufferUsages::COPY_DST,
    ]
    .map(|usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: grid.as_entire_binding() }],
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&grid, 0, &copy, 0, size);
    queue.submit([encoder.finish()]);
    copy.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(bytemuck::cast_slice(&copy.get_mapped_range(..)?).to_vec())
}

fn main() -> Result<(), Box<dyn Error>> {
    for [_, colour, position] in tessellate()? {
        println!("position {position:?}, colour {colour:?}");
    }
    Ok(())
}

/// The control points become (2, 4, 6, 8), (5, 9, 13, 17), (8, 14, 20, 26) and (5, 7, 9, 11). Their
/// x are the levels of the edges, of which 8 is cut to the greatest, 7.
#[test]
fn the_grid_has_what_the_hlsl_says() {
    let grid = tessellate().unwrap();
    assert_eq!(grid[0][1..], [[9.0, 8.0, 75.0, 5.0], [-1.0, -1.0, 0.0, 1.0]]);
    assert_eq!(grid[7][1..], [[9.5, 8.0, 75.0, 5.0], [0.0, 1.0, 0.0, 1.0]]);
}
