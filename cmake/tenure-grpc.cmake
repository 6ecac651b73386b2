# Defines PkgConfig::TENURE_GRPC, if gRPC is installed. Not through gRPC's CMake package, which stops
# the whole configuration if any one of its programs is missing.

set(tenure_grpc_modules grpc++ protobuf absl_flat_hash_map absl_strings)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT TARGET PkgConfig::TENURE_GRPC)
    pkg_check_modules(TENURE_GRPC QUIET IMPORTED_TARGET GLOBAL ${tenure_grpc_modules})
endif()
