# shellcheck shell=bash
# Shared by the scripts that set a machine up. Sourcing it changes to the top of the source tree.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_dir=${TENURE_BUILD_DIR:-build}
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}

# Installs those of the named Debian packages that are missing.
require_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure that you have the equivalent of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    echo "Installing with apt: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs what the library and the command need, and the named packages as well.
require_build_packages() {
    require_packages g++ cmake ninja-build libcli11-dev libfmt-dev nlohmann-json3-dev \
        libjs-chart.js libncurses-dev libprotozero-dev zlib1g-dev node-d3-hierarchy "$@"
}

# Takes only this program from Debian's package, since installing that would start a server.
require_promtool() {
    if [[ -x $build_dir/promtool ]] || command -v promtool >/dev/null ||
        ! command -v dpkg-deb >/dev/null; then
        return
    fi
    local folder=$build_dir/prometheus
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq prometheus && dpkg-deb -x prometheus_*.deb .)
    mv "$folder/usr/bin/promtool" "$build_dir"
    rm -r "$folder"
}

require_test_packages() {
    require_build_packages libgtest-dev libgmock-dev librapidcheck-dev clang spin python3 \
        libgc-dev libmimalloc-dev libbenchmark-dev git pkgconf gdb dpkg-dev file \
        default-jdk-headless visualvm golang-go valgrind libtbb-dev libasio-dev libgomp1 libomp-dev \
        libclang-dev libclang-cpp-dev llvm-dev libgrpc++-dev libprotobuf-dev protobuf-compiler-grpc \
        python3-grpcio python3-protobuf openssl "$@"
    require_promtool
}

configure() {
    cmake -S . -B "$build_dir" --log-level=WARNING "$@"
}

run_tests() {
    ctest --test-dir "$1" --output-on-failure --no-tests=error --timeout 600 "${@:2}"
}
