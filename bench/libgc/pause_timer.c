// Preloaded into a client of libgc, this times its pauses in the same way whichever library it has.
//
// It appends to the file that PAUSE_TIMER_LOG names: "library PATH" once, and then for each pause
// "pause NANOSECONDS", or "explicit NANOSECONDS" if it began while the client asked to collect.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <gc/gc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// The timer is not linked with libgc, so that it cannot decide which one is loaded.
#define IN_LIBGC(name) ((__typeof__(&name))find_in_libgc(#name))

static int log_file = -1;
static _Atomic(GC_on_collection_event_proc) client_hook;
// Not per thread: a library may pause on another thread than the one that asked.
static atomic_int explicit_calls;

static void fail(const char* problem, const char* subject) {
    fprintf(stderr, "pause timer: %s %s\n", problem, subject);
    _exit(1);
}

static void* find_in_libgc(const char* name) {
    void* function = dlsym(RTLD_NEXT, name);
    if (function == NULL) {
        fail("no loaded library has", name);
    }
    return function;
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// Not through stdio, whose buffer would be lost at _exit and doubled by fork.
static void record(const char* kind, long long nanoseconds) {
    char line[48];
    const int length = snprintf(line, sizeof line, "%s %lld\n", kind, nanoseconds);
    if (write(log_file, line, (size_t)length) != length) {
        fail("cannot record a", kind);
    }
}

static void on_event(GC_EventType event) {
    // Pauses never overlap.
    static long long start;
    static bool is_explicit;

    if (event == GC_EVENT_PRE_STOP_WORLD) {
        is_explicit = explicit_calls > 0;
        start = now();
    } else if (event == GC_EVENT_POST_START_WORLD) {
        record(is_explicit ? "explicit" : "pause", now() - start);
    }
    const GC_on_collection_event_proc hook = client_hook;
    if (hook != NULL) {
        hook(event);
    }
}

__attribute__((constructor)) static void start_timing(void) {
    const char* path = getenv("PAUSE_TIMER_LOG");
    void* setter = dlsym(RTLD_NEXT, "GC_set_on_collection_event");
    Dl_info library;
    // The client's child processes inherit the timer, and may have no libgc.
    if (path == NULL || setter == NULL || !dladdr(setter, &library)) {
        return;
    }
    log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (log_file < 0 || dprintf(log_file, "library %s\n", library.dli_fname) < 0) {
        fail("cannot write to", path);
    }

    // Clients choose settings such as interior pointers before they initialise the library. Had the
    // timer initialised it, they would be measured with other settings than their own.
    const int was_initialised = IN_LIBGC(GC_is_init_called)();
    IN_LIBGC(GC_set_on_collection_event)(on_event);
    if (IN_LIBGC(GC_is_init_called)() != was_initialised) {
        fail("setting the event hook initialised", library.dli_fname);
    }
}

// A client's own hook is called by the timer's, rather than replacing it.
void GC_set_on_collection_event(GC_on_collection_event_proc hook) { client_hook = hook; }

GC_on_collection_event_proc GC_get_on_collection_event(void) { return client_hook; }

void GC_gcollect(void) {
    ++explicit_calls;
    IN_LIBGC(GC_gcollect)();
    --explicit_calls;
}

void GC_gcollect_and_unmap(void) {
    ++explicit_calls;
    IN_LIBGC(GC_gcollect_and_unmap)();
    --explicit_calls;
}
