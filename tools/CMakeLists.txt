find_package(CLI11 REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)

add_subdirectory(report)
add_subdirectory(process)
add_subdirectory(profile)
add_subdirectory(check)

# All that does not depend on the memory model. The benchmark's peers link it too.
add_library(tenure_workloads STATIC
    workloads/arguments.cpp
    workloads/crew.cpp
    workloads/delays.cpp
    workloads/outcome_json.cpp
    workloads/process_usage.cpp
    workloads/settings.cpp)
target_include_directories(tenure_workloads PUBLIC .)
target_link_libraries(tenure_workloads
    PUBLIC CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
tenure_warnings(tenure_workloads)
tenure_compile_together(tenure_workloads 8)
# Nothing here is timed, and optimising the libraries' templates in full takes minutes.
target_compile_options(tenure_workloads PRIVATE -O1)

add_executable(tenure_cli
    tenure/check.cpp
    tenure/child_process.cpp
    tenure/compare.cpp
    tenure/comparison_page.cpp
    tenure/exec.cpp
    tenure/flags.cpp
    tenure/heap_recorder.cpp
    tenure/hiccup_meter.cpp
    tenure/main.cpp
    tenure/managed_workloads.cpp
    tenure/own_folders.cpp
    tenure/process_commands.cpp
    tenure/report_table.cpp
    tenure/run.cpp)
file(RELATIVE_PATH tenure_bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(tenure_cli PRIVATE
    TENURE_VERSION="${PROJECT_VERSION}" TENURE_BIN_TO_LIB="${tenure_bin_to_lib}")
target_link_libraries(tenure_cli
    PRIVATE tenure::tenure tenure_process tenure_profile tenure_report tenure_workloads)
set_target_properties(tenure_cli PROPERTIES OUTPUT_NAME tenure)
if(BUILD_SHARED_LIBS)
    set_target_properties(tenure_cli PROPERTIES INSTALL_RPATH $ORIGIN/${tenure_bin_to_lib})
endif()
tenure_warnings(tenure_cli)
tenure_compile_together(tenure_cli 16)
# The timed code is compiled alone and in full, as the benchmark's peers are.
target_compile_options(tenure_cli PRIVATE -O1)
set_source_files_properties(tenure/managed_workloads.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
install(TARGETS tenure_cli)
