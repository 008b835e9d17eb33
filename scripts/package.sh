#!/usr/bin/env bash
# Uses the last commit from outside the checkout: installs the command from the packaged crate and from
# a git URL, and builds a new project on the library. Arguments, such as --debug, go to `cargo install`.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# One folder for all, so that the dependencies are built once.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$checkout/target}"

# Installing it checks all that --no-verify leaves out.
cargo package --locked --no-verify --package wavelift
version=$(cargo pkgid --package wavelift | sed 's/.*[#@]//')
cd "$work"
tar -xf "$CARGO_TARGET_DIR/package/wavelift-$version.crate"
mv "wavelift-$version" crate

cargo install --locked --root from-crate --path crate "$@"
cargo install --locked --root from-git --git "file://$checkout" wavelift "$@"
for root in from-crate from-git; do
    "$root/bin/wavelift" compile crate/examples/requests/saxpy.gcn2.json -o "$root/saxpy.spv"
    "$root/bin/wavelift" run crate/examples/requests/saxpy.gcn2.json
done
cmp from-crate/saxpy.spv from-git/saxpy.spv

cargo new --vcs none dependent
cd dependent
cargo add wavelift --path ../crate --no-default-features --features cache
cp ../crate/examples/draws.rs src/main.rs
cargo run
