#pragma once

#include "workloads/crew.hpp"
#include "workloads/memory_model.hpp"
#include "workloads/random.hpp"
#include "workloads/settings.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace workloads {

/// Fills an immutable hash trie, then replaces the values of random keys, keeping some old
/// versions. An update copies its path, whose top dies at once and whose bottom lives long. Each
/// thread has a map of its own.
template <class M>
class PersistentMap {
public:
    static Tally work(Crew& crew, unsigned member, const Settings& settings) {
        const Churn& size = settings.persistent_map;
        const unsigned keys = per_thread(size.live_mb * megabyte / bytes_per_key, settings);
        const unsigned operations = per_thread(size.operations, settings);
        const unsigned updates_per_version = 1 + keys / versions_per_turnover;
        Random random{member};

        crew.start();
        const Map empty = M::template make<Node>(0U, M::template make_array<Field<M, Entry>>(0), 0U,
                                                 M::template make_array<Field<M, Node>>(0));
        Map map = empty;
        const auto update = [&](unsigned id) {
            auto entry =
                M::template make<Entry>(mix(id), make_words<M>(value_words, random.next()));
            map = with(*map, std::move(entry), 0, *empty);
        };
        for (unsigned id = 0; id < keys; ++id) {
            update(id);
        }
        const auto versions = first_versions(map);
        unsigned oldest = 0;
        for (unsigned i = 1; i <= operations; ++i) {
            update(random.below(keys));
            if (i % updates_per_version == 0) {
                M::elements(versions)[oldest] = map;
                oldest = (oldest + 1) % kept_versions;
            }
        }
        crew.stop();
        return {.operations = operations,
                .checksum = fold_trie(fold_trie(0, *M::elements(versions)[oldest]), *map)};
    }

private:
    static constexpr unsigned bits_per_level = 5;
    static constexpr unsigned value_words = 32;
    static constexpr unsigned kept_versions = 16;
    /// Versions taken in as many updates as there are keys.
    static constexpr unsigned versions_per_turnover = 256;

    /// With 8-byte Refs: the Entry, its value, and about its share of the trie and of old versions.
    static constexpr std::uint64_t bytes_per_key = 24 + 272 + 28 + 36;

    struct Entry {
        Entry(std::uint64_t new_key, Local<M, Words<M>> words)
            : key{new_key}, value{std::move(words)} {}

        std::uint64_t key; ///< its own hash
        Field<M, Words<M>> value;
        using Fields = FieldList<M, Entry, &Entry::value>;
    };

    template <class T>
    using Slots = Array<M, Field<M, T>>;

    /// Each of its 32 places is empty, or has an entry or a child. The arrays skip the others.
    struct Node {
        Node(std::uint32_t with_entry, Local<M, Slots<Entry>> new_entries, std::uint32_t with_child,
             Local<M, Slots<Node>> new_children)
            : entry_places{with_entry}, child_places{with_child}, entries{std::move(new_entries)},
              children{std::move(new_children)} {}

        std::uint32_t entry_places, child_places;
        Field<M, Slots<Entry>> entries;
        Field<M, Slots<Node>> children;
        using Fields = FieldList<M, Node, &Node::entries, &Node::children>;
    };

    using Map = Local<M, Node>;

    /// Out of line, or the caller's frame may keep a copy of `map`, and with it a whole old
    /// version.
    __attribute__((noinline)) static Local<M, Slots<Node>> first_versions(const Map& map) {
        auto versions = M::template make_array<Field<M, Node>>(kept_versions);
        std::fill_n(M::elements(versions), kept_versions, map);
        return versions;
    }

    static unsigned count(std::uint32_t places) {
        return static_cast<unsigned>(std::popcount(places));
    }

    /// A copy of `slots`, which has `places`, with `item` at `place`, or nothing if it is null.
    template <class T>
    static Local<M, Slots<T>> copy_with(const Field<M, Slots<T>>& slots, std::uint32_t places,
                                        std::uint32_t place, Local<M, T> item) {
        const unsigned length = count(places & ~place) + (item == nullptr ? 0 : 1);
        auto copy = M::template make_array<Field<M, T>>(length);
        const Field<M, T>* const from = M::elements(slots);
        const unsigned before = count(places & (place - 1));
        Field<M, T>* to = std::copy_n(from, before, M::elements(copy));
        if (item != nullptr) {
            *to++ = std::move(item);
        }
        std::copy(from + before + ((places & place) == 0 ? 0 : 1), from + count(places), to);
        return copy;
    }

    /// A version of `node` that has `entry`. The levels above it have used `shift` bits of the key.
    static Map with(const Node& node, Local<M, Entry> entry, unsigned shift, const Node& empty) {
        const std::uint32_t place = 1U << (entry->key >> shift & ((1U << bits_per_level) - 1));
        const unsigned below = shift + bits_per_level;
        Local<M, Slots<Entry>> entries{};
        Map child{};
        if ((node.child_places & place) != 0) {
            const auto& old = M::elements(node.children)[count(node.child_places & (place - 1))];
            child = with(*old, std::move(entry), below, empty);
            entries = node.entries;
        } else {
            const auto* old = M::elements(node.entries) + count(node.entry_places & (place - 1));
            if ((node.entry_places & place) == 0 || (*old)->key == entry->key) {
                entries =
                    copy_with<Entry>(node.entries, node.entry_places, place, std::move(entry));
                return M::template make<Node>(node.entry_places | place, std::move(entries),
                                              node.child_places, node.children);
            }
            child = with(*with(empty, *old, below, empty), std::move(entry), below, empty);
            entries = copy_with<Entry>(node.entries, node.entry_places, place, nullptr);
        }
        auto children = copy_with<Node>(node.children, node.child_places, place, std::move(child));
        return M::template make<Node>(node.entry_places & ~place, std::move(entries),
                                      node.child_places | place, std::move(children));
    }

    static std::uint64_t fold_trie(std::uint64_t checksum, const Node& node) {
        for (unsigned i = 0; i < count(node.entry_places); ++i) {
            const Entry& entry = *M::elements(node.entries)[i];
            checksum = fold(checksum, entry.key + sum_of(M::elements(entry.value), value_words));
        }
        for (unsigned i = 0; i < count(node.child_places); ++i) {
            checksum = fold_trie(checksum, *M::elements(node.children)[i]);
        }
        return checksum;
    }
};

} // namespace workloads
