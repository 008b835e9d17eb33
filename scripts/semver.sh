#!/usr/bin/env bash
# Checks that the Rust API has only grown since the commit that `.ci/released` names.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! -f .ci/released ]]; then
    echo "No release is recorded in .ci/released, so there is no API to compare with."
    exit
fi

cargo semver-checks --version >/dev/null 2>&1 || cargo install --locked cargo-semver-checks
# As a minor release, whatever its number says: no version may break the API.
cargo semver-checks --package wavelift --all-features --release-type minor --baseline-rev "$(<.ci/released)"
