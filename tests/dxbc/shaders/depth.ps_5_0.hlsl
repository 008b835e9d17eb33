// A depth that rises to the right, and no samples in the first pixel.
float4 main(float4 position : SV_Position, out float depth : SV_Depth, out uint mask : SV_Coverage) : SV_Target {
    depth = position.x / 4;
    mask = position.x > 1;
    return 1;
}
