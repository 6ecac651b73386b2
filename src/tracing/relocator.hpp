#pragma once

#include "os/callback.hpp"
#include "roots/conservative.hpp"
#include "spaces/local_buffer.hpp"
#include "tracing/relocation_set.hpp"

namespace tenure::detail {

/// Where one thread puts the objects that it moves.
struct CopyBuffers {
    LocalBuffer survivor;
    LocalBuffer old;

    void retire() {
        survivor.retire();
        old.retire();
    }
};

/// Moves one generation's objects while the program runs.
///
/// Any thread may copy an object's group and try to settle it there; the first to do
/// so wins. Invariant "one copy": a mutator never holds the address of an object that is unsettled,
/// so nothing writes to an object while it may be copied.
class Relocator {
public:
    struct Spaces {
        Space& survivor;
        Space& old;
    };

    Relocator(HeapMemory& memory, Spaces spaces) : set{memory}, memory_{memory}, spaces_{spaces} {}

    /// Builds the forwarding tables, before the flip. Until start_copying(), forward() settles each
    /// object where it is, since some stack may still point to it.
    void prepare(WorkerPool& workers, std::span<const RelocationSet::Candidate> candidates,
                 bool promote_all);

    /// After every thread has flipped: pins what their stacks pointed to.
    void start_copying(const StackWords& stacks);
    void stop_copying() { copying_ = false; }
    [[nodiscard]] bool is_copying() const { return copying_; }

    /// The settled address of a live object. It moves the object if nobody has, and leaves it where
    /// it is if there is no room.
    Address forward(Forwarding& table, StaleAddress object, CopyBuffers& buffers) {
        const Address settled = table.settled_address(object.key());
        return settled != 0 ? settled : settle(table, object.key(), buffers);
    }

    /// For a collector thread: settles all of a region's objects, and frees the rest of it. With no
    /// room elsewhere, it slides them to the front. `holes` gets what is free around pinned ones.
    /// Each object that it promotes, or finds promoted, is passed to `promoted`.
    void evacuate(Forwarding& table, CopyBuffers& buffers, Space& holes,
                  const Callback<void(Object)>& promoted);

    RelocationSet set;

private:
    Address settle(Forwarding& table, Address object, CopyBuffers& buffers);
    [[nodiscard]] bool try_copy(Forwarding& table, Address group, CopyBuffers& buffers);
    void slide(Forwarding& table, Address group, Address start);
    void remove_cards(Span dead);
    void move_cards(Span from, Address start);

    HeapMemory& memory_;
    Spaces spaces_;
    std::atomic<bool> copying_{false};
    std::atomic<bool> promote_all_{false};
};

} // namespace tenure::detail
