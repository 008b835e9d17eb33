#!/usr/bin/env bash
# Puts the finished parts of ../shared/corpus through the release build. Run scripts/test.sh first,
# for the tools. WAVELIFT_SHARED names another place for the folder.
set -euo pipefail
shopt -s extglob failglob
cd "$(dirname "$0")/.."
. scripts/env.sh

shared=${WAVELIFT_SHARED:-../shared}
if [[ ! -d $shared/corpus ]]; then
    echo "Skipped the corpus: $shared/corpus is not there."
    exit
fi

cargo build --release --locked --features cache
WAVELIFT=$(realpath "${CARGO_TARGET_DIR:-target}/release/wavelift")
export WAVELIFT
scripts=$PWD/scripts
project=$PWD
cd "$shared/corpus"

failed=()

# check LABEL run|compile FILE... [-- ARGS]. Leaves out the files that match the pattern $except.
check() {
    local label=$1 word words=()
    for word in "${@:2}"; do
        # shellcheck disable=SC2053 # $except is a pattern.
        [[ $word == ${except:-} ]] || words+=("$word")
    done
    echo "== $label${except:+, except $except}"
    python3 ../tools/check.py "${words[@]}" || failed+=("$label")
}

# Each of these takes a subgroup size, then files. Lavapipe has 4, 8 and 16.
compile() { check "compile, subgroups of $1" compile "${@:2}" -- --subgroup-size "$1"; }
interpreter() { check "interpreter, subgroups of $1" run "${@:2}" -- --subgroup-size "$1"; }
lavapipe() {
    LP_NATIVE_VECTOR_WIDTH=$(($1 * 32)) check "lavapipe, subgroups of $1" run "${@:2}" -- --on vulkan
}

# To leave files out of one run: except='llvm/@(one|other).*' lavapipe 8 "${compute[@]}"
waves=(llvm/{special,private,lds,jump,wave,mask,random,work}-*.json shadps4/*.json field/*.json scale/*.json)
plain=(llvm/{int,float,flow,atomic,descriptor,format,memory}-*.json kyty/*.json aco-run/*.json)
# Lavapipe flushes denormals whatever a module asks, and takes minutes to compile the largest files.
beyond_lavapipe='@(llvm/special-denormal|scale/scale-100k).*'

interpreter 32 "${waves[@]}" "${plain[@]}"
interpreter 4 "${waves[@]}"
interpreter 64 "${waves[@]}"
except=$beyond_lavapipe lavapipe 8 "${waves[@]}" "${plain[@]}"
except=$beyond_lavapipe lavapipe 4 "${waves[@]}"
except=$beyond_lavapipe lavapipe 16 "${waves[@]}"
compile 32 "${waves[@]}" "${plain[@]}" kyty-cfg/*.json
compile 8 "${waves[@]}" kyty-cfg/*.json
compile 64 "${waves[@]}" kyty-cfg/*.json

compile 32 aco homebrew
# Three files show that a store does not happen, under an EXEC that is a constant zero.
programs=(aco/*/*.json homebrew/*.json homebrew/openagc/*.sb kyty-cfg/*.json
    kyty/!(vector_@(vop3_cmpx_writes|vopc_sdwa_cmpx_writes|vopc_cmpx_ne_u64_captured)_exec_mask).json)
echo "== effects"
"$scripts/kept.sh" "${programs[@]}" || failed+=(effects)
echo "== pipelines"
modules=$(mktemp -d)
"$WAVELIFT" compile --check-pipeline aco homebrew kyty kyty-cfg -o "$modules" 2>&1 | grep -v ^note: || failed+=(pipelines)
rm -r "$modules"

interpreter 32 dxbc-run
lavapipe 8 dxbc-run
compile 32 dxbc

check wgpu run dxbc-run aco-run -- --on wgpu
echo "== Chromium"
wgsl=$(mktemp -d)
"$WAVELIFT" compile aco --emit wgsl -o "$wgsl" 2>&1 | grep -v '^note' &&
    "$project/scripts/browser.sh" "$project/tests/browser/compile.js" "$wgsl"/*/*.wgsl || failed+=(Chromium)
rm -r "$wgsl"

if ((${#failed[@]})); then
    printf 'Failed: %s\n' "${failed[@]}" >&2
    exit 1
fi
