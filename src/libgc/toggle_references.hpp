#pragma once

#include "libgc/client.hpp"
#include "libgc/marker.hpp"

namespace tenure::detail::libgc {

/// References from outside the heap that the program's hook makes strong or weak.
class ToggleReferences {
public:
    void add(Address object, bool is_strong) { references_.push_back({object, is_strong}); }

    /// Before each pause, while the threads run.
    void ask_client() {
        enum { drop, strong, weak };
        for (std::size_t index = 0; client.toggle != nullptr && index < references_.size();) {
            const int status = client.toggle(pointer_to(references_[index].object));
            if (status == drop) {
                references_[index] = references_[references_.size() - 1];
                references_.pop_back();
            } else {
                references_[index++].is_strong = status == strong;
            }
        }
    }

    void shade_strong(Marker& marker) const {
        for (const Reference reference : references_) {
            if (reference.is_strong) {
                marker.shade(reference.object, Reach::anywhere);
            }
        }
    }

    void forget_dead(const ArenaView& arena) {
        references_.erase_if([&](Reference each) { return arena.is_white(each.object); });
    }

private:
    struct Reference {
        Address object;
        bool is_strong;
    };

    MappedVector<Reference> references_;
};

} // namespace tenure::detail::libgc
