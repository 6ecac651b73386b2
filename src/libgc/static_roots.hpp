#pragma once

#include "libgc/marker.hpp"
#include "os/callback.hpp"

namespace tenure::detail::libgc {

/// The roots outside stacks: the writable data of loaded modules, and the ranges that the program
/// has added. They are read only in pauses, since the program may unmap them at other times.
class StaticRoots {
public:
    void add(Span range);
    /// Those that lie wholly inside `range`.
    void remove(Span range);
    void clear() { added_.clear(); }

    void exclude(Span range);
    void clear_exclusions() { excluded_.clear(); }

    /// Empty if no added range contains `address`.
    [[nodiscard]] Span added_around(Address address) const;
    [[nodiscard]] std::span<const Span> added() const { return added_; }
    /// As of the last pause.
    [[nodiscard]] bool is_in_module(Address address) const;

    /// Looks the modules up, and runs `pause` while none can be unloaded. No thread can be stopped
    /// with the loader's lock then.
    void with_modules(Callback<void()> pause);

    /// Returns the bytes read.
    std::size_t shade(Marker& marker) const;

private:
    void find_modules();
    std::size_t shade_unless_excluded(Span range, Marker& marker) const;

    MappedVector<Span> added_;
    MappedVector<Span> excluded_; ///< by their starts
    MappedVector<Span> modules_;
};

} // namespace tenure::detail::libgc
