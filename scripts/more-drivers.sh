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

# on TITLE FOLDER TEST-NAME-PREFIXES VARIABLE=VALUE...
on() (
    echo "== $1" >&2
    export "${@:4}"
    run_tests "$2" --tests-regex "^($3)"
)

# Unpacked, since an installed driver would join the platforms of every program on the machine.
unpack_rusticl() (
    [ ! -e "$drivers/rusticl/vendors/rusticl.icd" ] || return 0
    mkdir -p "$drivers/rusticl/vendors"
    cd "$drivers/rusticl" || exit
    apt-get download -qq mesa-opencl-icd
    dpkg-deb --extract mesa-opencl-icd_*.deb .
    echo "$PWD"/usr/lib/*/libRusticlOpenCL.so.1 >vendors/rusticl.icd
)

# on_conda_opencl TITLE NAME: with that environment's loader and driver.
on_conda_opencl() {
    on "$1" build-test "$opencl_tests" "LD_LIBRARY_PATH=$drivers/$2/lib" \
        "OCL_ICD_VENDORS=$drivers/$2/etc/OpenCL/vendors"
}

install_packages drivers
conda_environment vulkan mesa-lavapipe libvulkan-loader libvulkan-headers vulkan-validation-layers
conda_environment pocl pocl=7.1 ocl-icd=2.3.4
conda_environment intel intel-opencl-rt ocl-icd
conda_environment old-loader 'ocl-icd<2.3'
unpack_rusticl

opencl_tests='opencl|driver|capture/test_opencl|programs/test_opencl'
on_conda_opencl "PoCL 7.1" pocl
on_conda_opencl "Intel's CPU runtime" intel
on rusticl build-test "$opencl_tests" RUSTICL_ENABLE=llvmpipe "OCL_ICD_VENDORS=$drivers/rusticl/vendors"

echo "== ocl-icd without layers" >&2
LD_LIBRARY_PATH=$drivers/old-loader/lib OCL_ICD_VENDORS=/etc/OpenCL/vendors build-test/tests/run programs/test_opencl -k ffmpeg

vulkan_tests='vulkan|devices|counters|capture/test_vulkan|names|driver'
new_vulkan=("VK_ICD_FILENAMES=$(echo "$drivers"/vulkan/share/vulkan/icd.d/lvp_icd.*.json)"
    "LD_LIBRARY_PATH=$drivers/vulkan/lib" "VK_LAYER_PATH=$drivers/vulkan/share/vulkan/explicit_layer.d")

on SwiftShader build-test "$vulkan_tests" VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json

build build-newer-programs -DGPUSTAMP_WERROR=ON -DGPUSTAMP_TESTS=ON \
    "-DGPUSTAMP_TEST_VULKAN_INCLUDE=$drivers/vulkan/include"
on "New lavapipe, programs newer than the profiler's headers" build-newer-programs "$vulkan_tests" "${new_vulkan[@]}"

build build-newer-headers -DGPUSTAMP_WERROR=ON -DGPUSTAMP_TESTS=ON "-DVulkan_INCLUDE_DIR=$drivers/vulkan/include" \
    "-DGPUSTAMP_TEST_VULKAN_INCLUDE=$drivers/vulkan/include"
on "New lavapipe and headers" build-newer-headers "$vulkan_tests" "${new_vulkan[@]}"
