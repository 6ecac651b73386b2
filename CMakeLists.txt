cmake_minimum_required(VERSION 3.22)
project(tenure VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "The JVM's garbage collectors as a C++20 library")

include(GNUInstallDirs)
include(cmake/BuildOptions.cmake)

find_package(Threads REQUIRED)

file(GLOB_RECURSE tenure_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER tenure_sources EXCLUDE REGEX "/src/(libgc|libgc/api|scan_native)/[a-z_]+[.]cpp$")
add_library(tenure ${tenure_sources})
add_library(tenure::tenure ALIAS tenure)
target_compile_features(tenure PUBLIC cxx_std_20)
target_include_directories(tenure
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
target_link_libraries(tenure PUBLIC Threads::Threads)
if(TENURE_COMPRESSED_REFS)
    target_compile_definitions(tenure PUBLIC TENURE_COMPRESSED_REFS)
endif()
if(BUILD_SHARED_LIBS)
    target_compile_definitions(tenure PUBLIC TENURE_SHARED_LIBRARY)
endif()
# GCC's induction-variable pass can keep only the difference of two pointers, which hides one of
# them from the stack scan.
target_compile_options(tenure PUBLIC 
    $<$<OR:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<COMPILE_LANG_AND_ID:C,GNU>>:-fno-ivopts>)
# g++ 12 can merge two functions of the same code and keep the array bounds of only one.
target_compile_options(tenure PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-icf>)
# It also takes "text" + std::string for an overlapping copy, in whichever files it compiles together.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(tenure PRIVATE -Wno-restrict -Wno-stringop-overflow)
endif()
# Compaction and forwarding count mark bits for every reference.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(tenure PRIVATE -mpopcnt)
endif()
set_target_properties(tenure PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Once loaded it stays, since its signal handler does.
if(BUILD_SHARED_LIBS)
    target_link_options(tenure PRIVATE
        LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,nodelete)
endif()
set_source_files_properties(src/c_api/fast_paths.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Parsing these is much of the library's build time. A compiler cache does better without them.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(tenure PRIVATE
        <algorithm> <array> <atomic> <chrono> <functional> <memory> <mutex> <optional> <span>
        <string> <thread> <variant> <vector>)
endif()
tenure_warnings(tenure)
tenure_compile_together(tenure 14)
if(TENURE_SANITIZE)
    target_link_options(tenure INTERFACE -fsanitize=${TENURE_SANITIZE})
endif()
include(cmake/ScanNative.cmake)
option(TENURE_BUILD_REMOTE "Build tenure::remote, if gRPC is installed" ${PROJECT_IS_TOP_LEVEL})
if(TENURE_BUILD_REMOTE)
    add_subdirectory(remote)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

include(cmake/Libgc.cmake)
add_subdirectory(tools)
add_subdirectory(examples)
if(TENURE_BUILD_BENCH)
    add_subdirectory(bench)
endif()
include(cmake/Install.cmake)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
