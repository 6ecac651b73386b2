#pragma once

#include "os/address.hpp"

#include <utility>

namespace tenure::detail::os {

inline constexpr std::size_t huge_page_bytes = 2 * mib;

std::size_t page_bytes();

/// Zeroed address space that takes memory only where it is touched. Returns 0 on failure.
Address try_map(std::size_t bytes, std::size_t alignment = 1);

void unmap(Span span);

/// The whole pages inside `span`, which may end before it starts. Empty if there is none.
Span pages_inside(Span span);

/// Gives back the whole pages inside `span`, which then read as zero. Never splits the mapping.
/// Returns false, and may leave them as they are, if the system refuses: locked memory stays.
bool release_pages(Span span);

/// Makes the pages resident by writing a zero to each, so nobody may be using them.
void touch_pages(Span span);

/// Like touch_pages(), but leaves the bytes alone. It does nothing before Linux 5.14.
void fault_in(Span span);

/// Like fault_in(), on any kernel, by writing to each page what it holds already.
void make_resident(Span span);

/// Maps the pages for reading.
void read_pages(Span span);

/// Faults in the first page of each huge page's worth. A fault locks only this mapping, where
/// fault_in() keeps every thread's mmap waiting, and a hypervisor can take milliseconds to back a
/// huge page.
void touch_huge_pages(Span span);

/// Breaks up the huge pages of `span`, if the kernel can: from Linux 5.4.
void split_huge_pages(Span span);

// Each of the next two splits the mapping where its advice changes.

/// Returns false if `span` cannot have what is `wanted`.
bool use_huge_pages(Span span, bool wanted);

/// Whether a core file gets these pages. At first it does.
void include_in_core(Span span, bool included);

/// Has a forked child see zeros there. It does nothing before Linux 4.14.
void wipe_on_fork(Span span);

/// Where a mapping must start: `offset` bytes after a multiple of `alignment`.
struct Position {
    std::size_t alignment = 1;
    std::size_t offset = 0;
};

/// Owns a range like those of try_map(). Throws std::system_error, naming `purpose`.
class Mapping {
public:
    Mapping(std::size_t bytes, const char* purpose, Position position = {});
    ~Mapping() { unmap(span_); }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;

    [[nodiscard]] Span span() const { return span_; }
    [[nodiscard]] Span release() { return std::exchange(span_, {}); }

private:
    Span span_;
};

} // namespace tenure::detail::os
