set(CURSES_NEED_WIDE TRUE)
find_package(Curses REQUIRED)

add_library(tenure_process STATIC
    attach_client.cpp
    counter_file.cpp
    counters.cpp
    metrics.cpp
    process_list.cpp
    quantities.cpp
    terminal.cpp
    top.cpp
    top_frame.cpp)
# From src it takes only what says where the files are and what is in them.
target_include_directories(tenure_process
    PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/src ${CURSES_INCLUDE_DIRS})
target_compile_definitions(tenure_process PRIVATE NCURSES_NOMACROS)
target_link_libraries(tenure_process PRIVATE tenure::tenure tenure_report fmt::fmt ${CURSES_LIBRARIES})
tenure_warnings(tenure_process)
tenure_compile_together(tenure_process 16)
target_compile_options(tenure_process PRIVATE -O1)
