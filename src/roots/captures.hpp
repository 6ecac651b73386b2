// What closures point to.
//
// A closure's words have no known type: any may be a pointer, an integer, or padding with a pointer
// that went stale long ago. So the thread that makes it cannot turn them into Refs. It only lists
// the addresses, in an array of Captures that the closure holds. The next collection finds their
// objects where it finds those of the stack words, which is the one place where that is safe for
// any word. It flags each as captured, and points the Capture's Ref at it. From then on, every
// collector keeps the object alive by its ordinary means, for as long as the closure lives. The
// closure's own words are never read again, and need no barrier: their objects do not move, and
// whoever reached the closure reaches the Refs.
//
// The commonest captures, of objects that the thread has just made, are safe to resolve at once,
// and need none of this.
#pragma once

#include "native/short_lock.hpp"
#include "roots/conservative.hpp"

#include <tenure/array.hpp>

namespace tenure::detail {

/// From now on the object never moves. No collector is moving it.
void flag_as_captured(HeapMemory& memory, Object object);

struct Capture {
    Ref<void> object;
    Address complement = 0; ///< of the address, so that no check takes it for a raw pointer

    using Fields = tenure::Fields<Capture, &Capture::object>;
};

/// It never moves. Its first element only links it to the next list that is new.
using CaptureList = Array<Capture>;

/// Whether a collector has begun to look for the list's objects. From then on, a Capture that has
/// none may never get one, even if an object is made at its address: see add_again().
[[nodiscard]] bool is_taken(const CaptureList& list);

/// The Captures whose objects are yet to be found. One collector thread uses it at a time.
class PendingCaptures {
public:
    struct Entry {
        Address address;
        Address capture;
    };

    /// For a mutator that cannot be stopped. Threads should differ in `lane`.
    void add(CaptureList& list, std::size_t lane);

    /// The same for a list that may have been taken. The mutator has just polled.
    void add_again(CaptureList& list);

    /// Resolves the entries that `is_due` picks. Their addresses are in regions that are walkable.
    /// It flags each object that `admits` accepts, and stores it in the Capture with `colour`, as
    /// the store barrier would: an old Capture is remembered in `cards`.
    void resolve(HeapMemory& memory, const Callback<bool(Entry)>& is_due,
                 const Callback<bool(Object)>& admits, Word colour, CardTable& cards);

    /// The same for all entries, with the threads stopped and their buffers retired.
    void resolve_all(HeapMemory& memory, const Callback<bool(Object)>& admits, Word colour,
                     CardTable& cards);

    /// Has the objects of the remaining entries pinned.
    void pin_with(StackWords& stacks);

    /// Before the memory of dead Captures is freed.
    void drop_if(const Callback<bool(Address capture)>& is_dead);

private:
    struct alignas(cache_line_bytes) Lane {
        std::atomic<CaptureList*> newest{nullptr};
    };

    void take_new_lists();
    void drop_repeats();

    std::array<Lane, 16> lanes_;
    ShortLock adding_again_; ///< so that a list which is not taken is in a lane when those are read
    bool has_added_again_ = false;
    MappedVector<Entry> entries_;
    std::size_t drop_repeats_at_ = 0; ///< a size of `entries_`
    MappedVector<Entry> chosen_;
};

} // namespace tenure::detail
