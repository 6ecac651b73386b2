file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
tenure_internal_tests(tenure_scopes ${sources})
# For counting what a real-time thread does.
if(NOT TENURE_SANITIZE)
    target_sources(tenure_scopes PRIVATE call_counts.cpp)
    target_link_options(tenure_scopes PRIVATE
        LINKER:--wrap=pthread_mutex_lock LINKER:--wrap=malloc LINKER:--wrap=_Znwm)
    target_compile_definitions(tenure_scopes PRIVATE TENURE_COUNTS_CALLS)
endif()
