// Finds the object around a pointer, exactly.
//
// A region cannot be walked while threads run: it holds their unfinished TLABs, and a sweeper may
// be rewriting it. But the pointer pins its object, so that object's header stands still, somewhere
// between the pointer and any known start before it. If only one word in that stretch could be the
// header of an object that reaches the pointer, it is.
//
// If several could, the others are data or leftovers of dead objects. Nearly always the nearest is
// the real one, and a walk from the known start arrives exactly there. A walk that another thread
// has misled would have to jump over the real header, and land on data that imitates one. In any
// other case, a walk with the threads stopped tells which.
#include "barriers/object_start.hpp"
#include "barriers/slow_path.hpp"
#include "object/parts.hpp"
#include "os/fatal.hpp"
#include "os/valgrind.hpp"
#include "roots/conservative.hpp"
#include "scopes/real_time_memory.hpp"
#include "threads/attachments.hpp"

#include <tenure/detail/stack_pin.hpp>

namespace tenure::detail {
namespace {

class PlaceSearch {
public:
    PlaceSearch(HeapThread& thread, Address address, PartHint& hint)
        : thread_{thread}, memory_{thread.core.memory}, address_{address}, hint_{hint} {}

    /// None if the address is in no object.
    Object run() {
        const Regions& regions = memory_.regions;
        if (!regions.span().contains(last_byte_) ||
            regions.kind_at(last_byte_) == RegionKind::free) {
            return {};
        }
        wait_out_pause();
        const std::size_t region = regions.index_of(last_byte_);
        if (!is_walkable(regions.kind(region))) {
            const Object object = regions.humongous_object(region);
            return object.extent().contains(last_byte_) ? object : Object{};
        }
        const Span latest = thread_.latest_found.get(thread_.answered_epoch());
        if (latest.contains(last_byte_)) {
            return Object::starting_at(latest.start);
        }
        const Object found = search(regions[region].span, latest.end);
        const Object object = found ? found : walk_in_pause();
        if (object) {
            thread_.latest_found.set(object.extent(), thread_.answered_epoch());
            memory_.starts.note(object.start());
        }
        return object;
    }

private:
    /// None if it is in doubt. `boundary` is 0, or an address that no live object reaches across.
    Object search(Span region, Address boundary) {
        Address floor = boundary <= last_byte_ ? std::max(boundary, region.start) : region.start;
        const std::size_t reach = address_ % word_bytes == 0 ? Reach::of(hint_) : Reach::unbounded;
        if (reach < address_ - floor) {
            floor = std::max(floor, align_down(address_ - reach, word_bytes) - word_bytes);
        }
        if (last_byte_ - floor > few_bytes) {
            floor = memory_.starts.at_or_before(last_byte_, floor);
        }
        const valgrind::Muted reads_unused_memory;
        Object nearest;
        std::size_t candidates = 0;
        for (Address start = floor; start + word_bytes <= address_; start += word_bytes) {
            const std::uint64_t word = peek_at_word(start);
            // The pointer may be to the end of an array, so no more need fit after it.
            if (is_header(word) &&
                claimed_end(word, Object::starting_at(start), region.end) >= address_) {
                nearest = Object::starting_at(start);
                ++candidates;
            }
        }
        return candidates == 1 || (nearest && is_reached_by_walk(nearest, region)) ? nearest
                                                                                   : Object{};
    }

    [[nodiscard]] bool is_reached_by_walk(Object object, Span region) const {
        Address start = memory_.starts.at_or_before(object.start(), region.start);
        while (start < object.start()) {
            const Header header{peek_at_word(start)};
            Address end = thread_.end_of_own_unused(start);
            if (end == start && header.is_filler()) {
                end = start + header.filler_bytes();
            } else if (end == start && is_header(header.bits)) {
                end = claimed_end(header.bits, Object::starting_at(start), region.end);
            }
            if (end <= start) {
                return false;
            }
            start = end;
        }
        return start == object.start();
    }

    [[nodiscard]] Object walk_in_pause() const {
        HeapCore& core = thread_.core;
        Object found;
        const Suspension suspension;
        core.revival.run_if_due();
        core.policy().inspect([&] {
            Address known_start = 0;
            found = walk_to_object(memory_, last_byte_, known_start);
        });
        return found;
    }

    /// Reading this many costs less than asking the table of object starts.
    static constexpr std::size_t few_bytes = 128;

    HeapThread& thread_;
    HeapMemory& memory_;
    const Address address_;
    /// The byte before the address is in the object too, or in its header. Looking for that one
    /// finds the object of a pointer to the end of an array.
    const Address last_byte_ = address_ - 1;
    PartHint& hint_;
};

__attribute__((noinline)) Place search_for_place(const void* pointer, PartHint& hint,
                                                 const char* holder) {
    const StackPin pin{pointer};
    HeapThread& thread = running_thread("made a Root, a WeakRoot or an InteriorRef");
    const Address address = address_of(pointer);
    const Object object = PlaceSearch{thread, address, hint}.run();
    if (!object || address < object.address()) {
        fatal("%s was pointed at %p, which is %s the heap that this thread is attached to", holder,
              pointer,
              thread.core.memory.regions.span().contains(address) ? "in no object of" : "not in");
    }
    Reach::learn(hint, object, address - object.address());
    return {pointer_to(object.address()), address - object.address()};
}

/// Whether the header before `address` is real, if the hint bounds the search to a few words.
TENURE_INLINE bool is_clearly_start(Address address, const PartHint& hint, const Regions& regions) {
    constexpr std::uint32_t short_reach = 512;
    const std::uint32_t reach = Reach::if_known(hint);
    if (reach == 0) {
        return true;
    }
    const std::size_t into_region = (address - regions.span().start) & (regions.region_bytes() - 1);
    if (reach > short_reach || reach + word_bytes > into_region) {
        return false;
    }
    const valgrind::Muted reads_padding;
    for (Address outer = address - word_bytes; outer >= address - reach; outer -= word_bytes) {
        // No array holds the type, so the size in the layout is all that counts.
        const std::uint64_t word = peek_at_word(outer - word_bytes);
        if (is_header(word) && outer + layouts[Header{word}.type()].bytes > address) {
            return false;
        }
    }
    return true;
}

/// The answers that need no search, or none. The masks are open, so no pause is changing headers.
TENURE_INLINE Object find_nearby(HeapThread& thread, const void* pointer, const PartHint& hint) {
    const Address address = address_of(pointer);
    const Regions& regions = thread.core.memory.regions;
    if (!regions.span().contains(address)) {
        return {};
    }
    const Span latest = thread.latest_found.get(thread.answered_epoch());
    if (latest.contains(address - word_bytes)) {
        return address <= latest.end ? Object::starting_at(latest.start) : Object{};
    }
    if (!is_header(word_before(pointer))) {
        return {};
    }
    const Object object{address};
    if (object.start() == latest.end) {
        thread.latest_found.set(object.extent(), thread.answered_epoch());
        return object;
    }
    return is_clearly_start(address, hint, regions) ? object : Object{};
}

} // namespace

Place find_place(const void* pointer, PartHint& hint, const char* holder) noexcept {
    if (pointer == nullptr) {
        return {};
    }
    if (!is_tripped()) [[likely]] {
        if (const Object object = find_nearby(HeapThread::of(*Mutator::current()), pointer, hint)) {
            return {pointer_to(object.address()), address_of(pointer) - object.address()};
        }
    }
    if (const RealTimeMemory* const memory = own_real_time_memory) [[unlikely]] {
        const Address address = address_of(pointer);
        const Object last = memory->object_at(address - 1);
        const Object object = last ? last : memory->object_at(address);
        if (!object) {
            fatal("a real-time thread pointed %s at %p, which is in no immortal object, and in "
                  "none of its scopes",
                  holder, pointer);
        }
        return {pointer_to(object.address()), address - object.address()};
    }
    return search_for_place(pointer, hint, holder);
}

} // namespace tenure::detail
