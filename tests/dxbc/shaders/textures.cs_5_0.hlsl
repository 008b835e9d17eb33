// Comparisons, run-time offsets, tiled-resource status, and the rarer kinds of texture.
Texture2D<float> depth : register(t0);
Texture2DMS<float> samples : register(t1);
Buffer<int> typed : register(t2);
ByteAddressBuffer raw : register(t3);
StructuredBuffer<uint> structured : register(t4);
TextureCube<float> cube : register(t5);
Texture3D<float> volume : register(t6);
Texture1DArray<float> rows : register(t7);
Texture2D<float> plain : register(t8);
SamplerComparisonState less : register(s0);
SamplerState nearest : register(s1);
RWStructuredBuffer<float4> result : register(u0);
RWTexture2D<int> least : register(u1);
RWBuffer<uint> total : register(u2);
cbuffer Arguments : register(b0) { int2 offset; uint second; };

[numthreads(1, 1, 1)]
void main() {
    const float2 corner = 0.25;
    uint status[10];
    result[0] = depth.GatherCmp(less, corner, 0.15);
    result[1] = plain.GatherRed(nearest, corner, offset);
    result[2] = depth.GatherCmpRed(less, corner, 0.55, offset);
    result[3] = plain.GatherRed(nearest, corner, int2(0, 1), status[0]);
    result[4] = depth.GatherCmpRed(less, corner, 0.45, int2(0, 0), status[1]);
    result[5] = plain.GatherRed(nearest, corner, offset.yx, status[2]);
    result[6] = depth.GatherCmpRed(less, corner, 0.25, offset, status[3]);
    result[7] = float4(
        depth.SampleCmpLevelZero(less, float2(0.375, 0.125), 0.05),
        depth.SampleCmpLevelZero(less, float2(0.375, 0.125), 0.15, int2(0, 0), status[4]),
        plain.SampleLevel(nearest, float2(0.375, 0.375), 0, int2(1, 0), status[5]),
        plain.Load(int3(3, 0, 0), int2(0, 0), status[6]));

    uint width, height, count, buffers[4];
    samples.GetDimensions(width, height, count);
    result[8] = float4(samples.Load(0, second), samples.Load(0, 3, 0, status[7]), count, 0);
    result[9] = float4(samples.GetSamplePosition(second), samples.GetSamplePosition(second + 3));
    result[10] = float4(
        typed.Load(1, buffers[0]),
        raw.Load(4, buffers[1]),
        structured.Load(1, buffers[2]),
        total.Load(0, buffers[3]));
    result[11] = float4(
        cube.SampleLevel(nearest, float3(0, -1, 0), 0),
        volume.Load(int4(0, 0, second, 0)),
        rows.SampleLevel(nearest, float2(0.75, 1), 0),
        rows.Load(int3(0, 2, 0)));

    uint mapped = 0;
    [unroll] for (uint i = 0; i < 8; i++) mapped += CheckAccessFullyMapped(status[i]);
    [unroll] for (uint j = 0; j < 4; j++) mapped += CheckAccessFullyMapped(buffers[j]);
    int old;
    InterlockedMin(least[uint2(1, 0)], -7, old);
    InterlockedAdd(total[1], 5);
    InterlockedAdd(total[second + 1], 5);
    result[12] = float4(mapped, old, 0, 0);
}
