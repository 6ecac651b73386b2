tenure_collector_tests(tenure_scaling ledger_test.cpp)
target_link_libraries(tenure_scaling PRIVATE scaling_ledger)

# With one worker nothing is shared. With several, each collector shares some of its work.
add_test(NAME scaling.common_one_worker COMMAND bench_scaling --live-mb 8 --threads 3 --workers 1 g1)
set_tests_properties(scaling.common_one_worker PROPERTIES
    PASS_REGULAR_EXPRESSION "Pause Young[^\n]*: Copy .*\\| G1 \\| [0-9.]+ \\| 100.00% ")
add_test(NAME scaling.common_workers COMMAND bench_scaling --live-mb 8 --threads 3 --workers 3)
set_tests_properties(scaling.common_workers PROPERTIES
    PASS_REGULAR_EXPRESSION "## Summary"
    FAIL_REGULAR_EXPRESSION "\\| (Parallel|CMS|G1|ZGC|C4) \\| [0-9.]+ \\| 100.00% ;nan%")
add_dependencies(tenure_scaling bench_scaling)
