#!/usr/bin/env bash
# Runs many random programs: by default 100,000 on the interpreter, and 2,400 on lavapipe.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

on_interpreter=${1:-100000} on_device=${2:-2400} first=${3:-0}

# The dependencies stay as `cargo test` has built them, and the verifier stays on.
search() {
    WAVELIFT_SEEDS=$2 cargo test --locked --features cache --lib \
        --config profile.dev.package.wavelift.opt-level=1 -- --nocapture --test-threads 1 "$1"
}

search match_the_model_on_the_interpreter "$first..$((first + on_interpreter))"
for width in 128 256 512; do
    echo "Subgroups of $((width / 32)):"
    LP_NATIVE_VECTOR_WIDTH=$width search match_the_model_on_a_device "$first..$((first + on_device / 3))"
    first=$((first + on_device / 3))
done
