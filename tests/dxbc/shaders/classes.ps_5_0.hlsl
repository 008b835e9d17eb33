// Interfaces, one of them an array with a run-time index, and classes with all kinds of member.
interface Shade { float4 shade(float2 uv); };
class Black : Shade { float4 shade(float2 uv) { return 0; } };
class Flat : Shade { float4 colour; float4 shade(float2 uv) { return colour; } };
class Textured : Shade {
    float4 tint;
    Texture2D image;
    SamplerState filter;
    float4 shade(float2 uv) { return tint * image.SampleLevel(filter, uv, 0); }
};

struct Light { int2 kind; row_major float3x2 frames[2]; };
cbuffer Instances : register(b1) { Flat flats[2]; uint which = 7; Light lights[2]; };
Textured wood;
Shade base;
Shade layers[2];

void main(out float4 first : SV_Target0, out float4 second : SV_Target1) {
    first = base.shade(0.5);
    second = layers[which].shade(0.5);
}
