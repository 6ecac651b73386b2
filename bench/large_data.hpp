#pragma once

#include <tenure/tenure.hpp>

#include <array>
#include <ctime>
#include <fstream>
#include <limits>
#include <string>

// Data whose shape is hard on a collector's own memory, and a way to measure what each costs.

namespace large_data {

struct Node {
    std::size_t value = 0;
    tenure::Ref<Node> next{};
    using Fields = tenure::Fields<Node, &Node::next>;
};

inline constexpr std::size_t node_bytes = 8 + sizeof(Node);

inline void collect_both(tenure::Heap& heap) {
    heap.collect_young();
    heap.collect();
}

inline void make_dead_node() { const tenure::Pin pin{tenure::make<Node>()}; }

/// A list with a dead node beside each live one, so that every collector moves it.
inline bool long_list(tenure::Heap& heap, std::size_t count) {
    Node* head = nullptr;
    for (std::size_t value = 1; value <= count; ++value) {
        make_dead_node();
        head = tenure::make<Node>(value, head);
    }
    collect_both(heap);
    for (; head != nullptr && head->value == count; head = head->next) {
        --count;
    }
    return head == nullptr && count == 0;
}

/// One array of references, each to a node of its own, all of which are replaced once.
inline bool wide_array(tenure::Heap& heap, std::size_t count) {
    auto& array = *tenure::make_array<tenure::Ref<Node>>(count);
    std::size_t made = 0;
    while (made < 2 * count) {
        for (tenure::Ref<Node>& element : array) {
            element = tenure::make<Node>(made++);
        }
        collect_both(heap);
    }
    std::size_t expected = count;
    return std::ranges::all_of(array, [&](const Node* node) { return node->value == expected++; });
}

/// Short lists that fill the heap, through which its whole size in garbage then passes. A tenth of
/// that is old: lists that are replaced, from all over the heap.
inline bool full_heap(tenure::Heap& /*heap*/, std::size_t count) {
    constexpr std::size_t length = 100;
    auto& lists = *tenure::make_array<tenure::Ref<Node>>(count / length);
    const auto renew = [&](std::size_t index) {
        lists[index] = nullptr;
        for (std::size_t i = 0; i < length; ++i) {
            lists[index] = tenure::make<Node>(index, lists[index]);
        }
    };
    for (std::size_t index = 0; index < lists.size(); ++index) {
        renew(index);
    }
    for (std::size_t round = 0; round < lists.size() / 10; ++round) {
        constexpr std::size_t prime = 7919;
        renew(round * prime % lists.size());
        for (std::size_t i = 0; i < 9 * length; ++i) {
            make_dead_node();
        }
    }
    for (std::size_t index = 0; index < lists.size(); ++index) {
        for (const Node* node = lists[index]; node != nullptr; node = node->next) {
            count -= node->value == index ? 1 : 0;
        }
    }
    return count == 0;
}

struct Shape {
    const char* name;
    bool (*run)(tenure::Heap&, std::size_t count); ///< false if the data came to harm
    double heap_bytes_per_node;
};

inline constexpr std::array shapes{Shape{"list", long_list, 3 * node_bytes},
                                   Shape{"array", wide_array, 3 * (node_bytes + 8)},
                                   Shape{"95% full", full_heap, node_bytes / 0.95}};

/// A line of /proc/self/status.
inline std::size_t status_bytes(const std::string& name) {
    std::ifstream status{"/proc/self/status"};
    for (std::string word; status >> word && word != name;) {
        status.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    std::size_t kilobytes = 0;
    status.exceptions(std::ios::failbit);
    status >> kilobytes;
    return kilobytes * 1024;
}

struct Cost {
    bool intact = false;
    double processor_seconds = 0; ///< of all threads
    std::size_t heap_bytes = 0;
    std::size_t extra_bytes = 0; ///< resident at the peak, beyond the heap itself
};

/// `count` is a multiple of 100. The heap is resident from the start, so all growth is extra.
inline Cost measure(const Shape& shape, const std::string& flags, std::size_t count) {
    const std::string size = std::to_string(
        static_cast<std::size_t>(shape.heap_bytes_per_node * static_cast<double>(count)));
    const std::size_t resident = status_bytes("VmRSS:");
    std::ofstream{"/proc/self/clear_refs"} << "5"; // forgets the earlier peak
    tenure::Heap heap{flags + " -XX:+AlwaysPreTouch -Xms" + size + " -Xmx" + size};
    Cost cost{.heap_bytes = heap.stats().max_bytes};
    const std::clock_t start = std::clock();
    cost.intact = shape.run(heap, count);
    cost.processor_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    cost.extra_bytes = status_bytes("VmHWM:") - resident - cost.heap_bytes;
    return cost;
}

} // namespace large_data
