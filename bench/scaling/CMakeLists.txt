if(BUILD_SHARED_LIBS)
    message(FATAL_ERROR "bench_scaling can count the locks of a static library only")
endif()

add_library(scaling_ledger OBJECT ledger.cpp lock_census.cpp phases.cpp wrapped_locks.cpp)
target_include_directories(scaling_ledger PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(scaling_ledger PUBLIC tenure::tenure fmt::fmt)
foreach(function mutex_lock mutex_trylock mutex_unlock rwlock_rdlock rwlock_wrlock rwlock_unlock)
    target_link_options(scaling_ledger INTERFACE LINKER:--wrap=pthread_${function})
endforeach()

add_executable(bench_scaling main.cpp measurement.cpp)
target_link_libraries(bench_scaling PRIVATE scaling_ledger)

foreach(target scaling_ledger bench_scaling)
    tenure_warnings(${target})
    tenure_compile_together(${target} 0)
endforeach()
