# The program behind `tenure check`. It is optional, since it needs Clang's libraries.

option(TENURE_BUILD_CHECKER "Build 'tenure check', if Clang 14's libraries are there" ON)
if(NOT TENURE_BUILD_CHECKER)
    return()
endif()

# Not find_package(Clang), which needs every one of LLVM's programs and static libraries.
find_path(TENURE_CLANG_ROOT include/clang/Tooling/Tooling.h NO_DEFAULT_PATH
    PATHS /usr/lib/llvm-14 /usr/lib64/llvm14 /usr/lib/llvm14 /usr/lib/llvm/14
    DOC "The folder that has Clang 14's include/ and lib/")
set(folders ${TENURE_CLANG_ROOT}/lib ${TENURE_CLANG_ROOT}/lib64)
find_library(TENURE_CLANG_LIBRARY clang-cpp PATHS ${folders} NO_DEFAULT_PATH)
find_library(TENURE_LLVM_LIBRARY LLVM-14 PATHS ${folders} NO_DEFAULT_PATH)
file(GLOB resources ${TENURE_CLANG_ROOT}/lib*/clang/14.*)
if(NOT TENURE_CLANG_LIBRARY OR NOT TENURE_LLVM_LIBRARY OR NOT resources
   OR NOT EXISTS ${TENURE_CLANG_ROOT}/include/llvm/ADT/StringRef.h)
    message(NOTICE "Skipping 'tenure check': install Clang 14's libraries (Debian's libclang-dev, "
                   "libclang-cpp-dev and llvm-dev), or set TENURE_CLANG_ROOT")
    return()
endif()
if(TENURE_SANITIZE OR CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES "-stdlib=libc[+][+]")
    message(STATUS "Skipping 'tenure check': Clang's libraries were not built as this build is")
    return()
endif()
list(GET resources 0 resources)

add_executable(tenure_check
    base_rules.cpp
    capture_rules.cpp
    contents.cpp
    copy_rules.cpp
    coroutine_rules.cpp
    database.cpp
    field_list.cpp
    flags.cpp
    frontend.cpp
    main.cpp
    managed_types.cpp
    names.cpp
    native_rules.cpp
    object_rules.cpp
    origins.cpp
    reporter.cpp
    rules.cpp
    shared_prefix.cpp
    stores.cpp
    text_files.cpp
    unit.cpp)
target_include_directories(tenure_check SYSTEM PRIVATE ${TENURE_CLANG_ROOT}/include)
target_compile_definitions(tenure_check PRIVATE
    TENURE_CLANG_ROOT="${TENURE_CLANG_ROOT}" TENURE_CLANG_RESOURCES="${resources}")
target_link_libraries(tenure_check PRIVATE
    ${TENURE_CLANG_LIBRARY} ${TENURE_LLVM_LIBRARY} nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(tenure_check PROPERTIES
    OUTPUT_NAME tenure-check
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tenure
    INSTALL_RPATH_USE_LINK_PATH ON)
tenure_warnings(tenure_check)
tenure_compile_together(tenure_check 0)
# Its time is spent inside Clang, so optimising it would only slow the build.
target_compile_options(tenure_check PRIVATE -O0 -g0)
install(TARGETS tenure_check DESTINATION ${CMAKE_INSTALL_LIBDIR}/tenure)
