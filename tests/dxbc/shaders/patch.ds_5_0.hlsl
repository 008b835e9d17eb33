// Spreads the patch over the whole target, and colours it with what the hull shader made.
struct Point { float4 value : VALUE; };
struct Patch { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float sum : SUM; };

[domain("quad")]
void main(
    Patch patch,
    OutputPatch<Point, 4> points,
    float2 place : SV_DomainLocation,
    out float4 position : SV_Position,
    out float4 colour : COLOR)
{
    position = float4(place * 2 - 1, 0, 1);
    colour = float4(place.x + points[3].value.z, patch.sum, patch.edges[1] + 10 * patch.edges[2], patch.inside[0]);
}
