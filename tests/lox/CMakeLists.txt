find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(name scripts limits command)
    add_test(NAME lox.${name} COMMAND Python3::Interpreter -B -m unittest test_lox_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(lox.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "TENURE_LOX=$<TARGET_FILE:tenure_lox>")
endforeach()
