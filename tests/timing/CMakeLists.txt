# A program of its own, since it replaces the clock of the whole process.
tenure_internal_tests(tenure_timing skipping_clock.cpp timing_test.cpp)
