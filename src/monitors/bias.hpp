// Biased locking, after Russell and Detlefs, "Eliminating synchronization-related atomic operations
// with biased locking and bulk rebiasing" (2006). tests/model/bias.pml models it.
//
// The first thread to lock an object writes its key into the header's hash field. From then on it
// locks by writing the object's address into an entry of its ThreadBlock, and unlocks by clearing
// that entry. It does not write the header, and after each store it checks that its key is open.
//
// Another thread *revokes* the bias, in a handshake with the owner: it closes the owner's key,
// waits for a fence on the owner's side, and sets `locked_bit` in the objects that the entries
// name. Then it replaces the key in the header by an identity, so the object is never biased again.
// The owner finds its key closed at its next lock or unlock, and takes the slow path, where it
// learns which of its locks are now thin ones.
//
// When a type is given up, a revocation also *retires* the owner's key. Its other objects then need
// no handshake: the next thread to lock one of them just erases the key.
//
// Invariant "shown or biased": a monitor that is held has `locked_bit` set, unless its header has
// the key of its holder, and that thread's inline path is open. No thread sets the bit for itself
// in a header with the key of another.
#pragma once

#include "heap/biased_types.hpp"
#include "object/object.hpp"

namespace tenure::detail {

// The caller of each keeps the object pinned, and is not Uninterrupted.

/// Leaves the object unbiased, unless it is biased to this thread. Another may bias it again if it
/// has no identity. `types` is that of the object's heap, or null.
void revoke_foreign_bias(Object object, BiasedTypes* types);

/// Biases the object to this thread, if it is free and has no identity, and its type is biased. The
/// thread's inline path has been opened for the object's heap.
void try_bias(Object object);

/// Sets `locked_bit` if it is clear and the object is biased to this thread.
[[nodiscard]] bool try_lock_own_bias(Object object);

/// The object's identity hash, which the first call assigns, in place of any bias. Never 0. The
/// thread need not be attached.
std::uint32_t identity_of(Object object);

} // namespace tenure::detail
