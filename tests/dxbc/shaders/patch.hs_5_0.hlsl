// A control point phase, fork phases, and a join phase. Every second patch is dropped.
struct Point { float4 value : VALUE; };
struct Patch { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float sum : SUM; };

Patch constants(InputPatch<Point, 3> given, OutputPatch<Point, 4> made, uint primitive : SV_PrimitiveID) {
    Patch patch;
    [unroll] for (uint edge = 0; edge < 4; edge++) patch.edges[edge] = primitive == 0 ? made[edge].value.x : 0;
    patch.inside[0] = patch.inside[1] = (patch.edges[0] + patch.edges[1] + patch.edges[2] + patch.edges[3]) / 4;
    patch.sum = given[0].value.y + given[2].value.y + primitive;
    return patch;
}

[domain("quad")]
[partitioning("integer")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(4)]
[patchconstantfunc("constants")]
[maxtessfactor(7.0)]
Point main(InputPatch<Point, 3> given, uint id : SV_OutputControlPointID) {
    Point made = { given[id % 3].value * 2 + id };
    return made;
}
