// A reduction that leaves out its barriers, as code for wide hardware does.
RWStructuredBuffer<uint> result : register(u0);
groupshared uint sums[64];

[numthreads(64, 1, 1)]
void main(uint thread : SV_GroupIndex) {
    sums[thread] = thread + 1;
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint step = 32; step > 0; step /= 2) {
        if (thread < step) sums[thread] += sums[thread + step];
    }
    if (thread == 0) result[0] = sums[0];
}
