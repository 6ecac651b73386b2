#ifndef TENURE_TENURE_H
#define TENURE_TENURE_H

/* Tenure for C11, and for any language that can call C.
 *
 * A pointer to a managed object may be kept as it is in this thread's locals and arguments, in a
 * tenure_slot inside a managed object, and in a tenure_root anywhere else.
 *
 * A function that can fail returns NULL or a status, and tenure_error() then says why. Unless
 * noted, the calling thread is attached to a heap and not blocking. */

#include <tenure/c/heap.h>
#include <tenure/c/objects.h>
#include <tenure/c/references.h>
#include <tenure/c/types.h>

#endif
