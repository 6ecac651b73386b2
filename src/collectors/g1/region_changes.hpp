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
        for (const Change& change : changes_) {
            HeapEvent event{Event::Kind::region,
                            change.kind == RegionKind::free ? Activity::region_freed
                                                            : Activity::region_taken,
                            Cause::none};
            event.start = recorder.uptime();
            event.id = change.region;
            event.name = role_of(change.kind);
            recorder.publish(event);
        }
        changes_.reset();
    }

private:
    /// As HotSpot abbreviates it.
    static std::string_view role_of(RegionKind kind) {
        switch (kind) {
        case RegionKind::free:
            break;
        case RegionKind::eden:
        case RegionKind::nursery:
            return "EDEN";
        case RegionKind::survivor:
            return "SURV";
        case RegionKind::old:
            return "OLD";
        case RegionKind::fixed:
            return "FIXED";
        case RegionKind::humongous:
            return "HUMS";
        case RegionKind::humongous_tail:
            return "HUMC";
        }
        return "FREE";
    }

    struct Change {
        std::size_t region;
        RegionKind kind;
    };

    const Regions& regions_;
    std::vector<RegionKind> known_;
    MappedVector<Change> changes_;
};

} // namespace tenure::detail
