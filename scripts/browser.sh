#!/usr/bin/env bash
# Runs a JavaScript module in headless Chromium, with WebGPU on SwiftShader, and prints what it says.
#
#   browser.sh SCRIPT.js [FILE...]
#
# The module sees `device`, `say(line)`, and `files`: the text of each FILE by its path.
set -euo pipefail
folder=$(mktemp -d)
# How the browser dies is no verdict, and its children may write to the folder a little longer.
trap 'set +e; { kill "${browser:-}"; wait; cat <&3; } &>/dev/null; rm -rf "$folder"' EXIT

{
    echo '<!doctype html><script type="module">'
    echo 'const text = base64 => new TextDecoder().decode(Uint8Array.fromBase64(base64)), files = {};'
    for file in "${@:2}"; do
        echo "files[text('$(printf %s "$file" | base64 -w0)')] = text('$(base64 -w0 "$file")');"
    done
    cat <<'JS'
const say = line => console.log(`<<${String(line).replace(/\s+/g, ' ')}>>`);
try {
    const adapter = await navigator.gpu.requestAdapter();
    const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });
    device.pushErrorScope('validation');
JS
    cat "$1"
    cat <<'JS'
    const error = await device.popErrorScope();
    if (error) throw error;
    say('passed');
} catch (error) {
    say(error.message);
    say('failed');
}
</script>
JS
} >"$folder/page.html"

# Chromium's sandbox does not start as root.
sandbox=()
((EUID)) || sandbox=(--no-sandbox)

# The page is a file, and no name resolves, so the browser reaches nothing.
exec 3< <(exec timeout 600 chromium --headless "${sandbox[@]}" --no-first-run --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$folder/profile" --enable-logging=stderr \
    --enable-unsafe-webgpu --use-webgpu-adapter=swiftshader "file://$folder/page.html" 2>&1)
browser=$!
while read -r -u 3 line; do
    [[ $line =~ CONSOLE.*\"\<\<(.*)\>\>\" ]] || continue
    case ${BASH_REMATCH[1]} in
    passed) exit 0 ;;
    failed) exit 1 ;;
    *) echo "${BASH_REMATCH[1]}" ;;
    esac
done
echo "Chromium ended without an answer. Is it installed?" >&2
exit 1
