// Each instance draws the triangle to its own layer, in the colour of one of the vertices.
struct Vertex { float4 position : SV_Position; float4 colour : COLOR; };
struct Layered { float4 position : SV_Position; float4 colour : COLOR; uint layer : SV_RenderTargetArrayIndex; };

[instance(2)]
[maxvertexcount(3)]
void main(
    triangle Vertex corners[3],
    uint instance : SV_GSInstanceID,
    uint primitive : SV_PrimitiveID,
    inout TriangleStream<Layered> strip)
{
    [loop] for (uint corner = 0; corner < 3; corner++) {
        Layered vertex = { corners[corner].position, corners[instance + 1].colour + primitive, instance };
        strip.Append(vertex);
    }
}
