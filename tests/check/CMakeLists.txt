if(NOT TARGET tenure_check OR TENURE_COMPRESSED_REFS)
    return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(name rules command)
    add_test(NAME check.${name} COMMAND Python3::Interpreter -B -m unittest test_check_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(check.${name} PROPERTIES
        ENVIRONMENT "TENURE_PROGRAM=$<TARGET_FILE:tenure_cli>")
endforeach()
