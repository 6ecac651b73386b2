cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

find_package(tenure 0.4 QUIET)
if(tenure_FOUND)
    message(FATAL_ERROR "Tenure ${tenure_VERSION} passed for a later version")
endif()
find_package(tenure 0.3 REQUIRED)
# Projects that were written for earlier releases.
find_package(tenure 0.2 REQUIRED)
find_package(tenure 0.1 REQUIRED)

add_executable(consumer ../consumer.cpp)
target_link_libraries(consumer PRIVATE tenure::tenure)

add_executable(net_consumer ../net_consumer.cpp)
target_link_libraries(net_consumer PRIVATE tenure::scan_native)

if(with_remote)
    add_executable(remote_consumer ../remote_consumer.cpp)
    target_link_libraries(remote_consumer PRIVATE tenure::remote)
endif()
