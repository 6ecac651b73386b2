#include "os/write_tracker.hpp"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <span>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::detail::os {

namespace {

// The kernel's interface, which the headers of older systems lack.
namespace kernel {

using Field = std::uint64_t;

constexpr Field request(Field type, Field number, Field bytes) {
    return Field{3} << 30 | bytes << 16 | type << 8 | number;
}

constexpr int user_mode_only = 1; // lets an unprivileged process have a userfaultfd

struct Handshake {
    static constexpr Field code = request(0xAA, 0x3F, 24);
    Field version = 0xAA;
    Field features = 1U << 13 | 1U << 15; // protect untouched pages too, and asynchronously
    Field offered = 0;
};

struct Registration {
    static constexpr Field code = request(0xAA, 0x00, 32);
    Field start;
    Field bytes;
    Field mode = 2; // write protection
    Field offered = 0;
};

struct Unprotection {
    static constexpr Field code = request(0xAA, 0x06, 24);
    Field start;
    Field bytes;
    Field mode = 0;
};

struct Stretch {
    Field start;
    Field end;
    Field categories;
};

constexpr Field protect_matching = 1;
constexpr Field fail_if_untracked = 2;
constexpr Field written = 2;

struct Scan {
    static constexpr Field code = request('f', 16, 96);
    Field size = 96;
    Field flags;
    Field start;
    Field end;
    Field stopped_at = 0;
    Field stretches;
    Field capacity;
    Field most_pages = 0;
    Field inverted = 0;
    Field required = written;
    Field any_of = 0;
    Field reported = written;
};

template <class Request>
long ask(int descriptor, Request& arguments) {
    return syscall(SYS_ioctl, descriptor, Request::code, &arguments);
}

} // namespace kernel

} // namespace

void WriteTracker::ExposedDescriptor::adopt(int descriptor) {
    // A program may count on the low numbers being its own.
    constexpr int out_of_the_way = 512;
    number_ = fcntl(descriptor, F_DUPFD_CLOEXEC, out_of_the_way);
    if (number_ < 0) {
        number_ = descriptor;
    } else {
        ::close(descriptor);
    }
    struct stat file {};
    fstat(number_, &file);
    device_ = file.st_dev;
    inode_ = file.st_ino;
}

int WriteTracker::ExposedDescriptor::get() const {
    struct stat file {};
    const bool same = fstat(number_, &file) == 0 && file.st_dev == device_ && file.st_ino == inode_;
    return same ? number_ : -1;
}

void WriteTracker::ExposedDescriptor::close() {
    if (get() >= 0) {
        ::close(number_);
    }
    number_ = -1;
}

WriteTracker::Refusal WriteTracker::start(Span memory) {
    stop();
    const auto refused = [this](const char* step) {
        const Refusal refusal{step, errno};
        stop();
        return refusal;
    };
    const long faults = syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | kernel::user_mode_only);
    if (faults < 0) {
        return refused("userfaultfd");
    }
    faults_.adopt(static_cast<int>(faults));
    if (kernel::Handshake handshake; kernel::ask(faults_.get(), handshake) != 0) {
        return refused("asynchronous write protection, which needs Linux 6.7");
    }
    if (kernel::Registration registration{memory.start, memory.size()};
        kernel::ask(faults_.get(), registration) != 0) {
        return refused("registering the heap with userfaultfd");
    }
    const int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (page_map < 0) {
        return refused("/proc/self/pagemap");
    }
    page_map_.adopt(page_map);
    if (!visit_written({memory.start, memory.start + 64 * kib}, false, [](Span /*pages*/) {})) {
        return refused("PAGEMAP_SCAN");
    }
    return {};
}

void WriteTracker::stop() {
    faults_.close();
    page_map_.close();
}

bool WriteTracker::visit_written(Span pages, bool protect, Callback<void(Span)> visit) const {
    std::array<kernel::Stretch, 128> stretches{};
    const int page_map = page_map_.get();
    while (!pages.empty()) {
        // Without fail_if_untracked, memory whose userfaultfd has been closed would seem clean.
        kernel::Scan scan{.flags =
                              kernel::fail_if_untracked | (protect ? kernel::protect_matching : 0),
                          .start = pages.start,
                          .end = pages.end,
                          .stretches = address_of(stretches.data()),
                          .capacity = stretches.size()};
        const long count = kernel::ask(page_map, scan);
        if (count < 0 || scan.stopped_at <= pages.start) {
            return false;
        }
        for (const auto& stretch : std::span{stretches}.first(static_cast<std::size_t>(count))) {
            visit({stretch.start, stretch.end});
        }
        pages.start = scan.stopped_at;
    }
    return true;
}

void WriteTracker::unprotect(Span pages) const {
    kernel::Unprotection unprotection{pages.start, pages.size()};
    kernel::ask(faults_.get(), unprotection);
}

} // namespace tenure::detail::os
