#!/usr/bin/env bash
# Compiles our modules of ../shared/corpus/aco's wave64 pixel shaders back to AMD code with ACO, and prints their
# instructions over the originals'. It needs Debian 12, for its Mesa. WAVELIFT names the command to use.
set -euo pipefail
shopt -s failglob
cd "$(dirname "$0")/.."
. scripts/apt.sh

apt_install jq mesa-vulkan-drivers libvulkan1 glslang-tools spirv-cross python3-pip
shared=${WAVELIFT_SHARED:-../shared}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
python3 -c 'import vulkan' 2>/dev/null || python3 -m pip install --quiet --target "$scratch/python" vulkan

for isa in rdna2 gcn2; do
    for accuracy in exact fast; do
        modules=() originals=()
        for request in "$shared/corpus/aco/$isa"/*.ps.json; do
            [[ $(jq '.wave_size // 64' "$request") == 64 ]] || continue
            modules+=("$scratch/${request##*/}.spv") originals+=("$(jq '."x-instructions"' "$request")")
            "${WAVELIFT:-target/release/wavelift}" compile "$request" --target radv-22.3 --accuracy "$accuracy" \
                -o "${modules[-1]}" 2>"$scratch/notes" || { cat "$scratch/notes" >&2 && exit 1; }
            # One that reads raw barycentrics comes after a generated geometry stage.
            [[ ! -f ${modules[-1]%.spv}.pixel.spv ]] || mv "${modules[-1]%.spv}.pixel.spv" "${modules[-1]}"
        done
        printf 'round trip, %s, %s: ' "$isa" "$accuracy"
        # scripts/env.sh would hide RADV.
        env -u VK_DRIVER_FILES -u VK_ICD_FILENAMES -u MESA_SHADER_CACHE_DISABLE PYTHONPATH="$scratch/python" \
            python3 "$shared/tools/aco.py" stats --isa "$isa" "${modules[@]}" |
            jq -rs '[map(.instructions), $ARGS.positional] | transpose | map(.[0] / .[1] | log)
                | "\(add / length | exp * 1000 | round / 1000) over \(length) shaders"' --jsonargs "${originals[@]}"
    done
done
