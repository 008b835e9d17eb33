#!/usr/bin/env bash
# Times the release build on ../shared/corpus, and prints the figures of docs/performance.md. Folders of
# DXBC containers may be given too. WAVELIFT_SHARED names another place for ../shared.
set -euo pipefail
shopt -s failglob globstar
cd "$(dirname "$0")/.."
. scripts/apt.sh

apt_install jq libvkd3d-shader1 python3 time
shared=${WAVELIFT_SHARED:-../shared}
corpus=$shared/corpus
cargo build --release --locked --features cache
wavelift=${CARGO_TARGET_DIR:-target}/release/wavelift
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# vkd3d-shader's nanoseconds per instruction, on the given files or on its usual ones.
yardstick() { python3 "$shared/tools/yardstick.py" "$@" | cut -d' ' -f1; }

# figure FILTER ARGUMENT...: what a jq filter makes of `wavelift bench`.
figure() {
    "$wavelift" bench --json "${@:2}" 2>/dev/null | jq -r '
        def total(field): map(field) | add;
        def median(field): map(field // empty) | sort | .[length / 2 | floor];
        def short: . * 100 | round / 100;'"$1"
}

# row NAME UNIT FILE...
row() {
    printf '%s: ' "$1"
    figure "$2"' as $unit
        | total(.instructions) as $count
        | (total(.compile_ns) / $count) as $time
        | median(.resolve_ns) as $resolve
        | "\($time | round) ns (\($time / $unit | short) of vkd3d-shader) and "
          + "\(total(.spirv_words) / $count | short) words per instruction"
          + if $resolve then "; resolve \($resolve) ns (\($resolve / $unit | short))" else "" end' "${@:3}"
}

unit=$(yardstick)
echo "vkd3d-shader: $unit ns per instruction"
row aco "$unit" "$corpus"/aco/*/*.json
for size in 1k 10k 100k; do
    row "scale-$size" "$unit" "$corpus/scale/scale-$size".*.json
done
for folder; do
    row "$folder" "$(yardstick "$folder")" "$folder"/**/*.dxbc
done

figure 'map(select(.instructions == 10)) | "\(length) shaders of ten instructions: \(median(.compile_ns)) ns"' \
    "$corpus"/kyty/*.json
figure '"the median shader of aco: \(median(.compile_ns)) ns, a new variant \(median(.variant_ns)) ns, "
    + "a cache hit \(median(.cached_ns)) ns"' --cache "$scratch/cache" "$corpus"/aco/*/*.json
for jobs in 1 "$(nproc)"; do
    figure "\"with $jobs at once: \(total(.compile_ns) / total(.instructions) | round) ns per instruction\"" \
        --jobs "$jobs" "$corpus"/aco/*/*.json
done
for request in "$corpus"/scale/scale-100k.*.json; do
    command time -f "${request##*/}: a peak of %M KB" "$wavelift" compile "$request" -o "$scratch/large.spv" 2>&1 |
        tail -n 1
done
WAVELIFT=$wavelift scripts/round-trip.sh
