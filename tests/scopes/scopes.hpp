#pragma once

#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

namespace tenure::test {

struct Text {
    std::string text;
};

/// A list of three, with garbage around its nodes.
inline Node* make_escapee() { return make_list(3, 512); }

/// Has scopes overwrite whatever earlier ones have freed.
inline void reuse_freed_memory() {
    out_of_line([] {
        scoped([] {
            make_garbage(64 * kb);
            for (int count = 0; count < 200; ++count) {
                make<Text>("overwritten");
            }
        });
    });
}

/// On another thread, since the garbage would outgrow the room of this one's scopes.
inline void churn_outside_scopes(Heap& heap) {
    std::jthread other = attached_thread(heap, [&] { churn(heap); });
    const Blocking blocking;
    other.join();
}

/// `read` returns what has escaped. It must stay whole through other scopes and collections.
template <class Read>
void expect_escapee(Heap& heap, Read read) {
    reuse_freed_memory();
    ASSERT_TRUE(is_list(read(), 3));
    heap.verify();
    churn(heap);
    EXPECT_TRUE(is_list(read(), 3));
}

/// The share of what scopes have made that they have freed.
inline double freed_share(const Heap& heap) {
    const Stats stats = heap.stats();
    return static_cast<double>(stats.scope_freed_bytes) /
           static_cast<double>(stats.scope_freed_bytes + stats.scope_escaped_bytes);
}

inline std::uint64_t collections_of(const Heap& heap) {
    return heap.stats().young_collections + heap.stats().old_collections;
}

struct Pair {
    Ref<Node> first;
    Ref<Node> second;
};

} // namespace tenure::test
