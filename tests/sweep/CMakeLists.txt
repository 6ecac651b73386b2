# What the optimiser does with pointers is under test, so the level does not follow the build type.
add_library(sweep_freezer OBJECT freezer.cpp)
target_link_libraries(sweep_freezer PUBLIC tenure::tenure)
tenure_warnings(sweep_freezer)

function(add_sweep name)
    add_executable(sweep_${name} EXCLUDE_FROM_ALL algorithms.cpp c_strings.cpp main.cpp)
    target_link_libraries(sweep_${name} PRIVATE sweep_freezer)
    target_compile_options(sweep_${name} PRIVATE ${ARGN})
    target_link_options(sweep_${name} PRIVATE ${ARGN})
    tenure_warnings(sweep_${name})
endfunction()

# scripts/soak runs them all, with both compilers.
add_sweep(O2 -O2)
add_sweep(O3 -O3)
add_sweep(LTO -O3 -flto)

set_target_properties(sweep_O2 PROPERTIES EXCLUDE_FROM_ALL OFF)
add_test(NAME sweep.O2 COMMAND sweep_O2)
set_tests_properties(sweep.O2 PROPERTIES TIMEOUT 180)
