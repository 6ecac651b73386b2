#pragma once

#include "libgc/client.hpp"
#include "libgc/tracer.hpp"
#include "libgc/watch_table.hpp"

namespace tenure::detail::libgc {

/// What a dead object's finalizer waits for, and makes others wait for.
enum class Order : std::uint8_t {
    topological, ///< what it can reach is finalized in a later collection, and a cycle never is
    ignore_self, ///< the same, but its pointers to itself do not count
    none,
    unreachable ///< topological, and it also waits for the unordered ones that can reach it
};

/// The registered finalizers, and the queue of those that are due.
class Finalization {
public:
    struct Registration {
        Address key = 0; ///< the object
        Finalizer function = nullptr;
        Address data = 0; ///< a root until the function has run
        Order order = Order::topological;
    };

    explicit Finalization(const ArenaView& arena) : arena_{arena} {}

    /// Returns the registration that it replaces. A null function only removes that.
    Registration set(const Registration& registration);

    bool review(std::size_t most, Marker& marker);
    /// In every pause.
    void shade_roots(Marker& marker);

    /// Once all is marked, and the review is complete. Queues the dead objects that need not wait,
    /// and marks all that any finalizer could reach.
    void queue_the_dead(Tracer& tracer);
    /// After the threads have resumed: tells the program of what that has found.
    void report_to_client();

    void queue_all();

    /// It needs no lock.
    [[nodiscard]] bool has_due() const { return has_due_; }
    [[nodiscard]] std::optional<Registration> take_due();

    /// Whether the last collection has kept, only for a finalizer, an object that has a mark
    /// procedure. The finalizer may free what that reads, so its mark must not be built on.
    [[nodiscard]] bool has_kept_procedures() const { return has_kept_procedures_; }

    /// Since the last collection.
    [[nodiscard]] std::size_t new_count() const { return new_count_; }

    WatchTable<Registration> table;

private:
    void mark_what_must_wait(const Registration& dead, Tracer& tracer);
    void queue(Registration& registration);

    const ArenaView& arena_;
    MappedVector<Registration> due_;
    std::size_t next_due_ = 0;
    std::atomic<bool> has_due_{false};
    MappedVector<Registration*> candidates_;
    MappedVector<Address> newly_due_;
    MappedVector<Address> in_cycles_;
    std::size_t new_count_ = 0;
    bool has_kept_procedures_ = false;
};

} // namespace tenure::detail::libgc
