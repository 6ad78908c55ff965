# shellcheck shell=bash
# Sourced by the other scripts: what they need installed, and how they build. Leaves them in the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Each set of Debian packages includes the one before it.
packages_for() {
    echo gcc libc6-dev make cmake python3 glslang-tools libvulkan-dev spirv-headers opencl-headers \
        ocl-icd-opencl-dev libyaml-dev libxxhash-dev uthash-dev libiberty-dev libjansson-dev \
        libnanopb-dev nanopb protobuf-compiler libncurses-dev
    [ "$1" != build ] || return 0
    echo libcmocka-dev libclblast-dev time ffmpeg
    [ "$1" != bench ] || return 0
    echo vulkan-validationlayers vulkan-tools gfxreconstruct xvfb clpeak glmark2-x11 libgl1-mesa-dri \
        g++ man-db clinfo clblast-tests python3-pyopencl piglit clang-format clang-tidy shellcheck mypy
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

# install_packages build|bench|test|drivers
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here; assuming the equivalents of: $(packages_for "$1" | xargs)" >&2
        return
    fi
    for package in $(packages_for "$1") $(missing_drivers); do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# build FOLDER [CMAKE-OPTION]...
build() {
    echo "Building in $1" >&2
    cmake -B "$@" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF >&2
    cmake --build "$1" --parallel "$(nproc)" >&2
}
