# tenure::remote, which is built if gRPC is there. It is always static, since the binary interface of
# gRPC's C++ library changes with each version.

option(TENURE_BUILD_REMOTE "Build tenure::remote, if gRPC is installed" ON)
if(NOT TENURE_BUILD_REMOTE)
    return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/tenure-grpc.cmake)
find_program(TENURE_PROTOC protoc)
find_program(TENURE_GRPC_PLUGIN grpc_cpp_plugin)
if(NOT TARGET PkgConfig::TENURE_GRPC OR NOT TENURE_PROTOC OR NOT TENURE_GRPC_PLUGIN)
    message(STATUS "No gRPC (libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc and pkgconf), "
                   "so there is no tenure::remote")
    return()
endif()

# Makes all generated headers, for tools that read the code without building it.
add_custom_target(tenure_generated_headers)

# A library of the C++ code for `proto`, which is a path under `root`.
function(tenure_add_protocol target root proto)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target})
    string(REGEX REPLACE "[.]proto$" "" stem ${folder}/${proto})
    set(outputs ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(OUTPUT ${outputs} DEPENDS ${root}/${proto}
        COMMAND ${TENURE_PROTOC} -I ${root} --cpp_out=${folder} --grpc_out=${folder}
                --plugin=protoc-gen-grpc=${TENURE_GRPC_PLUGIN} ${proto} VERBATIM)
    add_custom_target(${target}_headers DEPENDS ${outputs})
    add_dependencies(tenure_generated_headers ${target}_headers)
    add_library(${target} OBJECT ${outputs})
    add_dependencies(${target} ${target}_headers)
    target_include_directories(${target} SYSTEM PUBLIC ${folder})
    target_link_libraries(${target} PUBLIC PkgConfig::TENURE_GRPC)
    target_compile_options(${target} PRIVATE -O1)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    tenure_compile_together(${target} 0)
endfunction()

tenure_add_protocol(tenure_leases ${PROJECT_SOURCE_DIR}/include tenure/remote/leases.proto)

add_library(tenure_remote STATIC claims.cpp exporter.cpp importer.cpp lease_keeper.cpp
    lease_table.cpp shared_objects.cpp token.cpp)
add_library(tenure::remote ALIAS tenure_remote)
target_link_libraries(tenure_remote
    PUBLIC tenure PkgConfig::TENURE_GRPC PRIVATE $<BUILD_INTERFACE:tenure_leases>)
set_target_properties(tenure_remote PROPERTIES
    POSITION_INDEPENDENT_CODE ON OUTPUT_NAME tenure-remote EXPORT_NAME remote)
# The network sets its pace, and optimising gRPC's templates in full takes long.
target_compile_options(tenure_remote PRIVATE -O1)
tenure_warnings(tenure_remote)
tenure_compile_together(tenure_remote 0)
if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(tenure_leases tenure_remote PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
