# Installs the library, a CMake package and a pkg-config file. They find each other by relative
# paths, so the tree can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS tenure tenure_scan_native EXPORT tenure-targets)
install(DIRECTORY include/tenure TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES tools/gdb/tenure_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/tenure)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tenure)
install(EXPORT tenure-targets NAMESPACE tenure:: DESTINATION ${package_dir})
# A program's source keeps working from one minor version to the next. Its binary may not, so the
# soname has both numbers.
write_basic_package_version_file(tenure-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/tenure-config.cmake ${PROJECT_BINARY_DIR}/tenure-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(TENURE_SANITIZE)
    set(pc_sanitize " -fsanitize=${TENURE_SANITIZE}")
endif()
if(TENURE_COMPRESSED_REFS)
    set(pc_definitions " -DTENURE_COMPRESSED_REFS")
endif()
if(BUILD_SHARED_LIBS)
    string(APPEND pc_definitions " -DTENURE_SHARED_LIBRARY")
endif()
configure_file(cmake/tenure.pc.in tenure.pc @ONLY)
list(JOIN scan_native_link_flags "," pc_link_flags)
list(JOIN scan_native_definitions " -D" pc_scan_definitions)
configure_file(cmake/tenure-scan-native.pc.in tenure-scan-native.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tenure.pc ${PROJECT_BINARY_DIR}/tenure-scan-native.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET tenure_remote)
    install(TARGETS tenure_remote EXPORT tenure-targets)
    list(JOIN TENURE_GRPC_MODULES ", " pc_grpc_modules)
    configure_file(cmake/tenure-remote.pc.in tenure-remote.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/tenure-remote.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Tenure authors")
set(CPACK_PACKAGE_DESCRIPTION
    "A generational, compacting heap for C++ programs, and the tenure command that measures it.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
