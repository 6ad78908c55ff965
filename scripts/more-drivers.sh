# shellcheck shell=bash
# The part of scripts/test behind --more-drivers. What Debian lacks comes from conda-forge, into build-drivers/.

if ! command -v micromamba >/dev/null; then
    echo "--more-drivers needs micromamba, to install drivers from conda-forge" >&2
    exit 2
fi

drivers=$PWD/build-drivers

# conda_environment NAME PACKAGE...
conda_environment() {
    [ -d "$drivers/$1/conda-meta" ] ||
        micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$drivers/$1" "${@:2}"
}

# on TITLE FOLDER LABELS VARIABLE=VALUE...
on() (
    echo "== $1" >&2
    export "${@:4}"
    run_tests "$2" --label-regex "^($3)\$"
)

install_packages drivers
conda_environment vulkan mesa-lavapipe libvulkan-loader libvulkan-headers vulkan-validation-layers

vulkan_tests='vulkan|devices|names|driver'
new_vulkan=("VK_ICD_FILENAMES=$(echo "$drivers"/vulkan/share/vulkan/icd.d/lvp_icd.*.json)"
    "LD_LIBRARY_PATH=$drivers/vulkan/lib" "VK_LAYER_PATH=$drivers/vulkan/share/vulkan/explicit_layer.d")

on SwiftShader build-test "$vulkan_tests" VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json

build build-newer-programs -DGPUSTAMP_WERROR=ON -DGPUSTAMP_TESTS=ON \
    "-DGPUSTAMP_TEST_VULKAN_INCLUDE=$drivers/vulkan/include"
on "New lavapipe, programs newer than the profiler's headers" build-newer-programs "$vulkan_tests" "${new_vulkan[@]}"

build build-newer-headers -DGPUSTAMP_WERROR=ON -DGPUSTAMP_TESTS=ON "-DVulkan_INCLUDE_DIR=$drivers/vulkan/include" \
    "-DGPUSTAMP_TEST_VULKAN_INCLUDE=$drivers/vulkan/include"
on "New lavapipe and headers" build-newer-headers "$vulkan_tests" "${new_vulkan[@]}"
