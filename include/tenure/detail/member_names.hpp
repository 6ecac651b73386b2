#pragma once

#include <tenure/detail/field_names.hpp>
#include <tenure/detail/member_bindings.hpp>

#include <utility>

// Names for the members of an aggregate. A compiler prints the name of a member whose address is a
// template argument, so addresses are taken in an object that is never constructed.

namespace tenure::detail {

/// Names a part by its position: "#0", "#1" and so on.
struct NumberedParts {
    static const char* name(std::size_t index) {
        static constexpr auto names = [] {
            std::array<std::array<char, 4>, 100> all{};
            for (std::size_t i = 0; i < all.size(); ++i) {
                const auto tens = static_cast<char>('0' + i / 10);
                const auto units = static_cast<char>('0' + i % 10);
                all[i] = {'#', i < 10 ? units : tens, i < 10 ? '\0' : units};
            }
            return all;
        }();
        return index < names.size() ? names[index].data() : "#";
    }
};

template <class T>
union Unconstructed {
    constexpr Unconstructed() : nothing{} {}
    constexpr ~Unconstructed() {}

    char nothing;
    T object;
};

// Clang 14 does not take the union for a literal type.
template <class T>
#if defined(__clang__)
[[clang::no_destroy]] inline const Unconstructed<T> unconstructed{};
#else
inline constexpr Unconstructed<T> unconstructed{};
#endif

/// Wrapped, since Clang 14 takes no pointer to a member of an object as a template argument.
struct MemberAddress {
    const volatile void* address;
};

template <class T, std::size_t Count>
constexpr MemberAddress member_address(std::size_t index) {
    return {Bindings<Count>::bind(unconstructed<T>.object).addresses[index]};
}

/// Null for all members of a type with a bit-field, whose binding reads it.
template <class T, std::size_t Count, std::size_t Index>
constexpr const char* found_member_signature() {
    if constexpr (requires { member_signature<member_address<T, Count>(Index)>(); }) {
        constexpr const char* signature = member_signature<member_address<T, Count>(Index)>();
        return signature;
    } else {
        return nullptr;
    }
}

template <class T, std::size_t... Each>
const char* found_member_name(std::size_t index, std::index_sequence<Each...>) {
    static constexpr std::array signatures{found_member_signature<T, sizeof...(Each), Each>()...};
    return signatures[index] != nullptr ? signatures[index] : NumberedParts::name(index);
}

} // namespace tenure::detail
