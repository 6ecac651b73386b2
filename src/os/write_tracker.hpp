#pragma once

#include "os/address.hpp"
#include "os/callback.hpp"

#include <sys/types.h>

namespace tenure::detail::os {

/// Asks the kernel which pages have been written, by the program or by a system call of its.
///
/// It uses userfaultfd's asynchronous write protection and the PAGEMAP_SCAN request of Linux 6.7.
/// The kernel lifts a page's protection at the first write, with no signal, so a page that is not
/// protected counts as written. Nothing here calls malloc.
class WriteTracker {
public:
    /// The step that the system refused, and its errno. `step` is null if there was none.
    struct Refusal {
        const char* step = nullptr;
        int error = 0;
    };

    WriteTracker() = default;
    ~WriteTracker() { stop(); }
    WriteTracker(const WriteTracker&) = delete;
    WriteTracker& operator=(const WriteTracker&) = delete;

    /// Starts with every page of `memory` counting as written.
    [[nodiscard]] Refusal start(Span memory);

    /// A forked child calls this first: the descriptors that it inherits describe its parent.
    void stop();

    /// Visits each stretch of written pages in `pages`, in order, and with `protect` protects it
    /// first. Returns false if tracking has been lost, as when the program has closed a descriptor.
    /// Then any page may have been written.
    [[nodiscard]] bool visit_written(Span pages, bool protect, Callback<void(Span)> visit) const;

    /// Saves the faults that writing these pages would take. Failing to is harmless.
    void unprotect(Span pages) const;

private:
    /// A descriptor that the program may close, and whose number it may then reuse.
    class ExposedDescriptor {
    public:
        void adopt(int descriptor);
        /// Negative once the number no longer stands for the same file.
        [[nodiscard]] int get() const;
        void close();

    private:
        int number_ = -1;
        dev_t device_ = 0;
        ino_t inode_ = 0;
    };

    ExposedDescriptor faults_;
    ExposedDescriptor page_map_;
};

} // namespace tenure::detail::os
