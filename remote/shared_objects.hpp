#pragma once

#include "protocol.hpp"
#include "token.hpp"

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <vector>

namespace tenure::remote::detail {

/// The server's time, which does not run while the server is paused or stopped.
using Tick = std::uint64_t;
inline constexpr Tick ticks_per_lease = 16;

/// The tick at which a lease from `now` has surely passed: most of the current one may have gone.
constexpr Tick a_lease_after(Tick now) { return now + ticks_per_lease + 1; }

/// The objects that have tokens, each with a count of what holds it: clients' leases, and recent
/// calls of share(). It has no lock.
class SharedObjects {
public:
    using Slot = std::uint32_t;

    explicit SharedObjects(std::uint32_t most) : most_{most} {}

    /// The caller is attached. `identity` is the object's hash. Throws std::length_error.
    Token share(Shared shared, std::uint32_t identity, Tick now);

    [[nodiscard]] bool has(const Token& token) const;
    [[nodiscard]] const Shared& at(Slot slot) const { return entries_[slot].shared; }
    [[nodiscard]] std::size_t size() const { return by_identity_.size(); }

    void hold(Slot slot) { ++entries_[slot].holds; }
    void let_go(Slot slot);

    /// Ends the holds of share() that are a lease old.
    void expire(Tick now);

    [[nodiscard]] bool has_unheld() const { return !unheld_.empty(); }

    /// Removes up to `most` of the objects that nothing holds.
    std::vector<Unreferenced> take_unheld(std::size_t most);

private:
    struct Entry {
        Shared shared; ///< without a type if the slot is free
        Secret secret;
        std::uint32_t identity = 0;
        std::uint32_t holds = 0;
        Tick shared_until = 0;
    };

    /// The objects that were shared during one tick.
    struct Batch {
        Tick until;
        std::deque<Slot> slots{};
    };

    /// Lets a set of slots be searched by object. Only that search reads the heap.
    struct ByIdentity {
        using is_transparent = void;

        std::size_t operator()(const Entry& entry) const { return absl::HashOf(entry.identity); }
        std::size_t operator()(Slot slot) const { return (*this)((*entries)[slot]); }
        bool operator()(Slot a, Slot b) const { return a == b; }
        bool operator()(Slot slot, const Entry& wanted) const;

        const std::deque<Entry>* entries;
    };

    Slot add(Entry entry);

    const std::uint32_t most_;
    std::deque<Entry> entries_;
    std::deque<Slot> free_;
    absl::flat_hash_set<Slot, ByIdentity, ByIdentity> by_identity_{0, {&entries_}, {&entries_}};
    std::deque<Batch> recently_shared_;
    std::deque<Slot> unheld_; ///< some may be held again, or listed twice
};

} // namespace tenure::remote::detail
