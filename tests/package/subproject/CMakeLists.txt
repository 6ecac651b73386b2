cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

# No package can be found here.
set(CMAKE_FIND_ROOT_PATH ${PROJECT_BINARY_DIR}/nothing)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)

include(FetchContent)
FetchContent_Declare(tenure GIT_REPOSITORY ${repository} GIT_TAG main)
FetchContent_MakeAvailable(tenure)

get_directory_property(targets DIRECTORY ${tenure_SOURCE_DIR} BUILDSYSTEM_TARGETS)
get_directory_property(folders DIRECTORY ${tenure_SOURCE_DIR} SUBDIRECTORIES)
if(NOT targets STREQUAL "tenure;tenure_scan_native" OR folders OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "Tenure brought more than its libraries: ${targets} ${folders} ${CMAKE_BUILD_TYPE}")
endif()

add_executable(consumer ../consumer.cpp)
target_link_libraries(consumer PRIVATE tenure::tenure)
add_executable(net_consumer ../net_consumer.cpp)
target_link_libraries(net_consumer PRIVATE tenure::scan_native)
