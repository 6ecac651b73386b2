#pragma once

#include "heap/heap_core.hpp"

#include <array>
#include <bit>

namespace tenure::detail {

/// Tells the program about the Roots that its managed objects own: see InnerRoots. Each function
/// may stop all threads, so the caller is where it could wait for a collection.
class InnerRootWatch {
public:
    explicit InnerRootWatch(HeapCore& core) : core_{core} {}

    /// Under -Xcheck:refs, warns of each type that owns a Root, once.
    void check() {
        if (core_.config.check_refs) [[unlikely]] {
            warn_of_new_types();
        }
    }

    /// The same for a frequent caller: it checks ever more seldom.
    void check_now_and_then() {
        if (core_.config.check_refs && std::has_single_bit(++calls_)) [[unlikely]] {
            warn_of_new_types();
        }
    }

    using Advice = std::array<char, 512>;

    /// Sentences for the OutOfMemory of an object of `bytes`. Empty unless such Roots are its
    /// cause.
    [[nodiscard]] Advice explain_refusal(std::size_t bytes);

private:
    void warn_of_new_types();

    HeapCore& core_;
    std::atomic<std::uint64_t> calls_{0};
    MappedVector<std::uint32_t> warned_types_; ///< used only in pauses
};

} // namespace tenure::detail
