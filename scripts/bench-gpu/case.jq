# Makes a case for `wavelift bench-gpu` of a shader's requests, which are the inputs, and of spirv-cross's
# $reflection of its GLSL. The requests have the descriptors and the user data where RADV puts them.
#
# $sizes has, for a shader:
#   dispatch  the number of workgroups
#   grow      by "SET.BINDING", how a buffer or an image grows
#   replace   words at the end of the user data or of a region that state a size, and their new values
#   pushed    which words of the push constants the user data has, if not all

def hex: explode | reduce .[] as $digit (0; 16 * . + $digit - if $digit > 57 then 87 else 48 end);
def words: [splits(" ") | split("*") | (.[0] | hex) as $word | range(.[1] // 1 | tonumber) | $word];

# Each binding, with the offsets in its set of its descriptors.
def resources:
    def each($list; $kind; $texels; $bytes): .[$list][]? | {
        set, number: .binding, count: (.array[0] // 1), shadow: (.type | endswith("Shadow"))
    } + if .type | endswith("Buffer") then {kind: $texels, bytes: 16} else {$kind, $bytes} end;
    [
        each("ubos"; "uniform_buffer"; null; 16),
        each("ssbos"; "storage_buffer"; null; 16),
        each("separate_samplers"; "sampler"; null; 16),
        each("separate_images"; "sampled_image"; "uniform_texel_buffer"; 64),
        each("textures"; "combined_image_sampler"; "uniform_texel_buffer"; 96),
        each("images"; "storage_image"; "storage_texel_buffer"; 32)
    ]
    | group_by(.set)[]
    | foreach sort_by(.number)[] as $it ({next: 0};
        ([$it.bytes, 32] | min) as $alignment
        | ((.next / $alignment | ceil) * $alignment) as $first
        | {$first, next: ($first + $it.count * $it.bytes)};
        $it + {offsets: [range(.first; .next; $it.bytes)]});

def enlarged($size):
    def replaced: if $size.replace then sub($size.replace[0] + "$"; $size.replace[1]) else . end;
    if .draw then .draw.size = [1920, 1080] else .dispatch = $size.dispatch end
    | .user_data |= replaced
    | .memory[].words |= replaced;

# The user data has the low half of each set's address from its third word on.
def variant($resources; $size):
    (.user_data | words[2:]) as $sets
    | (if .isa == "rdna2" then 2 * pow(2; 32) else 0 end) as $high
    | ($resources | map(
        [$high + $sets[.set] + .offsets[]] as $at
        | . + if .kind == "sampler" then {descriptors: [], samplers: $at}
            elif .kind == "combined_image_sampler" then {descriptors: $at, samplers: ($at | map(. + 80))}
            else {descriptors: $at} end)) as $placed
    | {
        name: (if .wave_size == 32 then "\(.isa).w32" else .isa end),
        request: enlarged($size),
        resources: $placed,
        growth: [$placed[] | [.descriptors[0], $size.grow["\(.set).\(.number)"]] | select(.[1])]
    };

($sizes[0][$name] // {}) as $size
| [$reflection | resources] as $resources
| [inputs | variant($resources; $size)] as $variants
| (if $reflection.push_constants then $variants[0].request.user_data | words[3 + $resources[-1].set:] else [] end)
    as $pushed
| {
    push_constants: (reduce ($pushed | keys[]) as $at ([]; .[$size.pushed[$at] // $at] = $pushed[$at]) | map(. // 0)),
    $variants
}
