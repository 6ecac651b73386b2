add_library(tenure_peer_main STATIC peers/main.cpp)
target_link_libraries(tenure_peer_main PUBLIC tenure_workloads)
tenure_warnings(tenure_peer_main)
# It only reads arguments and prints. Of templates that both use, the linker takes the peer's copy.
target_compile_options(tenure_peer_main PRIVATE -O0)

# A peer whose library is missing is left out, and bench/run says how to get it.
function(tenure_add_peer name header library)
    find_path(TENURE_${name}_INCLUDE_DIR ${header})
    find_library(TENURE_${name}_LIBRARY ${library})
    if(NOT TENURE_${name}_INCLUDE_DIR OR NOT TENURE_${name}_LIBRARY)
        message(STATUS "No ${header}, so the benchmark has no ${name} peer")
        return()
    endif()
    add_executable(peer_${name} peers/${name}.cpp)
    target_include_directories(peer_${name} SYSTEM PRIVATE ${TENURE_${name}_INCLUDE_DIR})
    target_link_libraries(peer_${name} PRIVATE tenure_peer_main ${TENURE_${name}_LIBRARY})
    tenure_warnings(peer_${name})
endfunction()

tenure_add_peer(boehm gc/gc.h gc)
tenure_add_peer(shared_ptr mimalloc.h mimalloc)

find_package(fmt REQUIRED CONFIG)
add_executable(pause_scaling pause_scaling.cpp)
target_link_libraries(pause_scaling PRIVATE tenure::tenure fmt::fmt)
tenure_warnings(pause_scaling)

foreach(name containers destructors hash_map large_data monitors start twins)
    add_executable(bench_${name} ${name}.cpp)
    target_link_libraries(bench_${name} PRIVATE tenure::tenure fmt::fmt)
    tenure_warnings(bench_${name})
endforeach()
add_dependencies(bench_twins
    example_compiler example_compiler_shared_ptr example_scene example_scene_shared_ptr)

add_executable(bench_scopes scopes.cpp)
target_link_libraries(bench_scopes PRIVATE tenure::tenure tenure_workloads fmt::fmt)
tenure_warnings(bench_scopes)

add_executable(bench_native native.cpp)
target_link_libraries(bench_native PRIVATE tenure::scan_native fmt::fmt)
tenure_warnings(bench_native)

if(TARGET tenure_remote)
    add_executable(bench_remote remote.cpp)
    target_link_libraries(bench_remote PRIVATE tenure::remote fmt::fmt)
    # What it measures is in the libraries.
    target_compile_options(bench_remote PRIVATE -O0)
    tenure_warnings(bench_remote)
endif()

if(TENURE_PROBE_WORK)
    add_subdirectory(scaling)
endif()

find_package(benchmark QUIET CONFIG)
if(benchmark_FOUND)
    add_executable(bench_primitives primitives.cpp)
    target_link_libraries(bench_primitives PRIVATE tenure::tenure benchmark::benchmark)
    tenure_warnings(bench_primitives)
else()
    message(STATUS "No Google Benchmark (libbenchmark-dev), so there is no bench_primitives")
endif()
