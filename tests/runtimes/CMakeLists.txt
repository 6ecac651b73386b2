# Other runtimes and tools in the same process. None of them runs with a sanitizer or an emulator.
if(TENURE_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

# Two plug-ins, each with a copy of the library inside it.
foreach(name first_plugin second_plugin)
    add_library(${name} MODULE plugin.cpp $<TARGET_OBJECTS:tenure>)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_compile_options(${name} PRIVATE $<TARGET_PROPERTY:tenure,INTERFACE_COMPILE_OPTIONS>)
    target_link_options(${name} PRIVATE
        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin.map LINKER:--gc-sections)
    tenure_warnings(${name})
endforeach()
add_executable(two_plugins two_plugins.cpp)
target_link_libraries(two_plugins PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
tenure_warnings(two_plugins)
add_dependencies(two_plugins first_plugin second_plugin)
add_test(NAME runtimes.two_plugins
         COMMAND two_plugins $<TARGET_FILE:first_plugin> $<TARGET_FILE:second_plugin>)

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

set_tests_properties(runtimes.two_plugins runtimes.valgrind runtimes.go PROPERTIES
    TIMEOUT 300 FAIL_REGULAR_EXPRESSION "warning")
