// Two streams whose outputs have the same registers.
struct First { float4 position : SV_Position; float3 value : VALUE; };
struct Second { uint2 pair : PAIR; };

[maxvertexcount(3)]
void main(point float4 start[1] : START, inout PointStream<First> first, inout PointStream<Second> second) {
    First a = { float4(0, 0, 0, 1), start[0].xyz };
    first.Append(a);
    Second b = { uint2(start[0].w, 5) };
    second.Append(b);
    b.pair *= 2;
    second.Append(b);
}
