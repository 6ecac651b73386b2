#pragma once

#include "os/mapped_vector.hpp"

#include <array>
#include <bit>

namespace tenure::detail {

/// Objects that live if one or two others are found to. A tracer reports each object that it finds,
/// once, so a chain of ephemerons takes one lookup a link.
class Waiters {
public:
    struct Waiter {
        Address object = 0;
        std::array<Address, 2> awaited{}; ///< 0 for none; they differ
    };

    void clear() {
        records_.reset();
        links_.reset();
        buckets_.reset();
    }

    void add(const Waiter& waiter) {
        std::uint32_t missing = 0;
        for (const Address awaited : waiter.awaited) {
            if (awaited != 0) {
                links_.push_back({awaited, static_cast<std::uint32_t>(records_.size()), 0});
                ++missing;
            }
        }
        records_.push_back({waiter.object, missing});
    }

    /// Call it after the last add().
    void index() {
        const std::size_t count = std::bit_ceil(links_.size() + 2);
        shift_ = 64 - static_cast<unsigned>(std::countr_zero(count));
        while (!links_.empty() && buckets_.size() < count) {
            buckets_.push_back(0);
        }
        for (std::uint32_t link = 0; link < links_.size(); ++link) {
            links_[link].next = std::exchange(bucket_of(links_[link].awaited), link + 1);
        }
    }

    [[nodiscard]] bool empty() const { return buckets_.empty(); }

    /// Appends the objects that waited only for `found` to `woken`. Any thread may.
    __attribute__((noinline)) void wake(Address found, MappedVector<Address>& woken) {
        for (std::uint32_t at = bucket_of(found); at != 0; at = links_[at - 1].next) {
            if (const Link& link = links_[at - 1];
                link.awaited == found &&
                __atomic_sub_fetch(&records_[link.record].missing, 1, __ATOMIC_SEQ_CST) == 0) {
                woken.push_back(records_[link.record].object);
            }
        }
    }

private:
    struct Record {
        Address object;
        std::uint32_t missing;
    };

    struct Link {
        Address awaited;
        std::uint32_t record;
        std::uint32_t next; ///< like a bucket: an index plus one, or 0
    };

    std::uint32_t& bucket_of(Address address) {
        constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
        return buckets_[address * golden_ratio >> shift_];
    }

    MappedVector<Record> records_;
    MappedVector<Link> links_;
    MappedVector<std::uint32_t> buckets_;
    unsigned shift_ = 0;
};

} // namespace tenure::detail
