#!/usr/bin/env bash
# Installs what the tests lack, on Debian or Ubuntu, and runs them. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh
. scripts/apt.sh

conda_install() {
    micromamba create -y -q -p "$WAVELIFT_TOOLS" --override-channels -c conda-forge \
        'mesa-lavapipe=26' spirv-tools vulkan-validation-layers libvulkan-loader
    # Only the loader goes on the library path, since the rest of `lib` would shadow the system's
    # libraries. The layer is named where it lies, so that it finds its own libstdc++.
    sed -i 's|"libVkLayer_|"../../../lib/libVkLayer_|' "$WAVELIFT_TOOLS"/share/vulkan/explicit_layer.d/*.json
    mkdir "$WAVELIFT_TOOLS/loader"
    ln -s ../lib/libvulkan.so.1 "$WAVELIFT_TOOLS/loader"
}

command -v cc >/dev/null || apt_install gcc libc6-dev
command -v llvm-mc-19 >/dev/null || apt_install llvm-19
command -v glslangValidator >/dev/null || apt_install glslang-tools
command -v chromium >/dev/null || apt_install chromium

if [[ ! -d $WAVELIFT_TOOLS/loader ]]; then
    if command -v micromamba >/dev/null; then
        conda_install
    else
        echo "micromamba is not installed: using the system's lavapipe, which may be too old for some tests." >&2
        apt_install spirv-tools mesa-vulkan-drivers vulkan-validationlayers libvulkan1
    fi
    . scripts/env.sh
fi

cargo test --locked --features cache "$@"
