// Replaces glibc's allocator with one that ends the process if it is used in a pause or in the stop
// signal's handler.
#include "os/malloc_rule.hpp"

#include <cstdlib>

using tenure::detail::os::MallocBan;

// NOLINTBEGIN: the C library's names
extern "C" {

void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* block, std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);
void __libc_free(void* block);

void* malloc(std::size_t bytes) noexcept {
    MallocBan::check();
    return __libc_malloc(bytes);
}

void* calloc(std::size_t count, std::size_t bytes) noexcept {
    MallocBan::check();
    return __libc_calloc(count, bytes);
}

void* realloc(void* block, std::size_t bytes) noexcept {
    MallocBan::check();
    return __libc_realloc(block, bytes);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
    MallocBan::check();
    return __libc_memalign(alignment, bytes);
}

void free(void* block) noexcept {
    if (block != nullptr) {
        MallocBan::check();
    }
    __libc_free(block);
}
}
// NOLINTEND
