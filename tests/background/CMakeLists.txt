tenure_internal_tests(tenure_background
    cms_test.cpp cycle_test.cpp failure_test.cpp g1_test.cpp policy_test.cpp)
