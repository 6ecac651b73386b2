find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

function(tenure_add_command_test name)
    add_test(NAME cli.${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(cli.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "TENURE_PROGRAM=$<TARGET_FILE:tenure_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endfunction()

foreach(name usage run logs compare report_formats report_files report_findings report_page
             report_old_logs report_unread
             report_fuzzed bench_results bench bench_series plot exec)
    tenure_add_command_test(${name})
endforeach()
tenure_add_command_test(report_profiles)
if(TENURE_BUILD_BENCH)
    tenure_add_command_test(peers)
endif()
if(TARGET bench_primitives)
    tenure_add_command_test(primitives)
endif()

add_executable(tenure_monitored monitored.cpp)
target_link_libraries(tenure_monitored PRIVATE tenure::tenure)
tenure_warnings(tenure_monitored)
foreach(name jdk_tools top attach process_files metrics jvm_flags)
    tenure_add_command_test(${name})
endforeach()
