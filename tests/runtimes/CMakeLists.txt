# Other runtimes and tools in the same process. None of them runs with a sanitizer or an emulator.
if(TENURE_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

add_executable(two_plugins two_plugins.cpp)
target_link_libraries(two_plugins PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
tenure_warnings(two_plugins)

# Two plug-ins, each with a copy of the library inside it. The further arguments are for the linker.
function(add_plugin_test name)
    foreach(number 1 2)
        set(plugin ${name}_${number})
        add_library(${plugin} MODULE plugin.cpp $<TARGET_OBJECTS:tenure>)
        target_include_directories(${plugin} PRIVATE ${PROJECT_SOURCE_DIR}/include)
        target_compile_options(${plugin} PRIVATE $<TARGET_PROPERTY:tenure,INTERFACE_COMPILE_OPTIONS>)
        target_compile_definitions(${plugin} PRIVATE PLUGIN_NUMBER=${number})
        target_link_options(${plugin} PRIVATE ${ARGN})
        tenure_warnings(${plugin})
        add_dependencies(two_plugins ${plugin})
    endforeach()
    add_test(NAME runtimes.${name}
             COMMAND two_plugins $<TARGET_FILE:${name}_1> $<TARGET_FILE:${name}_2>)
    set_tests_properties(runtimes.${name} PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "warning")
endfunction()
add_plugin_test(plain_plugins)
# Only a plug-in that exports none of g++'s unique symbols is really unloaded by dlclose.
add_plugin_test(unloadable_plugins
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin.map LINKER:--gc-sections)

add_executable(memcheck_program memcheck_program.cpp)
target_link_libraries(memcheck_program PRIVATE tenure::tenure)
tenure_warnings(memcheck_program)
# Valgrind 3.19 cannot read the DWARF 5 that Clang writes.
target_link_options(memcheck_program PRIVATE LINKER:--strip-debug)
set(memcheck valgrind --quiet --fair-sched=try --error-exitcode=9 $<TARGET_FILE:memcheck_program>)
add_test(NAME runtimes.valgrind COMMAND ${memcheck})
add_test(NAME runtimes.valgrind_still_finds_faults COMMAND ${memcheck} faulty)
set_tests_properties(runtimes.valgrind_still_finds_faults PROPERTIES
    PASS_REGULAR_EXPRESSION "Invalid read of size")

# Go's cache does not notice that the library has changed, but it links anew for each `go run`.
add_test(NAME runtimes.go COMMAND ${CMAKE_COMMAND} -E env
    CGO_ENABLED=1 GOPROXY=off GOCACHE=${CMAKE_CURRENT_BINARY_DIR}/go-cache
    "CGO_CFLAGS=-O2 -I${PROJECT_SOURCE_DIR}/include"
    "CGO_LDFLAGS=$<TARGET_FILE:tenure> -Wl,-rpath,$<TARGET_FILE_DIR:tenure> -lstdc++ -lm"
    go run ${CMAKE_CURRENT_SOURCE_DIR}/go_host.go)

set_tests_properties(runtimes.valgrind runtimes.go PROPERTIES
    TIMEOUT 300 FAIL_REGULAR_EXPRESSION "warning")

# Debian has oneTBB only as a binary for glibc and libstdc++. The builds for other C and C++
# libraries, in tests/platforms, leave this folder out.
find_package(TBB REQUIRED CONFIG)
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(pools pools.cpp)
target_link_libraries(pools PRIVATE tenure::tenure TBB::tbb OpenMP::OpenMP_CXX)
tenure_warnings(pools)
add_test(NAME runtimes.pools COMMAND pools)
set_tests_properties(runtimes.pools PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "warning")
