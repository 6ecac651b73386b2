#ifndef LOX_VALUE_H
#define LOX_VALUE_H

/* A Lox value is a tenure_value. Nil is the null reference, which is what a new slot holds.
 * Booleans and nearly all numbers are codes in the 63 bits of an integer.
 *
 * A double has one bit too many, so its code gives up half the range of the exponent. Zero and
 * magnitudes from 2^-510 to 2^513 have codes. The rest, infinities and NaNs among them, are boxed.
 */

#include <string.h>

#include "objects.h"

#define NIL tenure_from_object(NULL)

enum { CODE_FALSE, CODE_TRUE, CODE_ZERO, CODE_MINUS_ZERO };

/* With the sign rotated to the bottom, the exponent is at the top, and one subtraction narrows it.
 * The codes of the least exponent are set aside for those above. */
#define EXPONENT_UNIT (UINT64_C(1) << 53)
#define EXPONENT_OFFSET (512 * EXPONENT_UNIT)
#define CODE_LIMIT (UINT64_C(1) << 63)

static inline tenure_value from_code(uint64_t code) { return tenure_from_integer((int64_t)code); }

static inline uint64_t to_code(tenure_value value) {
    return (uint64_t)tenure_to_integer(value) % CODE_LIMIT;
}

static inline bool is_same(tenure_value a, tenure_value b) { return a.bits == b.bits; }

static inline tenure_value from_bool(bool truth) {
    return from_code(truth ? CODE_TRUE : CODE_FALSE);
}

static inline bool is_truthy(tenure_value value) {
    return !is_same(value, NIL) && !is_same(value, from_bool(false));
}

/* NULL for nil and for a code. */
static inline void* as_any_object(tenure_value value) {
    return tenure_is_integer(value) ? NULL : tenure_to_object(value);
}

/* NULL unless the value is an object of this type. */
static inline void* as_object(tenure_value value, const tenure_type* type) {
    void* object = as_any_object(value);
    return object && tenure_has_type(object, type) ? object : NULL;
}

static inline tenure_string* as_string(tenure_value value) {
    void* object = as_any_object(value);
    return object && tenure_is_string(object) ? object : NULL;
}

tenure_value box_number(double number);

static inline tenure_value from_number(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    const uint64_t rotated = bits << 1 | bits >> 63;
    const uint64_t code = rotated - EXPONENT_OFFSET;
    if (code >= EXPONENT_UNIT && code < CODE_LIMIT) {
        return from_code(code);
    }
    return rotated <= 1 ? from_code(CODE_ZERO + rotated) : box_number(number);
}

/* Whether the value is a number, which is then put in `number`. */
static inline bool to_number(tenure_value value, double* number) {
    if (!tenure_is_integer(value)) {
        const Box* box = as_object(value, types.box);
        *number = box ? box->number : 0;
        return box != NULL;
    }
    const uint64_t code = to_code(value);
    const uint64_t rotated = code <= CODE_MINUS_ZERO ? code - CODE_ZERO : code + EXPONENT_OFFSET;
    const uint64_t bits = rotated >> 1 | rotated << 63;
    memcpy(number, &bits, sizeof bits);
    return code >= CODE_ZERO;
}

/* Strings are interned, so only numbers can be equal without being the same. */
static inline bool is_equal(tenure_value a, tenure_value b) {
    double x, y;
    return to_number(a, &x) && to_number(b, &y) ? x == y : is_same(a, b);
}

static inline const char* text_of(const tenure_string* string) {
    return tenure_string_bytes(string, NULL);
}

tenure_string* concatenate(const tenure_string* left, const tenure_string* right);
void print_line(tenure_value value);

#endif
