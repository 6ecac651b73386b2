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

/// Writes the header of an object at `start`, and returns the object.
TENURE_INLINE void* begin_object(std::uintptr_t start, std::uint64_t header) noexcept {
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
    return begin_object(start, header);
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

/// Zeroed memory for a young object that never moves, or null if that needs a Construction. Its
/// first word is `length`, for an array.
template <bool HasDestructor>
TENURE_INLINE void* try_allocate_in_nursery(TypeHandle& type, std::size_t bytes,
                                            std::size_t length = 0) noexcept {
    const Uninterrupted scope;
    // Acquire pairs with the release that registers the type.
    const std::uint64_t header = __atomic_load_n(&type.header, __ATOMIC_ACQUIRE);
    if (__builtin_expect(read_field(own_block().load_bad) == tripped_mask || header == 0, 0)) {
        return nullptr;
    }
    NurseryWindow& window = *own_block().nursery;
    const std::uintptr_t start = window.top;
    if (__builtin_expect(
            start + bytes > (HasDestructor ? window.limit_with_destructor : window.limit), 0)) {
        return nullptr;
    }
    window.top = start + bytes;
    void* const object = begin_object(start, header);
    __builtin_memset(object, 0, bytes - header_bytes);
    *static_cast<std::size_t*>(object) = length;
    return object;
}

/// In a header: the object's constructor has returned, and its destructor is owed.
inline constexpr std::uint64_t finalizable_bit = 256;

/// For an object that never moves. No other bit of that byte of its header ever changes, so a plain
/// store does, even while another thread locks or hashes the object.
TENURE_INLINE void set_finalizable(void* object, bool owed) noexcept {
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    auto* const byte = static_cast<std::uint8_t*>(object) - header_bytes + 1;
    constexpr unsigned bit = finalizable_bit >> 8;
    // Relaxed pairs with nothing: only the caller changes the byte. The release pairs with the
    // acquire of the collector that reads the header, and publishes the constructor's stores.
    const unsigned others = __atomic_load_n(byte, __ATOMIC_RELAXED) & ~bit;
    __atomic_store_n(byte, static_cast<std::uint8_t>(others | (owed ? bit : 0)), __ATOMIC_RELEASE);
}

enum class Placement : std::uint8_t {
    may_move,
    nursery, ///< it never moves, and is born young unless old gaps need filling
    fixed,   ///< it never moves, and is born old
    lasting, ///< the same, and it belongs to no scope
};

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
