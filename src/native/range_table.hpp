#pragma once

#include "os/address.hpp"
#include "os/callback.hpp"

#include <atomic>

namespace tenure::detail {

/// Short stretches of scanned memory that others allocate: exception objects, or threads'
/// variables. It has no lock, since a pause reads it.
class RangeTable {
public:
    struct Entry {
        std::atomic<Address> object{0}; ///< 0 if the entry is free
        std::atomic<std::size_t> bytes{0};
        void (*destructor)(void*) = nullptr; ///< an exception's own
        Entry* next = nullptr;               ///< constant once it is listed
    };

    void add(Address object, std::size_t bytes);
    [[nodiscard]] Entry* find(Address object) const;
    /// Once this returns, no collector reads the object.
    void remove(Address object);

    /// No other thread is using the table.
    void clear();

    /// The objects stay allocated during the visit.
    void for_each(Callback<void(Span)> visit);

private:
    static constexpr std::size_t bucket_count = 256;
    static std::size_t bucket_of(Address object) { return object * 0x9E37'79B9'7F4A'7C15 >> 56; }

    /// Entries are reused and never unlinked.
    std::array<std::atomic<Entry*>, bucket_count> buckets_{};
    std::atomic<unsigned> readers_{0};
};

} // namespace tenure::detail
