#pragma once

#include <tenure/detail/type_description.hpp>

namespace tenure::detail {

inline constexpr std::size_t header_bytes = 8;

/// No object up to this size is humongous, whatever the region size.
inline constexpr std::size_t max_inline_bytes = 8192;

/// Eden is seldom in the cache. Fetching this far ahead hides the wait behind the program's work.
inline constexpr std::size_t eden_prefetch_bytes = 1024;

constexpr std::size_t allocation_bytes(std::size_t payload_bytes) {
    return header_bytes + (payload_bytes + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word);
}

/// Zeroed memory for an object that may move. For an array it also sets the length and nulls the
/// references.
TENURE_SLOW void* allocate_slow(TypeHandle& type, std::size_t length);

/// Takes `bytes` of the thread's buffer and writes the header, or returns null. The caller is
/// Uninterrupted, and clears the object before that ends.
TENURE_INLINE void* bump(TypeHandle& type, std::size_t bytes) noexcept {
    // Acquire pairs with the release that registers the type.
    const std::uint64_t header = __atomic_load_n(&type.header, __ATOMIC_ACQUIRE);
    const std::uintptr_t start = own_block().top;
    if (__builtin_expect(start + bytes > read_field(own_block().limit) || header == 0, 0)) {
        return nullptr;
    }
    own_block().top = start + bytes;
    __builtin_prefetch(reinterpret_cast<void*>(start + eden_prefetch_bytes), 1);
    *reinterpret_cast<std::uint64_t*>(start) = header;
    void* object = reinterpret_cast<void*>(start + header_bytes);
    // From here on the compiler keeps the object's own address, which is what pins it.
    asm volatile("" : "+r"(object));
    if (object == nullptr) {
        __builtin_unreachable();
    }
    return object;
}

TENURE_INLINE void* allocate(TypeHandle& type, std::size_t bytes) {
    {
        const Uninterrupted scope;
        if (void* object = bump(type, bytes)) {
            __builtin_memset(object, 0, bytes - header_bytes);
            return object;
        }
    }
    return allocate_slow(type, 0);
}

enum class Placement : bool { may_move, fixed };

/// Allocates an object that may be born in the old generation, and spans its constructor, whose
/// stores no barrier remembers.
class TENURE_API Construction {
public:
    Construction(TypeHandle& type, std::size_t length, Placement placement);
    ~Construction();
    Construction(const Construction&) = delete;
    Construction& operator=(const Construction&) = delete;

    [[nodiscard]] void* object() const noexcept { return object_; }
    [[nodiscard]] const Construction* outer() const noexcept { return outer_; }

    /// For the library, once the object exists.
    void open(void* object, const Construction* outer) noexcept {
        object_ = object;
        outer_ = outer;
    }

    /// The constructor has returned, so the destructor is owed.
    void complete() noexcept { completed_ = 1; }

private:
    void* object_ = nullptr;
    const Construction* outer_ = nullptr;
    std::size_t completed_ = 0; ///< a whole word, since padding could keep a stale pointer
};

} // namespace tenure::detail
