# scripts/soak builds these in a folder of its own: no other program links with such a library.
option(TENURE_SOAK "Make the library call the soak program's delays from each basic block" OFF)
if(TENURE_SOAK)
    target_compile_options(tenure PRIVATE -fsanitize-coverage=trace-pc)
endif()

add_executable(tenure_soak EXCLUDE_FROM_ALL checked_malloc.cpp delays.cpp soak_test.cpp)
add_executable(tenure_frozen EXCLUDE_FROM_ALL checked_malloc.cpp frozen_test.cpp rules_test.cpp)
foreach(program tenure_soak tenure_frozen)
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${program} PRIVATE tenure_test_support)
    tenure_warnings(${program})
endforeach()
