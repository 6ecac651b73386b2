#include "failure.h"

#include <stdio.h>

#include <tenure/tenure.h>

jmp_buf failure_exit;
Status failure_status;

void give_up(Status status) {
    failure_status = status;
    longjmp(failure_exit, 1);
}

void give_up_with(const char* message) {
    fflush(stdout);
    fprintf(stderr, "%s\n", message);
    give_up(STATUS_RUNTIME_ERROR);
}

void give_up_with_tenure_error(void) { give_up_with(tenure_error()); }
