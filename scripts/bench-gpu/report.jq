# Turns the lines of `wavelift bench-gpu` into tables. It fails if outputs differ.

# The share of an output that may be past its tolerance: pixels on an edge, such as that of a discard, can fall
# to either side.
def allowed: 0.001;

def short: . * 100 | round / 100;
def mean: if length > 0 then map(log) | add / length | exp | short else "-" end;
def line: map(tostring) | "| " + join(" | ") + " |";
def table($head; rows): "", ($head, ($head | map("---")), rows | line);
def differing: [.outputs[] | .differing / .words] | max;
def variants: "rdna2", "rdna2.w32", "gcn2";

group_by(.shader) as $shaders
| [$shaders[] | map(select(.variant == "original"))] as $originals
| [
    $shaders[]
    | map(select(.variant == "original")) as $own
    | .[] | select(.variant != "original")
    | .original_ns = ($own | map(.run_ns) | min)
    | .ratio = .run_ns / .original_ns
    | .pipeline_ratio = .pipeline_ns / $own[0].pipeline_ns
] as $ours
| def means($name; keep; value):
    [$name, (("exact", "fast") as $mode | [$ours[] | select(.mode == $mode and keep) | value] | mean)];
def wave32: . as $it | $ours[] | select([.shader, .variant, .mode] == [$it.shader, "rdna2.w32", $it.mode]);

"\(.[0].device): \($shaders | length) shaders. Ratios are ours over the original's.",
table(["shader", "original, µs", (variants | "`\(.)`, exact / fast"), "pipeline", "words that differ, %"];
    $ours | group_by(.shader)[] | . as $rows | [
        .[0].shader,
        (.[0].original_ns / 1000 | short),
        (variants as $variant | [$rows[] | select(.variant == $variant) | .ratio | short | tostring] | join(" / ")),
        (.[0].pipeline_ratio | short),
        (map(differing) | max * 1e6 | ceil / 1e4)
    ]),
table(["geometric mean", "exact", "fast"];
    means("GPU time"; true; .ratio),
    (variants as $variant | means("of `\($variant)`"; .variant == $variant; .ratio)),
    means("of pixel shaders"; .shader | endswith(".ps"); .ratio),
    means("of compute shaders"; .shader | endswith(".cs"); .ratio),
    means("packed wave64 over wave32"; .variant == "rdna2" and .strategy == "Packed"; .run_ns / wave32.run_ns),
    means("the driver's time for a pipeline of `rdna2`"; .variant == "rdna2"; .pipeline_ratio)),
"",
"The original's two measurements differ by a factor of at most \($originals | map(map(.run_ns) | max / min) | max | short).",
"Its second pipeline takes \($originals | map(.[1].pipeline_ns / .[0].pipeline_ns) | mean) of the time of its first.",
(map(select(differing > allowed) | "\(.shader) \(.variant) \(.mode)") | select(length > 0)
    | error("outputs differ: " + join(", ")))
