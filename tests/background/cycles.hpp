#pragma once

#include "support/collector_test.hpp"
#include "support/held_cycle.hpp"

// What the tests of G1's and CMS's cycles share.

#define TENURE_BACKGROUND_SUITE(suite)                                                             \
    TENURE_SUITE_FOR(suite, tenure::test::only({tenure::Collector::cms, tenure::Collector::g1}))

namespace tenure::test {

/// Cycles start only when collect() asks, and one young collection promotes. No machine misses the
/// pause goal, so neither eden's size nor the regions in a mixed pause depend on its speed.
inline constexpr const char* on_request =
    " -Xms16m -Xmx16m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=0"
    " -XX:InitiatingHeapOccupancyPercent=100 -XX:CMSInitiatingOccupancyFraction=100"
    " -XX:+UseCMSInitiatingOccupancyOnly -XX:MaxGCPauseMillis=600000"
    " -XX:+VerifyBeforeGC -XX:+VerifyAfterGC ";

inline std::vector<Phase> phases_of(const Heap& heap) {
    using enum Phase;
    if (heap.collector() == Collector::g1) {
        return {root_region_scan, concurrent_mark, remark, sweep, cleanup, rebuild};
    }
    return {concurrent_mark, preclean, abortable_preclean, remark, sweep, reset};
}

inline bool is_old(const Heap& heap, const void* object) {
    return detail::is_old(internals(heap).memory.regions.kind_at(detail::address_of(object)));
}

/// The events of a heap, as "name" or "name: cause".
class Journal {
public:
    explicit Journal(Heap& heap) : heap_{heap} {
        heap.set_listener([this](const Event& event) {
            const std::lock_guard lock{mutex_};
            events_.push_back(event);
        });
    }
    ~Journal() { heap_.set_listener({}); }
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;

    [[nodiscard]] std::vector<Event> events() const {
        const std::lock_guard lock{mutex_};
        return events_;
    }

    [[nodiscard]] std::vector<std::string> titles(Event::Kind kind = Event::Kind::pause) const {
        std::vector<std::string> titles;
        for (const Event& event : events()) {
            if (event.kind == kind) {
                titles.emplace_back(event.name);
                titles.back().append(event.cause.empty() ? "" : ": ").append(event.cause);
            }
        }
        return titles;
    }

    [[nodiscard]] long count(std::string_view name) const {
        return std::ranges::count(events(), name, &Event::name);
    }

private:
    Heap& heap_;
    mutable std::mutex mutex_;
    std::vector<Event> events_;
};

/// An old list for is_list(), in regions of which one node in `stride` is alive.
inline Root<Node> make_old_list(Heap& heap, std::size_t length, long stride = 1) {
    const Root list{make_list(length * static_cast<std::size_t>(stride))};
    heap.collect_young(Stacks::ignore);
    for (Node* node = list; node != nullptr; node = node->next) {
        node->value /= stride;
        for (long skipped = 1; skipped < stride; ++skipped) {
            node->next = node->next->next;
        }
    }
    return list;
}

} // namespace tenure::test
