# The library and the common suite alone, for scripts/test-platforms and scripts/test-aarch64: the
# tools would need many more libraries for each platform.
cmake_minimum_required(VERSION 3.22)
project(tenure_platforms LANGUAGES CXX)

include(../../cmake/BuildOptions.cmake)
enable_testing()
add_subdirectory(../.. tenure)

add_executable(consumer ../package/consumer.cpp)
target_link_libraries(consumer PRIVATE tenure::tenure)
tenure_warnings(consumer)

set(TENURE_GOOGLETEST_SOURCES "" CACHE PATH "GoogleTest's sources, where no built one fits")
if(TENURE_GOOGLETEST_SOURCES)
    set(INSTALL_GTEST OFF CACHE BOOL "")
    add_subdirectory(${TENURE_GOOGLETEST_SOURCES} googletest EXCLUDE_FROM_ALL)
    foreach(library gtest gtest_main gmock)
        target_compile_options(${library} PRIVATE -O0 -w)
    endforeach()
else()
    find_package(GTest REQUIRED CONFIG)
    find_package(rapidcheck REQUIRED CONFIG)
endif()

add_compile_options(-include ${CMAKE_CURRENT_SOURCE_DIR}/stand_ins.hpp)
add_subdirectory(../support support)
add_subdirectory(../suite suite)
