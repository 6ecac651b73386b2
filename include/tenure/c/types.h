#ifndef TENURE_C_TYPES_H
#define TENURE_C_TYPES_H

#include <tenure/c/base.h>

/* A managed object that owns types. They are unloaded once it and all their instances are dead, so
 * keep it alive for as long as you use one of them. An instance of that very type will do instead,
 * with tenure_keep() after the use. */
typedef struct tenure_loader tenure_loader;

TENURE_C_API tenure_loader* tenure_loader_new(void);

typedef enum tenure_kind {
    TENURE_NONE = 0,
    TENURE_REF = 1,   /* a tenure_slot for tenure_load() and tenure_store() */
    TENURE_VALUE = 2, /* a tenure_slot for tenure_load_value() and tenure_store_value() */
    TENURE_INT8 = 3,
    TENURE_INT16 = 4,
    TENURE_INT32 = 5,
    TENURE_INT64 = 6, /* also for a pointer to anything but a managed object */
    TENURE_FLOAT = 7,
    TENURE_DOUBLE = 8
} tenure_kind;

typedef struct tenure_field {
    const char* name;
    tenure_kind kind;
} tenure_field;

/* Only Tenure makes these. Offsets count from the object's address. */
typedef struct tenure_type {
    uint64_t header;        /* the word before each new instance */
    size_t bytes;           /* of an instance with its header, and without elements */
    size_t element_bytes;   /* 0 if it has no trailing array */
    size_t length_offset;   /* of the size_t that counts the elements; never write it */
    size_t elements_offset; /* just after that */
    const char* name;
} tenure_type;

typedef struct tenure_type_spec {
    const char* name;
    const tenure_field* fields; /* at most 65,535, with the parent's */
    size_t field_count;
    tenure_kind elements;      /* of a trailing array, or TENURE_NONE */
    const tenure_type* parent; /* NULL, or a type without an array, whose fields keep their place */
} tenure_type_spec;

/* A type has at most 1,000 ancestors. Copies what it needs of `spec`, and writes each field's
 * offset to `offsets`, which may be NULL.
 *
 * Larger fields come first, and equal ones in the order given; each takes the first gap that fits.
 * The length and the elements come last. So a C struct in that order has the same layout. */
TENURE_C_API const tenure_type* tenure_define_type(tenure_loader* loader,
                                                   const tenure_type_spec* spec, size_t* offsets);

/* NULL if tenure_define_type() did not make the object's type. */
TENURE_C_API const tenure_type* tenure_type_of(const void* object);

/* Whether the object's type is `type`, or derives from it. */
TENURE_C_API bool tenure_is_instance(const void* object, const tenure_type* type);

#endif
