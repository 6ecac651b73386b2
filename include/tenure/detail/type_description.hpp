#pragma once

#include <tenure/detail/reference_offsets.hpp>

#include <memory>
#include <string_view>

namespace tenure {

template <class T>
class Array;

namespace detail {

inline constexpr std::size_t max_alignment = 64;

/// All that a collector knows of a type.
struct TypeDescription : TypeContent {
    std::string_view signature; ///< of signature_of<T>(), which names the type
    std::size_t bytes = 0;      ///< sizeof(T); for an array, the part before the elements
    std::size_t element_bytes = 0;
    std::size_t alignment = 0;
    bool numbers_only = false;
    bool is_whole_object = false;
    void (*destroy)(void*) = nullptr;
};

/// One for each C++ type. The first allocation registers the type and fills in `header`.
struct TypeHandle {
    std::uint64_t header;
    TypeDescription (*describe)();
};

template <class T>
constexpr const char* signature_of() {
    return __PRETTY_FUNCTION__;
}

template <class T>
struct ContentOf {
    using Type = T;
};
template <class T>
struct ContentOf<Array<T>> {
    using Type = T;
};

template <class T>
TypeDescription describe() {
    using Content = std::remove_cv_t<typename ContentOf<T>::Type>;
    static_assert(alignof(T) <= max_alignment, "tenure: alignas is honoured up to 64");
    TypeDescription type;
    type.signature = signature_of<T>();
    type.bytes = sizeof(T);
    type.element_bytes = std::is_same_v<Content, T> ? 0 : sizeof(Content);
    type.alignment = alignof(T);
    type.numbers_only = std::is_arithmetic_v<Content> || std::is_enum_v<Content>;
    type.is_whole_object = std::is_base_of_v<WholeObject, T>;
    if constexpr (!std::is_same_v<Content, T>) {
        static_assert(may_be_part<Content>());
    }
    add_offsets<Content>(type, 0, nullptr);
    if constexpr (std::is_arithmetic_v<Content> && sizeof(Content) <= sizeof(Word)) {
        add_number(type, sizeof(Content), std::is_floating_point_v<Content>);
    }
    if constexpr (!std::is_trivially_destructible_v<Content>) {
        type.destroy = [](void* object) {
            if constexpr (std::is_same_v<Content, T>) {
                static_cast<T*>(object)->T::~T();
            } else {
                std::destroy(static_cast<T*>(object)->begin(), static_cast<T*>(object)->end());
            }
        };
    }
    return type;
}

// A header means something to only one copy of the library, and each module that links the static
// one has its own. Unless the handle is hidden, g++ has the loader merge those of all modules.
template <class T>
#if !defined(TENURE_SHARED_LIBRARY)
__attribute__((visibility("hidden")))
#endif
inline constinit TypeHandle type_handle{0, &describe<T>};

/// Over-aligned types stay put too: a copy keeps only the alignment of a word.
template <class T>
inline constexpr bool moves = std::is_trivially_destructible_v<T> &&
                              (std::is_copy_constructible_v<T> ||
                               std::is_base_of_v<WholeObject, T>)&&!immovable<T> &&
                              alignof(T) <= sizeof(Word);

} // namespace detail
} // namespace tenure
