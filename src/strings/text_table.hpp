#pragma once

#include "spaces/cell_table.hpp"
#include "threads/patient_mutex.hpp"

#include <string_view>
#include <unordered_map>

namespace tenure::detail {

/// Objects by the text that they hold. It keeps none of them alive. For running mutators.
class TextTable {
public:
    using TextOf = std::string_view (*)(const void* object);

    TextTable(Cell::Kind kind, TextOf text_of) : kind_{kind}, text_of_{text_of} {}

    /// The object with `text`. If there is none, `otherwise` is added and returned, even if null.
    void* find(std::string_view text, void* otherwise);

    void prepare_fork(ForkPlan& plan) { plan.hold(lock_.plain); }

private:
    [[nodiscard]] void* read(Cell& cell) const;
    void forget_cleared();

    const Cell::Kind kind_;
    const TextOf text_of_;
    PatientMutex lock_;
    std::unordered_multimap<std::uint64_t, Cell*> cells_;
    std::size_t tidy_at_ = 0;
};

} // namespace tenure::detail
