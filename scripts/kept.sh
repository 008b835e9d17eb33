#!/usr/bin/env bash
# kept.sh FILE...: checks that the modules of each AMD shader keep its exports, its stores and its
# image operations, by comparing its disassembly with theirs. An empty module is valid too.
set -euo pipefail
wavelift=${WAVELIFT:-target/release/wavelift}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Both of these print a word for each thing that they find.
in_source() {
    awk '
        $1 == "exp" && $0 !~ /off, off, off, off/ {
            if ($2 ~ /^(mrt|param)[0-9]/) { sub(/^[a-z]+/, "", $2); seen["location-" $2] }
            if ($2 == "pos0" || $2 == "mrtz") seen[$2]
        }
        $1 ~ /^image_(sample|gather|load|store|atomic)/ {
            match($1, /^image_(sample|gather|load|store|atomic)/); print substr($1, 1, RLENGTH)
        }
        $1 ~ /^(t?buffer|global|flat|s|s_buffer)_(store|atomic)/ { print "store" }
        END { for (export in seen) print export }'
}

in_modules() {
    awk '
        $1 == "OpDecorate" && $3 == "Location" { role[$2] = "location-" $4 }
        $1 == "OpDecorate" && $4 == "Position" { role[$2] = "pos0" }
        $1 == "OpDecorate" && $4 ~ /^(FragDepth|FragStencilRefEXT|SampleMask)$/ { role[$2] = "mrtz" }
        $1 == "OpDecorate" && $4 == "TessLevelOuter" { role[$2] = "levels" }
        $3 == "OpTypePointer" && $4 ~ /StorageBuffer$/ { is_buffer[$1] }
        $3 ~ /AccessChain$/ && $5 in role { role[$1] = role[$5] }
        $4 in is_buffer { role[$1] = "store" }
        $3 == "OpImageTexelPointer" { role[$1] = "image_atomic" }
        $1 ~ /^Op(Atomic)?Store$/ && $2 in role { print role[$2] }
        $3 ~ /^OpAtomic/ && $5 in role { print role[$5] }
        $3 ~ /^OpImage(Sparse)?Sample/ { print "image_sample" }
        $3 ~ /^OpImage(Sparse)?(Dref)?Gather/ { print "image_gather" }
        $3 ~ /^OpImage(Sparse)?(Fetch|Read)/ { print "image_load" }
        $1 == "OpImageWrite" { print "image_store" }'
}

failed=0
for file; do
    rm -f "$work"/*
    "$wavelift" compile "$file" -o "$work/" 2>"$work/log" || cat "$work/log"
    "$wavelift" disasm "$file" 2>/dev/null | in_source | sort >"$work/source"
    for module in "$work"/*.spv; do
        spirv-dis --raw-id "$module" | in_modules
    done | sort >"$work/modules"
    # A hull program's stores to its rings become the levels and the control points.
    if grep -qx levels "$work/modules"; then sed -i /^store$/d "$work/source"; fi
    lost=$(comm -23 "$work/source" "$work/modules" | xargs)
    if [[ $lost ]]; then
        echo "$file: lost $lost"
        failed=$((failed + 1))
    fi
done
echo "$(($# - failed)) kept everything, $failed did not"
((failed == 0))
