#pragma once

#include <tenure/detail/thread_block.hpp>

#include <string>
#include <vector>

// The answers of Heap::histogram(), size_of() and why_alive(). Byte counts include headers.

namespace tenure {

/// The reachable objects of one type.
struct TypeUse {
    std::string name;
    std::size_t count = 0;
    std::size_t bytes = 0;
};

struct ObjectSize {
    std::size_t shallow_bytes = 0;
    std::size_t deep_bytes = 0; ///< with all that its Refs lead to, each object counted once
    std::size_t deep_count = 0; ///< the number of those objects, itself included
};

/// What keeps an object alive: where the path starts, and the objects along it.
struct TENURE_API RootPath {
    enum class Start {
        root,            ///< a Root, or a Synchronized scope
        stack,           ///< a word of a thread's stack or registers
        fiber_or_pin,    ///< a word of a sleeping fiber, or a pin that is on no stack
        finalizer_queue, ///< the object is dead, and its finalizer or destructor is due
        reference_queue, ///< a cleared reference is on its way to its queue
        caller,          ///< nothing but the asking thread's own pointer to the object
        native_block,    ///< a word of scanned native memory
        global,          ///< a word of a global, in a program that links tenure::scan_native
    };

    /// How an object is held by the one before it.
    enum class Link {
        start, ///< it is the first
        field,
        soft_reference,
        entry_of_map, ///< by a WeakMap, for as long as the entry's key lives
        entry_of_key, ///< by its key, for as long as the entry's WeakMap lives
    };

    struct Step {
        Link link = Link::start;
        std::string field; ///< of the object before, such as "next" or "[7].target"
        std::string type;
        std::uintptr_t address = 0; ///< at the time; it may have moved since
    };

    /// Several lines: the start, and one for each step. Equal steps in a row share one.
    [[nodiscard]] std::string text() const;

    Start start = Start::caller;
    std::string name;            ///< of the thread, block or global, or the Root's RootName
    int thread_id = 0;           ///< as gettid() gives it
    std::size_t root_copies = 0; ///< how many Roots are copies of that one, itself included
    std::vector<Step> steps;     ///< the last is the object that was asked about
};

} // namespace tenure
