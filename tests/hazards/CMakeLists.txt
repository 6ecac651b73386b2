file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
# What the optimiser does with pointers is under test, so the level does not follow the build type.
foreach(level O2 O3)
    tenure_collector_tests(tenure_hazards_${level} ${sources})
    target_compile_options(tenure_hazards_${level} PRIVATE -${level})
endforeach()
