# Scanned memory stays in use once a process has used it, so these have programs of their own.
tenure_collector_tests(tenure_scanned allocator_test.cpp hand_over_test.cpp reading_test.cpp)
tenure_collector_tests(tenure_net whole_program_test.cpp)
target_link_libraries(tenure_net PRIVATE tenure::scan_native)

foreach(target tenure_scanned tenure_net)
    tenure_compile_together(${target} 0)
    target_compile_options(${target} PRIVATE -O1)
endforeach()
