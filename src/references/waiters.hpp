#pragma once

#include "os/mapped_vector.hpp"

#include <array>
#include <bit>

namespace tenure::detail {

/// A hash table of objects that are alive only if one or two others are: the value of an ephemeron
/// waits for its key and its map. A tracer reports each object that it finds, once, so a chain of
/// ephemerons takes one lookup a link, not one pass over all of them.
class Waiters {
public:
    struct Waiter {
        Address object = 0;
        std::array<Address, 2> awaited{}; ///< 0 for none; they differ
        std::array<Address, 2> next{};    ///< the following link in each one's bucket
        std::uint32_t missing = 0;        ///< how many of `awaited` are yet to be found
    };

    Waiters() = default;
    ~Waiters() { os::unmap(memory_); }
    Waiters(const Waiters&) = delete;
    Waiters& operator=(const Waiters&) = delete;

    [[nodiscard]] bool empty() const { return bucket_count_ == 0; }

    void clear() {
        if (memory_.size() > kept_bytes) {
            os::unmap(std::exchange(memory_, {}));
        } else {
            std::fill_n(pointer_to<Address>(memory_.start), bucket_count_, 0);
        }
        bucket_count_ = 0;
    }

    /// For an empty table, which is about to get `count` waiters.
    void prepare(std::size_t count) {
        bucket_count_ = std::bit_ceil(2 * count + 2);
        shift_ = 64 - static_cast<unsigned>(std::countr_zero(bucket_count_));
        if (bucket_count_ * sizeof(Address) > memory_.size()) {
            const std::size_t bytes = std::max(kept_bytes, bucket_count_ * sizeof(Address));
            const Address start = os::map_or_die(bytes, "a work list");
            os::unmap(std::exchange(memory_, {start, start + bytes}));
        }
    }

    /// Several threads may add at once. `waiter` stays where it is until clear().
    void add(Waiter& waiter) {
        for (std::size_t side = 0; side < waiter.awaited.size(); ++side) {
            if (waiter.awaited[side] != 0) {
                ++waiter.missing;
                // Relaxed: the end of the workers' task orders this before any wake().
                waiter.next[side] = __atomic_exchange_n(
                    &bucket_of(waiter.awaited[side]), address_of(&waiter) | side, __ATOMIC_RELAXED);
            }
        }
    }

    /// Appends the objects that waited only for `found` to `woken`. Any thread may.
    template <class List>
    __attribute__((noinline)) void wake(Address found, List& woken) {
        for (Address link = bucket_of(found); link != 0;) {
            const std::size_t side = link & 1;
            Waiter& waiter = *pointer_to<Waiter>(link - side);
            if (waiter.awaited[side] == found &&
                __atomic_sub_fetch(&waiter.missing, 1, __ATOMIC_SEQ_CST) == 0) {
                woken.push_back(waiter.object);
            }
            link = waiter.next[side];
        }
    }

private:
    static constexpr std::size_t kept_bytes = 256 * kib;

    /// A link is 0, or the address of a Waiter plus the index of one of its `awaited`.
    Address& bucket_of(Address address) {
        constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
        return pointer_to<Address>(memory_.start)[address * golden_ratio >> shift_];
    }

    Span memory_;
    std::size_t bucket_count_ = 0;
    unsigned shift_ = 0;
};

} // namespace tenure::detail
