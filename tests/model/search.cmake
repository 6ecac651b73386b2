# Builds spin's verifier for `model` with `macros` in `folder`, runs it, and checks its verdict.

if(violates STREQUAL "nothing")
    set(optimisation -O1)
    set(hash_bits 24)
    set(expected "errors: 0\n")
else()
    # These searches end early, so compiling is most of their cost.
    set(optimisation -O0)
    set(hash_bits 22)
    set(expected "assertion violated ${violates} ")
endif()

file(MAKE_DIRECTORY ${folder})
set(strictly WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${spin} ${macros} -a ${CMAKE_CURRENT_LIST_DIR}/${model}.pml ${strictly})
execute_process(COMMAND ${compiler} ${optimisation} -w -DSAFETY -DNOFAIR -DMEMLIM=2048 -o pan pan.c
    ${strictly})
execute_process(COMMAND ./pan -n -w${hash_bits} OUTPUT_VARIABLE report ${strictly})
message("${report}")

if(NOT report MATCHES "${expected}")
    message(FATAL_ERROR "The report does not say: ${expected}")
endif()
# The verifier also counts no errors when it runs out of depth or memory.
if(violates STREQUAL "nothing" AND report MATCHES "Search not completed|too small|MEMLIM")
    message(FATAL_ERROR "The search was cut off")
endif()
