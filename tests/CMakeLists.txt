find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

foreach(part support config suite hazards concurrent background cli compile docs hprof model package)
    add_subdirectory(${part})
endforeach()
