// The pixel covers one texel of level 0, and each clamp moves it to a coarser level.
Texture2D<float> levels : register(t0);
Texture2D<float> depth : register(t1);
SamplerState nearest : register(s0);
SamplerComparisonState less : register(s1);

void main(float4 position : SV_Position, out float4 sampled : SV_Target0, out float4 compared : SV_Target1) {
    float2 uv = position.xy / 4;
    uint a, b, c, d;
    sampled = float4(
        levels.Sample(nearest, uv, int2(0, 0), 1, a),
        levels.SampleBias(nearest, uv, 2, int2(0, 0), 1, b),
        levels.SampleGrad(nearest, uv, float2(0.25, 0), float2(0, 0.25), int2(0, 0), 1, c),
        levels.Sample(nearest, uv));
    compared.x = depth.SampleCmp(less, uv, 0.375);
    compared.y = depth.SampleCmp(less, uv, 0.375, int2(0, 0), 1, d);
    compared.z = CheckAccessFullyMapped(a) && CheckAccessFullyMapped(b);
    compared.w = CheckAccessFullyMapped(c) && CheckAccessFullyMapped(d);
}
