# The library's objects are linked in, since a shared library hides the internals used here.
tenure_collector_tests(tenure_concurrent
    behaviour_test.cpp buffer_test.cpp director_test.cpp marking_test.cpp queue_test.cpp relocation_test.cpp
    $<TARGET_OBJECTS:tenure>)
target_include_directories(tenure_concurrent PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/examples)
# The races are forced, so optimising further would only take longer.
target_compile_options(tenure_concurrent PRIVATE -O1)
target_precompile_headers(tenure_concurrent PRIVATE
    <gmock/gmock.h> <atomic> <chrono> <condition_variable> <latch> <random> <span> <thread>)

add_test(NAME examples.lock_free_queue COMMAND lock_free_queue)
set_tests_properties(examples.lock_free_queue PROPERTIES
    PASS_REGULAR_EXPRESSION "^sum 62500250000, pauses 0\n$" TIMEOUT 180)
