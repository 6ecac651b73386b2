# One program, built against the system's Boehm collector. It runs on that, which shows that the
# tests are right, and then unchanged on the drop-in.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_library(TENURE_SYSTEM_LIBGC gc REQUIRED)
find_path(TENURE_SYSTEM_LIBGC_HEADERS gc/gc.h REQUIRED)

add_library(tenure_libgc_plugin MODULE plugin.cpp)
tenure_warnings(tenure_libgc_plugin)

add_library(tenure_libgc_common OBJECT
    allocation_test.cpp disclaim_test.cpp fiber_test.cpp finalizer_test.cpp fork_test.cpp
    free_list_test.cpp heap_limit_test.cpp hook_test.cpp interior_test.cpp kind_test.cpp
    library_test.cpp link_test.cpp main.cpp node.cpp random_mutator_test.cpp root_test.cpp shape.cpp
    support.cpp thread_test.cpp ../support/run_length.cpp)
target_include_directories(tenure_libgc_common PUBLIC ..)
target_include_directories(tenure_libgc_common SYSTEM PUBLIC ${TENURE_SYSTEM_LIBGC_HEADERS})
target_compile_definitions(tenure_libgc_common PRIVATE
    TENURE_TEST_PLUGIN="$<TARGET_FILE:tenure_libgc_plugin>")
# Optimising further would take longer, and could disguise pointers.
target_compile_options(tenure_libgc_common PUBLIC -O1)
target_link_libraries(tenure_libgc_common PUBLIC GTest::gtest Threads::Threads ${CMAKE_DL_LIBS})

add_executable(tenure_libgc_tests)
target_link_libraries(tenure_libgc_tests PRIVATE tenure_libgc_common ${TENURE_SYSTEM_LIBGC})
# An old-style RPATH to the system's library would win over LD_LIBRARY_PATH.
target_link_options(tenure_libgc_tests PRIVATE LINKER:--enable-new-dtags)
add_dependencies(tenure_libgc_tests tenure_libgc tenure_libgc_plugin)

# The same tests and those of what only the drop-in does, linked with it.
add_executable(tenure_drop_in_tests own/held_marking.cpp own/race_test.cpp own/tracking_test.cpp
    own/memory_test.cpp)
target_include_directories(tenure_drop_in_tests PRIVATE .)
target_link_libraries(tenure_drop_in_tests PRIVATE tenure_libgc_common tenure_libgc)
add_dependencies(tenure_drop_in_tests tenure_libgc_plugin)

foreach(target tenure_libgc_common tenure_drop_in_tests)
    tenure_warnings(${target})
    tenure_compile_together(${target} 10)
endforeach()

add_executable(tenure_libgc_client tools/client.cpp)
target_link_libraries(tenure_libgc_client PRIVATE ${TENURE_SYSTEM_LIBGC})
target_link_options(tenure_libgc_client PRIVATE LINKER:--enable-new-dtags)
tenure_warnings(tenure_libgc_client)

set(drop_in TENURE_TEST_LIBGC=$<TARGET_FILE:tenure_libgc>)

add_test(NAME libgc.on_boehm COMMAND tenure_libgc_tests)
set_tests_properties(libgc.on_boehm PROPERTIES
    TIMEOUT 600 ENVIRONMENT TENURE_TEST_LIBGC=${TENURE_SYSTEM_LIBGC})

# Library.IsTheIntendedOne is always among the tests.
function(tenure_add_drop_in_test name filter flags)
    add_test(NAME libgc.${name} COMMAND tenure_libgc_tests --gtest_filter=Library.*:${filter})
    set_tests_properties(libgc.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "${drop_in};LD_LIBRARY_PATH=$<TARGET_FILE_DIR:tenure_libgc>;TENURE_OPTIONS=${flags}")
endfunction()

tenure_add_drop_in_test(concurrent * "")
tenure_add_drop_in_test(parallel * -XX:+UseParallelGC)
tenure_add_drop_in_test(stressed RandomMutator.* "-XX:GCStressInterval=500")
tenure_add_drop_in_test(profiled RandomMutator.* "-XX:HeapProfilePath=drop-in.pprof -XX:HeapProfileInterval=1k")
tenure_add_drop_in_test(many_workers RandomMutator.* "-XX:ConcGCThreads=3 -XX:ParallelGCThreads=4")

add_test(NAME libgc.exports COMMAND Python3::Interpreter -B -m unittest test_exports
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(libgc.exports PROPERTIES
    ENVIRONMENT "${drop_in};TENURE_SYSTEM_LIBGC=${TENURE_SYSTEM_LIBGC}")

add_test(NAME libgc.own COMMAND tenure_drop_in_tests --gtest_filter=DropIn*)
set_tests_properties(libgc.own PROPERTIES TIMEOUT 600)

if(TARGET tenure_cli)
    add_test(NAME libgc.tools COMMAND Python3::Interpreter -B -m unittest test_tools
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tools)
    set_tests_properties(libgc.tools PROPERTIES ENVIRONMENT
        "TENURE=$<TARGET_FILE:tenure_cli>;CLIENT=$<TARGET_FILE:tenure_libgc_client>")
endif()
