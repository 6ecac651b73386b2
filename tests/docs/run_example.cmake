cmake_minimum_required(VERSION 3.22)

execute_process(COMMAND ${program} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)

file(READ ${source} rest)
while(rest MATCHES "// prints: ([^\r\n]+)(.*)")
    set(rest "${CMAKE_MATCH_2}")
    string(FIND "${output}" "${CMAKE_MATCH_1}" position)
    if(position EQUAL -1)
        message(FATAL_ERROR "'${CMAKE_MATCH_1}' is not in the output:\n${output}")
    endif()
endwhile()
