// The program's operator new and delete, over scanned memory.
#include <tenure/scanned.hpp>

#include <cstdint>

namespace {

using tenure::detail::allocate_scanned;
using tenure::detail::free_scanned;

constexpr std::size_t unknown_size = SIZE_MAX;

[[gnu::noinline]] void* allocate_or_ask(std::size_t bytes, std::size_t alignment) {
    for (;;) {
        if (void* const memory = allocate_scanned(bytes, alignment)) {
            return memory;
        }
        const std::new_handler handler = std::get_new_handler();
        if (handler == nullptr) {
            throw std::bad_alloc{};
        }
        handler();
    }
}

void* allocate_or_null(std::size_t bytes, std::size_t alignment) noexcept {
    try {
        return allocate_or_ask(bytes, alignment);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

void* allocate(std::size_t bytes) {
    void* const memory = allocate_scanned(bytes);
    return memory != nullptr ? memory : allocate_or_ask(bytes, 1);
}

std::size_t bytes_of(std::align_val_t alignment) { return static_cast<std::size_t>(alignment); }

} // namespace

// The link line asks for it by name, so this file is linked even if the program never says `new`.
extern "C" __attribute__((constructor(101))) void tenure_scans_native_memory() {
    tenure::detail::scan_whole_program();
}

// A sanitizer's runtime defines every form by itself, so none can be left to call another.
#define TENURE_REPLACE(operator_new, operator_delete)                                              \
    void* operator_new(std::size_t bytes) { return allocate(bytes); }                              \
    void* operator_new(std::size_t bytes, std::align_val_t alignment) {                            \
        return allocate_or_ask(bytes, bytes_of(alignment));                                        \
    }                                                                                              \
    void* operator_new(std::size_t bytes, const std::nothrow_t&) noexcept {                        \
        return allocate_or_null(bytes, 1);                                                         \
    }                                                                                              \
    void* operator_new(std::size_t bytes, std::align_val_t alignment,                              \
                       const std::nothrow_t&) noexcept {                                           \
        return allocate_or_null(bytes, bytes_of(alignment));                                       \
    }                                                                                              \
    void operator_delete(void* memory) noexcept { free_scanned(memory, unknown_size); }            \
    void operator_delete(void* memory, std::size_t bytes) noexcept {                               \
        free_scanned(memory, bytes);                                                               \
    }                                                                                              \
    void operator_delete(void* memory, std::align_val_t) noexcept {                                \
        free_scanned(memory, unknown_size);                                                        \
    }                                                                                              \
    void operator_delete(void* memory, std::size_t bytes, std::align_val_t) noexcept {             \
        free_scanned(memory, bytes);                                                               \
    }                                                                                              \
    void operator_delete(void* memory, const std::nothrow_t&) noexcept {                           \
        free_scanned(memory, unknown_size);                                                        \
    }                                                                                              \
    void operator_delete(void* memory, std::align_val_t, const std::nothrow_t&) noexcept {         \
        free_scanned(memory, unknown_size);                                                        \
    }

TENURE_REPLACE(operator new, operator delete)
TENURE_REPLACE(operator new[], operator delete[])
