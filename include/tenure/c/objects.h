#ifndef TENURE_C_OBJECTS_H
#define TENURE_C_OBJECTS_H

#include <tenure/c/types.h>

/* A field or element of a managed object that holds a reference or a value. Never read, write or
 * copy its word yourself. The functions for references and for values may be mixed, as long as
 * tenure_load() meets no integer. One thread must not store to it while another uses it. A
 * reference is the address of an object, never that of a field or an element. */
typedef struct tenure_slot {
    uint64_t word;
} tenure_slot;

/* A reference, which may be NULL, or a 63-bit integer. Like a plain pointer, it is kept only in
 * locals and arguments. Two are the same if their bits are. */
typedef struct tenure_value {
    uint64_t bits;
} tenure_value;

/* With GCC and Clang these are inline, unless TENURE_NO_INLINE is defined. The library exports each
 * under the same name. */

/* Numbers start as 0, and slots as NULL. `length` is ignored if the type has no array. */
TENURE_C_API void* tenure_new(const tenure_type* type);
TENURE_C_API void* tenure_new_array(const tenure_type* type, size_t length);

TENURE_C_API void* tenure_load(tenure_slot* slot);
TENURE_C_API void tenure_store(tenure_slot* slot, const void* object);
TENURE_C_API tenure_value tenure_load_value(tenure_slot* slot);
TENURE_C_API void tenure_store_value(tenure_slot* slot, tenure_value value);

/* The top bit of `integer` is lost. These need no heap. */
TENURE_C_API tenure_value tenure_from_integer(int64_t integer);
TENURE_C_API tenure_value tenure_from_object(const void* object);
TENURE_C_API bool tenure_is_integer(tenure_value value);
TENURE_C_API int64_t tenure_to_integer(tenure_value value);
TENURE_C_API void* tenure_to_object(tenure_value value);

/* Whether `type` itself is the type of `object`, which is not NULL. */
TENURE_C_API bool tenure_has_type(const void* object, const tenure_type* type);

/* Up to this call, the object that `pointer` is in neither moves nor dies, whatever the optimiser
 * does. Put it after memcmp(), memcpy() or a loop over two objects. */
TENURE_C_API void tenure_keep(const void* pointer);

/* These are never inline. */

/* An object that never moves. Its address does not keep it alive. */
TENURE_C_API void* tenure_new_pinned(const tenure_type* type, size_t length);

/* For a TENURE_REF that threads share. Stores `desired` if the slot refers to `expected`, and
 * returns what it referred to. */
TENURE_C_API void* tenure_compare_exchange(tenure_slot* slot, const void* expected,
                                           const void* desired);

/* The same however often the object moves, and for any address in it. */
TENURE_C_API uint64_t tenure_hash(const void* object);

/* What a compiler needs to emit the fast paths itself. Later releases may add members at the end.
 */
typedef struct tenure_abi {
    intptr_t block_offset; /* from the thread pointer to the thread's block */
    size_t top_offset;     /* in the block, like the next five */
    size_t limit_offset;
    size_t load_bad_offset;
    size_t store_bad_offset;
    size_t good_offset;
    size_t busy_offset;
    size_t header_bytes;
    size_t max_inline_bytes; /* with the header; a larger object takes the slow path */
    uint64_t type_mask;      /* of the header */
    uint64_t integer_mask;   /* of a word or value */
    uint64_t present_mask;
    unsigned colour_bits;
} tenure_abi;

TENURE_C_API const tenure_abi* tenure_get_abi(void);

/* The slow paths. Each does the whole operation. */
TENURE_C_API void* tenure_new_slow(const tenure_type* type, size_t length);
TENURE_C_API tenure_value tenure_load_slow(tenure_slot* slot);
TENURE_C_API void tenure_store_slow(tenure_slot* slot, tenure_value value);

#if defined(__GNUC__) && !defined(TENURE_NO_INLINE)
#include <tenure/c/fast_paths.h>
#endif

#endif
