#ifndef TENURE_C_FAST_PATHS_H
#define TENURE_C_FAST_PATHS_H

/* The inline paths of the C API. They do what those of the C++ API do, in tenure/detail/, which
 * also says what each memory order pairs with. */

#include <tenure/c/objects.h>
#include <tenure/detail/own_block.h>

/* The library defines this, to compile the exported twins. */
#ifndef TENURE_C_INLINE
#define TENURE_C_INLINE extern inline __attribute__((gnu_inline, always_inline))
#endif

#pragma GCC diagnostic push
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
extern "C" {
#endif

struct __attribute__((may_alias)) tenure_block {
    uintptr_t top;
    uintptr_t limit;
    uint64_t load_bad;
    uint64_t store_bad;
    uint64_t good;
    bool busy;
};

/* The library asserts that each of these constants, and the block above, matches its C++ twin. */
enum {
    TENURE_HEADER_BYTES = 8,
    TENURE_COLOUR_BITS = 16,
    TENURE_MAX_INLINE_BYTES = 8192,
    TENURE_PREFETCH_BYTES = 1024
};
#define TENURE_INTEGER_BIT 1U

/* A new slot is all zeros. With this bit it fails the masks that ask a thread to check in. */
#define TENURE_PRESENT_BIT 2U
#define TENURE_TYPE_MASK 0xFFFFF000U
#define TENURE_READ(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define TENURE_SET_BUSY(block, is_busy)                                                            \
    (__atomic_signal_fence(__ATOMIC_SEQ_CST),                                                      \
     __atomic_store_n(&(block)->busy, is_busy, __ATOMIC_RELAXED),                                  \
     __atomic_signal_fence(__ATOMIC_SEQ_CST))

TENURE_C_INLINE tenure_value tenure_from_integer(int64_t integer) {
    const tenure_value value = {(uint64_t)integer << 1 | TENURE_INTEGER_BIT};
    return value;
}

TENURE_C_INLINE tenure_value tenure_from_object(const void* object) {
    const tenure_value value = {(uintptr_t)object};
    return value;
}

TENURE_C_INLINE bool tenure_is_integer(tenure_value value) {
    return (value.bits & TENURE_INTEGER_BIT) != 0;
}
TENURE_C_INLINE int64_t tenure_to_integer(tenure_value value) { return (int64_t)value.bits >> 1; }
TENURE_C_INLINE void* tenure_to_object(tenure_value value) { return (void*)(uintptr_t)value.bits; }

TENURE_C_INLINE bool tenure_has_type(const void* object, const tenure_type* type) {
    return ((TENURE_READ(((const uint64_t*)object)[-1]) ^ type->header) & TENURE_TYPE_MASK) == 0;
}

TENURE_C_INLINE void tenure_keep(const void* pointer) {
    __asm__ volatile("" : : "g"(pointer) : "memory");
}

TENURE_C_INLINE void* tenure_new_array(const tenure_type* type, size_t length) {
    const size_t element_bytes = type->element_bytes;
    const size_t bytes = (type->bytes + length * element_bytes + 7) & ~(size_t)7;
    if (__builtin_expect(length <= TENURE_MAX_INLINE_BYTES && bytes <= TENURE_MAX_INLINE_BYTES,
                         1)) {
        struct tenure_block* block;
        TENURE_FIND_OWN_BLOCK(block);
        TENURE_SET_BUSY(block, true);
        const uintptr_t start = block->top;
        if (__builtin_expect(start + bytes <= TENURE_READ(block->limit), 1)) {
            char* object = (char*)start + TENURE_HEADER_BYTES;
            block->top = start + bytes;
            __builtin_prefetch(object + TENURE_PREFETCH_BYTES, 1);
            *(uint64_t*)start = type->header;
            /* From here on the compiler keeps the object's own address, which is what pins it. */
            __asm__ volatile("" : "+r"(object));
            __builtin_memset(object, 0, bytes - TENURE_HEADER_BYTES);
            if (element_bytes != 0) {
                *(size_t*)(object + type->length_offset) = length;
            }
            TENURE_SET_BUSY(block, false);
            return object;
        }
        TENURE_SET_BUSY(block, false);
    }
    return tenure_new_slow(type, length);
}

TENURE_C_INLINE void* tenure_new(const tenure_type* type) { return tenure_new_array(type, 0); }

TENURE_C_INLINE void* tenure_load(tenure_slot* slot) {
    struct tenure_block* block;
    TENURE_FIND_OWN_BLOCK(block);
    const uint64_t word = __atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);
    if (__builtin_expect((word & TENURE_READ(block->load_bad)) != 0, 0)) {
        return tenure_to_object(tenure_load_slow(slot));
    }
    return (void*)(uintptr_t)(word >> TENURE_COLOUR_BITS);
}

TENURE_C_INLINE tenure_value tenure_load_value(tenure_slot* slot) {
    tenure_value value = {__atomic_load_n(&slot->word, __ATOMIC_ACQUIRE)};
    if (!tenure_is_integer(value)) {
        struct tenure_block* block;
        TENURE_FIND_OWN_BLOCK(block);
        if (__builtin_expect((value.bits & TENURE_READ(block->load_bad)) != 0, 0)) {
            return tenure_load_slow(slot);
        }
        value.bits >>= TENURE_COLOUR_BITS;
    }
    return value;
}

/* An integer has no room for a colour, so only another one replaces it without the slow path. */
TENURE_C_INLINE void tenure_store_value(tenure_slot* slot, tenure_value value) {
    struct tenure_block* block;
    TENURE_FIND_OWN_BLOCK(block);
    TENURE_SET_BUSY(block, true);
    const uint64_t old = __atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);
    const bool integer = tenure_is_integer(value);
    if (__builtin_expect((old & TENURE_INTEGER_BIT) != 0
                             ? integer
                             : ((old | TENURE_PRESENT_BIT) & TENURE_READ(block->store_bad)) == 0,
                         1)) {
        const uint64_t word =
            integer ? value.bits : value.bits << TENURE_COLOUR_BITS | TENURE_READ(block->good);
        __atomic_store_n(&slot->word, word, __ATOMIC_RELEASE);
        TENURE_SET_BUSY(block, false);
        return;
    }
    TENURE_SET_BUSY(block, false);
    tenure_store_slow(slot, value);
}

TENURE_C_INLINE void tenure_store(tenure_slot* slot, const void* object) {
    const tenure_value value = tenure_from_object(object);
    if (tenure_is_integer(value)) {
        __builtin_unreachable();
    }
    tenure_store_value(slot, value);
}

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#endif
