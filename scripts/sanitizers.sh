# shellcheck shell=bash
# Sourced by scripts/test --sanitizers.

threaded_tests='^(sanitizers|sampler|faults|capture)/|^unit/test-(session|handle_map|sources)$'
threaded_tests+='|/test_(lifetimes|kernels|queues|submits)$'

# sanitized KIND [CTEST-OPTION]...
sanitized() {
    echo "== $1" >&2
    build "build-$1" -DCMAKE_C_COMPILER=clang -DGPUSTAMP_WERROR=ON -DGPUSTAMP_TESTS=ON "-DGPUSTAMP_SANITIZE=$1"
    run_tests "build-$1" "${@:2}"
}

# The caller's own choice of tests may leave none for one of the builds.
[ ${#ctest_options[@]} -eq 0 ] || ctest_options+=(--no-tests=ignore)

install_missing clang libclang-rt-dev llvm
sanitized address
sanitized thread -R "$threaded_tests"
sanitized fuzzer -L fuzz
