#ifndef LOX_OBJECTS_H
#define LOX_OBJECTS_H

/* Every kind of managed object but strings, which are Tenure's own.
 *
 * Each struct is in the order that tenure_define_type() lays fields out: the larger first, then the
 * length and the elements. objects.c describes them to Tenure. */

#include <tenure/tenure.h>

#include "failure.h"

/* A number that does not fit in a tenure_value. */
typedef struct Box {
    double number;
} Box;

typedef struct Code {
    size_t length;
    uint8_t bytes[];
} Code;

/* The source line of each byte of a Code. */
typedef struct Lines {
    size_t length;
    int32_t numbers[];
} Lines;

typedef struct Constant {
    tenure_slot value;
    tenure_slot hash; /* of a name, as an integer, which saves a call for each look-up */
} Constant;

typedef struct Function {
    tenure_slot name; /* NULL for the script */
    tenure_slot code;
    tenure_slot lines;
    int32_t arity;
    int32_t capture_count;
    int32_t frame_size; /* the most values that a call holds at once */
    size_t slot_count;  /* two for each constant */
    Constant constants[];
} Function;

/* A variable that a closure has captured. It stays in its frame until its scope ends. */
typedef struct Upvalue {
    tenure_value* in_frame; /* into the C stack, so Tenure takes it for a number; then NULL */
    tenure_slot closed;
    tenure_slot next_open;
} Upvalue;

typedef struct Closure {
    tenure_slot function;
    size_t upvalue_count;
    tenure_slot upvalues[];
} Closure;

typedef struct Native {
    tenure_value (*call)(void);
} Native;

typedef struct Entry {
    tenure_slot key;
    tenure_slot value;
} Entry;

typedef struct Table {
    size_t count;
    size_t slot_count; /* two for each entry */
    Entry entries[];
} Table;

typedef struct Class {
    tenure_slot name;
    tenure_slot methods;
} Class;

typedef struct Instance {
    tenure_slot class;
    tenure_slot fields;
} Instance;

typedef struct BoundMethod {
    tenure_slot receiver;
    tenure_slot method;
} BoundMethod;

/* Types are not in the heap, so a global may point to them. */
typedef struct Types {
    const tenure_type *box, *code, *lines, *function, *upvalue, *closure, *native, *table, *class,
        *instance, *bound_method;
} Types;

extern Types types;

/* The types last as long as the loader does. */
void define_types(tenure_loader* loader);

static inline void* new_object(const tenure_type* type) { return checked(tenure_new(type)); }

static inline void* new_array(const tenure_type* type, size_t length) {
    return checked(tenure_new_array(type, length));
}

#endif
