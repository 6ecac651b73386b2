#include "libgc/kinds.hpp"

#include "libgc/client.hpp"
#include "os/relaxed.hpp"

#include <algorithm>

namespace tenure::detail::libgc {

constinit Kinds kinds;

unsigned Kinds::add_kind(void** chains, Descriptor descriptor, bool adds_size, bool is_cleared) {
    if (next_kind == typed_kind) {
        abort_client("GC_new_kind: a program can add at most 24 kinds");
    }
    Kind& kind = all[next_kind];
    kind = {.descriptor = descriptor,
            .adds_size = adds_size,
            .is_cached = tag_of(descriptor) == Tag::length || tag_of(descriptor) == Tag::bitmap,
            .chains = chains};
    // What an earlier object left behind would keep garbage alive.
    kind.is_cleared = is_cleared || kind.has_pointers();
    return next_kind++;
}

unsigned Kinds::add_procedure(MarkProcedure procedure) {
    if (next_procedure == long_bitmap_index) {
        abort_client("GC_new_proc: a program can add at most 55 mark procedures");
    }
    procedures[next_procedure] = procedure;
    return next_procedure++;
}

void Kinds::add_displacement(std::size_t offset) {
    if (offset >= displacement_limit) {
        abort_client("GC_register_displacement: the offset must be under 4096");
    }
    store_relaxed(displacements[offset], true);
}

void Kinds::empty_chain_arrays() const {
    for (const Kind& kind : all) {
        if (kind.chains != nullptr) {
            std::fill_n(kind.chains, std::tuple_size_v<ChainArray>, nullptr);
        }
    }
}

} // namespace tenure::detail::libgc
