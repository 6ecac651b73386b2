find_file(TENURE_CHART_JS NAMES chart.min.js chart.umd.js REQUIRED
          PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share/javascript/chart.js
          DOC "Chart.js 3 for browsers, as in Debian's libjs-chart.js")
find_file(TENURE_CHART_JS_LICENSE copyright REQUIRED
          PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share/doc/libjs-chart.js
          DOC "Its licence, which every page includes")

function(tenure_read_for_page variable path)
    file(READ ${path} text)
    set(${variable} "${text}" PARENT_SCOPE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endfunction()

tenure_read_for_page(chart_js ${TENURE_CHART_JS})
tenure_read_for_page(chart_js_license ${TENURE_CHART_JS_LICENSE})
tenure_read_for_page(head page/head.html)
tenure_read_for_page(style page/style.css)
tenure_read_for_page(charts_js page/charts.js)
tenure_read_for_page(time_axis_js page/time_axis.js)
tenure_read_for_page(zoom_js page/zoom.js)
tenure_read_for_page(content_js page/content.js)
tenure_read_for_page(frame page/frame.html)
if(chart_js MATCHES "Chart\\.js v2\\.")
    message(FATAL_ERROR "${TENURE_CHART_JS} is too old: set TENURE_CHART_JS to Chart.js 3")
endif()

string(REGEX MATCH "^(.*)@data@(.*)$" matched "${frame}")
string(CONFIGURE "${CMAKE_MATCH_1}" page_before_data @ONLY)
string(CONFIGURE "${CMAKE_MATCH_2}" page_after_data @ONLY)
configure_file(page_template.cpp.in page_template.cpp @ONLY)

add_library(tenure_report STATIC
    analysis.cpp
    calendar.cpp
    cpu_history.cpp
    decorators.cpp
    diagnoses.cpp
    durations.cpp
    fields.cpp
    format_filter.cpp
    futile_collections.cpp
    heap_history.cpp
    jdk8_messages.cpp
    jdk8_parser.cpp
    jdk8_pause.cpp
    jdk8_records.cpp
    line_reader.cpp
    log_charts.cpp
    log_clock.cpp
    log_files.cpp
    log_page.cpp
    log_tables.cpp
    page_file.cpp
    page_text.cpp
    pause_diagnoses.cpp
    pause_histogram.cpp
    size_history.cpp
    unified_details.cpp
    unified_messages.cpp
    unified_parser.cpp
    unread_lines.cpp
    utilisation.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
target_include_directories(tenure_report PUBLIC ..)
target_link_libraries(tenure_report PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
tenure_warnings(tenure_report)
tenure_compile_together(tenure_report 16)
target_compile_options(tenure_report PRIVATE -O1)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
