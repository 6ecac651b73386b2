#include "monitors/bias.hpp"

#include "heap/heap_core.hpp"
#include "monitors/lock_owner.hpp"
#include "object/identity.hpp"

#include <tenure/detail/locking.hpp>

namespace tenure::detail {
namespace {

/// Does nothing if the hash field no longer holds `expected`.
void replace_hash(Object object, std::uint32_t expected, std::uint32_t hash) {
    for (Header header = object.header();
         header.hash() == expected && !object.replace_header(header, header.with_hash(hash));) {
    }
}

bool has_own_key(Header header) {
    const LockOwner* const own = LockOwner::own();
    return own != nullptr && header.hash() == own->key();
}

/// Takes the key that `header` has out of the object.
void revoke_bias(Object object, Header header, BiasedTypes* types) {
    const std::uint32_t key = header.hash();
    LockOwner* const owner = LockOwner::with_key(key);
    if (owner == nullptr) {
        replace_hash(object, key, 0);
        return;
    }
    const std::uint32_t identity = next_identity();
    const Uninterrupted scope;
    const LockOwner::Guard guard{*owner};
    if (object.header().hash() != key) {
        return; // another thread was quicker
    }
    owner->handshake();
    replace_hash(object, key, identity);
    if (owner != LockOwner::own() && types != nullptr && !types->survives_revocation(header)) {
        owner->retire_key();
    }
}

/// Null unless the thread is running in the object's heap.
BiasedTypes* biased_types_around(Object object) {
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr || mutator->is_suspended()) {
        return nullptr;
    }
    const HeapCore& core = HeapThread::of(*mutator).core;
    return core.memory.regions.span().contains(object.address()) ? core.biased_types.get()
                                                                 : nullptr;
}

} // namespace

void revoke_foreign_bias(Object object, BiasedTypes* types) {
    if (const Header header = object.header(); header.is_biased() && !has_own_key(header)) {
        revoke_bias(object, header, types);
    }
}

// If the key is retired meanwhile, the header gets a retired key, which does no harm.
void try_bias(Object object) {
    if (Header header = object.header(); !header.is_locked() && awaits_bias(header.bits)) {
        object.replace_header(header, header.with_hash(LockOwner::own()->key()));
    }
}

bool try_lock_own_bias(Object object) {
    for (Header header = object.header(); has_own_key(header) && !header.is_locked();) {
        if (object.replace_header(header, Header{header.bits | Header::locked_bit})) {
            return true;
        }
    }
    return false;
}

std::uint32_t identity_of(Object object) {
    for (;;) {
        const Header header = object.header();
        if (header.is_biased()) {
            revoke_bias(object, header, biased_types_around(object));
        } else if (header.hash() == 0) {
            replace_hash(object, 0, next_identity());
        } else {
            return header.hash();
        }
    }
}

} // namespace tenure::detail
