#pragma once

#include <tenure/detail/allocation.hpp>
#include <tenure/detail/overwrite.hpp>
#include <tenure/detail/stack_pin.hpp>

#include <algorithm>
#include <memory>

namespace tenure {
namespace detail {

[[noreturn]] TENURE_SLOW void throw_out_of_range(std::size_t index, std::size_t size);

} // namespace detail

/// A managed array of fixed length, made by make_array(). It is a contiguous range.
///
///     tenure::Array<int>* squares = tenure::make_array<int>(10);
///     (*squares)[3] = 9;
template <class T>
class Array {
public:
    using value_type = T;
    using size_type = std::size_t;
    using iterator = T*;
    using const_iterator = const T*;

    Array() = delete;
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

    [[nodiscard]] T* data() noexcept { return reinterpret_cast<T*>(this + 1); }
    [[nodiscard]] const T* data() const noexcept { return reinterpret_cast<const T*>(this + 1); }

    T* begin() noexcept { return data(); }
    T* end() noexcept { return data() + size_; }
    [[nodiscard]] const T* begin() const noexcept { return data(); }
    [[nodiscard]] const T* end() const noexcept { return data() + size_; }

    T& operator[](std::size_t index) noexcept { return data()[index]; }
    const T& operator[](std::size_t index) const noexcept { return data()[index]; }

    /// Throws std::out_of_range.
    T& at(std::size_t index) { return data()[checked(index)]; }
    [[nodiscard]] const T& at(std::size_t index) const { return data()[checked(index)]; }

private:
    [[nodiscard]] std::size_t checked(std::size_t index) const {
        if (index >= size_) {
            detail::throw_out_of_range(index, size_);
        }
        return index;
    }

    // On the member: of two alignas on a class, GCC keeps only the last.
    alignas(T) alignas(std::size_t) std::size_t size_;
};

namespace detail {

/// An array of plain data or of bare references, which are all null.
template <class T, Word Blank = is_slot<T> && sizeof(T) == sizeof(Word) ? null_word : 0>
TENURE_INLINE void* allocate_flat_array(std::size_t length) {
    TypeHandle& type = type_handle<Array<T>>;
    if (length <= (max_inline_bytes - header_bytes - sizeof(Array<T>)) / sizeof(T)) {
        const Uninterrupted scope;
        const std::size_t bytes = allocation_bytes(sizeof(Array<T>) + length * sizeof(T));
        if (void* array = bump(type, bytes)) {
            Word* const words = static_cast<Word*>(array);
            // bump() fetches one line ahead, but the next array may take as many as this one.
            constexpr std::size_t line_bytes = 64;
            for (std::size_t at = line_bytes; at < std::min(bytes, eden_prefetch_bytes);
                 at += line_bytes) {
                __builtin_prefetch(static_cast<char*>(array) + eden_prefetch_bytes + at, 1);
            }
            words[0] = length;
            std::fill_n(words + 1, (bytes - header_bytes) / sizeof(Word) - 1, Blank);
            return array;
        }
    }
    return allocate_slow(type, length);
}

/// For a blank element. The new value is made in zeros, since its padding is copied too.
template <class T>
void overwrite_with_default(T& element) {
    alignas(T) std::byte fresh[sizeof(T)]{};
    asm volatile("" : "+m"(fresh));
    ::new (static_cast<void*>(fresh)) T();
    overwrite<T>(reinterpret_cast<std::byte*>(std::addressof(element)), fresh);
}

/// An array that never moves, or null if that needs a Construction.
template <class T>
Array<T>* try_make_in_nursery(std::size_t length) {
    constexpr bool owes = owes_destructor<Array<T>>;
    if (alignof(T) > sizeof(Word) ||
        length > (max_inline_bytes - header_bytes - sizeof(Array<T>)) / sizeof(T)) {
        return nullptr;
    }
    auto* const array = static_cast<Array<T>*>(try_allocate_in_nursery<owes>(
        type_handle<Array<T>>, allocation_bytes(sizeof(Array<T>) + length * sizeof(T)), length));
    if (array != nullptr) {
        std::uninitialized_value_construct_n(array->data(), length);
        if constexpr (owes) {
            set_finalizable(array, true);
        }
    }
    return array;
}

} // namespace detail

/// Makes an array of `length` value-initialised elements: Refs, structs with Fields, or plain data.
/// Throws OutOfMemory.
template <class T>
TENURE_INLINE Array<T>* make_array(std::size_t length) {
    constexpr bool plain = std::is_trivially_copy_constructible_v<T>;
    if constexpr (detail::moves<T> && (plain || detail::is_slot<T>)) {
        auto* const array = static_cast<Array<T>*>(detail::allocate_flat_array<T>(length));
        if constexpr (plain && !std::is_arithmetic_v<T>) {
            std::uninitialized_value_construct_n(array->data(), length);
        }
        return array;
    } else if constexpr (detail::moves<T> && std::is_move_assignable_v<T> &&
                         !std::is_polymorphic_v<T>) {
        // Not constructed in place, which would erase the colours of a promoted array. Nor
        // assigned, which would leave a polymorphic member without its table.
        auto* const array =
            static_cast<Array<T>*>(detail::allocate_slow(detail::type_handle<Array<T>>, length));
        for (T& element : *array) {
            detail::overwrite_with_default(element);
        }
        return array;
    } else {
        if (Array<T>* const array = detail::try_make_in_nursery<T>(length)) [[likely]] {
            return array;
        }
        detail::Construction construction{detail::type_handle<Array<T>>, length,
                                          detail::Placement::nursery};
        auto* const array = static_cast<Array<T>*>(construction.object());
        std::uninitialized_value_construct_n(array->data(), length);
        construction.complete();
        return array;
    }
}

namespace detail {

template <class T, class Source, std::size_t N>
Array<T>* array_from(Source (&elements)[N]) {
    Array<T>* const array = tenure::make_array<T>(N);
    const StackPin pin{array};
    std::move(elements, elements + N, array->begin());
    return array;
}

/// A pointer or a Root is no way for one managed object to hold another.
template <class T>
struct StoredAs {
    using Type = T;
};
template <class T>
requires(std::is_object_v<T> && !std::is_same_v<T, const char>) struct StoredAs<T*> {
    using Type = Ref<T>;
};
template <class T>
struct StoredAs<Root<T>> : StoredAs<T*> {};

/// `make_array<T>({x})` gives a length wherever `x` can be one.
template <class T>
concept NoLength = std::is_floating_point_v<T> || !std::is_convertible_v<T, std::size_t>;

} // namespace detail

/// Makes an array of the elements in braces: `make_array<int>({1, 2, 3})`. One integer in braces is
/// a length, as it is without them.
template <class T, std::size_t N>
requires(N > 1) Array<T>
*make_array(std::type_identity_t<T> (&&elements)[N]) { return detail::array_from<T>(elements); }

template <class T, detail::NoLength Source>
requires std::is_convertible_v<Source, T> Array<T>
*make_array(Source (&&element)[1]) { return detail::array_from<T>(element); }

/// The same with the type of the elements, even of one integer: `make_array({a, b})`. Pointers and
/// Roots become Refs, so they must point to managed objects; a `const char*` stays what it is.
template <int&... NoArguments, class Source, std::size_t N>
auto* make_array(Source (&&elements)[N]) {
    return detail::array_from<typename detail::StoredAs<Source>::Type>(elements);
}

} // namespace tenure
