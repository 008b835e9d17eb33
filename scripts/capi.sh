#!/usr/bin/env bash
# Installs the C API into a temporary folder. Against that, under AddressSanitizer, it builds and runs
# the tests (pkg-config, the shared library) and the example emulator (CMake, the static library).
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh
. scripts/apt.sh

apt_install cmake g++ libvulkan-dev make pkgconf
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags=(-Wall -Wextra -Wpedantic -Werror -Wno-missing-field-initializers -g -fsanitize=address)

cargo test --locked --package wavelift-c
cmake -S capi -B "$work/build" --log-level=WARNING -DCMAKE_INSTALL_LIBDIR=lib \
    -DWAVELIFT_CARGO_PROFILE=dev -DWAVELIFT_CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
cmake --build "$work/build"
cmake --install "$work/build" --prefix "$work/prefix" >/dev/null

read -ra package < <(PKG_CONFIG_PATH="$work/prefix/lib/pkgconfig" pkg-config --cflags --libs wavelift)
cc -std=c99 "${flags[@]}" capi/tests/api.c "${package[@]}" -o "$work/api"
LD_LIBRARY_PATH="$work/prefix/lib" "$work/api" "$work/api-cache" tests/dxbc/shaders
c++ -std=c++20 "${flags[@]}" capi/tests/header.cpp "${package[@]}" -o "$work/header"
LD_LIBRARY_PATH="$work/prefix/lib" "$work/header" "$work/header-cache"

cmake -S capi/example -B "$work/example" --log-level=WARNING \
    -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_FLAGS="${flags[*]}"
cmake --build "$work/example"
# The driver's compiler keeps some memory for good.
echo leak:libLLVM >"$work/leaks"
export LSAN_OPTIONS="suppressions=$work/leaks:print_suppressions=0"
# What only the driver's globals point to would count as leaked once it is unloaded, as on AMD's processors.
export VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1
for start in "1 lifts and 2 compiles" "0 lifts and 0 compiles"; do
    # conda-forge's lavapipe needs its own libstdc++. A validation error is printed, and so fails this.
    printed=$(LD_LIBRARY_PATH="$WAVELIFT_TOOLS/lib" VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
        "$work/example/emulator" "$work/example-cache")
    echo "$printed"
    [[ $printed == "951 862 773 684 after $start" ]]
done
