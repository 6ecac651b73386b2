add_library(tenure_test_support STATIC
    any_flags.cpp objects.cpp process.cpp random_mutator.cpp run_length.cpp scenario.cpp
    shadow_graph.cpp shapes.cpp shared_objects.cpp watches.cpp)
target_include_directories(tenure_test_support PUBLIC ..)
target_link_libraries(tenure_test_support PUBLIC tenure::tenure GTest::gmock GTest::gtest_main)
tenure_warnings(tenure_test_support)

# A GoogleTest program with one CTest entry for each collector that it turns out to know.
function(tenure_collector_tests target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE tenure_test_support)
    tenure_warnings(${target})

    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}_entries.cmake)
    file(GENERATE OUTPUT ${script} CONTENT "
        set(name ${target})
        set(program [[$<TARGET_FILE:${target}>]])
        include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/collector_entries.cmake]])\n")
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

# The same, for tests that use the library's internals. A shared library hides those, so its objects
# are linked in.
function(tenure_internal_tests target)
    tenure_collector_tests(${target} ${ARGN} $<TARGET_OBJECTS:tenure>)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    # The races are forced, so optimising further would only take longer.
    target_compile_options(${target} PRIVATE -O1)
    tenure_compile_together(${target} 4)
    target_precompile_headers(${target} PRIVATE
        <gmock/gmock.h> <atomic> <chrono> <condition_variable> <latch> <random> <span> <thread>)
endfunction()
