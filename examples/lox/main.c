/* tenure-lox: reads a script, and runs it in a heap of its own. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler.h"
#include "vm.h"

/* NULL if it fails. It does not seek, so the file may be a pipe. */
static char* read_all(FILE* file) {
    char* text = NULL;
    size_t length = 0;
    for (size_t capacity = 4096;; capacity *= 2) {
        char* larger = realloc(text, capacity);
        if (!larger) {
            break;
        }
        text = larger;
        length += fread(text + length, 1, capacity - length, file);
        if (ferror(file)) {
            break;
        }
        if (length < capacity) {
            text[length] = '\0';
            return text;
        }
    }
    free(text);
    return NULL;
}

static char* read_script(const char* path) {
    FILE* file = fopen(path, "rb");
    if (!file) {
        fprintf(stderr, "Could not open file \"%s\".\n", path);
        return NULL;
    }
    char* source = read_all(file);
    if (!source) {
        fprintf(stderr, "Could not read file \"%s\".\n", path);
    }
    fclose(file);
    return source;
}

/* Keeps the types loaded. Tenure does not scan globals, so one can hold an object only in a root.
 */
static tenure_root* loader_root;

static Status interpret(const char* source) {
    if (setjmp(failure_exit) == 0) {
        tenure_loader* loader = checked(tenure_loader_new());
        loader_root = checked(tenure_root_new(loader));
        define_types(loader);
        run_script(compile(source));
    }
    if (loader_root) {
        tenure_root_free(loader_root);
    }
    return failure_status;
}

static void print_stats(tenure_heap* heap) {
    tenure_stats stats;
    tenure_get_stats(heap, &stats, sizeof stats);
    fflush(stdout);
    fprintf(stderr,
            "{\"allocated_bytes\": %" PRIu64 ", \"young_collections\": %" PRIu64
            ", \"old_collections\": %" PRIu64 ", \"max_pause_ns\": %" PRIu64 "}\n",
            stats.allocated_bytes, stats.young_collections, stats.old_collections,
            stats.max_pause_ns);
}

static Status interpret_in_new_heap(const char* source, bool wants_stats) {
    tenure_heap* heap = tenure_heap_create(NULL);
    if (!heap) {
        fprintf(stderr, "%s\n", tenure_error());
        return STATUS_USAGE;
    }
    const Status status = interpret(source);
    if (wants_stats) {
        print_stats(heap);
    }
    tenure_heap_destroy(heap);
    return status;
}

int main(int argc, char** argv) {
    const bool wants_stats = argc > 1 && strcmp(argv[1], "--stats") == 0;
    if (argc != (wants_stats ? 3 : 2)) {
        fputs("Usage: tenure-lox [--stats] SCRIPT\n", stderr);
        return STATUS_USAGE;
    }
    char* source = read_script(argv[argc - 1]);
    if (!source) {
        return STATUS_FILE_ERROR;
    }
    const Status status = interpret_in_new_heap(source, wants_stats);
    free(source);
    return (int)status;
}
