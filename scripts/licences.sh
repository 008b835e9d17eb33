#!/usr/bin/env bash
# Checks the licences of the dependencies, for every platform.
set -euo pipefail
cd "$(dirname "$0")/.."

# The LLVM exception waives those terms of Apache-2.0 that conflict with version 2 of the GPL.
fit_for_gpl2=(MIT 0BSD BSD-2-Clause BSD-3-Clause ISC Unlicense Zlib Apache-2.0+LLVM-exception)
permissive=("${fit_for_gpl2[@]}" Apache-2.0 Unicode-3.0)

# Whether an SPDX expression offers a choice from a list of licences.
offers() {
    local terms=${1// WITH /+} term formula=
    terms=${terms//\// OR } terms=${terms//(/ ( } terms=${terms//)/ ) }
    for term in $terms; do
        case $term in
            OR) formula+='||' ;;
            AND) formula+='&&' ;;
            '(' | ')') formula+=$term ;;
            *) [[ " $2 " == *" $term "* ]] && formula+=1 || formula+=0 ;;
        esac
    done
    ((${formula:-0}))
}

# Takes what the licences must be, their list, and the arguments of `cargo tree` that pick the crates.
check() {
    local crates crate licence status=0
    crates=$(cargo tree --locked --target all --prefix none --format '{p}|{l}|' "${@:3}" | cut -d'|' -f1,2 | sort -u)
    while IFS='|' read -r crate licence; do
        [[ -z $crate ]] || offers "$licence" "$2" || { echo "$crate is not $1: $licence" >&2 && status=1; }
    done <<<"$crates"
    ((status)) || echo "$(grep -c . <<<"$crates") crates are $1"
    return $status
}

# The C API takes the library with its cache. A macro's own crates are not linked into a program.
check 'fit for a GPL-2-only program' "${fit_for_gpl2[*]}" --package wavelift-c --edges normal,no-proc-macro
check 'permissively licensed' "${permissive[*]}" --workspace --all-features --edges normal,build
