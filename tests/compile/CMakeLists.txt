# What compilers say about the public headers. A file in refused/ or warned/ starts with a line
# "// says: TEXT", and the first line of the first error or warning must contain that text. With
# "// quotes: TEXT" it may be anywhere, as in a quoted declaration. One in accepted/ must draw none.

find_program(TENURE_GCC g++ REQUIRED)
find_program(TENURE_CLANG clang++ REQUIRED)

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
foreach(case IN LISTS cases)
    string(REGEX MATCH "(.*)/(.*)\\.cpp" _ ${case})
    foreach(compiler GCC CLANG)
        string(TOLOWER compile.${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${compiler} name)
        add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
            -Dcompiler=${TENURE_${compiler}} -Doutcome=${CMAKE_MATCH_1}
            -Dsource=${CMAKE_CURRENT_SOURCE_DIR}/${case} -Dinclude=${PROJECT_SOURCE_DIR}/include
            "-Dwarnings=${TENURE_WARNING_FLAGS}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/check_diagnostics.cmake)
    endforeach()
endforeach()
