#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace tenure::detail {

template <class Signature>
class Callback;

/// A std::function that never calls malloc, so that a pause may make one. It holds a copy of a
/// small lambda; one that captures too much, or owns something, does not compile.
template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
public:
    Callback() = default;

    template <class Function>
    requires(!std::is_same_v<Function, Callback> &&
             std::is_invocable_r_v<Result, const Function&, Arguments...>)
        Callback(Function function)
        : call_{&call<Function>} {
        static_assert(sizeof(Function) <= sizeof(storage_) && alignof(Function) <= alignof(void*),
                      "capture less, or by reference");
        static_assert(std::is_trivially_copyable_v<Function>, "capture by reference");
        new (storage_.data()) Function{function};
    }

    explicit operator bool() const { return call_ != nullptr; }

    Result operator()(Arguments... arguments) const {
        return call_(storage_.data(), std::forward<Arguments>(arguments)...);
    }

private:
    template <class Function>
    static Result call(const void* function, Arguments... arguments) {
        return static_cast<Result>((*std::launder(static_cast<const Function*>(function)))(
            std::forward<Arguments>(arguments)...));
    }

    alignas(void*) std::array<std::byte, 6 * sizeof(void*)> storage_{};
    Result (*call_)(const void*, Arguments...) = nullptr;
};

} // namespace tenure::detail
