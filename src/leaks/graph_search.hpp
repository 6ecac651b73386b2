#pragma once

#include "leaks/heap_graph.hpp"

namespace tenure::detail {

/// Finds what some objects lead to. Its marks are its own, so a concurrent cycle is not disturbed.
class GraphSearch {
public:
    /// Remembering the paths makes it breadth first, and takes memory for each object found.
    enum class Paths { forget, remember };

    struct Finding {
        Object object;
        std::size_t from = 0;   ///< with Paths::remember, the index of what holds it
        std::size_t offset = 0; ///< of the field that does
        RootPath::Link link = RootPath::Link::start;
    };

    GraphSearch(const HeapGraph& graph, Paths paths);
    ~GraphSearch();
    GraphSearch(const GraphSearch&) = delete;
    GraphSearch& operator=(const GraphSearch&) = delete;

    void start_at(Object object) { add({object}); }

    /// Follows Refs and WeakMap entries until there are no more, or `goal` is found.
    void follow_strong(Object goal = {});

    /// The same, and then soft references too.
    void follow_all(Object goal = {});

    /// Finds everything that is alive.
    void follow_from_holders();

    [[nodiscard]] bool has_found(Object object) const {
        return object && (marks_[index_of(object) / 64] >> index_of(object) % 64 & 1) != 0;
    }

    /// With Paths::remember: all that was found, in that order.
    [[nodiscard]] std::span<const Finding> findings() const { return findings_; }

    /// Calls `visit(Object)` in the order of addresses.
    template <class Visit>
    void for_each_found(Visit&& visit) const {
        for (std::size_t word = first_word_; word < end_word_; ++word) {
            for (std::uint64_t bits = marks_[word]; bits != 0; bits &= bits - 1) {
                const std::size_t index = word * 64 + std::countr_zero(bits);
                visit(Object{graph_.span().start + index * word_bytes});
            }
        }
    }

private:
    [[nodiscard]] std::size_t index_of(Object object) const {
        return (object.address() - graph_.span().start) / word_bytes;
    }

    void add(const Finding& finding);
    void scan(Object object, std::size_t index);

    const HeapGraph& graph_;
    const Paths paths_;
    const std::size_t mark_bytes_;
    std::uint64_t* const marks_;
    std::size_t first_word_ = SIZE_MAX; ///< of the marks that are set
    std::size_t end_word_ = 0;
    MappedVector<Finding> findings_; ///< those from `next_` on are not yet scanned
    std::size_t next_ = 0;
    MappedVector<Finding> soft_;
};

} // namespace tenure::detail
