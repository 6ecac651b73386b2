# The library and the common suite alone, for scripts/test-aarch64: the tools would need many more
# libraries for that architecture.
cmake_minimum_required(VERSION 3.22)
project(tenure_aarch64 LANGUAGES CXX)

include(../../cmake/BuildOptions.cmake)
find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)

enable_testing()
add_subdirectory(../.. tenure)
add_subdirectory(../support support)
add_subdirectory(../suite suite)
