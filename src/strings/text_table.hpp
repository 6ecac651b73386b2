#pragma once

#include "references/cell_table.hpp"
#include "references/stripe_lock.hpp"

#include <array>
#include <string_view>
#include <unordered_map>

namespace tenure::detail {

/// Objects by the text that they hold, through cells, so it keeps none of them alive. The text's
/// hash chooses one of many shards, each with a lock of its own. For running mutators.
class TextTable {
public:
    using TextOf = std::string_view (*)(const void* object);

    TextTable(Cell::Kind kind, TextOf text_of) : kind_{kind}, text_of_{text_of} {}

    /// The object with `text`. If there is none, `otherwise` is added and returned, even if null.
    void* find(std::string_view text, void* otherwise);

    void prepare_fork(ForkPlan& plan);

private:
    static constexpr unsigned shard_bits = 7;

    struct alignas(cache_line_bytes) Shard {
        void forget_cleared();

        StripeLock lock;
        std::unordered_multimap<std::uint64_t, Cell*> cells; ///< by hash
        std::size_t tidy_at = 0; ///< the size at which cleared cells are next searched for
    };

    const Cell::Kind kind_;
    const TextOf text_of_;
    std::array<Shard, std::size_t{1} << shard_bits> shards_;
};

} // namespace tenure::detail
