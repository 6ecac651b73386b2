#ifndef TENURE_C_BASE_H
#define TENURE_C_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TENURE_C_LINKAGE extern "C"
#else
#define TENURE_C_LINKAGE extern
#endif

#ifdef __GNUC__
#define TENURE_C_API TENURE_C_LINKAGE __attribute__((visibility("default")))
#else
#define TENURE_C_API TENURE_C_LINKAGE
#endif

typedef enum tenure_status {
    TENURE_OK = 0,
    TENURE_OUT_OF_MEMORY = 1, /* the heap is still usable */
    TENURE_BAD_ARGUMENT = 2,
    TENURE_SYSTEM_ERROR = 3,
    TENURE_HEAP_CORRUPT = 4
} tenure_status;

/* This thread's latest failure. The message is valid until the next one. Any thread may ask. */
TENURE_C_API tenure_status tenure_error_status(void);
TENURE_C_API const char* tenure_error(void);

#endif
