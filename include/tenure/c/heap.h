#ifndef TENURE_C_HEAP_H
#define TENURE_C_HEAP_H

#include <tenure/c/base.h>

/* Heaps. Any thread may call these, attached or not. */

typedef struct tenure_heap tenure_heap;

/* Attaches the calling thread. `flags` may be NULL; those in TENURE_OPTIONS win. */
TENURE_C_API tenure_heap* tenure_heap_create(const char* flags);

/* Its types end with it. If other threads are attached, it warns, and leaves the rest to the last
 * of them to detach. */
TENURE_C_API void tenure_heap_destroy(tenure_heap* heap);

enum {
    TENURE_COLLECT_YOUNG = 1,
    /* For tests that must see an object die. The caller's plain pointers become invalid. */
    TENURE_COLLECT_IGNORING_STACK = 2
};

/* `how` is 0, or some of the above. */
TENURE_C_API tenure_status tenure_collect(tenure_heap* heap, unsigned how);
TENURE_C_API tenure_status tenure_run_finalizers(tenure_heap* heap);
TENURE_C_API tenure_status tenure_verify(tenure_heap* heap);

/* Later releases may add members at the end. */
typedef struct tenure_stats {
    uint64_t used_bytes;
    uint64_t committed_bytes;
    uint64_t max_bytes;
    uint64_t allocated_bytes;
    uint64_t young_collections;
    uint64_t old_collections;
    uint64_t pause_count;
    uint64_t max_pause_ns;
    uint64_t total_pause_ns;
    uint64_t metaspace_bytes;
    uint64_t types_defined;
    uint64_t types_unloaded;
} tenure_stats;

/* `size` is sizeof *stats. */
TENURE_C_API void tenure_get_stats(tenure_heap* heap, tenure_stats* stats, size_t size);

/* The counters in Prometheus's text format. Like snprintf, it writes at most `size` bytes, the last
 * of them zero, and returns the length of the whole text. It returns 0 if it fails. */
TENURE_C_API size_t tenure_get_metrics(tenure_heap* heap, char* text, size_t size);

/* The allocations that -XX:HeapProfilePath has sampled so far, in pprof's format. */
TENURE_C_API tenure_status tenure_write_profile(tenure_heap* heap, const char* path);

/* Threads. Attachments nest, and end in the reverse order. */

typedef struct tenure_attachment tenure_attachment;

TENURE_C_API tenure_attachment* tenure_attach(tenure_heap* heap);
TENURE_C_API void tenure_detach(tenure_attachment* attachment);

/* Between these the thread touches no slot or root and makes nothing, so it is never signalled. Its
 * plain pointers stay valid. Give the second the result of the first. */
TENURE_C_API bool tenure_begin_blocking(void);
TENURE_C_API void tenure_end_blocking(bool begun);

/* Lets a collection that is waiting for this thread go ahead. Needed only under
 * -XX:-UseStopSignal, in a long loop that touches no slot and makes nothing. */
TENURE_C_API void tenure_safepoint(void);

/* Fibers: stacks that the host switches between. A fiber may be resumed on any attached thread. */

typedef struct tenure_fiber tenure_fiber;

TENURE_C_API tenure_fiber* tenure_fiber_create(void* stack, size_t bytes);

/* It is not running. Do this before its heap ends. */
TENURE_C_API void tenure_fiber_destroy(tenure_fiber* fiber);

/* Call it just before each switch of stacks, with nothing of Tenure's in between. `next` is NULL
 * for the thread's own stack. */
TENURE_C_API tenure_status tenure_fiber_switch(tenure_fiber* next);

#endif
