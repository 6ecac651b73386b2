# Searches of the Promela models. README.md says what each one shows.

find_program(TENURE_SPIN spin REQUIRED)
find_program(TENURE_MODEL_CC gcc REQUIRED)

# Searches `model`. `violates` is the assertion that must fail, or "nothing". The other
# arguments are macros.
function(add_search name violates)
    list(TRANSFORM ARGN PREPEND -D)
    add_test(NAME model.${name} COMMAND ${CMAKE_COMMAND}
        -Dspin=${TENURE_SPIN} -Dcompiler=${TENURE_MODEL_CC} -Dviolates=${violates}
        -Dmodel=${model} "-Dmacros=${ARGN}" -Dfolder=${CMAKE_CURRENT_BINARY_DIR}/${name}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/search.cmake)
endfunction()

set(model c4)
set(lost no_reachable_object_is_lost)
set(old_copy no_write_goes_to_an_old_copy)

add_search(holds_at_any_time nothing OPERATIONS=3)
add_search(holds_in_a_ragged_start nothing OPERATIONS=4 RAGGED_ONLY)

add_search(needs_mark_trap ${lost} OPERATIONS=2 WITHOUT_MARK_TRAP)
add_search(needs_poll ${lost} OPERATIONS=4 RAGGED_ONLY WITHOUT_POLL)
add_search(needs_wait_before_tracing ${lost} OPERATIONS=2 WITHOUT_WAIT_BEFORE_TRACING)
add_search(needs_born_black ${lost} OPERATIONS=2 WITHOUT_BORN_BLACK)
add_search(needs_stack_marking ${lost} OPERATIONS=2 WITHOUT_STACK_MARKING)
add_search(needs_quiet_round ${lost} OPERATIONS=2 WITHOUT_QUIET_ROUND)
add_search(needs_stack_pinning ${old_copy} OPERATIONS=2 WITHOUT_STACK_PINNING)
add_search(needs_load_pinning ${old_copy} OPERATIONS=2 WITHOUT_LOAD_PINNING)
add_search(needs_remap_in_marking ${old_copy} OPERATIONS=2 WITHOUT_REMAP_IN_MARKING)

set(model bias)
set(shared one_thread_holds_the_monitor)
set(stuck no_lock_is_left_behind)

add_search(bias_holds nothing)

add_search(bias_needs_fence ${shared} WITHOUT_FENCE)
add_search(bias_needs_recording ${shared} WITHOUT_RECORDING)
add_search(bias_needs_check_after_lock ${shared} WITHOUT_CHECK_AFTER_LOCK)
add_search(bias_needs_check_after_unlock ${stuck} WITHOUT_CHECK_AFTER_UNLOCK)
add_search(bias_needs_undoing ${stuck} WITHOUT_UNDOING)
add_search(bias_needs_settling_by_record ${shared} WITHOUT_SETTLING_BY_RECORD)
add_search(bias_needs_handshake_to_retire ${shared} WITHOUT_HANDSHAKE_TO_RETIRE)
add_search(bias_needs_identity_to_contend ${shared} WITHOUT_IDENTITY_TO_CONTEND)

set(model leases)
set(kept a_held_object_is_kept)

add_search(leases_hold nothing)

add_search(leases_need_sequence a_cleaned_object_is_let_go WITHOUT_SEQUENCE)
add_search(leases_need_fresh_secret ${kept} WITHOUT_FRESH_SECRET)
add_search(leases_need_dirtying_again ${kept} WITHOUT_DIRTYING_AGAIN)
add_search(leases_need_dirtying_after_clean ${kept} WITHOUT_DIRTYING_AFTER_CLEAN)
add_search(leases_need_cleaning_in_doubt a_cleaned_object_is_let_go WITHOUT_CLEANING_IN_DOUBT)
add_search(leases_need_delay a_passed_token_works WITHOUT_DELAY)
