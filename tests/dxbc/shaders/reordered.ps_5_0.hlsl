// Its inputs are in another order than `cover` writes them, and one of them is not written.
cbuffer Tint : register(b0) { float tint; };

void main(
    float3 colour : color,
    float missing : MISSING,
    float2 numbers : NUMBERS,
    float4 position : SV_Position,
    out float4 shaded : SV_Target0,
    out float4 rest : SV_Target1)
{
    shaded = float4(colour * tint, missing);
    rest = float4(numbers, position.zw);
}
