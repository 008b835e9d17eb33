#!/usr/bin/env bash
# Times our modules of ../shared/corpus/aco-run on a GPU, against the GLSL that its shaders were compiled from, and
# prints the figures of docs/performance.md. For a GPU in another machine, take the three steps apart:
#
#   scripts/bench-gpu.sh prepare FOLDER          the cases and the command
#   scripts/bench-gpu.sh run FOLDER >TIMES       needs only the folder and Vulkan; more arguments go to the command
#   scripts/bench-gpu.sh report TIMES
#
# WAVELIFT_SHARED names another place for ../shared, and WAVELIFT a command to take in place of the release build.
set -euo pipefail
shopt -s failglob
root=$(dirname "$0")/..
parts=$root/scripts/bench-gpu
. "$root/scripts/apt.sh"

prepare() {
    local folder=$1 request name stage
    apt_install jq glslang-tools spirv-cross >&2
    [[ ${WAVELIFT:-} ]] || cargo build --release --locked --features cache --manifest-path "$root/Cargo.toml"
    install -D "${WAVELIFT:-${CARGO_TARGET_DIR:-$root/target}/release/wavelift}" "$folder/wavelift"
    for request in "${WAVELIFT_SHARED:-$root/../shared}"/corpus/aco-run/*.rdna2.json; do
        name=$(basename "$request" .rdna2.json)
        [[ $name == *.ps ]] && stage=frag || stage=comp
        # One shader has an array with an element for each row of the target. Its size is not in the AMD code.
        jq -r '."x-source" | sub("pages\\[16]"; "pages[]")' "$request" |
            glslangValidator --stdin -S "$stage" --quiet --target-env vulkan1.1 -o "$folder/$name.spv" >&2
        jq -n -f "$parts/case.jq" --arg name "$name" --slurpfile sizes "$parts/sizes.json" \
            --argjson reflection "$(spirv-cross "$folder/$name.spv" --reflect)" \
            "${request%.rdna2.json}".{rdna2,rdna2.w32,gcn2}.json >"$folder/$name.json"
    done
}

run() {
    __GL_SHADER_DISK_CACHE=0 MESA_SHADER_CACHE_DISABLE=1 "$1/wavelift" bench-gpu "$1"/*.json "${@:2}"
}

report() {
    jq -rs -f "$parts/report.jq" "$1"
}

case ${1:-}:$# in
prepare:2 | report:2 | run:[2-9]) "$@" ;;
:0)
    folder=${CARGO_TARGET_DIR:-$root/target}/bench-gpu
    prepare "$folder"
    run "$folder" >"$folder/times.jsonl"
    report "$folder/times.jsonl"
    ;;
*)
    echo "usage: $0 [prepare FOLDER | run FOLDER [ARGUMENT...] | report TIMES]" >&2
    exit 2
    ;;
esac
