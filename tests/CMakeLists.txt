find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

foreach(part support config suite hazards concurrent background embedding host cli compile docs hprof
             lox model package asan sweep soak fuzz gdb)
    add_subdirectory(${part})
endforeach()

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
    add_test(NAME mutants.all_apply COMMAND
        Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/mutants/try_mutants.py)
endif()
