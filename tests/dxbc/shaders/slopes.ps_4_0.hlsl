// Shader Model 4 has only one kind of derivative.
float4 main(float2 place : PLACE) : SV_Target {
    return float4(ddx(place), ddy(place));
}
