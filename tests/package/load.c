/* Uses the shared library as a foreign-function interface does: by name, after dlopen. */

#define TENURE_NO_INLINE
#include <tenure/tenure.h>

#include <dlfcn.h>
#include <stdio.h>

#define CALL(function) ((__typeof__(&(function)))dlsym(library, #function))

int main(int count, char** arguments) {
    void* const library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (library == NULL) {
        (void)fputs("usage: load LIBRARY\n", stderr);
        return 2;
    }
    tenure_heap* const heap = CALL(tenure_heap_create)("-Xmx4m");
    const tenure_field field = {"next", TENURE_REF};
    const tenure_type_spec spec = {.name = "Link", .fields = &field, .field_count = 1};
    const tenure_type* const type =
        CALL(tenure_define_type)(CALL(tenure_loader_new)(), &spec, NULL);
    tenure_slot* const head = CALL(tenure_new)(type);
    for (int i = 0; i < 500000; ++i) {
        CALL(tenure_store)(head, CALL(tenure_new)(type));
    }
    const bool whole = CALL(tenure_has_type)(CALL(tenure_load)(head), type);
    CALL(tenure_heap_destroy)(heap);
    return whole && dlclose(library) == 0 ? 0 : 1;
}
