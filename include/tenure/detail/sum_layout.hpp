#pragma once

#include <tenure/detail/elements.hpp>

#include <algorithm>

// Where an Optional or a Variant keeps each alternative. A concurrent marker cannot read a tag and
// a slot together, so a word that ever holds a reference never holds anything else.
//
//     | a Ref to a box | any bare Ref | each struct that may hold references | any other data |

namespace tenure::detail {

enum class Home {
    ref_word,  ///< bare Refs share one word
    own_bytes, ///< for what can be built elsewhere, and then moved in by its bytes
    data,      ///< shared by those that hold no reference
    data_or_box,
};

/// Uses only what can be asked while the class that has the Variant is still incomplete.
template <class T>
constexpr Home home_of() {
    constexpr bool is_tuple = is_instance<T, std::pair> || is_instance<T, std::tuple> || requires {
        FixedArray<T>::size;
    };
    if constexpr (is_instance<T, Ref>) {
        return Home::ref_word;
    } else if constexpr (PlainData<T> || (is_standard<T> && !is_tuple && !HasOutsideFields<T>)) {
        return Home::data;
    } else if constexpr (std::is_trivially_destructible_v<T> && std::is_copy_constructible_v<T> &&
                         !immovable<T>) {
        return Home::own_bytes;
    } else {
        return Home::data_or_box;
    }
}

/// An alternative with references that cannot be moved by its bytes, such as a struct of a Ref and
/// a std::string, is constructed in a new object each time.
template <class T>
constexpr bool is_boxed() {
    if constexpr (home_of<T>() == Home::data_or_box) {
        return content_of<T> == Content::references;
    } else {
        return false;
    }
}

/// Its Variant destroys the `T`, so the collector owes it no destructor.
template <class T>
class Box {
public:
    template <class... Args>
    explicit Box(std::in_place_t, Args&&... args) {
        detail::construct<T>(bytes_, std::forward<Args>(args)...);
    }
    Box(const Box&) = delete;
    Box& operator=(const Box&) = delete;

    T& value() noexcept { return *std::launder(reinterpret_cast<T*>(bytes_)); }

private:
    alignas(T) std::byte bytes_[sizeof(T)];
};

template <class T>
struct Parts<Box<T>> {
    static Places<T> find(Box<T>& box) { return {{&box}}; }
    static const char* name(std::size_t) { return nullptr; }
};

/// Counts as storage, so that the elements of a boxed container outlast their owner's destructor.
using BoxRef = Owned<void>;

template <std::size_t Count>
struct SumLayout {
    std::array<std::size_t, Count> offsets{};
    std::size_t words = 0; ///< the Refs at the start
    std::size_t data_offset = 0;
    std::size_t bytes = 0;
    std::size_t alignment = 1;
};

template <class... Ts>
constexpr SumLayout<sizeof...(Ts)> lay_out_sum() {
    constexpr std::array homes{home_of<Ts>()...};
    constexpr std::array sizes{sizeof(Ts)...};
    constexpr std::array alignments{alignof(Ts)...};
    constexpr std::size_t box_words = ((home_of<Ts>() == Home::data_or_box) || ...) ? 1 : 0;
    constexpr std::size_t ref_words = ((home_of<Ts>() == Home::ref_word) || ...) ? 1 : 0;

    SumLayout<sizeof...(Ts)> layout;
    layout.words = box_words + ref_words;
    layout.alignment = std::max({layout.words == 0 ? 1 : alignof(RefWord), alignof(Ts)...});
    const auto place = [&](std::size_t i, std::size_t from) {
        layout.offsets[i] = (from + alignments[i] - 1) / alignments[i] * alignments[i];
        layout.bytes = std::max(layout.bytes, layout.offsets[i] + sizes[i]);
    };
    layout.bytes = layout.words * sizeof(RefWord);
    for (std::size_t i = 0; i < homes.size(); ++i) {
        if (homes[i] == Home::ref_word) {
            place(i, box_words * sizeof(RefWord));
        } else if (homes[i] == Home::own_bytes) {
            place(i, layout.bytes);
        }
    }
    layout.data_offset = layout.bytes;
    for (std::size_t i = 0; i < homes.size(); ++i) {
        if (homes[i] == Home::data || homes[i] == Home::data_or_box) {
            place(i, layout.data_offset);
        }
    }
    return layout;
}

} // namespace tenure::detail

template <class T>
inline constexpr bool tenure::immovable<tenure::detail::Box<T>> = true;
