# shellcheck shell=sh
# Source this to use lavapipe and the tools that scripts/test.sh installs.

# Where conda-forge's tools go. `loader` is made last, so it marks a finished install.
export WAVELIFT_TOOLS="${WAVELIFT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/wavelift/tools}"

if [ -d "$WAVELIFT_TOOLS/loader" ]; then
    export PATH="$WAVELIFT_TOOLS/bin:$PATH"
    export LD_LIBRARY_PATH="$WAVELIFT_TOOLS/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    export VK_LAYER_PATH="$WAVELIFT_TOOLS/share/vulkan/explicit_layer.d"
    wavelift_drivers="$WAVELIFT_TOOLS/share/vulkan/icd.d"
else
    wavelift_drivers=/usr/share/vulkan/icd.d
fi

for wavelift_driver in "$wavelift_drivers/lvp_icd.json" "$wavelift_drivers/lvp_icd.$(uname -m).json"; do
    if [ -f "$wavelift_driver" ]; then
        # Loaders before 1.3.207 know only the second name.
        export VK_DRIVER_FILES="$wavelift_driver" VK_ICD_FILENAMES="$wavelift_driver"
    fi
done
unset wavelift_driver wavelift_drivers

# Lavapipe's cache ignores LP_NATIVE_VECTOR_WIDTH, and would serve code for another subgroup size.
export MESA_SHADER_CACHE_DISABLE=1
