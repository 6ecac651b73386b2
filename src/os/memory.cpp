#include "os/memory.hpp"

#include <cerrno>
#include <string>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace tenure::detail::os {

std::size_t page_bytes() { return static_cast<std::size_t>(getpagesize()); }

Address try_map(std::size_t bytes, std::size_t alignment) {
    const std::size_t size = align_up(bytes, page_bytes());
    const std::size_t slack = alignment > page_bytes() ? alignment : 0;
    void* const mapped = mmap(nullptr, size + slack, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) {
        return 0;
    }
    const Address start = align_up(address_of(mapped), alignment);
    unmap({address_of(mapped), start});
    unmap({start + size, address_of(mapped) + size + slack});
    return start;
}

void unmap(Span span) {
    if (!span.empty()) {
        munmap(pointer_to(span.start), span.size());
    }
}

void release_pages(Span span) {
    const Address start = align_up(span.start, page_bytes());
    const Address end = align_down(span.end, page_bytes());
    // Locked memory cannot be released, but callers rely on the zeroes.
    if (start < end && madvise(pointer_to(start), end - start, MADV_DONTNEED) != 0) {
        __builtin_memset(pointer_to(start), 0, end - start);
    }
}

void touch_pages(Span span) {
    for (Address page = span.start; page < span.end; page += page_bytes()) {
        *pointer_to<volatile char>(page) = 0;
    }
}

void fault_in(Span span) { madvise(pointer_to(span.start), span.size(), MADV_POPULATE_WRITE); }

void use_huge_pages(Span span, bool wanted) {
    // Only advice: a kernel without huge pages refuses it, and the heap works all the same.
    madvise(pointer_to(span.start), span.size(), wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

Mapping::Mapping(std::size_t bytes, const char* purpose, std::size_t alignment) {
    const Address start = try_map(bytes, alignment);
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
