# LeakSanitizer cannot run under a debugger.
if(TENURE_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_executable(gdb_program program.cpp)
target_link_libraries(gdb_program PRIVATE tenure::tenure)
target_compile_options(gdb_program PRIVATE -O0 -g2)
tenure_warnings(gdb_program)
add_test(NAME gdb.session COMMAND Python3::Interpreter -B -m unittest test_gdb
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(gdb.session PROPERTIES
    TIMEOUT 180 ENVIRONMENT TENURE_PROGRAM=$<TARGET_FILE:gdb_program>)
