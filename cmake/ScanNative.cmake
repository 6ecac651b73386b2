# tenure::scan_native, which a program links in place of tenure::tenure to have all its native
# memory scanned. It is always static, so that its operator new is the program's own.

add_library(tenure_scan_native STATIC src/scan_native/exceptions.cpp src/scan_native/operators.cpp)
add_library(tenure::scan_native ALIAS tenure_scan_native)
target_link_libraries(tenure_scan_native PUBLIC tenure)
set_target_properties(tenure_scan_native PROPERTIES
    POSITION_INDEPENDENT_CODE ON OUTPUT_NAME tenure-scan-native EXPORT_NAME scan_native)
tenure_warnings(tenure_scan_native)

# Asio would take its coroutines' frames and its handlers from aligned_alloc(), not operator new.
set(scan_native_definitions TENURE_SCAN_NATIVE ASIO_DISABLE_STD_ALIGNED_ALLOC
    BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC BOOST_ASIO_DISABLE_BOOST_ALIGN)
target_compile_definitions(tenure_scan_native INTERFACE ${scan_native_definitions})

# An exception is in malloc memory, so the calls that make and end one go through the library.
set(scan_native_link_flags --undefined=tenure_scans_native_memory
    --undefined=__wrap___cxa_throw --wrap=__cxa_allocate_exception --wrap=__cxa_free_exception
    --wrap=__cxa_throw --wrap=__cxa_init_primary_exception)
list(TRANSFORM scan_native_link_flags PREPEND LINKER: OUTPUT_VARIABLE scan_native_link_options)
target_link_options(tenure_scan_native INTERFACE ${scan_native_link_options})
