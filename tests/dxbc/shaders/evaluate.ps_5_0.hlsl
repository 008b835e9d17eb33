// An attribute at other places in its pixel, and what the rasteriser says.
void main(
    float2 place : PLACE,
    uint coverage : SV_Coverage,
    uint primitive : SV_PrimitiveID,
    bool front : SV_IsFrontFace,
    out float4 evaluated : SV_Target0,
    out float2 at_centroid : SV_Target1,
    out float2 sample_position : SV_Target2,
    out uint4 facts : SV_Target3)
{
    evaluated = float4(EvaluateAttributeSnapped(place, int2(-4, 2)), EvaluateAttributeAtSample(place, 1));
    at_centroid = EvaluateAttributeCentroid(place);
    sample_position = GetRenderTargetSamplePosition(1);
    facts = uint4(front, primitive, coverage, GetRenderTargetSampleCount());
}
