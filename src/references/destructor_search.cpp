#include "references/destructor_search.hpp"

#include "os/rules.hpp"

namespace tenure::detail {

std::size_t DestructorSearch::search(std::size_t region, bool only_unmarked,
                                     FinalizerBatch& found) {
    const RegionKind kind = memory_.regions.kind(region);
    if (kind != RegionKind::fixed && kind != RegionKind::humongous) {
        return 0;
    }
    std::size_t bytes = 0;
    memory_.for_each_object(region, [&](Object object) {
        if (object.header().is_finalizable() &&
            !(only_unmarked && memory_.marks.is_marked(object.address()))) {
            object.clear_flag(Header::finalizable_bit);
            (object.layout().element_bytes == 0 ? found.objects : found.arrays)
                .push_back(FinalizerTask{object.address()});
            bytes += object.size();
        }
    });
    return bytes;
}

std::size_t DestructorSearch::find_dead(WorkerPool& workers, const RegionFilter& wanted,
                                        const Keep& keep) {
    TENURE_RULE(workers.size() <= found_.size(), "each worker has a list for dead objects");
    const std::size_t region_count = memory_.regions.high_water();
    WorkCounter next;
    std::atomic<std::size_t> total_bytes{0};
    workers.run([&](unsigned worker) {
        std::size_t bytes = 0;
        for (std::size_t region = next.claim(); region < region_count; region = next.claim()) {
            bytes += wanted(region) ? search(region, true, found_[worker]) : 0;
        }
        total_bytes += bytes;
    });
    for (const FinalizerBatch& found : found_) {
        for (const auto* list : {&found.objects, &found.arrays}) {
            for (const FinalizerTask& task : *list) {
                keep(task.object().address());
            }
        }
    }
    return total_bytes;
}

bool DestructorSearch::find_all() {
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        search(region, false, found_[0]);
    }
    return found_[0].size() != 0;
}

} // namespace tenure::detail
