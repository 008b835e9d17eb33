// Both phases call subroutines, and the compiler puts them all after the last phase.
struct Point { float4 value : VALUE; };
struct Patch { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float sum : SUM; };

Patch constants(uint id : SV_PrimitiveID) {
    Patch patch = { 1, 2, 3, 4, 2, 3, 0 };
    [call] switch (id) {
        case 0: patch.sum = 8; break;
        default: patch.sum = 9; break;
    }
    return patch;
}

[domain("quad")]
[partitioning("fractional_odd")]
[outputtopology("triangle_ccw")]
[outputcontrolpoints(4)]
[patchconstantfunc("constants")]
Point main(InputPatch<Point, 4> given, uint id : SV_OutputControlPointID) {
    Point result;
    [call] switch (id) {
        case 0: result = given[0]; break;
        default: result = given[id]; break;
    }
    return result;
}
