// Each primitive appends its number to a pixel's digits, in order, through an unbounded range.
// Compile it with /enable_unbounded_descriptor_tables.
RasterizerOrderedTexture2D<uint> digits : register(u0);
Texture2D<uint> numbers[] : register(t2, space1);

void main(float4 position : SV_Position, uint primitive : SV_PrimitiveID) {
    uint2 pixel = position.xy;
    digits[pixel] = digits[pixel] * 10 + numbers[NonUniformResourceIndex(primitive)][uint2(0, 0)];
}
