// For scripts/browser.sh. tests/naga.rs makes the files, and judges what this says.
const file = name => Object.entries(files).find(([path]) => path.endsWith(name))[1];
const shader = name => ({ module: device.createShaderModule({ code: file(name) }) });
const { STORAGE, UNIFORM, VERTEX, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

function buffer(contents, usage) {
    const made = device.createBuffer({ size: contents.byteLength, usage: usage | COPY_DST });
    device.queue.writeBuffer(made, 0, contents);
    return made;
}

function group(pipeline, buffers) {
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
}

async function finish(encoder, size, copy) {
    const results = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    copy(results);
    device.queue.submit([encoder.finish()]);
    await results.mapAsync(GPUMapMode.READ);
    return results.getMappedRange();
}

// Each dispatch has its shader, its workgroups, the words of each binding, and which one to print.
for (const { name, groups, bindings, written } of JSON.parse(file('dispatches.json'))) {
    const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: shader(name) });
    const buffers = bindings.map(words => buffer(new Uint32Array(words), STORAGE | COPY_SRC));
    const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group(pipeline, buffers));
    pass.dispatchWorkgroups(groups);
    pass.end();
    const { size } = buffers[written];
    say(new Uint32Array(await finish(encoder, size, to => encoder.copyBufferToBuffer(buffers[written], to, size))));
}

// cover.vs and colour.ps, on four pixels. The draw's first instance is 1, and Direct3D calls that 0.
if (Object.keys(files).some(path => path.endsWith('vertex.wgsl'))) {
    const format = 'rgba32float', colours = [0, 1, 2];
    const attributes = colours.map(at => ({ shaderLocation: at, offset: 12 * at, format: 'float32x3' }));
    const pipeline = await device.createRenderPipelineAsync({
        layout: 'auto',
        vertex: { ...shader('vertex.wgsl'), buffers: [{ arrayStride: 0, attributes }] },
        fragment: { ...shader('pixel.wgsl'), targets: [{ format }] },
    });
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const texture = device.createTexture({ size: [4, 1], format, usage });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
        colorAttachments: [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store', clearValue: [9, 9, 9, 9] }],
    });
    pass.setPipeline(pipeline);
    const placement = new Float32Array([0.5, 1, 0.5, 0]), parameters = new Uint32Array([0, 1, 0, 0]);
    pass.setBindGroup(0, group(pipeline, [buffer(placement, UNIFORM), buffer(parameters, UNIFORM)]));
    pass.setVertexBuffer(0, buffer(new Float32Array([1, 2, 3, 4, 5, 6, 7, 8, 9]), VERTEX));
    pass.draw(3, 1, 0, 1);
    pass.end();
    say(new Float32Array(await finish(encoder, 64, buffer => encoder.copyTextureToBuffer({ texture }, { buffer }, [4, 1]))));
}
