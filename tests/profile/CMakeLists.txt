add_executable(tenure_profile_units units_test.cpp)
target_sources(tenure_profile_units PRIVATE $<TARGET_OBJECTS:tenure>)
target_include_directories(tenure_profile_units PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tenure_profile_units PRIVATE tenure::tenure GTest::gtest_main)
target_compile_options(tenure_profile_units PRIVATE -O1 -g -fomit-frame-pointer)
tenure_warnings(tenure_profile_units)
add_test(NAME profile.units COMMAND tenure_profile_units)

add_executable(tenure_profiled profiled.cpp)
target_link_libraries(tenure_profiled PRIVATE tenure::tenure)
target_compile_options(tenure_profiled PRIVATE -O2 -g -fomit-frame-pointer)
tenure_warnings(tenure_profiled)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(TENURE_GO go)
if(NOT TENURE_GO)
    message(STATUS "Skipping the tests that read profiles with pprof, which need Go")
    return()
endif()

function(tenure_add_profile_test name)
    add_test(NAME profile.${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(profile.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "TENURE_PROGRAM=$<TARGET_FILE:tenure_cli>;${ARGN}")
endfunction()

tenure_add_profile_test(estimates)
tenure_add_profile_test(files)
if(TARGET tenure_libgc)
    tenure_add_profile_test(libgc)
endif()
