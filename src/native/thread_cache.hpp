#pragma once

#include "blocks/size_classes.hpp"

#include <utility>

namespace tenure::detail {

/// The free slots of scanned native memory that one thread can use with no lock.
struct ThreadCache {
    struct List {
        void* first = nullptr;
        std::size_t room = 0; ///< how many more it may be given
    };
    std::array<List, blocks::size_class_count> lists{};
};

/// It has no slot and no room, so a thread that points to it always takes the slow paths.
inline constinit ThreadCache no_thread_cache;

inline constinit thread_local ThreadCache* own_thread_cache
    __attribute__((tls_model("initial-exec"))) = &no_thread_cache;

/// A scope in which operator new gives malloc memory, even with tenure::scan_native.
///
/// The library's own tables are full of addresses in the heap, which must not keep objects alive.
/// No code of the program's may run in one.
class UnscannedScope {
public:
    UnscannedScope() { ++depth; }
    ~UnscannedScope() {
        --depth;
        own_thread_cache = outer_;
    }
    UnscannedScope(const UnscannedScope&) = delete;
    UnscannedScope& operator=(const UnscannedScope&) = delete;

    static bool is_open() { return depth != 0; }

private:
    static constinit inline thread_local unsigned depth __attribute__((tls_model("initial-exec"))) =
        0;

    ThreadCache* const outer_ = std::exchange(own_thread_cache, &no_thread_cache);
};

} // namespace tenure::detail
