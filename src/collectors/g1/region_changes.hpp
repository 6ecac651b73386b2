#pragma once

#include "heap/recorder.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::detail {

/// G1PrintHeapRegions: finds the regions whose role has changed, and reports them later.
class RegionChanges {
public:
    explicit RegionChanges(const Regions& regions) : regions_{regions}, known_(regions.count()) {}

    /// May be called in a pause.
    void look() {
        for (std::size_t region = 0; region < regions_.high_water(); ++region) {
            if (const RegionKind kind = regions_.kind(region);
                kind != std::exchange(known_[region], kind)) {
                changes_.push_back({region, kind});
            }
        }
    }

    void publish(Recorder& recorder) {
        static constexpr std::array names{"FREE", "EDEN", "SURV", "OLD", "FIXED", "HUMS", "HUMC"};
        for (const Change& change : changes_) {
            Event event;
            event.kind = Event::Kind::region;
            event.start = recorder.uptime();
            event.id = change.region;
            event.name = names.at(static_cast<std::size_t>(change.kind));
            recorder.publish(event);
        }
        changes_.reset();
    }

private:
    struct Change {
        std::size_t region;
        RegionKind kind;
    };

    const Regions& regions_;
    std::vector<RegionKind> known_;
    MappedVector<Change> changes_;
};

} // namespace tenure::detail
