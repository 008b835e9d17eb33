#!/usr/bin/env bash
# Fails if the release build does more work than scripts/counts.txt records. `--record` writes today's counts there.
set -euo pipefail
shopt -s failglob
cd "$(dirname "$0")/.."
. scripts/apt.sh

apt_install jq valgrind
cargo build --release --locked --features cache
wavelift=${CARGO_TARGET_DIR:-target}/release/wavelift
corpus=${WAVELIFT_SHARED:-../shared}/corpus
profile=$(mktemp)
trap 'rm "$profile"' EXIT

# count NAME FUNCTION FILE...: what one run of a function of `wavelift bench` takes, over all the files.
count() {
    local words
    words=$(valgrind --quiet --tool=callgrind --callgrind-out-file="$profile" --compress-strings=no \
        --toggle-collect="wavelift::cli::bench::$2*" "$wavelift" bench --json --runs 1 "${@:3}" |
        jq 'map(.spirv_words) | add')
    awk -v name="$1" '
        /^cfn=/ { allocates = /^cfn=(malloc|calloc|realloc|posix_memalign)$/ }
        /^calls=/ && allocates { allocations += substr($1, 7) }
        /^totals:/ { print name "/instructions", $2; print name "/allocations", allocations + 0 }' "$profile"
    [[ $2 == resolve_draws ]] || echo "$1/words $words"
}

count_all() {
    count examples compile_amd examples/requests/*.{gcn2,rdna2}.json
    count dxbc compile_dxbc tests/dxbc/shaders/*.dxbc
    if [[ -d $corpus ]]; then
        count aco compile_amd "$corpus"/aco/*/*.json
        count aco-resolve resolve_draws "$corpus"/aco/*/*.json
        count scale-1k compile_amd "$corpus"/scale/scale-1k.*.json
        count scale-100k compile_amd "$corpus"/scale/scale-100k.*.json
    else
        echo "Skipped the corpus: $corpus is not there." >&2
    fi
}

if [[ ${1:-} == --record ]]; then
    count_all >scripts/counts.txt
    exit
fi

# Instructions differ a little with the C library and the compiler. A count that falls must be recorded too: else it
# could rise again unseen, or be that of a function that is no longer found.
count_all | awk '
    NR == FNR { recorded[$1] = $2; next }
    {
        slack = recorded[$1] * ($1 ~ /instructions$/ ? 0.05 : 0.01)
        is_off = $2 > recorded[$1] + slack || $2 < recorded[$1] - 2 * slack
        printf "%-26s %12.0f, recorded %12.0f%s\n", $1, $2, recorded[$1], is_off ? "  <- off" : ""
        failed += is_off
    }
    END { if (failed) { print "If that is meant, run scripts/counts.sh --record."; exit 1 } }' scripts/counts.txt -
