#pragma once

#include "scopes/real_time_memory.hpp"

namespace tenure::detail {

/// The barriers of a real-time thread. They never wait, and tell no collector anything: the objects
/// that such a thread may reach never move, and no collection decides their lives. See
/// ImmortalWords for the slots that it shares with collectors.
class RealTimeBarriers {
public:
    explicit RealTimeBarriers(const RealTimeMemory& memory) : memory_{memory} {}

    /// An immediate, or a plain pointer.
    [[nodiscard]] Word load(Slot slot) const;
    void initialise(Slot slot, Word bits) const;
    void store(Slot slot, Word bits) const;
    void* swap(Slot slot, const void* const* expected, const void* desired) const;

private:
    [[nodiscard]] Word checked_content(ColouredWord word, Slot slot, const char* action) const;
    [[nodiscard]] ColouredWord word_for(Slot slot, Word bits) const;

    const RealTimeMemory& memory_;
};

} // namespace tenure::detail
