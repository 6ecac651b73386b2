find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

set(parts support suite hazards sweep background timing embedding host asan gdb hprof soak)
# These need all six collectors, or gain nothing from being run again.
if(NOT TENURE_COMPRESSED_REFS)
    list(APPEND parts config concurrent cli compile docs lox model package fuzz runtimes)
endif()
if(TARGET tenure_libgc)
    list(APPEND parts libgc)
endif()
if(TARGET bench_scaling)
    list(APPEND parts scaling)
endif()
foreach(part IN LISTS parts)
    add_subdirectory(${part})
endforeach()

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
    add_test(NAME mutants.all_apply COMMAND
        Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/mutants/try_mutants.py)
endif()
