# Each way of getting Tenure is followed as a user would, up to running consumer.cpp.

foreach(way cmake_package pkg_config debian_package without_tests subproject)
    add_test(NAME package.${way} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh
        ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
    set_tests_properties(package.${way} PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()

# Installing writes a manifest into the build tree.
set_tests_properties(package.cmake_package package.pkg_config package.debian_package
                     PROPERTIES RESOURCE_LOCK install_manifest)
# It builds the library again, so it starts first.
set_tests_properties(package.subproject PROPERTIES COST 100)
