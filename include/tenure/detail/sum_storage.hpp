#pragma once

#include <tenure/detail/overwrite.hpp>
#include <tenure/detail/sum_layout.hpp>

#include <compare>

// What Optional and Variant share: room for one of several types, or for none.

namespace tenure::detail {

/// Calls `function(std::integral_constant<std::size_t, index>)`. The index is below `Count`.
template <std::size_t Count, std::size_t First = 0, class Function>
decltype(auto) with_index(std::size_t index, Function&& function) {
    if constexpr (First + 1 < Count) {
        if (index != First) {
            return detail::with_index<Count, First + 1>(index, function);
        }
    }
    return function(std::integral_constant<std::size_t, First>{});
}

/// Also true of an aggregate and its members' values on Clang 14, as make() has it.
template <class T, class... Args>
concept Makeable = std::is_constructible_v<T, Args...> ||
    (std::is_aggregate_v<T>&& requires { T{std::declval<Args>()...}; });

/// Like the standard containers, orders by `<` what has no `<=>`.
template <class A, class B>
requires requires(const A& a, const B& b) {
    a < b;
    b < a;
}
auto order_of(const A& a, const B& b) {
    if constexpr (requires { a <=> b; }) {
        return a <=> b;
    } else {
        return a < b ? std::weak_ordering::less
                     : (b < a ? std::weak_ordering::greater : std::weak_ordering::equivalent);
    }
}

template <class A, class B = A>
using OrderOf = decltype(detail::order_of(std::declval<const A&>(), std::declval<const B&>()));

/// The slots of every alternative exist for as long as the storage does, and are null while their
/// alternative is absent. Only the constructors construct them.
template <class... Ts>
class SumStorage {
    static constexpr bool copies = (std::is_copy_constructible_v<Ts> && ...);
    static constexpr bool can_move = (std::is_move_constructible_v<Ts> && ...);

    static constexpr bool moves_without_throwing() {
        return ((std::is_nothrow_move_constructible_v<Ts> && !is_boxed<std::remove_cv_t<Ts>>()) &&
                ...);
    }

public:
    template <std::size_t I>
    using Type = std::tuple_element_t<I, std::tuple<Ts...>>;

    SumStorage() noexcept {
        if constexpr (layout.words != 0) {
            initialise_blank<Ref<void>[layout.words]>(bytes_);
        }
        initialise_own_bytes(std::index_sequence_for<Ts...>{});
        std::memset(bytes_ + layout.data_offset, 0, layout.bytes - layout.data_offset);
    }

    template <std::size_t I, class... Args>
    explicit SumStorage(std::in_place_index_t<I>, Args&&... args) : SumStorage{} {
        construct_first<I>(std::forward<Args>(args)...);
    }

    SumStorage(const SumStorage& other) noexcept(((std::is_nothrow_copy_constructible_v<Ts> &&
                                                   !is_boxed<std::remove_cv_t<Ts>>()) &&
                                                  ...)) requires(copies)
        : SumStorage{} {
        other.if_present([&](auto i) { construct_first<i>(other.template get<i>()); });
    }

    // NOLINTBEGIN(performance-noexcept-move-constructor): as the alternatives
    SumStorage(SumStorage&& other) noexcept(moves_without_throwing()) requires(can_move)
        : SumStorage{} {
        other.if_present([&](auto i) { construct_first<i>(std::move(other.template get<i>())); });
    }

    SumStorage&
    operator=(const SumStorage& other) requires(copies && (std::is_copy_assignable_v<Ts> && ...)) {
        if (!other.if_present([&](auto i) { assign<i>(other.template get<i>()); })) {
            reset();
        }
        return *this;
    }

    SumStorage&
    operator=(SumStorage&& other) noexcept(moves_without_throwing() &&
                                           (std::is_nothrow_move_assignable_v<Ts> &&
                                            ...)) requires(can_move &&
                                                           (std::is_move_assignable_v<Ts> && ...)) {
        if (!other.if_present([&](auto i) { assign<i>(std::move(other.template get<i>())); })) {
            reset();
        }
        return *this;
    }
    // NOLINTEND(performance-noexcept-move-constructor)

    /// std::variant_npos if there is no value.
    [[nodiscard]] std::size_t index() const noexcept { return std::size_t{position_} - 1; }
    [[nodiscard]] bool has_value() const noexcept { return position_ != 0; }

    /// Calls `function` with the index as a constant, and returns true, if there is a value.
    template <class Function>
    bool if_present(Function function) const {
        if (!has_value()) {
            return false;
        }
        detail::with_index<sizeof...(Ts)>(index(), function);
        return true;
    }

    template <std::size_t I>
    [[nodiscard]] Type<I>& get() noexcept {
        if constexpr (is_boxed<Bare<I>>()) {
            return static_cast<Box<Bare<I>>*>(box().get())->value();
        } else {
            return *std::launder(reinterpret_cast<Type<I>*>(place<I>()));
        }
    }

    template <std::size_t I>
    [[nodiscard]] const Type<I>& get() const noexcept {
        return const_cast<SumStorage*>(this)->get<I>();
    }

    void reset() noexcept {
        if_present([&](auto i) { remove<i>(); });
    }

    /// Only data that is not plain is built in place, after the old value has gone. If anything
    /// else throws, the old value stays.
    template <std::size_t I, class... Args>
    Type<I>& emplace(Args&&... args) {
        using T = Bare<I>;
        if constexpr (is_boxed<T>()) {
            Box<T>* const fresh = tenure::make<Box<T>>(std::in_place, std::forward<Args>(args)...);
            reset();
            box() = fresh;
        } else if constexpr (has_slots<T> || (PlainData<T> && !immovable<T>)) {
            // Zeroed, so that its padding brings no stale pointer along.
            alignas(T) std::byte fresh[sizeof(T)]{};
            if constexpr (std::is_class_v<T> && !is_slot<T>) {
                asm("" : "+m"(fresh)); // or GCC drops the zeros, as a constructor follows
            }
            detail::construct<T>(fresh, std::forward<Args>(args)...);
            reset();
            overwrite<T>(place<I>(), fresh);
        } else {
            reset();
            detail::construct<T>(place<I>(), std::forward<Args>(args)...);
        }
        position_ = I + 1;
        return get<I>();
    }

    template <std::size_t I, class Source>
    void assign(Source&& source) {
        if (index() == I) {
            get<I>() = std::forward<Source>(source);
        } else if constexpr (std::is_nothrow_constructible_v<Type<I>, Source> ||
                             !std::is_nothrow_move_constructible_v<Type<I>> || has_slots<Bare<I>> ||
                             is_boxed<Bare<I>>()) {
            emplace<I>(std::forward<Source>(source));
        } else {
            emplace<I>(static_cast<Bare<I>>(std::forward<Source>(source)));
        }
    }

    void swap(SumStorage& other) {
        if (index() == other.index()) {
            if_present([&](auto i) {
                using std::swap;
                swap(get<i>(), other.template get<i>());
            });
        } else {
            SumStorage spare;
            const ResetAtEnd cleanup{spare};
            spare.take(other);
            other.take(*this);
            take(spare);
        }
    }

    /// For Parts: the alternatives, or the Ref to the box of those that are boxed.
    auto find_parts() {
        return [this]<std::size_t... I>(std::index_sequence<I...>) {
            return Places<std::conditional_t<is_boxed<Bare<I>>(), BoxRef, Bare<I>>...>{
                {(is_boxed<Bare<I>>() ? bytes_ : place<I>())...}};
        }
        (std::index_sequence_for<Ts...>{});
    }

private:
    template <std::size_t I>
    using Bare = std::remove_cv_t<Type<I>>;

    template <class T>
    static constexpr bool has_slots = home_of<T>() == Home::ref_word
                                      || home_of<T>() == Home::own_bytes;

    static constexpr auto layout = lay_out_sum<std::remove_cv_t<Ts>...>();

    struct ResetAtEnd {
        SumStorage& storage;
        ~ResetAtEnd() { storage.reset(); }
    };

    template <std::size_t I>
    std::byte* place() noexcept {
        return bytes_ + std::get<I>(layout.offsets);
    }

    Ref<void>& box() noexcept { return *std::launder(reinterpret_cast<Ref<void>*>(bytes_)); }

    template <std::size_t... I>
    void initialise_own_bytes(std::index_sequence<I...>) noexcept {
        const auto initialise = [&](auto i) {
            if constexpr (home_of<Bare<i>>() == Home::own_bytes) {
                initialise_blank<Bare<i>>(place<i>());
            }
        };
        (initialise(std::integral_constant<std::size_t, I>{}), ...);
    }

    /// The storage is itself being constructed, so its slots may be too.
    template <std::size_t I, class... Args>
    void construct_first(Args&&... args) {
        if constexpr (is_boxed<Bare<I>>()) {
            emplace<I>(std::forward<Args>(args)...);
        } else {
            detail::construct<Bare<I>>(place<I>(), std::forward<Args>(args)...);
            position_ = I + 1;
        }
    }

    template <std::size_t I>
    void remove() noexcept {
        using T = Bare<I>;
        position_ = 0;
        if constexpr (has_slots<T>) {
            overwrite_with_blank<T>(place<I>());
        } else if constexpr (is_boxed<T>()) {
            std::destroy_at(std::addressof(get<I>()));
            box() = nullptr;
        } else {
            std::destroy_at(std::addressof(get<I>()));
            // On a stack, what is left of a raw pointer would keep its target alive.
            std::memset(place<I>(), 0, sizeof(T));
        }
    }

    void take(SumStorage& other) {
        if (!other.if_present([&](auto i) { emplace<i>(std::move(other.template get<i>())); })) {
            reset();
        }
    }

    alignas(layout.alignment) std::byte bytes_[layout.bytes];
    /// The index plus one, so that zeroed memory, as in a new array, has no value.
    std::conditional_t<(sizeof...(Ts) < 256), std::uint8_t, std::uint16_t> position_ = 0;
};

/// A class of its own, since Clang 14 cannot choose between a trivial destructor and another.
template <class... Ts>
struct DestroyingSumStorage : SumStorage<Ts...> {
    using SumStorage<Ts...>::SumStorage;
    DestroyingSumStorage() = default;
    DestroyingSumStorage(const DestroyingSumStorage&) = default;
    // NOLINTBEGIN(performance-noexcept-move-constructor): as the alternatives
    DestroyingSumStorage(DestroyingSumStorage&&) = default;
    DestroyingSumStorage& operator=(DestroyingSumStorage&&) = default;
    // NOLINTEND(performance-noexcept-move-constructor)
    DestroyingSumStorage& operator=(const DestroyingSumStorage&) = default;

    ~DestroyingSumStorage() {
        this->if_present([&](auto i) { std::destroy_at(std::addressof(this->template get<i>())); });
    }
};

template <class... Ts>
using SumOf = std::conditional_t<(std::is_trivially_destructible_v<Ts> && ...), SumStorage<Ts...>,
                                 DestroyingSumStorage<Ts...>>;

} // namespace tenure::detail
