#include "os/memory.hpp"

#include "os/valgrind.hpp"

#include <algorithm>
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

/// A thread may give memory back in the middle of the program's own error handling.
bool advise(Span span, int advice) {
    const int callers_errno = errno;
    const bool taken = span.empty() || madvise(pointer_to(span.start), span.size(), advice) == 0;
    errno = callers_errno;
    return taken;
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
    // The kernel maps downwards, so the highest choice can merge with the previous mapping.
    const Address start = align_down(mapped + slack, alignment);
    unmap({mapped, start});
    unmap({start + size, mapped + size + slack});
    return start;
}

void unmap(Span span) {
    if (!span.empty()) {
        munmap(pointer_to(span.start), span.size());
    }
}

Span pages_inside(Span span) {
    const Address start = align_up(span.start, page_bytes());
    return {start, std::max(start, align_down(span.end, page_bytes()))};
}

bool release_pages(Span span) {
    const Span pages = pages_inside(span);
    if (!advise(pages, MADV_DONTNEED)) {
        return false;
    }
    valgrind::make_defined(pages);
    return true;
}

void touch_pages(Span span) {
    for (Address page = span.start; page < span.end; page += page_bytes()) {
        *pointer_to<volatile char>(page) = 0;
    }
}

__attribute__((no_sanitize("address", "thread"))) void make_resident(Span span) {
    const valgrind::Muted muted;
    for (Address at = span.start; at < span.end; at = align_up(at + 1, page_bytes())) {
        auto* const byte = pointer_to<volatile char>(at);
        char content = *byte;
        while (!__atomic_compare_exchange_n(byte, &content, content, false, __ATOMIC_SEQ_CST,
                                            __ATOMIC_SEQ_CST)) {
        }
    }
}

__attribute__((no_sanitize("address", "thread"))) void read_pages(Span span) {
    for (Address at = span.start; at < span.end; at = align_up(at + 1, page_bytes())) {
        static_cast<void>(*pointer_to<const volatile char>(at));
    }
}

// An atomic write that changes nothing, since another thread may be using the memory by now.
__attribute__((no_sanitize("address", "thread"))) void touch_huge_pages(Span span) {
    for (Address page = span.start; page < span.end; page += huge_page_bytes) {
        __atomic_fetch_add(reinterpret_cast<volatile char*>(page), 0, __ATOMIC_SEQ_CST);
    }
}

void fault_in(Span span) {
    constexpr int populate_write = 23; // MADV_POPULATE_WRITE, which older headers lack
    advise(span, populate_write);
}

// The kernel splits a huge page to follow this advice for a part of it.
void split_huge_pages(Span span) {
    constexpr int cold = 20; // MADV_COLD, which older C libraries lack
    for (Address at = span.start; at < span.end; at += huge_page_bytes) {
        advise({at, at + page_bytes()}, cold);
    }
}

bool use_huge_pages(Span span, bool wanted) {
    // Beside larger pages, a huge one has 32 or 512 MB: too much to clear in one allocation.
    if (wanted && page_bytes() != 4 * kib) {
        return false;
    }
    // Only advice: a kernel without huge pages refuses it, and the heap works all the same.
    return advise(span, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void include_in_core(Span span, bool included) {
    advise(span, included ? MADV_DODUMP : MADV_DONTDUMP);
}

void wipe_on_fork(Span span) {
    constexpr int wipe = 18; // MADV_WIPEONFORK, which older headers lack
    advise(span, wipe);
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
