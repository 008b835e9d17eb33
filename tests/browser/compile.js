// For scripts/browser.sh: puts each file through Chromium's WGSL compiler.
let refused = 0;
for (const [path, code] of Object.entries(files)) {
    device.pushErrorScope('validation');
    device.createShaderModule({ code });
    const error = await device.popErrorScope();
    if (error) {
        refused += 1;
        say(`${path}: ${error.message.slice(0, 400)}`);
    }
}
say(`${Object.keys(files).length - refused} accepted, ${refused} refused`);
if (refused) throw Error('Chromium refuses some');
