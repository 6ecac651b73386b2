#include "references/destructor_search.hpp"

#include "os/rules.hpp"

namespace tenure::detail {

template <class Takes>
void DestructorSearch::search(std::size_t region, FinalizerBatch& found, Takes takes) {
    const RegionKind kind = memory_.regions.kind(region);
    if (is_movable(kind)) {
        return;
    }
    std::size_t dead_bytes = 0;
    memory_.for_each_object(region, [&](Object object) {
        if (object.header().is_finalizable() && takes(object)) {
            set_finalizable(pointer_to(object.address()), false);
            dead_bytes += object.size();
            (object.layout().element_bytes == 0 ? found.objects : found.arrays)
                .push_back(FinalizerTask{object.address()});
        }
    });
    if (is_young(kind)) {
        memory_.regions[region].doomed_bytes += dead_bytes;
    }
}

std::size_t DestructorSearch::find_dead(WorkerPool& workers, const RegionFilter& wanted,
                                        const Offer& offer) {
    TENURE_RULE(workers.size() <= found_.size(), "each worker has a list for dead objects");
    const std::size_t region_count = memory_.regions.high_water();
    WorkCounter next;
    std::atomic<std::size_t> total_bytes{0};
    workers.run([&](unsigned worker) {
        std::array<Address, 255> dead{};
        std::size_t count = 0;
        std::size_t bytes = 0;
        const auto takes = [&](Object object) {
            if (memory_.marks.is_marked(object.address())) {
                return false;
            }
            if (count == dead.size()) {
                offer({dead.data(), std::exchange(count, 0)});
            }
            dead[count++] = object.address();
            bytes += object.size();
            return true;
        };
        for (std::size_t region = next.claim(); region < region_count; region = next.claim()) {
            if (wanted(region)) {
                search(region, found_[worker], takes);
            }
        }
        if (count != 0) {
            offer({dead.data(), count});
        }
        total_bytes += bytes;
    });
    return total_bytes;
}

bool DestructorSearch::find_all() {
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        search(region, found_[0], [](Object /*object*/) { return true; });
    }
    return found_[0].size() != 0;
}

} // namespace tenure::detail
