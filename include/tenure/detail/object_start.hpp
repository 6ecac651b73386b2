#pragma once

#include <tenure/detail/thread_block.hpp>

#include <type_traits>

// Tells a pointer to an object from one to a member, an element or a base at another offset.
//
// No table records where each object starts, so the word before the pointer must look like a
// header. Its type field is the type's index XORed with a constant, chosen so that no small number,
// UTF-8 text, wide Ref or float of ordinary size passes for one. With 100 types in the process, one
// random word in 300,000 does.

namespace tenure::detail {

/// The low half of a header whose type has the index 0 and which has no flag.
inline constexpr std::uint32_t header_signature = 0x9D5B'7000;

/// The bits that are clear in the header of every object that a running thread points to.
inline constexpr std::uint32_t header_clear_bits = 0xE03;

/// The highest low half of a header, without the signature, that a registered type can have.
TENURE_API extern std::atomic<std::uint32_t> highest_header;

TENURE_INLINE bool is_header(std::uint64_t word) noexcept {
    const auto low = static_cast<std::uint32_t>(word);
    // Relaxed: whatever gave this thread the object also ordered the registering of its type.
    return (low & header_clear_bits) == 0 &&
           (low ^ header_signature) <= highest_header.load(std::memory_order_relaxed);
}

/// The word before `pointer`, which is not null; 0, which is no header, if it is not aligned.
TENURE_INLINE std::uint64_t word_before(const void* pointer) noexcept {
    auto address = reinterpret_cast<std::uintptr_t>(pointer);
    if (address % sizeof(Word) != 0) [[unlikely]] {
        return 0;
    }
    asm("" : "+r"(address)); // or the compiler would warn of a read outside the object
    // Relaxed pairs with nothing: the type never changes, and the identity publishes no other data.
    return __atomic_load_n(reinterpret_cast<const std::uint64_t*>(address) - 1, __ATOMIC_RELAXED);
}

/// Ends the process if `pointer` is inside an object of this thread's heap. `holder` is "a Value".
TENURE_SLOW void refuse_interior(const void* pointer, const char* holder) noexcept;
[[noreturn]] TENURE_SLOW void refuse_offset(std::ptrdiff_t offset, const char* holder) noexcept;

/// Returns `pointer`, if it is null or the start of an object.
template <class T>
TENURE_INLINE T* checked_start(T* pointer, const char* holder) noexcept {
    if (pointer != nullptr && !is_header(word_before(pointer))) [[unlikely]] {
        refuse_interior(pointer, holder);
    }
    return pointer;
}

/// Converts `pointer`, if that leaves its address alone. The test compiles to nothing then.
template <class T, class Pointer>
TENURE_INLINE T* converted_in_place(Pointer pointer, [[maybe_unused]] const char* holder) noexcept {
    T* const converted = pointer;
    if constexpr (std::is_class_v<T> && std::is_pointer_v<Pointer> &&
                  !std::is_same_v<const T, const std::remove_pointer_t<Pointer>>) {
        const auto from = reinterpret_cast<std::intptr_t>(pointer);
        const auto to = reinterpret_cast<std::intptr_t>(converted);
        if (from != to) [[unlikely]] {
            refuse_offset(to - from, holder);
        }
    }
    return converted;
}

} // namespace tenure::detail
