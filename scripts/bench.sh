#!/usr/bin/env bash
# Times the release build on ../shared/corpus, and prints the figures of docs/performance.md. Folders of
# DXBC containers may be given too. WAVELIFT_SHARED names another place for ../shared.
set -euo pipefail
shopt -s failglob globstar
cd "$(dirname "$0")/.."
. scripts/apt.sh

apt_install jq libvkd3d-shader1 python3
shared=${WAVELIFT_SHARED:-../shared}
corpus=$shared/corpus
cargo build --release --locked
wavelift=${CARGO_TARGET_DIR:-target}/release/wavelift

# vkd3d-shader's nanoseconds per instruction, on the given files or on its usual ones.
yardstick() { python3 "$shared/tools/yardstick.py" "$@" | cut -d' ' -f1; }

# row NAME UNIT FILE...
row() {
    "$wavelift" bench --json "${@:3}" 2>/dev/null | jq -r --arg name "$1" --argjson unit "$2" '
        def total(field): map(field) | add;
        def short: . * 100 | round / 100;
        total(.instructions) as $count
        | (total(.compile_ns) / $count) as $time
        | (map(.resolve_ns // empty) | sort | .[length / 2 | floor]) as $resolve
        | "\($name): \($time | round) ns (\($time / $unit | short) of vkd3d-shader) and "
          + "\(total(.spirv_words) / $count | short) words per instruction"
          + if $resolve then "; resolve \($resolve) ns (\($resolve / $unit | short))" else "" end'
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
