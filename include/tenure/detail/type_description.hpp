#pragma once

#include <tenure/detail/reference_offsets.hpp>
#include <tenure/detail/skipping.hpp>

#include <memory>
#include <string_view>

namespace tenure {

template <class T>
class Array;

namespace detail {

inline constexpr std::size_t max_alignment = 64;

/// A base of the types that may hold references outside their Fields: closures.
struct HasRawWords {};

/// All that a collector knows of a type.
struct TypeDescription : TypeContent {
    std::string_view signature; ///< of signature_of<T>(), which names the type
    std::size_t bytes = 0;      ///< sizeof(T); for an array, the part before the elements
    std::size_t element_bytes = 0;
    std::size_t alignment = 0;
    bool numbers_only = false;
    bool is_whole_object = false;
    bool has_raw_words = false;
    void (*destroy)(void*) = nullptr;
};

/// One for each C++ type. The first allocation registers the type and fills in `header`.
struct TypeHandle {
    std::uint64_t header;
    TypeDescription (*describe)();
};

/// Lists a type from the time that its module is loaded. Registering takes a lock, so a real-time
/// thread registers all listed types as it attaches.
class TENURE_API ListedType {
public:
    explicit ListedType(TypeHandle& handle) noexcept;
    ~ListedType();
    ListedType(const ListedType&) = delete;
    ListedType& operator=(const ListedType&) = delete;

    static void register_all();

private:
    TypeHandle& handle_;
    ListedType* next_ = nullptr;
    ListedType** link_ = nullptr; ///< what points to this one
};

template <class T>
struct ContentOf {
    using Type = T;
};
template <class T>
struct ContentOf<Array<T>> {
    using Type = T;
};

template <class T>
constexpr bool needs_destroying() {
    if constexpr (std::is_trivially_destructible_v<T>) {
        return false;
    } else if constexpr (skip_destructor<T>) {
        static_assert(!KnownMembers::of<T>().owns_memory,
                      "tenure: skip_destructor would leak what a member of this type owns, such as "
                      "a std::string. Use a tenure::String or Vector, or let the destructor run");
        return false;
    } else {
        return true;
    }
}

/// The collector must run the destructor of a dead `T`, or those of an Array's elements.
template <class T>
inline constexpr bool owes_destructor =
    needs_destroying<std::remove_cv_t<typename ContentOf<std::remove_cv_t<T>>::Type>>();

template <class T>
TypeDescription describe();

// A header means something to only one copy of the library, and each module that links the static
// one has its own. Unless the handle is hidden, g++ has the loader merge those of all modules.
template <class T>
#if !defined(TENURE_SHARED_LIBRARY)
__attribute__((visibility("hidden")))
#endif
inline constinit TypeHandle type_handle{0, &describe<T>};

template <class T>
__attribute__((visibility("hidden"))) inline ListedType listed_type{type_handle<T>};

template <class T>
TypeDescription describe() {
    static_cast<void>(&listed_type<T>);
    using Element = std::remove_cv_t<typename ContentOf<T>::Type>;
    static_assert(alignof(T) <= max_alignment, "tenure: alignas is honoured up to 64");
    TypeDescription type;
    type.signature = signature_of<T>();
    type.bytes = sizeof(T);
    type.element_bytes = std::is_same_v<Element, T> ? 0 : sizeof(Element);
    type.alignment = alignof(T);
    type.numbers_only = std::is_arithmetic_v<Element> || std::is_enum_v<Element>;
    type.has_raw_words = std::is_base_of_v<HasRawWords, T>;
    type.is_whole_object = std::is_base_of_v<WholeObject, T>;
    if constexpr (!std::is_same_v<Element, T>) {
        static_assert(may_be_part<Element>());
    }
    add_offsets<Element>(type);
    if constexpr (std::is_arithmetic_v<Element> && sizeof(Element) <= sizeof(Word)) {
        add_number(type, sizeof(Element), std::is_floating_point_v<Element>);
    }
    if constexpr (owes_destructor<T>) {
        type.destroy = [](void* object) {
            if constexpr (std::is_same_v<Element, T>) {
                static_cast<T*>(object)->T::~T();
            } else {
                std::destroy(static_cast<T*>(object)->begin(), static_cast<T*>(object)->end());
            }
        };
    }
    return type;
}

template <class T>
constexpr bool survives_byte_copy() {
    if constexpr (std::is_trivially_destructible_v<T>) {
        return std::is_copy_constructible_v<T> || std::is_base_of_v<WholeObject, T>;
    } else if constexpr (skip_destructor<std::remove_cv_t<T>>) {
        // What owns memory may also point into itself, as a short std::string does.
        return !may_own_memory<std::remove_cv_t<T>>();
    } else {
        return false;
    }
}

/// Over-aligned types stay put too: a copy keeps only the alignment of a word.
template <class T>
inline constexpr bool moves = survives_byte_copy<T>() && !immovable<T> &&
                              alignof(T) <= sizeof(Word);

} // namespace detail
} // namespace tenure
