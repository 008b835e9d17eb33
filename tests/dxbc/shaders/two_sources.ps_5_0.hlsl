// The two sources of a blend, at minimum precision.
void main(min16float4 colour : COLOR, out min16float4 first : SV_Target0, out min16float4 second : SV_Target1) {
    first = colour;
    second = colour * (min16float)0.5;
}
