# tenure::remote, which is built if gRPC is there. It is always static, since the binary interface of
# gRPC's C++ library changes with each version.

find_package(PkgConfig QUIET)
find_program(TENURE_PROTOC protoc)
find_program(TENURE_GRPC_PLUGIN grpc_cpp_plugin)

# Plain flags, so that the installed package has nothing to find for a program that does not use
# this. pkg_check_modules() would ask a dozen times, and each answer about gRPC takes a second.
set(TENURE_GRPC_MODULES grpc++ protobuf absl_flat_hash_map absl_strings CACHE INTERNAL "")
if(PKG_CONFIG_FOUND AND TENURE_PROTOC AND TENURE_GRPC_PLUGIN AND NOT TENURE_GRPC_libs)
    foreach(part cflags libs)
        execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --${part} ${TENURE_GRPC_MODULES}
                        OUTPUT_VARIABLE flags ERROR_QUIET)
        separate_arguments(flags UNIX_COMMAND "${flags}")
        set(TENURE_GRPC_${part} "${flags}" CACHE INTERNAL "")
    endforeach()
endif()
if(NOT TENURE_GRPC_libs)
    message(STATUS "No gRPC (libgrpc++-dev, libprotobuf-dev and protobuf-compiler-grpc), "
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
    target_compile_options(${target} PRIVATE ${TENURE_GRPC_cflags} -O1)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    tenure_compile_together(${target} 0)
endfunction()

tenure_add_protocol(tenure_leases ${PROJECT_SOURCE_DIR}/include tenure/remote/leases.proto)

add_library(tenure_remote STATIC claims.cpp exporter.cpp importer.cpp lease_keeper.cpp
    lease_table.cpp shared_objects.cpp token.cpp)
add_library(tenure::remote ALIAS tenure_remote)
target_link_libraries(tenure_remote
    PUBLIC tenure ${TENURE_GRPC_libs} PRIVATE $<BUILD_INTERFACE:tenure_leases>)
target_compile_options(tenure_remote PUBLIC ${TENURE_GRPC_cflags})
set_target_properties(tenure_remote PROPERTIES
    POSITION_INDEPENDENT_CODE ON OUTPUT_NAME tenure-remote EXPORT_NAME remote)
# The network sets its pace, and optimising gRPC's templates in full takes long.
target_compile_options(tenure_remote PRIVATE -O1)
tenure_warnings(tenure_remote)
tenure_compile_together(tenure_remote 0)
