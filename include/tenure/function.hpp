#pragma once

#include <tenure/detail/closure.hpp>

namespace tenure {

template <class Signature>
class Function;

namespace detail {

/// A pointer or a wrapper that may hold no function.
template <class F>
inline constexpr bool may_be_empty = std::is_pointer_v<F> || std::is_member_pointer_v<F>;
template <class Signature>
inline constexpr bool may_be_empty<std::function<Signature>> = true;
template <class Signature>
inline constexpr bool may_be_empty<Function<Signature>> = true;

template <class Wrapper>
struct SignatureOf;
template <class Signature>
struct SignatureOf<std::function<Signature>> {
    using Type = Signature;
};

} // namespace detail

/// A managed std::function: a member, an element or a local. It has a Ref's rules for threads.
///
/// Its callable may capture `this`, plain pointers, Refs, Tenure's containers, plain data, and
/// owners of memory such as a std::string. It keeps the objects that those point to alive only
/// while it is alive itself, so a cycle through it is collected. They never move again. A pointer
/// inside memory that a capture owns, as in a std::vector<T*>, is not seen.
///
/// Making or copying one may throw OutOfMemory. The callable is destroyed by the finalizer thread.
///
///     button->on_click = [button, model] { model->select(button->name); };
template <class R, class... Args>
class Function<R(Args...)> {
    using Closure = detail::Closure<R, Args...>;

    template <class F>
    static constexpr bool takes = std::conjunction_v<std::negation<std::is_same<F, Function>>,
                                                     std::is_invocable_r<R, F&, Args...>>;

public:
    using result_type = R;

    Function() noexcept = default;
    Function(std::nullptr_t) noexcept {}
    Function(const Function& other) : closure_{other.copy_of_closure()} {}
    Function(Function&& other) noexcept : closure_{std::exchange(other.closure_, nullptr)} {}

    template <class F>
    requires takes<std::decay_t<F>>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): `takes` leaves out Function
    Function(F&& callable) : closure_{closure_of(std::forward<F>(callable))} {}

    Function& operator=(Function other) noexcept {
        closure_ = other.closure_;
        return *this;
    }

    /// Throws std::bad_function_call if it is empty.
    R operator()(Args... args) const {
        Closure* const closure = closure_;
        if (closure == nullptr) [[unlikely]] {
            detail::throw_empty_function();
        }
        return closure->call(std::forward<Args>(args)...);
    }

    explicit operator bool() const noexcept { return closure_ != nullptr; }
    bool operator==(std::nullptr_t) const noexcept { return !*this; }

    void swap(Function& other) noexcept { std::swap(closure_, other.closure_); }
    friend void swap(Function& a, Function& b) noexcept { a.swap(b); }

private:
    [[nodiscard]] Closure* copy_of_closure() const {
        Closure* const closure = closure_;
        return closure == nullptr ? nullptr : closure->copy();
    }

    template <class Source>
    static Closure* closure_of(Source&& callable) {
        using F = std::decay_t<Source>;
        static_assert(
            std::is_copy_constructible_v<F>,
            "tenure: a Function can be copied, so its callable must be. Keep what can only "
            "be moved in a managed object, and capture a pointer to that");
        if constexpr (detail::may_be_empty<std::remove_cvref_t<Source>>) {
            if (callable == nullptr) {
                return nullptr;
            }
        }
        return detail::ClosureOf<F, R, Args...>::from(std::forward<Source>(callable));
    }

    Ref<Closure> closure_;

public:
    using Fields = tenure::Fields<Function, &Function::closure_>;
};

template <class F>
Function(F callable)
    -> Function<typename detail::SignatureOf<decltype(std::function{callable})>::Type>;

} // namespace tenure
