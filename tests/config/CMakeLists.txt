# Built from the sources, not the library, so that a fake can stand in for the machine.
file(GLOB config_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/config/*.cpp *.cpp
    ${PROJECT_SOURCE_DIR}/src/collectors/registry.cpp
    ${PROJECT_SOURCE_DIR}/src/collectors/*/descriptor.cpp)
add_executable(config_tests ${config_sources}
    ${PROJECT_SOURCE_DIR}/src/os/cgroups.cpp ${PROJECT_SOURCE_DIR}/src/os/kernel_text.cpp)
target_include_directories(config_tests PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(config_tests PRIVATE GTest::gmock_main rapidcheck_gtest)
# They run in milliseconds; optimising them would take far longer.
target_compile_options(config_tests PRIVATE -O0)
target_compile_definitions(config_tests PRIVATE _GLIBCXX_ASSERTIONS)
tenure_warnings(config_tests)
tenure_compile_together(config_tests 0)
gtest_discover_tests(config_tests TEST_PREFIX config. DISCOVERY_MODE PRE_TEST)
