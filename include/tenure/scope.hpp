#pragma once

#include <tenure/detail/thread_block.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>

namespace tenure {

/// What a scope does about an object that is still reachable from outside it.
enum class Escapes {
    allow,  ///< the object lives on as an ordinary one
    refuse, ///< the program ends, with a message that names the object's type and the route
};

namespace detail {

struct ScopeCall {
    void (*body)(const ScopeCall&);
    const void* function;
    void* result = nullptr;
    std::size_t result_bytes = 0;
    bool result_is_data = false;
};

/// Whether a `T` is known to hold no pointer to a managed object. The unused bytes of an empty
/// optional, or of a short string, may look like one.
template <class T>
inline constexpr bool is_only_data = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class... Parts>
inline constexpr bool is_only_data<std::basic_string<Parts...>> = true;
template <class T>
inline constexpr bool is_only_data<std::optional<T>> = is_only_data<T>;
template <class A, class B>
inline constexpr bool is_only_data<std::pair<A, B>> = is_only_data<A>&& is_only_data<B>;
template <class... Parts>
inline constexpr bool is_only_data<std::tuple<Parts...>> = (is_only_data<Parts> && ...);
template <class... Parts>
inline constexpr bool is_only_data<std::variant<Parts...>> = (is_only_data<Parts> && ...);

/// Calls `call.body` in a scope. Every frame above this call is then searched for escapes, so the
/// body must stay out of line: no register survives its return.
TENURE_API void run_scope(Escapes escapes, const ScopeCall& call);

template <class F>
decltype(auto) call_scoped(const ScopeCall& call) {
    using Plain = std::remove_reference_t<F>;
    return std::invoke(static_cast<F&&>(*static_cast<Plain*>(const_cast<void*>(call.function))));
}

template <class F, class Result>
Result scoped_value(Escapes escapes, const void* function) {
    // Zeroed, since a stale word in the result's padding would pass for an escape.
    alignas(Result) alignas(Word) std::byte storage[sizeof(Result)]{};
    const auto body = [](const ScopeCall& call) {
        ::new (call.result) Result(call_scoped<F>(call));
    };
    run_scope(escapes, {body, function, storage, sizeof storage, is_only_data<Result>});
    const auto destroy = [](Result* made) { std::destroy_at(made); };
    const std::unique_ptr<Result, decltype(destroy)> result{
        std::launder(reinterpret_cast<Result*>(storage)), destroy};
    return std::move(*result);
}

} // namespace detail

/// Calls `function`, and returns its result. What this thread makes meanwhile is freed when the
/// call ends, with no collection: destructors run, and weak references are cleared. An object that
/// is still reachable then has escaped. The memory of one that is large or pinned, or that a
/// collection has met, waits for the next collection. Scopes nest.
///
///     Reply* reply = tenure::scoped([&] { return handle(request); });
template <class F, class Result = std::invoke_result_t<F>>
Result scoped(Escapes escapes, F&& function) {
    if constexpr (std::is_function_v<std::remove_reference_t<F>>) {
        return tenure::scoped(escapes, &function);
    } else if constexpr (std::is_void_v<Result>) {
        detail::run_scope(escapes, {detail::call_scoped<F>, std::addressof(function)});
    } else if constexpr (std::is_reference_v<Result>) {
        return static_cast<Result>(*tenure::scoped(escapes, [&] {
            Result result = std::invoke(std::forward<F>(function));
            return std::addressof(result);
        }));
    } else {
        static_assert(std::is_move_constructible_v<Result>,
                      "tenure: the result of scoped() must be movable");
        return detail::scoped_value<F, std::remove_cv_t<Result>>(escapes, std::addressof(function));
    }
}

/// The same with Escapes::allow, except that the scopes of a RealTime thread always refuse them.
template <class F>
std::invoke_result_t<F> scoped(F&& function) {
    return tenure::scoped(Escapes::allow, std::forward<F>(function));
}

} // namespace tenure
