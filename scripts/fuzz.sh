#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [TARGET...]]
# Runs the fuzzers side by side, by default all of them for 20 minutes. See docs/fuzzing.md.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

seconds=${1:-1200}
work=${WAVELIFT_FUZZ:-fuzz}
command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
targets=${*:2}
targets=${targets:-$(cargo fuzz list)}

# Sanitizers need a nightly compiler, and the library has no unsafe code for them to watch.
cargo fuzz build --dev --sanitizer none --strip-dead-code --no-trace-compares
built=fuzz/target/$(rustc --print host-tuple)/debug

fuzz() {
    local corpus=$work/corpus/$1 findings=$work/findings/$1 log=$work/logs/$1.log
    mkdir -p "$corpus" "$findings" "$work/logs"
    WAVELIFT_SEED=1 "$built/$1" "$corpus" examples/requests tests 2>"$log"
    TIMEFORMAT='%0R s, of which %0U s in user code'
    { time WAVELIFT_FINDINGS=$findings "$built/$1" "$corpus" -max_total_time="$seconds" \
        -max_len=16384 -mutate_depth=3 -timeout=120 -report_slow_units=120 -rss_limit_mb=2048 \
        -print_final_stats=1 -artifact_prefix="$findings/"; } 2>>"$log" || true
    echo "$1: $(awk '/number_of_executed_units/ { print $2 }' "$log") runs in $(tail -n 1 "$log")"
    grep -q '^Done ' "$log" && ! find "$findings" -type f | grep .
}

jobs=()
for target in $targets; do
    fuzz "$target" &
    jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do
    wait "$job" || status=1
done
exit $status
