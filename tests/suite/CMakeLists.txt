tenure_collector_tests(tenure_suite
    capacity_test.cpp check_refs_test.cpp containers_test.cpp finalization_test.cpp
    destructor_test.cpp flags_test.cpp generations_test.cpp handles_test.cpp hash_map_test.cpp
    heap_test.cpp intern_test.cpp monitor_test.cpp objects_test.cpp pauses_test.cpp
    random_flags_test.cpp random_mutation_test.cpp reference_test.cpp string_test.cpp
    threads_test.cpp value_test.cpp weak_map_test.cpp heap_dump_test.cpp leaks_test.cpp
    compression_test.cpp)
target_link_libraries(tenure_suite PRIVATE rapidcheck)
tenure_compile_together(tenure_suite 6)
# Halves the time to compile. The random mutator and the hazards are optimised in full.
target_compile_options(tenure_suite PRIVATE -O1)
# Not shared with them: GCC 12 crashes on a header that was precompiled at another level.
target_precompile_headers(tenure_suite PRIVATE
    <gmock/gmock.h> <atomic> <chrono> <latch> <mutex> <random> <span> <thread>)
