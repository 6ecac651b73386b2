#!/usr/bin/env bash
# Usage: consume.sh WAY SOURCE_DIR BUILD_DIR LIBDIR, where WAY is one of the functions below.

set -euxo pipefail
way=$1 source_dir=$2 build_dir=$3 libdir=$4
here=$source_dir/tests/package
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Moved after installing, to show that nothing in the tree holds an absolute path.
install_and_move() {
    cmake --install "$build_dir" --prefix "$scratch/first"
    mv first prefix
}

# Arguments: the consumer's project, its build folder, then options for cmake.
build_and_run() {
    cmake -S "$here/$1" -B "$2" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}"
    cmake --build "$2"
    "$2/consumer"
    [[ ! -e $2/net_consumer ]] || "$2/net_consumer"
}

cmake_package() {
    install_and_move
    prefix/bin/tenure --version
    if [[ -e $build_dir/lib/tenure/libgc.so.1 ]]; then
        [[ $(prefix/bin/tenure exec ldd "$build_dir/bin/tenure_libgc_client") == *"$scratch/prefix/"*/tenure/libgc.so.1* ]]
        [[ ! -e prefix/$libdir/libgc.so.1 ]]
    fi
    for compiler in g++ clang++; do
        CXX=$compiler build_and_run installed "$compiler" -DCMAKE_PREFIX_PATH="$scratch/prefix"
    done
    if [[ -e $build_dir/remote/libtenure-remote.a ]]; then
        [[ -e prefix/include/tenure/remote/leases.proto ]]
        build_and_run installed g++ -Dwith_remote=ON
        g++/remote_consumer
    fi
    [[ $(<g++/compile_commands.json) == *-fno-ivopts* ]]
    [[ $(<clang++/compile_commands.json) != *-fno-ivopts* ]]
}

pkg_config() {
    install_and_move
    read -ra flags < <(PKG_CONFIG_PATH=prefix/$libdir/pkgconfig pkg-config --cflags --libs tenure)
    [[ ${flags[*]} == *-fno-ivopts* ]]
    for compiler in g++ clang++; do
        "$compiler" -std=c++20 -O2 -Wall -Wextra -Werror "$here/consumer.cpp" "${flags[@]}"
        LD_LIBRARY_PATH=prefix/$libdir ./a.out
    done
    read -ra net_flags < <(PKG_CONFIG_PATH=prefix/$libdir/pkgconfig pkg-config --cflags --libs tenure-scan-native)
    g++ -std=c++20 -O2 "$here/net_consumer.cpp" "${net_flags[@]}"
    LD_LIBRARY_PATH=prefix/$libdir ./a.out
    if [[ -e $build_dir/remote/libtenure-remote.a ]]; then
        read -ra remote_flags < <(PKG_CONFIG_PATH=prefix/$libdir/pkgconfig pkg-config --cflags --libs tenure-remote)
        g++ -std=c++20 "$here/remote_consumer.cpp" "${remote_flags[@]}"
        LD_LIBRARY_PATH=prefix/$libdir ./a.out
    fi
    # Code for the other build, even if it calls nothing and the linker drops what is unused.
    echo '#include <tenure/ref.hpp>
          int main() { return sizeof(tenure::Ref<int>); }' >other.cpp
    for compiler in g++ clang++; do
        "$compiler" -std=c++20 -O2 -DTENURE_COMPRESSED_REFS -fdata-sections -Wl,--gc-sections \
            other.cpp "${flags[@]}" 2>errors && exit 1
        grep "undefined reference to .tenure_built_with_TENURE_COMPRESSED_REFS" errors
    done
}

debian_package() {
    cpack --config "$build_dir/CPackConfig.cmake" -B "$scratch"
    [[ $(dpkg-deb --field tenure_*.deb Depends) == *libstdc++6* ]]
    dpkg-deb --extract tenure_*.deb root
    root/usr/bin/tenure --version
    build_and_run installed build -DCMAKE_PREFIX_PATH="$scratch/root/usr"
}

without_tests() {
    cmake -S "$source_dir" -B build -G Ninja -DBUILD_TESTING=OFF \
        -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DCMAKE_DISABLE_FIND_PACKAGE_rapidcheck=ON \
        -DTENURE_GRPC_PLUGIN= >said
    [[ $(<said) == *"there is no tenure::remote"* ]]
    [[ $(ninja -C build -t targets all) == *bin/tenure:* && ! -e build/tests ]]
    grep -x CMAKE_BUILD_TYPE:STRING=Release build/CMakeCache.txt
}

# Also the test of the shared library, which saves building everything once more.
subproject() {
    git init --quiet --initial-branch=main repository
    cp -r "$source_dir"/{CMakeLists.txt,cmake,include,src,tests,tools} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email= -c commit.gpgsign=false \
        commit --quiet --no-verify --message=Snapshot
    build_and_run subproject build -Drepository="file://$scratch/repository" \
        -DBUILD_SHARED_LIBS=ON -DBUILD_TESTING=ON
    [[ $(readelf --dynamic build/consumer) == *libtenure.so.0.3]* ]]
    library=build/_deps/tenure-build/libtenure.so
    nm --dynamic --defined-only --demangle "$library" | cut -c 18- >symbols
    [[ $(<symbols) == *tenure_load_value* && $(<symbols) != *resolve_config* ]]
    [[ $(grep -cvE '^. ((typeinfo|typeinfo name|vtable) for )?tenure(_|::)' symbols) == 0 ]]
    gcc -Wall -Wextra -Werror -I"$source_dir/include" "$here/load.c" -o load
    ./load "$library"
}

"$way"
