# shellcheck shell=bash
# Sourced by the other scripts: what they need installed, and how they build. Leaves them in the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# The Debian packages of a set. Each of build, bench, test and drivers includes the one before it.
packages_for() {
    echo gcc libc6-dev make cmake python3 glslang-tools libvulkan-dev spirv-headers opencl-headers \
        ocl-icd-opencl-dev libyaml-dev libxxhash-dev uthash-dev libiberty-dev libjansson-dev \
        libnanopb-dev nanopb protobuf-compiler libncurses-dev
    [ "$1" = build ] || [ "$1" = bench ] || echo dpkg-dev file
    case $1 in build | package) return ;; esac
    echo libcmocka-dev libclblast-dev time ffmpeg
    [ "$1" != bench ] || return 0
    echo vulkan-validationlayers vulkan-tools gfxreconstruct xvfb clpeak glmark2-x11 libgl1-mesa-dri \
        g++ man-db clinfo clblast-tests python3-pyopencl libegl1 clang-format clang-tidy shellcheck mypy
    echo pkgconf openmpi-bin tmux
    echo chromium chromium-driver node-typescript intel-gpu-tools
    [ "$1" != test ] || return 0
    echo chromium-common libclc-15 libclang-cpp15 libllvmspirvlib15
}

# Drivers that run on the CPU, for each API that has no other.
missing_drivers() {
    [ -n "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] ||
        compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
        compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ||
        echo mesa-vulkan-drivers
    [ -n "${OCL_ICD_VENDORS:-}" ] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || echo pocl-opencl-icd
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# install_missing PACKAGE...
install_missing() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here; assuming the equivalents of: $*" >&2
        return
    fi
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Installed, piglit takes 2 GB, and the tests run 1 MB of it. tests/programs/CMakeLists.txt takes that from here.
unpack_piglit() (
    [ ! -d build-piglit/bin ] && command -v apt-get >/dev/null || return 0
    echo "Unpacking piglit's OpenCL API tests" >&2
    rm -rf build-piglit
    mkdir build-piglit
    cd build-piglit || exit
    # An image may have every package and no lists.
    apt-get download -qq piglit 2>/dev/null || { as_root apt-get update -qq && apt-get download -qq piglit; }
    dpkg-deb --fsys-tarfile piglit_*.deb |
        tar -x --wildcards '*/bin/cl-api-*' '*/lib/libpiglitutil.so.*' '*/lib/libpiglitutil_cl.so.*'
    mv usr/lib/*/piglit/{lib,bin} .
    rm -r usr piglit_*.deb
)

# install_packages build|package|bench|test|drivers
install_packages() {
    # shellcheck disable=SC2046 # a word for each package
    install_missing $(packages_for "$1") $([ "$1" = package ] || missing_drivers)
    [ "$1" != test ] || unpack_piglit
}

# build FOLDER [CMAKE-OPTION]...
build() {
    echo "Building in $1" >&2
    cmake -B "$@" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF >&2
    cmake --build "$1" --parallel "$(nproc)" >&2
}
