#include "tracing/evacuator.hpp"

#include "tracing/evacuator_worker.hpp"
#include "tracing/sweep.hpp"

namespace tenure::detail {

EvacuationResult& EvacuationResult::operator+=(const EvacuationResult& other) {
    for (std::size_t age = 0; age < bytes_by_age.size(); ++age) {
        bytes_by_age[age] += other.bytes_by_age[age];
    }
    survivor_bytes += other.survivor_bytes;
    promoted_bytes += other.promoted_bytes;
    failed = failed || other.failed;
    return *this;
}

Evacuator::Evacuator(HeapMemory& memory, RootTable& roots, WorkerPool& workers, Spaces spaces)
    : memory_{memory}, roots_{roots}, workers_{workers}, spaces_{spaces},
      collected_(memory.regions.count()), queues_{workers.size()} {}

EvacuationResult Evacuator::run(const EvacuationPlan& plan, const StackWords& stacks) {
    plan_ = plan;
    result_ = {};
    survivor_room_ = plan.survivor_bytes;
    choose_regions();
    stacks.resolve(memory_, pinned_, [&](std::size_t region) { return collected_[region] != 0; });
    for (const Object object : pinned_) {
        object.set_flag(Header::kept_bit);
    }

    CardTable& cards = memory_.flip_cards();
    const std::size_t region_count = memory_.regions.high_water();
    std::atomic<std::size_t> next_region{0};
    RootTable::Cursor roots{roots_};
    const auto work = [&](auto&& worker, unsigned index) {
        queues_.enter();
        if (index == 0) {
            for (const Object object : pinned_) {
                worker.scan_kept(object);
            }
            worker.drain();
        }
        while (roots.visit_block([&](Word* slot) { worker.scan_root(slot); })) {
            worker.drain();
        }
        for (std::size_t region = next_region++; region < region_count; region = next_region++) {
            if (cards.is_dirty(region)) {
                cards.drain(region, [&](Word* slot) { worker.scan_remembered(slot); });
                worker.drain();
            }
        }
        while (queues_.steal(index)) {
            worker.drain();
        }
    };
    workers_.run([&](unsigned index) {
        if (workers_.size() == 1) {
            work(Worker<false>{*this, index}, index);
        } else {
            work(Worker<true>{*this, index}, index);
        }
    });
    queues_.trim();
    free_regions();
    return result_;
}

void Evacuator::choose_regions() {
    spaces_.eden.restart(0);
    spaces_.survivor.restart(0);
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        collected_[region] = is_young(memory_.regions.kind(region)) ? 1 : 0;
    }
}

void Evacuator::free_regions() {
    std::sort(kept_.begin(), kept_.end());
    for (const Object object : kept_) {
        object.clear_flag(Header::kept_bit);
    }
    Object* first = kept_.begin();
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        if (collected_[region] == 0) {
            continue;
        }
        Object* const last = std::find_if(first, kept_.end(), [&](Object object) {
            return object.start() >= memory_.regions[region].span.end;
        });
        memory_.regions.set_kind(region, RegionKind::eden);
        free_all_but(memory_, region, {first, last}, &spaces_.eden);
        first = last;
    }
    kept_.reset();
}

} // namespace tenure::detail
