file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
tenure_collector_tests(tenure_suite ${sources})
target_link_libraries(tenure_suite PRIVATE rapidcheck)
tenure_compile_together(tenure_suite 6)
# Halves the time to compile. The random mutator and the hazards are optimised in full.
target_compile_options(tenure_suite PRIVATE -O1)
# Not shared with them: GCC 12 crashes on a header that was precompiled at another level.
target_precompile_headers(tenure_suite PRIVATE
    <gmock/gmock.h> <atomic> <chrono> <latch> <mutex> <random> <span> <thread>)
