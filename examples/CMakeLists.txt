foreach(example closing_files cyclic_graph image_cache lock_free_queue side_data)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE tenure::tenure)
    tenure_warnings(${example})
endforeach()

add_subdirectory(lox)
