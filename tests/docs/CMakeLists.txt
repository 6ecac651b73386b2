# Every cpp or c block in the manual is a whole program. It must compile, exit with 0, and print the
# text of each of its "// prints: TEXT" comments.

enable_language(C)

function(check_output test target source)
    add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:${target}>
        -Dsource=${source} -P ${CMAKE_CURRENT_SOURCE_DIR}/run_example.cmake)
endfunction()

function(add_example name language code)
    set(library tenure::tenure)
    if(code MATCHES "// links: (tenure::[a-z_]+)")
        set(library ${CMAKE_MATCH_1})
    endif()
    if(NOT TARGET ${library})
        return()
    endif()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.${language})
    file(WRITE ${source}.new "${code}")
    file(COPY_FILE ${source}.new ${source} ONLY_IF_DIFFERENT)
    add_executable(docs_${name} ${source})
    target_link_libraries(docs_${name} PRIVATE ${library})
    tenure_warnings(docs_${name})
    set_target_properties(docs_${name} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
    check_output(docs.${name} docs_${name} ${source})
endfunction()

foreach(example closing_files cyclic_graph image_cache side_data)
    check_output(examples.${example} ${example} ${PROJECT_SOURCE_DIR}/examples/${example}.cpp)
endforeach()

if(TARGET example_sessions)
    check_output(examples.sessions example_sessions ${PROJECT_SOURCE_DIR}/examples/sessions.cpp)
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME examples.twins COMMAND Python3::Interpreter -B -m unittest test_twins
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(examples.twins PROPERTIES
    ENVIRONMENT "TENURE_PROGRAMS=$<TARGET_FILE_DIR:example_compiler>")

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
    cmake_path(GET page STEM stem)
    file(READ ${page} rest)
    set(number 0)
    while(rest MATCHES "```(cpp|c)\r?\n(.*)")
        set(language ${CMAKE_MATCH_1})
        set(rest "${CMAKE_MATCH_2}")
        string(FIND "${rest}" "```" length)
        string(SUBSTRING "${rest}" 0 ${length} code)
        math(EXPR number "${number} + 1")
        add_example(${stem}_${number} ${language} "${code}")
    endwhile()
endforeach()

add_test(NAME docs.flags_page_is_current COMMAND
    sh -c [["$0" flags --markdown | diff -u "$1" - || ! echo "Run: $0 flags --markdown > $1"]]
    $<TARGET_FILE:tenure_cli> ${PROJECT_SOURCE_DIR}/docs/flags.md)

# Its lateness is a measurement, so only its running is tested.
add_test(NAME examples.audio_loop COMMAND audio_loop 0.2 4)
set_tests_properties(examples.audio_loop PROPERTIES
    PASS_REGULAR_EXPRESSION "[1-9][0-9]* levels came back\nreal-time .*\nno heap ")
