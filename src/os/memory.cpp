#include "os/memory.hpp"

#include "os/valgrind.hpp"
#include <cerrno>
#include <string>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

Address map_near(Address hint, std::size_t bytes) {
    void* const mapped = mmap(pointer_to(hint), bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapped == MAP_FAILED ? 0 : address_of(mapped);
}

/// Asks for one place after another, downwards from the kernel's own choice. Unlike mapping more
/// and trimming it, that needs no spare address space.
Address map_at(std::size_t bytes, Position position) {
    for (Address wanted = 0;;) {
        const Address start = map_near(wanted, bytes);
        if (start == 0 || start % position.alignment == position.offset) {
            return start;
        }
        unmap({start, start + bytes});
        const Address above = align_down(wanted == 0 ? start : wanted, position.alignment);
        if (above <= position.alignment) {
            errno = ENOMEM;
            return 0;
        }
        wanted = above - position.alignment + position.offset;
    }
}

} // namespace

std::size_t page_bytes() { return static_cast<std::size_t>(getpagesize()); }

Address try_map(std::size_t bytes, std::size_t alignment) {
    const std::size_t size = align_up(bytes, page_bytes());
    const std::size_t slack = alignment > page_bytes() ? alignment : 0;
    const Address mapped = map_near(0, size + slack);
    if (mapped == 0) {
        return 0;
    }
    const Address start = align_up(mapped, alignment);
    unmap({mapped, start});
    unmap({start + size, mapped + size + slack});
    return start;
}

void unmap(Span span) {
    if (!span.empty()) {
        munmap(pointer_to(span.start), span.size());
    }
}

bool release_pages(Span span) {
    const Address start = align_up(span.start, page_bytes());
    const Address end = align_down(span.end, page_bytes());
    if (start >= end) {
        return true;
    }
    if (madvise(pointer_to(start), end - start, MADV_DONTNEED) != 0) {
        return false;
    }
    valgrind::make_defined({start, end});
    return true;
}

void touch_pages(Span span) {
    for (Address page = span.start; page < span.end; page += page_bytes()) {
        *pointer_to<volatile char>(page) = 0;
    }
}

void fault_in(Span span) {
    constexpr int populate_write = 23; // MADV_POPULATE_WRITE, which older headers lack
    madvise(pointer_to(span.start), span.size(), populate_write);
}

void use_huge_pages(Span span, bool wanted) {
    // Beside larger pages, a huge one has 32 or 512 MB: too much to clear in one allocation.
    wanted = wanted && page_bytes() == 4 * kib;
    // Only advice: a kernel without huge pages refuses it, and the heap works all the same.
    madvise(pointer_to(span.start), span.size(), wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

Mapping::Mapping(std::size_t bytes, const char* purpose, Position position) {
    constexpr std::size_t most_slack = 1024 * mib;
    const Address start = position.offset == 0 && position.alignment <= most_slack
                              ? try_map(bytes, position.alignment)
                              : map_at(bytes, position);
    if (start == 0) {
        const int error = errno;
        throw std::system_error{error, std::generic_category(),
                                "tenure: cannot reserve " + std::to_string(bytes) +
                                    " bytes of address space for " + purpose +
                                    " (try a smaller -Xmx)"};
    }
    span_ = {start, start + bytes};
}

} // namespace tenure::detail::os
