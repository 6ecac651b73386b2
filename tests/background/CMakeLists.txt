file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
tenure_internal_tests(tenure_background ${sources})
