#pragma once

#include "references/cell_table.hpp"
#include "roots/root_table.hpp"
#include "spaces/heap_memory.hpp"

#include <array>
#include <optional>

namespace tenure::detail {

/// What the verifier must know of a collector's state.
class VerifyRules {
public:
    /// Where the target of a word is now.
    [[nodiscard]] virtual Address current_address(ColouredWord word) const {
        return word.good_target();
    }

    /// Whether an object is dead and waits to be swept. Only other condemned objects may point to
    /// it.
    [[nodiscard]] virtual bool is_condemned(Object /*object*/) const { return false; }

    /// Whether the remembered set of a watched region is complete.
    [[nodiscard]] virtual bool has_complete_set(std::size_t /*region*/) const { return false; }

protected:
    ~VerifyRules() = default;
};

/// A message, in storage that a pause may fill.
using Finding = std::array<char, 768>;

struct VerifyRequest {
    Word store_bad = 0;
    bool check_refs = false; ///< also look for the mistakes that -Xcheck:refs reports
};

/// Checks every object and Root, dead or alive, since a stale stack word may revive any. Returns
/// the first fault. The threads are stopped and hold no buffers.
std::optional<Finding> verify_heap(HeapMemory& memory, RootTable& roots, CellTable& cells,
                                   const VerifyRules& rules, VerifyRequest request);

} // namespace tenure::detail
