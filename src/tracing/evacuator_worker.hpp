#pragma once

#include "tracing/evacuator.hpp"

namespace tenure::detail {

/// One thread's part of an evacuation. Its stack holds slots whose targets have yet to move.
///
/// Each slot is visited by one worker, so slots need no atomics here. With `Shared`, several
/// workers may reach one object at once, and the one that replaces its header copies it.
template <bool Shared>
class Evacuator::Worker {
public:
    Worker(Evacuator& evacuator, unsigned index)
        : evacuator_{evacuator}, memory_{evacuator.memory_}, plan_{evacuator.plan_}, index_{index},
          stack_{evacuator.queues_.stack(index)}, shift_{memory_.regions.shift()},
          biased_fates_{address_of(evacuator.fates_.data()) -
                        (memory_.regions.span().start >> shift_)},
          buffer_bytes_{std::min(32 * kib, memory_.regions.region_bytes() / 8)},
          young_arming_{plan_.arm_survivors ? colour::unlogged : 0} {}

    ~Worker() {
        survivors_.retire();
        promoted_.retire();
        result_.copying = Clock::now() - start_ - result_.scanning;
        for (const Slot slot : lists_.noted) {
            memory_.sets.add(slot, slot.target());
        }
        const std::lock_guard lock{evacuator_.results_lock_};
        evacuator_.result_ += result_;
        evacuator_.kept_.append(lists_.kept);
        lists_.kept.reset();
        lists_.noted.reset();
        lists_.woken.reset();
    }

    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    void scan_kept(Object object) {
        const Fate fate = fate_of(object.address());
        if (fate != Fate::swept) {
            lists_.kept.push_back(object);
        }
        scan(object, object.layout(), fate == Fate::old ? colour::unlogged : 0);
    }

    void scan_dead(Object object) {
        report_found(object);
        scan(object, object.layout(), 0);
        drain();
    }

    /// A Root stays remembered if its target may be young after this collection. So does one to a
    /// watched humongous object, which the next young collection would otherwise free as
    /// unreferenced.
    void scan_root(const Word* root) {
        const Address target = Slot{root}.target();
        if (target == 0) {
            return;
        }
        if (const Fate fate = fate_of(target);
            fate >= Fate::young ||
            (fate == Fate::watched && memory_.regions.kind_at(target) == RegionKind::humongous)) {
            RootTable::remember(root);
        }
        consider(root);
    }

    void scan_cards(CardTable& cards, std::size_t region) {
        const Instant start = Clock::now();
        const bool is_shared = memory_.regions[region].has_immortals;
        cards.drain(region, [&](Slot slot) {
            if (!(is_shared && memory_.immortals.arm_if_shared(slot)) && !slot.holds_immediate()) {
                slot.point_to(slot.target(), colour::armed);
                consider(slot);
            }
            ++result_.remembered_slots;
        });
        result_.scanning += Clock::now() - start;
    }

    void copy_all(std::span<const Address> objects) {
        lists_.woken.append(objects);
        drain();
    }

    __attribute__((noinline)) void drain() {
        drain_slots();
        while (!lists_.woken.empty()) {
            forward_apart(Object{lists_.woken.pop_back()});
            drain_slots();
        }
    }

private:
    __attribute__((noinline)) void forward_apart(Object object) { forward(object); }

    TENURE_INLINE void report_found(Object object) {
        if (has_waiters_) [[unlikely]] {
            evacuator_.waiters_.wake(object.address(), lists_.woken);
        }
    }

    /// Slots wait in a short queue while their targets are prefetched.
    __attribute__((noinline)) void drain_slots() {
        constexpr unsigned look_ahead = 8;
        std::array<Slot, look_ahead> ahead{};
        for (unsigned head = 0, tail = 0; head != tail || !stack_.empty();) {
            for (; tail - head < look_ahead && !stack_.empty(); ++tail) {
                const Slot slot{stack_.pop_back()};
                __builtin_prefetch(pointer_to(slot.object() - word_bytes), 1);
                ahead[tail % look_ahead] = slot;
            }
            update(ahead[head++ % look_ahead]);
            if constexpr (Shared) {
                evacuator_.queues_.share_if_wanted(index_, stack_);
            }
        }
    }

    [[nodiscard]] TENURE_INLINE Fate fate_of(Address address) const {
        return *pointer_to<Fate>(biased_fates_ + (address >> shift_));
    }

    TENURE_INLINE void consider(Slot slot) {
        const Address target = slot.target();
        if (target == 0) {
            return;
        }
        if (const Fate fate = fate_of(target); fate >= Fate::young) {
            stack_.push_back(slot.tagged());
        } else if (fate == Fate::watched) [[unlikely]] {
            note_watched(slot);
        }
    }

    /// Whether the slot is in an old object. Such slots are all armed by now and a Root's never is,
    /// so the test of the colour also keeps a Root's address from being looked up as the heap's.
    [[nodiscard]] TENURE_INLINE bool is_old_slot(Slot slot) const {
        return (slot.colour() & colour::unlogged) != 0 &&
               is_old(memory_.regions.kind_at(slot.address()));
    }

    __attribute__((noinline)) void note_watched(Slot slot) {
        if (is_old_slot(slot)) {
            lists_.noted.push_back(slot);
        } else {
            store_relaxed(evacuator_.reached_[memory_.regions.index_of(slot.target())], 1);
        }
    }

    TENURE_INLINE void scan(Object object, const Layout& layout, Word arming) {
        object.for_each_slot(
            layout, [&](Slot slot) __attribute__((always_inline)) {
                if (!slot.holds_immediate()) {
                    slot.add_arming(arming);
                    consider(slot);
                }
            });
    }

    TENURE_INLINE void update(Slot slot) {
        const Word colour = slot.colour();
        const Address target = forward(Object{slot.object()});
        slot.point_to(target, colour);
        if ((colour & colour::unlogged) != 0 && is_young(memory_.regions.kind_at(target)) &&
            is_old_slot(slot)) {
            memory_.remembered().add(slot);
        }
    }

    static Address settled_address(Object object, Header header) {
        return header.is_forwarded() ? header.forwardee() : object.address();
    }

    static bool settle(Object object, Header& header, Header outcome) {
        if constexpr (Shared) {
            return object.replace_header(header, outcome);
        } else {
            object.set_header(outcome);
            return true;
        }
    }

    TENURE_INLINE Address forward(Object object) {
        Header header = object.header();
        if (header.is_forwarded() || header.is_kept()) {
            return settled_address(object, header);
        }
        const Layout& layout = layouts[header.type()];
        const std::size_t bytes = object.size(layout);
        const Fate fate = fate_of(object.address());
        if (fate == Fate::swept) [[unlikely]] {
            return mark_in_place(object, layout, bytes);
        }
        if (header.is_captured()) [[unlikely]] {
            return keep(object, header);
        }
        const bool was_old = fate == Fate::old;
        bool promote = was_old || header.age() >= plan_.tenuring_threshold;
        Address start = promote ? promoted_.bump(bytes) : survivors_.bump(bytes);
        if (start == 0) [[unlikely]] {
            start = allocate(bytes, promote);
            if (start == 0) {
                return keep(object, header);
            }
        }

        // The header is replaced before the body is copied. A worker that loses the race needs only
        // the new address, and if another has decided to keep the object, its body may be changing.
        const Object copy = Object::starting_at(start);
        const Header original = header;
        if (!settle(object, header, Header::forwarding_to(copy.address()))) [[unlikely]] {
            undo({start, start + bytes}, promote);
            return settled_address(object, header);
        }
        copy_body(copy, object, bytes);
        *pointer_to<Header>(start) = original.older();

        if (was_old) [[unlikely]] {
            result_.old_bytes += bytes;
        } else {
            result_.bytes_by_age[original.age()] += bytes;
            (promote ? result_.promoted_bytes : result_.survivors_by_age[original.older().age()]) +=
                bytes;
        }
        scan(copy, layout, promote ? colour::unlogged : young_arming_);
        report_found(object);
        return copy.address();
    }

    __attribute__((noinline)) Address mark_in_place(Object object, const Layout& layout,
                                                    std::size_t bytes) {
        if (!memory_.marks.is_marked(object.address()) &&
            memory_.marks.mark<Shared>({object.address(), object.start() + bytes})) {
            scan(object, layout, 0);
            report_found(object);
        }
        return object.address();
    }

    __attribute__((noinline)) Address allocate(std::size_t bytes, bool& promote) {
        if (!promote && !survivors_full_) {
            if (const Address start = allocate_survivor(bytes, true)) {
                return start;
            }
        }
        promote = true;
        if (const Address start = promoted_.bump(bytes)) {
            return start;
        }
        if (bytes < too_large_to_promote_) {
            if (const Address start =
                    promoted_.allocate(evacuator_.spaces_.old, bytes, buffer_bytes_)) {
                return start;
            }
            too_large_to_promote_ = bytes;
        }
        promote = false;
        return result_.failed ? 0 : allocate_survivor(bytes, false);
    }

    Address allocate_survivor(std::size_t bytes, bool within_budget) {
        if (const Address start = survivors_.bump(bytes)) {
            return start;
        }
        Space& space = evacuator_.spaces_.survivor;
        return survivors_.refill(
            space, bytes, buffer_bytes_, [&](std::size_t least, std::size_t wanted) {
                std::size_t room = evacuator_.survivor_room_;
                do {
                    if (within_budget && room < least) {
                        survivors_full_ = room < buffer_bytes_;
                        return Span{};
                    }
                } while (!evacuator_.survivor_room_.compare_exchange_weak(
                    room, minus_or_zero(room, wanted)));
                const Span taken = space.take(least, wanted);
                evacuator_.survivor_room_ += minus_or_zero(std::min(room, wanted), taken.size());
                return taken;
            });
    }

    __attribute__((noinline)) void undo(Span allocation, bool promoted) {
        if (promoted) {
            promoted_.undo(evacuator_.spaces_.old, allocation);
        } else {
            survivors_.undo(evacuator_.spaces_.survivor, allocation);
        }
    }

    __attribute__((noinline)) Address keep(Object object, Header header) {
        if (!settle(object, header, Header{header.bits | Header::kept_bit})) {
            return settled_address(object, header);
        }
        result_.failed = result_.failed || !header.is_captured();
        report_found(object);
        scan_kept(object);
        return object.address();
    }

    Evacuator& evacuator_;
    HeapMemory& memory_;
    const EvacuationPlan plan_;
    const unsigned index_;
    WorkQueues::Stack& stack_;
    const unsigned shift_;
    const Address biased_fates_;
    const std::size_t buffer_bytes_;
    const Word young_arming_;
    const bool has_waiters_ = !evacuator_.waiters_.empty();
    const Instant start_ = Clock::now();

    LocalBuffer survivors_;
    LocalBuffer promoted_;
    bool survivors_full_ = false;
    std::size_t too_large_to_promote_ = ~std::size_t{0};
    EvacuationResult result_;
    Lists& lists_ = evacuator_.lists_[index_];
};

} // namespace tenure::detail
