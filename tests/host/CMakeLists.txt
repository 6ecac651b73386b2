file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
tenure_internal_tests(tenure_host ${sources})
target_include_directories(tenure_host PRIVATE ${PROJECT_SOURCE_DIR}/bench)
tenure_compile_together(tenure_host 6)
target_link_options(tenure_host PRIVATE
    LINKER:--wrap=mmap LINKER:--wrap=madvise LINKER:--wrap=pthread_create)

# A plug-in with the library inside it, so that dlclose() really unloads both.
add_library(tenure_plugin MODULE plugin.cpp $<TARGET_OBJECTS:tenure>)
target_include_directories(tenure_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(tenure_plugin PRIVATE $<TARGET_PROPERTY:tenure,INTERFACE_COMPILE_OPTIONS>)
target_compile_definitions(tenure_plugin PRIVATE
    $<TARGET_PROPERTY:tenure,INTERFACE_COMPILE_DEFINITIONS>)
target_link_options(tenure_plugin PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin.map)
tenure_warnings(tenure_plugin)
add_dependencies(tenure_host tenure_plugin)
target_compile_definitions(tenure_host PRIVATE TENURE_PLUGIN="$<TARGET_FILE:tenure_plugin>")
