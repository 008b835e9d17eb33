// Two lines with a gap between them. Without the cut there would be a third.
struct Vertex { float4 position : SV_Position; uint primitive : SV_PrimitiveID; };

[maxvertexcount(4)]
void main(point float4 start[1] : START, inout LineStream<Vertex> strip) {
    [unroll] for (uint end = 0; end < 4; end++) {
        Vertex vertex = { start[0] + float4(end, 0, 0, 0), 0 };
        strip.Append(vertex);
        if (end == 1) strip.RestartStrip();
    }
}
