/* A program for Boehm's library, to profile. The tests find lines by their "site" comments. */
#include <gc/gc.h>

#include <stdio.h>
#include <string.h>

struct cell {
    struct cell* next;
    char text[16]; /* with the byte that the library adds, it takes 32 */
};

struct cell* volatile kept;
void* volatile latest;

__attribute__((always_inline)) static inline int keep_cell(void) {
    struct cell* const cell = GC_malloc(sizeof *cell); /* site: kept */
    if (cell != NULL) {
        cell->next = kept;
        kept = cell;
    }
    return cell != NULL;
}

__attribute__((noinline)) static void mix(int rounds) {
    for (; rounds != 0; --rounds) {
        for (int count = 0; count < 128; ++count) {
            keep_cell();                             /* site: calls keep_cell */
            latest = GC_malloc_atomic(24);           /* site: dropped */
            GC_free(GC_malloc(sizeof(struct cell))); /* site: freed */
        }
        if (rounds % 16 == 0) {
            latest = GC_malloc(65536 - 1); /* site: large */
        }
        latest = GC_malloc_many(24); /* site: chain */
    }
    latest = NULL;
}

int main(int argc, char** argv) {
    GC_INIT();
    for (int step = 1; step < argc; ++step) {
        if (strcmp(argv[step], "mix") == 0) {
            mix(1024);
        } else if (strcmp(argv[step], "run out") == 0) {
            while (keep_cell()) {
            }
            kept = NULL;
        } else {
            GC_gcollect();
            puts("waiting");
            fflush(stdout);
            getchar();
        }
    }
    return 0;
}
