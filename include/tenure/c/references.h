#ifndef TENURE_C_REFERENCES_H
#define TENURE_C_REFERENCES_H

#include <tenure/c/types.h>

/* Keeps an object alive from a global or from malloc memory. `object` may be NULL, and so may what
 * is freed. Any thread may free one, also after its heap has ended. */
typedef struct tenure_root tenure_root;

TENURE_C_API tenure_root* tenure_root_new(const void* object);
TENURE_C_API void* tenure_root_get(const tenure_root* root);
TENURE_C_API tenure_status tenure_root_set(tenure_root* root, const void* object);
TENURE_C_API void tenure_root_free(tenure_root* root);

/* Until it is freed, the object that `pointer` is in neither moves nor dies, and any code may keep
 * its address. Any thread may free one, also after its heap has ended. */
typedef struct tenure_pin tenure_pin;

TENURE_C_API tenure_pin* tenure_pin_new(const void* pointer);
TENURE_C_API void tenure_pin_free(tenure_pin* pin);

/* A managed object that refers to another without keeping it alive. */
typedef struct tenure_weak tenure_weak;

TENURE_C_API tenure_weak* tenure_weak_new(const void* object);

/* NULL once the object has died. */
TENURE_C_API void* tenure_weak_get(const tenure_weak* weak);

/* A managed object that keeps `value` alive for as long as `key` is alive without it. Both are NULL
 * once the key has died. */
typedef struct tenure_ephemeron tenure_ephemeron;

TENURE_C_API tenure_ephemeron* tenure_ephemeron_new(const void* key, const void* value);
TENURE_C_API void* tenure_ephemeron_key(const tenure_ephemeron* ephemeron);
TENURE_C_API void* tenure_ephemeron_value(const tenure_ephemeron* ephemeron);

/* Has `function(object, data)` called at most once, after the object has died: on the finalizer
 * thread, or with -XX:-UseFinalizerThread in tenure_run_finalizers(). `data` is not traced. */
TENURE_C_API tenure_status tenure_register_finalizer(const void* object,
                                                     void (*function)(void* object, void* data),
                                                     void* data);

/* A managed object with bytes that never change, and a NUL after them. */
typedef struct tenure_string tenure_string;

/* The heap's one string with these bytes, so that equal strings are the same object. The table
 * keeps nothing alive. */
TENURE_C_API tenure_string* tenure_intern(const char* bytes, size_t length);

/* The pointer is valid for as long as it is in a local. `length` may be NULL. */
TENURE_C_API const char* tenure_string_bytes(const tenure_string* string, size_t* length);

/* `object` is not NULL. */
TENURE_C_API bool tenure_is_string(const void* object);

#endif
