#pragma once

#include "os/mapped_vector.hpp"
#include "scopes/route.hpp"

#include <string>

namespace tenure::detail {

class HeapCore;

/// What has escaped from one thread's scopes, by type and route, for -XX:+PrintScopeEscapes.
class EscapeTable {
public:
    struct Entry {
        std::uint32_t type = 0;
        Route route = Route::field;
        std::uint64_t count = 0;
        std::uint64_t bytes = 0;
    };

    void add(Entry more);
    void add(Object object, Route route) { add({object.header().type(), route, 1, object.size()}); }
    [[nodiscard]] std::span<Entry> entries() const { return entries_; }

    /// Those that were not opened at all, since scanned native memory existed.
    std::uint64_t unopened_scopes = 0;

private:
    MappedVector<Entry> entries_; ///< by type and route
};

/// The largest entries of all threads' tables, as text. No thread is using the heap.
std::string escape_report(HeapCore& core);

} // namespace tenure::detail
