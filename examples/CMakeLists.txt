foreach(example audio_loop closing_files cyclic_graph image_cache lock_free_queue side_data)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE tenure::tenure)
    tenure_warnings(${example})
endforeach()

find_path(TENURE_ASIO_INCLUDE_DIR asio.hpp)
if(TENURE_ASIO_INCLUDE_DIR)
    add_executable(example_sessions sessions.cpp)
    target_include_directories(example_sessions SYSTEM PRIVATE ${TENURE_ASIO_INCLUDE_DIR})
    target_link_libraries(example_sessions PRIVATE tenure::scan_native)
    tenure_warnings(example_sessions)
else()
    message(STATUS "No Asio (libasio-dev), so there is no example_sessions")
endif()

if(TARGET tenure_remote)
    tenure_add_protocol(cursors_protocol ${CMAKE_CURRENT_SOURCE_DIR}/cursors cursors.proto)
    add_executable(example_cursors cursors/client.cpp cursors/main.cpp cursors/server.cpp)
    target_link_libraries(example_cursors PRIVATE tenure::remote cursors_protocol)
    target_compile_options(example_cursors PRIVATE -O1)
    tenure_compile_together(example_cursors 0)
    tenure_warnings(example_cursors)
endif()

add_subdirectory(lox)

# Builds a folder's program as example_NAME, and again without Tenure as example_NAME_shared_ptr.
function(add_twins name)
    list(TRANSFORM ARGN PREPEND ${name}/ OUTPUT_VARIABLE sources)
    foreach(target example_${name} example_${name}_shared_ptr)
        add_executable(${target} ${sources})
        tenure_compile_together(${target} 0)
        tenure_warnings(${target})
    endforeach()
    target_link_libraries(example_${name} PRIVATE tenure::tenure)
    target_compile_definitions(example_${name}_shared_ptr PRIVATE WITH_SHARED_PTR)
    # g++ 12 takes the moves of a std::variant for reads of its other alternatives.
    target_compile_options(example_${name}_shared_ptr PRIVATE
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()

add_twins(compiler
    fold.cpp generate.cpp lexer.cpp main.cpp parser.cpp resolve.cpp sample.cpp value.cpp)
add_twins(scene main.cpp)
