// The compiler leaves out a control point phase that only copies.
struct Point { float4 value : VALUE; };
struct Patch { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float sum : SUM; };

Patch constants() {
    Patch patch = { 1, 2, 3, 4, 2, 3, 8 };
    return patch;
}

[domain("quad")]
[partitioning("fractional_odd")]
[outputtopology("triangle_ccw")]
[outputcontrolpoints(4)]
[patchconstantfunc("constants")]
Point main(InputPatch<Point, 4> given, uint id : SV_OutputControlPointID) {
    return given[id];
}
