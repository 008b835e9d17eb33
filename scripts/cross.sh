#!/usr/bin/env bash
# Checks that the library, the cache and the C API compile for Windows and macOS. Other arguments to
# `cargo check` may be given, such as --workspace to take in the command.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
# A standard library fits only the compiler that built it, so both come from conda-forge.
toolchain="$WAVELIFT_TOOLS-cross"
[[ -x $toolchain/bin/cargo ]] || micromamba create -y -q -p "$toolchain" \
    --override-channels -c conda-forge 'rust=1.96' "${targets[@]/#/rust-std-}"

(($#)) || set -- --package wavelift-c
RUSTC="$toolchain/bin/rustc" cargo check --locked --target-dir target/cross \
    "${targets[@]/#/--target=}" "$@"
