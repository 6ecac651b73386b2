file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
# Debian has RapidCheck only as a binary for its own C++ library.
if(NOT TARGET rapidcheck)
    list(FILTER sources EXCLUDE REGEX "/random_flags_test.cpp$")
endif()
tenure_collector_tests(tenure_suite ${sources})
target_link_libraries(tenure_suite PRIVATE $<TARGET_NAME_IF_EXISTS:rapidcheck>)
tenure_compile_together(tenure_suite 6)
# Halves the time to compile. The random mutator and the hazards are optimised in full.
target_compile_options(tenure_suite PRIVATE -O1)
# Not shared with them: GCC 12 crashes on a header that was precompiled at another level.
target_precompile_headers(tenure_suite PRIVATE
    <gmock/gmock.h> <atomic> <chrono> <latch> <mutex> <random> <span> <thread>)
