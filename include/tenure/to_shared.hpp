#pragma once

#include <tenure/detail/stack_pin.hpp>
#include <tenure/pin.hpp>

#include <memory>

namespace tenure {

/// A std::shared_ptr that keeps a managed object alive and in place, for code that knows nothing of
/// Tenure. `source` is a plain pointer, a Ref, an InteriorRef or a Root, to any part of the object.
///
/// Any thread may copy or drop the result, also after the heap. Until the heap ends, any thread may
/// use the object's plain data through it; its Refs still need an attached thread. Each call makes
/// a Pin with a count of its own, which every collection reads. Throws std::bad_alloc.
///
///     legacy_queue.push(tenure::to_shared(message));
template <class Source, class T = std::remove_pointer_t<detail::PointerOf<Source>>>
[[nodiscard]] std::shared_ptr<T> to_shared(const Source& source) {
    T* const pointer = detail::as_pointer(source);
    if (pointer == nullptr) {
        return nullptr;
    }
    const detail::StackPin until_pinned{pointer};
    return {std::make_shared<const Pin>(pointer), pointer};
}

} // namespace tenure
