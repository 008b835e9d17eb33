// A triangle over the whole target, which is clipped to the right of `edge`.
cbuffer Placement : register(b0) { float depth; float w; float edge; };

struct Vertex {
    float4 position : SV_Position;
    float2 unused : UNUSED;
    float2 numbers : NUMBERS;
    float3 colour : COLOR;
    float clip : SV_ClipDistance;
};

Vertex main(float3 colours[3] : COLOR, uint vertex : SV_VertexID, uint instance : SV_InstanceID) {
    float2 corner = float2(vertex == 1, vertex == 2) * 4 - 1;
    Vertex result;
    result.position = float4(corner, depth, 1) * w;
    result.unused = 9;
    result.numbers = float2(instance, 7);
    result.colour = colours[instance];
    result.clip = edge - corner.x;
    return result;
}
