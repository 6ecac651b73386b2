# scripts/soak builds this in a folder of its own: no other program links with such a library.
option(TENURE_SOAK "Make the library call the soak program's delays from each basic block" OFF)
if(TENURE_SOAK)
    target_compile_options(tenure PRIVATE -fsanitize-coverage=trace-pc)
endif()

add_executable(tenure_soak EXCLUDE_FROM_ALL delays.cpp soak_test.cpp)
target_link_libraries(tenure_soak PRIVATE tenure_test_support)
tenure_warnings(tenure_soak)
