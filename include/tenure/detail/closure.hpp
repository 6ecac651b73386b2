#pragma once

#include <tenure/detail/stack_pin.hpp>
#include <tenure/make.hpp>

#include <functional>

// The managed object behind a Function.
//
// Nothing can list a lambda's captures, so they are read as a stack is: any word that looks like a
// pointer counts as one, and is never rewritten. Each object that such a word leads to is flagged
// as captured, so that it never moves again, and is listed in an array of ordinary Refs that the
// closure holds. src/roots/captures.hpp has the collectors' side.

namespace tenure::detail {

/// While it is on a stack, a scan of that stack reads the words of one closure too. It spans the
/// times when those may change: the callable's constructor, and a call that may modify it.
class Exposure {
public:
    /// The first word, XORed with its own address so that no copy of it counts.
    static constexpr std::uintptr_t sign = 0xE7B0'53D1'9C4A'F626;

    Exposure() = default;
    TENURE_INLINE ~Exposure() { set_sign(0); }
    Exposure(const Exposure&) = delete;
    Exposure& operator=(const Exposure&) = delete;

    TENURE_INLINE void cover(const void* closure, std::size_t bytes) noexcept {
        closure_ = closure;
        bytes_ = bytes;
        set_sign(sign ^ reinterpret_cast<std::uintptr_t>(this));
    }

private:
    // A signal may read all three words at any instruction.
    TENURE_INLINE void set_sign(std::uintptr_t value) noexcept {
        asm volatile("" : "+m"(*this) : : "memory");
        sign_ = value;
        asm volatile("" : "+m"(*this) : : "memory");
    }

    std::uintptr_t sign_ = 0;
    const void* closure_ = nullptr;
    std::size_t bytes_ = 0;
};

/// What hold_captures() does if the heap is full.
enum class WhenFull {
    fail,          ///< throws OutOfMemory
    keep,          ///< keeps the objects for good
    keep_and_fail, ///< both, for a callable whose destructor will run all the same
};

/// Makes `held` lead to all that the `bytes` at `callable` point to, which are exposed.
TENURE_API void hold_captures(Ref<void>& held, const void* callable, std::size_t bytes,
                              WhenFull when_full);

/// Tells the barriers that any Ref in those bytes is no slot. Their closure never moves.
TENURE_API void declare_raw_words(const void* callable, std::size_t bytes) noexcept;

[[noreturn]] TENURE_SLOW void throw_empty_function();

template <class R, class... Args>
class Closure : public HasRawWords {
public:
    virtual R call(Args&&... args) = 0;

    /// A closure that behaves as a copy: this one, if no call could tell.
    virtual Closure* copy() = 0;

protected:
    Closure(Exposure& exposure, std::size_t bytes, void* held) noexcept : held_{held} {
        exposure.cover(this, bytes);
    }
    Closure(const Closure&) = default;
    ~Closure() = default;

    Ref<void> held_;

public:
    using Fields = tenure::Fields<Closure, &Closure::held_>;
};

template <class F>
inline constexpr bool may_contain_ref = alignof(F) >= alignof(RefWord) &&
                                        !std::is_trivially_copy_constructible_v<F>;

/// A coroutine's frame points to its lambda.
template <class R>
concept CoroutineResult = requires {
    typename R::promise_type;
};

template <class F, class R, class... Args>
class ClosureOf final : public Closure<R, Args...> {
    static constexpr bool may_point =
        !std::is_empty_v<F> && !std::is_scalar_v<F> && alignof(F) >= alignof(RefWord);

    /// True of a lambda that is not `mutable`. Other classes can be assigned, and may have mutable
    /// members.
    static constexpr bool is_constant =
        std::is_empty_v<F> || std::is_scalar_v<F> ||
        (std::is_invocable_v<const F&, Args...> && !std::is_copy_assignable_v<F>);

public:
    using Fields = typename Closure<R, Args...>::Fields::template extend<ClosureOf>;

    /// `held` may be that of a closure with the same captures.
    template <class Source>
    static ClosureOf* from(Source&& source, void* held = nullptr) {
        Exposure exposure;
        auto* const closure = tenure::make<ClosureOf>(exposure, held, std::forward<Source>(source));
        if constexpr (may_point) {
            hold_captures(closure->held_, std::addressof(closure->callable_), sizeof(F),
                          std::is_trivially_destructible_v<F> ? WhenFull::fail
                                                              : WhenFull::keep_and_fail);
        }
        return closure;
    }

    template <class Source>
    ClosureOf(Exposure& exposure, void* held, Source&& source)
        : Closure<R, Args...>{exposure, sizeof(ClosureOf), held},
          callable_((declare_words(), std::forward<Source>(source))) {}

    R call(Args&&... args) override {
        if constexpr (may_point && !is_constant) {
            const Change change{*this};
            return invoke(std::forward<Args>(args)...);
        } else if constexpr (!std::is_trivially_destructible_v<F>) {
            // The call may drop the last Function, and go on using memory that a capture owns.
            const StackPin pin{this};
            return invoke(std::forward<Args>(args)...);
        } else {
            return invoke(std::forward<Args>(args)...);
        }
    }

    ClosureOf* copy() override {
        if constexpr (is_constant && std::is_trivially_copy_constructible_v<F> &&
                      std::is_trivially_destructible_v<F>) {
            return this;
        } else {
            const StackPin pin{this};
            return from(std::as_const(callable_), this->held_);
        }
    }

private:
    /// Spans a call that may change what the captures point to.
    class Change {
    public:
        explicit Change(ClosureOf& closure) noexcept : closure_{closure} {
            exposure_.cover(&closure, sizeof closure);
        }
        ~Change() {
            hold_captures(closure_.held_, std::addressof(closure_.callable_), sizeof(F),
                          WhenFull::keep);
        }
        Change(const Change&) = delete;
        Change& operator=(const Change&) = delete;

    private:
        ClosureOf& closure_;
        Exposure exposure_;
    };

    void declare_words() noexcept {
        if constexpr (may_contain_ref<F>) {
            declare_raw_words(std::addressof(callable_), sizeof(F));
        }
    }

    TENURE_INLINE R invoke(Args&&... args) {
        if constexpr (std::is_void_v<R>) {
            std::invoke(callable_, std::forward<Args>(args)...);
        } else {
            return std::invoke(callable_, std::forward<Args>(args)...);
        }
    }

    alignas(F) alignas(Word) F callable_;
};

} // namespace tenure::detail

template <class F, class R, class... Args>
inline constexpr bool tenure::immovable<tenure::detail::ClosureOf<F, R, Args...>> =
    tenure::immovable<F> || tenure::detail::may_contain_ref<F> ||
    tenure::detail::CoroutineResult<R>;
