set(sources c_api_test.cpp types_test.cpp)
# The sanitizers would have to be told of each switch of stacks too.
if(NOT TENURE_SANITIZE)
    list(APPEND sources fiber_test.cpp)
endif()
tenure_collector_tests(tenure_embedding ${sources})
target_compile_definitions(tenure_embedding PRIVATE TENURE_MIGRATING_FIBERS)
tenure_compile_together(tenure_embedding 3)
target_compile_options(tenure_embedding PRIVATE -O2)
