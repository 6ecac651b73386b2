find_program(TENURE_JAVA java REQUIRED)
find_file(TENURE_VISUALVM_HEAP_JAR org-graalvm-visualvm-lib-jfluid-heap.jar
          PATHS /usr/share/visualvm/visualvm/modules REQUIRED)

add_executable(write_dump write_dump.cpp)
target_link_libraries(write_dump PRIVATE tenure::tenure)
target_compile_options(write_dump PRIVATE -O1)
tenure_warnings(write_dump)

set(collectors Serial Parallel ConcMarkSweep G1)
if(NOT TENURE_COMPRESSED_REFS)
    list(APPEND collectors Z C4)
endif()
add_test(NAME hprof.visualvm COMMAND
    ${TENURE_JAVA} -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp ${TENURE_VISUALVM_HEAP_JAR}
    ${CMAKE_CURRENT_SOURCE_DIR}/CheckDump.java $<TARGET_FILE:write_dump> ${collectors})
