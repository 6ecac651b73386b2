find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)

foreach(part support config suite hazards concurrent background embedding host cli compile docs hprof
             lox model package asan sweep soak fuzz gdb)
    add_subdirectory(${part})
endforeach()
