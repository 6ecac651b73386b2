#pragma once

#include "os/memory.hpp"
#include "os/relaxed.hpp"

#include <algorithm>

namespace tenure::detail {

/// The front of the heap's range, which is all of it that a core file gets. Regions are taken
/// lowest first, so one boundary is enough. It moves in steps, since each is a system call.
class DumpedPart {
public:
    explicit DumpedPart(Span heap) : heap_{heap}, end_{heap.start} {
        os::include_in_core(heap, false);
    }

    /// For a thread that has claimed memory up to `used_end`, and not yet put an object there.
    void cover(Address used_end) {
        if (used_end > end_) {
            include_up_to(step_beyond(used_end));
        }
    }

    /// `used_end()` gives the end of what is claimed. One thread shrinks at a time.
    template <class UsedEnd>
    void shrink(UsedEnd&& used_end) {
        const Address end = step_beyond(used_end());
        if (2 * (end - heap_.start) >= end_ - heap_.start) {
            return;
        }
        end_ = end;
        os::include_in_core({end, heap_.end}, false);
        // A thread that has covered its memory meanwhile either still has its claim, or has raised
        // `end_`. Reading both, in this order, puts back into the core file whatever the line above
        // excluded of that thread's memory.
        const Address claimed = step_beyond(used_end());
        include_up_to(std::max<Address>(claimed, end_));
    }

private:
    [[nodiscard]] Address step_beyond(Address address) const {
        const std::size_t bytes = address - heap_.start;
        return std::min(heap_.end, heap_.start + align_up(bytes + bytes / 4, 8 * mib));
    }

    void include_up_to(Address end) {
        os::include_in_core({heap_.start, end}, true);
        raise_to(end_, end);
    }

    const Span heap_;
    std::atomic<Address> end_;
};

} // namespace tenure::detail
