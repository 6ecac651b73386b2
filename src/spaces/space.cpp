#include "spaces/space.hpp"

namespace tenure::detail {
namespace {

/// One class for each size below 256 bytes, two for each doubling from there to 16 MB.
unsigned class_of(std::size_t bytes) {
    if (bytes < 256) {
        return static_cast<unsigned>(bytes / word_bytes);
    }
    const unsigned log = static_cast<unsigned>(std::bit_width(bytes)) - 1;
    return std::min(63U, 32 + 2 * (log - 8) + static_cast<unsigned>(bytes >> (log - 1) & 1));
}

} // namespace

void Space::link(Span hole) {
    if (hole.size() >= least_hole_) {
        const unsigned size_class = class_of(hole.size());
        set_next_hole(hole.start, std::exchange(lists_[size_class], hole.start));
        occupied_classes_ |= std::uint64_t{1} << size_class;
        hole_bytes_ += hole.size();
    }
}

Span Space::unlink(Found found) {
    const Span hole{found.hole, found.hole + cell_bytes(found.hole)};
    const unsigned size_class = class_of(hole.size());
    const Address next = next_hole(hole.start);
    if (found.previous != 0) {
        set_next_hole(found.previous, next);
    } else {
        lists_[size_class] = next;
    }
    if (lists_[size_class] == 0) {
        occupied_classes_ &= ~(std::uint64_t{1} << size_class);
    }
    hole_bytes_ -= hole.size();
    return hole;
}

Space::Found Space::find_hole(std::size_t least, std::size_t wanted) const {
    if (occupied_classes_ == 0) {
        return {};
    }
    // The smallest class whose first hole has all that is wanted...
    for (std::uint64_t classes = occupied_classes_ >> class_of(wanted) << class_of(wanted);
         classes != 0; classes &= classes - 1) {
        const Address first = lists_[static_cast<unsigned>(std::countr_zero(classes))];
        if (cell_bytes(first) >= wanted) {
            return {first};
        }
    }
    // ...or else the largest, which leaves small holes the time to merge with dead neighbours.
    const auto largest = static_cast<unsigned>(std::bit_width(occupied_classes_)) - 1;
    if (largest < class_of(least)) {
        return {};
    }
    constexpr unsigned max_probes = 32;
    Found found{lists_[largest]};
    for (unsigned probe = 0; found.hole != 0 && probe < max_probes; ++probe) {
        if (cell_bytes(found.hole) >= least) {
            return found;
        }
        found = {next_hole(found.hole), found.hole};
    }
    return {};
}

Span Space::take(std::size_t least, std::size_t wanted, std::size_t reserve) {
    const std::lock_guard lock{lock_};
    Span hole;
    const Found found = find_hole(least, wanted);
    const Regions& regions = memory_.regions;
    // A buffer of a few objects is not worth the lock while there are regions to spare.
    const bool too_small = found.hole != 0 &&
                           cell_bytes(found.hole) < std::min(wanted, thrift_bytes_) &&
                           regions.free_bytes() > reserve + regions.max_bytes() / 4;
    const Region* const region =
        found.hole == 0 || too_small ? memory_.regions.take(kind_, birth_, reserve) : nullptr;
    if (region != nullptr) {
        hole = region->span;
        sanitizer::forbid(hole);
    } else if (found.hole != 0) {
        hole = unlink(found);
    } else {
        return {};
    }

    const Span taken{hole.start, hole.start + std::min(wanted, hole.size())};
    const Span rest{taken.end, hole.end};
    sanitizer::allow({taken.start, std::min(hole.end, rest.start + word_bytes)});
    fill(rest);
    link(rest);
    memory_.starts.note(taken.start);
    memory_.regions.at(taken.start).used += taken.size();
    return taken;
}

void Space::give_back(Span& unused) {
    if (!unused.empty()) {
        memory_.regions.at(unused.start).used -= unused.size();
        fill(unused);
        sanitizer::forbid({unused.start + word_bytes, unused.end});
        add_hole(unused);
    }
    unused = {};
}

void Space::add_hole(Span hole) {
    if (hole.size() >= least_hole_) {
        const std::lock_guard lock{lock_};
        link(hole);
    }
}

void Space::add_holes_of(std::size_t region) {
    for (Span rest = memory_.regions[region].span; !rest.empty();) {
        const Span cell{rest.start, rest.start + cell_bytes(rest.start)};
        rest.start = cell.end;
        if (Object::starting_at(cell.start).header().is_filler()) {
            add_hole(cell);
        }
    }
}

void Space::restart(std::uint32_t birth) {
    const std::lock_guard lock{lock_};
    birth_ = birth;
    occupied_classes_ = 0;
    lists_ = {};
    hole_bytes_ = 0;
}

bool Space::has_hole(std::size_t bytes) {
    const std::lock_guard lock{lock_};
    return find_hole(bytes, bytes).hole != 0;
}

void Space::release_holes() {
    const std::lock_guard lock{lock_};
    for (unsigned size_class = class_of(64 * kib); size_class < class_count; ++size_class) {
        for (Address hole = lists_[size_class]; hole != 0; hole = next_hole(hole)) {
            os::release_pages({hole + min_hole_bytes, hole + cell_bytes(hole)});
        }
    }
}

} // namespace tenure::detail
