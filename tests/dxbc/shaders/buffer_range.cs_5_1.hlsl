// Two things that only some targets have: a range of buffers, and the status of a tiled texture.
RWStructuredBuffer<uint> results[2] : register(u0);
Texture2D<uint> tiled : register(t0);

[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
    uint status;
    uint texel = tiled.Load(int3(0, 0, 0), int2(0, 0), status);
    results[NonUniformResourceIndex(id)][0] = CheckAccessFullyMapped(status) ? texel : 0;
}
