add_executable(lock_free_queue lock_free_queue.cpp)
target_link_libraries(lock_free_queue PRIVATE tenure::tenure)
tenure_warnings(lock_free_queue)
