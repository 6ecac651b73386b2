file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
tenure_internal_tests(tenure_concurrent ${sources})
target_include_directories(tenure_concurrent PRIVATE ${PROJECT_SOURCE_DIR}/examples)

add_test(NAME examples.lock_free_queue COMMAND lock_free_queue)
set_tests_properties(examples.lock_free_queue PROPERTIES
    PASS_REGULAR_EXPRESSION "^sum 62500250000, pauses 0\n$" TIMEOUT 180)
