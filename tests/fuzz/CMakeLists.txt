# Built only by scripts/fuzz, which also turns on coverage and the sanitizers.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    return()
endif()

function(tenure_fuzzer name)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}_fuzzer.cpp ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    tenure_warnings(fuzz_${name})
endfunction()

# From the few sources that it needs, since the whole library takes long to instrument.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB config_sources CONFIGURE_DEPENDS ${src}/config/*.cpp
    ${src}/collectors/registry.cpp ${src}/collectors/*/descriptor.cpp)
tenure_fuzzer(flags ${config_sources}
    ${src}/os/cgroups.cpp ${src}/os/kernel_text.cpp ${src}/os/machine.cpp ${src}/os/memory.cpp)
target_include_directories(fuzz_flags PRIVATE ${PROJECT_SOURCE_DIR}/include ${src})
tenure_compile_together(fuzz_flags 0)

tenure_fuzzer(logs)
target_link_libraries(fuzz_logs PRIVATE tenure_report)
