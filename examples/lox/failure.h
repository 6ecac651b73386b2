#ifndef LOX_FAILURE_H
#define LOX_FAILURE_H

/* The ways for a script to end early. */

#include <setjmp.h>

/* From sysexits.h. */
typedef enum Status {
    STATUS_OK = 0,
    STATUS_USAGE = 64,
    STATUS_COMPILE_ERROR = 65,
    STATUS_RUNTIME_ERROR = 70,
    STATUS_FILE_ERROR = 74
} Status;

/* Where give_up() lands. Locals need not be registered with Tenure, so there is nothing to unwind.
 */
extern jmp_buf failure_exit;
extern Status failure_status;

_Noreturn void give_up(Status status);
_Noreturn void give_up_with(const char* message);
_Noreturn void give_up_with_tenure_error(void);

/* For the result of any function of Tenure's that returns NULL when it fails. */
static inline void* checked(const void* result) {
    if (!result) {
        give_up_with_tenure_error();
    }
    return (void*)result;
}

#endif
