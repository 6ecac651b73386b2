#pragma once

#include <tenure/detail/pointer_like.hpp>

#include <memory>

namespace tenure {
namespace detail {

class Finalizer {
public:
    virtual void operator()(void* object) = 0;
    virtual ~Finalizer() = default;
};

TENURE_API void add_finalizer(const void* object, std::unique_ptr<Finalizer> finalizer);

} // namespace detail

/// Has `function(object)` called at most once, after `object` has become unreachable and weak
/// references to it have been cleared, and before its destructor.
///
/// It runs on the finalizer thread, or in Heap::run_finalizers() if there is none; never inside an
/// allocation. It may allocate, take locks, or store the object to bring it back to life. If it
/// throws, a warning is printed. It does not run for an object that is alive when the heap ends.
///
/// `function` is kept outside the heap: it may capture Roots, but no plain pointers to managed
/// objects. Throws std::invalid_argument if `object` is null or outside the heap.
///
///     tenure::register_finalizer(socket, [](Socket* dead) { close(dead->descriptor); });
template <detail::PointsTo<const void> Pointer, class Function>
void register_finalizer(const Pointer& object, Function function) {
    struct Call final : detail::Finalizer {
        explicit Call(Function&& given) : callee{std::move(given)} {}
        void operator()(void* dead) override {
            callee(static_cast<detail::PointerOf<Pointer>>(dead));
        }
        Function callee;
    };
    detail::add_finalizer(detail::as_pointer(object), std::make_unique<Call>(std::move(function)));
}

} // namespace tenure
