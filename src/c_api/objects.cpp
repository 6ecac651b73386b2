#include "c_api/errors.hpp"
#include "os/clean_stack.hpp"

#include <tenure/c/objects.h>
#include <tenure/detail/allocation.hpp>
#include <tenure/detail/object_start.hpp>
#include <tenure/identity.hpp>

namespace tenure::detail {
namespace {

void* new_movable(const tenure_type* type, size_t length) {
    return guarded([&] {
        TypeHandle handle{type->header, nullptr};
        return allocate_slow(handle, length);
    });
}

void* new_pinned(const tenure_type* type, size_t length) {
    return guarded([&] {
        TypeHandle handle{type->header, nullptr};
        return Construction{handle, length, Placement::fixed}.object();
    });
}

} // namespace
} // namespace tenure::detail

void* tenure_new_slow(const tenure_type* type, size_t length) {
    return tenure::detail::os::call_on_clean_stack<tenure::detail::new_movable>(type, length);
}

void* tenure_new_pinned(const tenure_type* type, size_t length) {
    return tenure::detail::os::call_on_clean_stack<tenure::detail::new_pinned>(type, length);
}

tenure_value tenure_load_slow(tenure_slot* slot) {
    return {tenure::detail::load_value_slow(&slot->word)};
}

void tenure_store_slow(tenure_slot* slot, tenure_value value) {
    tenure::detail::store_value_slow(&slot->word, value.bits);
}

void* tenure_compare_exchange(tenure_slot* slot, const void* expected, const void* desired) {
    return tenure::detail::swap_slow(&slot->word, &expected,
                                     tenure::detail::checked_start(desired, "a slot"));
}

uint64_t tenure_hash(const void* object) { return tenure::identity_hash(object); }
