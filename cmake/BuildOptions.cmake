# The build's switches, and the warnings that all of the project's targets share.

option(TENURE_WERROR "Treat warnings as errors" OFF)
option(TENURE_COMPRESSED_REFS "4-byte Refs, for heaps of up to 16 GB, without ZGC and C4" OFF)
set(TENURE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_SHARED_LIBS "Build a shared library, not a static one" OFF)
    option(BUILD_TESTING "Build the tests" ON)
    option(TENURE_BUILD_BENCH "Build the benchmark's peers" OFF)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

option(TENURE_CHECK_RULES "Assert the library's own rules, as sanitizer and soak builds do" OFF)
if(TENURE_CHECK_RULES OR TENURE_SANITIZE OR TENURE_SOAK)
    add_compile_definitions(TENURE_CHECK_RULES)
endif()
option(TENURE_PROBE_WORK "Report the collector's work to bench_scaling, at a cost in speed" OFF)
if(TENURE_PROBE_WORK)
    add_compile_definitions(TENURE_PROBE_WORK)
    add_compile_options(-fno-omit-frame-pointer)
endif()

if(TENURE_SANITIZE)
    add_compile_options(-fsanitize=${TENURE_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${TENURE_SANITIZE})
endif()

# A precompiled header that comes from a compiler cache is older than the file that it was made of.
if(CMAKE_CXX_COMPILER_LAUNCHER)
    add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

set(TENURE_C_WARNING_FLAGS
    -Wall -Wextra -Wpedantic -Wshadow -Wimplicit-fallthrough -Wformat=2 -Wundef)
set(TENURE_WARNING_FLAGS
    ${TENURE_C_WARNING_FLAGS} -Wnon-virtual-dtor -Woverloaded-virtual -Wold-style-cast)

# Compiles a target's files in batches, since most of the time goes on the headers that they share.
# Setting CMAKE_UNITY_BUILD overrides it.
function(tenure_compile_together target batch_size)
    if(NOT DEFINED CMAKE_UNITY_BUILD)
        set_target_properties(${target} PROPERTIES
            UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${batch_size})
    endif()
endfunction()

function(tenure_warnings target)
    target_compile_options(${target} PRIVATE
        "$<IF:$<COMPILE_LANGUAGE:C>,${TENURE_C_WARNING_FLAGS},${TENURE_WARNING_FLAGS}>"
        $<$<BOOL:${TENURE_WERROR}>:-Werror>)
endfunction()
