find_package(ZLIB REQUIRED)
find_path(TENURE_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED
          DOC "protozero's headers, as in Debian's libprotozero-dev")
find_file(TENURE_D3_HIERARCHY d3-hierarchy.min.js REQUIRED
          PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share/nodejs/d3-hierarchy/dist
          DOC "d3-hierarchy for browsers, as in Debian's node-d3-hierarchy")
find_file(TENURE_D3_HIERARCHY_LICENSE copyright REQUIRED
          PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share/doc/node-d3-hierarchy
          DOC "Its licence, which every page of a profile includes")

tenure_read_for_page(d3_hierarchy ${TENURE_D3_HIERARCHY})
tenure_read_for_page(d3_hierarchy_license ${TENURE_D3_HIERARCHY_LICENSE})
tenure_read_for_page(head ${PROJECT_SOURCE_DIR}/tools/report/page/head.html)
tenure_read_for_page(style ${PROJECT_SOURCE_DIR}/tools/report/page/style.css)
tenure_read_for_page(content_js ${PROJECT_SOURCE_DIR}/tools/report/page/content.js)
tenure_read_for_page(flame_style page/flame.css)
tenure_read_for_page(flame_js page/flame.js)
tenure_read_for_page(frame page/frame.html)

string(REGEX MATCH "^(.*)@summary@(.*)@graph@(.*)$" matched "${frame}")
string(CONFIGURE "${CMAKE_MATCH_1}" page_before_summary @ONLY)
string(CONFIGURE "${CMAKE_MATCH_2}" page_before_graph @ONLY)
string(CONFIGURE "${CMAKE_MATCH_3}" page_after_graph @ONLY)
configure_file(page_template.cpp.in page_template.cpp @ONLY)

add_library(tenure_profile STATIC
    allocations.cpp
    call_tree.cpp
    flame_graph.cpp
    names.cpp
    pprof.cpp
    profile_file.cpp
    report.cpp
    summary.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
target_include_directories(tenure_profile PUBLIC ..)
target_include_directories(tenure_profile SYSTEM PRIVATE ${TENURE_PROTOZERO_INCLUDE_DIR})
target_link_libraries(tenure_profile
    PRIVATE tenure_process tenure_report fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
tenure_warnings(tenure_profile)
tenure_compile_together(tenure_profile 16)
target_compile_options(tenure_profile PRIVATE -O1)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
