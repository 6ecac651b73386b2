# It holds the heap in a pause, which takes the library's internals.
add_executable(tenure_remote_peer peer/client.cpp peer/main.cpp peer/server.cpp
    $<TARGET_OBJECTS:tenure>)
target_include_directories(tenure_remote_peer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tenure_remote_peer PRIVATE tenure::remote)
target_compile_options(tenure_remote_peer PRIVATE -O0)
tenure_warnings(tenure_remote_peer)
tenure_compile_together(tenure_remote_peer 0)

# The system's packages may not be for the Python that is first on the PATH.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(candidate ${Python3_EXECUTABLE} /usr/bin/python3)
    execute_process(COMMAND ${candidate} -c "import grpc, google.protobuf"
                    RESULT_VARIABLE failed ERROR_QUIET)
    if(NOT failed)
        add_test(NAME remote.processes
                 COMMAND ${candidate} -B side_by_side.py test_leases test_failures test_protocol
                 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
        set_tests_properties(remote.processes PROPERTIES TIMEOUT 600 ENVIRONMENT
            "TENURE_PEER=$<TARGET_FILE:tenure_remote_peer>;PROTOC=${TENURE_PROTOC}")
        return()
    endif()
endforeach()
message(STATUS "No python3-grpcio and python3-protobuf, so tenure::remote is not tested")
