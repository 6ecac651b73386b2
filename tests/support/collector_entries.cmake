# Read by CTest, with `name` and `program` set. The last entry takes the tests that have no
# collector, and fails if the program is not built.

execute_process(COMMAND ${program} --gtest_list_tests OUTPUT_VARIABLE listing)
string(REGEX MATCHALL "/[A-Za-z0-9]+  # GetParam" collectors "${listing}")
list(TRANSFORM collectors REPLACE "/([A-Za-z0-9]+) .*" "\\1")
list(REMOVE_DUPLICATES collectors)

foreach(collector IN LISTS collectors)
    add_test(${name}.${collector} ${program} --gtest_brief=1 --gtest_filter=*/${collector})
    set_tests_properties(${name}.${collector} PROPERTIES TIMEOUT 600)
endforeach()
add_test(${name}.common ${program} --gtest_brief=1 --gtest_filter=-*/*)
set_tests_properties(${name}.common PROPERTIES TIMEOUT 600)
