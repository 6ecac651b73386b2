# The drop-in for Boehm's libgc.so.1. It has a folder of its own, so that only a program that asks
# for it gets it.

# A sanitizer would report each conservative read, and compressed references are a Heap's affair.
if(TENURE_SANITIZE OR TENURE_COMPRESSED_REFS OR TENURE_SOAK)
    return()
endif()

# It has its own hidden copy of the C++ library. A program's operator new may call GC_malloc, as
# libgccpp's does, and then must not be the one that the collector uses.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ TENURE_HAS_STATIC_CXX_LIBRARY)
if(NOT TENURE_HAS_STATIC_CXX_LIBRARY)
    message(WARNING "Skipping the drop-in libgc, which needs a static C++ library")
    return()
endif()

# It needs no Heap, only the parts beneath one.
file(GLOB libgc_sources CONFIGURE_DEPENDS
    src/libgc/*.cpp src/libgc/api/*.cpp src/os/*.cpp src/blocks/*.cpp
    src/config/*.cpp src/events/*.cpp src/debug_info/*.cpp src/profile/*.cpp
    src/observe/*.cpp src/collectors/*/descriptor.cpp)
add_library(tenure_libgc SHARED ${libgc_sources}
    src/collectors/registry.cpp src/threads/signal_turn.cpp src/threads/worker_pool.cpp)
target_include_directories(tenure_libgc PRIVATE include src)
target_link_libraries(tenure_libgc PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(tenure_libgc PRIVATE -ffunction-sections -fdata-sections
    $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-icf>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(tenure_libgc PRIVATE -mpopcnt)
endif()
# Binding at load keeps the loader out of pauses and of the signal handler.
target_link_options(tenure_libgc PRIVATE -static-libstdc++
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/libgc_exports.map
    LINKER:--gc-sections LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
set_target_properties(tenure_libgc PROPERTIES
    OUTPUT_NAME gc
    SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tenure
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
tenure_warnings(tenure_libgc)
tenure_compile_together(tenure_libgc 24)
install(TARGETS tenure_libgc LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/tenure NAMELINK_SKIP)
