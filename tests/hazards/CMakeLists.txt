# What the optimiser does with pointers is under test, so the level does not follow the build type.
foreach(level O2 O3)
    tenure_collector_tests(tenure_hazards_${level}
        barriers_test.cpp hidden_pointers_test.cpp stacks_test.cpp stopping_test.cpp
        strings_test.cpp)
    target_compile_options(tenure_hazards_${level} PRIVATE -${level})
endforeach()
