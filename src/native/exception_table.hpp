#pragma once

#include "os/address.hpp"
#include "os/callback.hpp"

#include <atomic>

namespace tenure::detail {

/// The exception objects that exist, which the C++ runtime keeps in malloc memory. It has no lock,
/// since a pause reads it.
class ExceptionTable {
public:
    struct Entry {
        std::atomic<Address> object{0}; ///< 0 if the entry is free
        std::atomic<std::size_t> bytes{0};
        void (*destructor)(void*) = nullptr;
        Entry* next = nullptr; ///< constant once it is listed
    };

    void add(Address object, std::size_t bytes);
    [[nodiscard]] Entry* find(Address object) const;
    /// Once this returns, no collector reads the object.
    void remove(Address object);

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
