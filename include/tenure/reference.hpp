#pragma once

#include <tenure/detail/cells.hpp>
#include <tenure/detail/type_description.hpp>

#include <chrono>

namespace tenure {
namespace detail {

enum class Strength { soft, weak, phantom };
class ReferenceQueues;

} // namespace detail

class ReferenceQueue;

/// What Soft, Weak and Phantom have in common, as in java.lang.ref. Each is a managed object of its
/// own: make it with make(), and hold it through a Ref. Any number of threads may use one.
///
/// Derive from one of the three, as the first base, to attach data to it. The derived type has no
/// virtual functions.
class TENURE_API Reference : detail::WholeObject {
public:
    Reference(const Reference&) = delete;
    Reference& operator=(const Reference&) = delete;

    /// Lets go of the object. The collector will then not queue this reference.
    void clear() noexcept;

    /// Clears it and adds it to its queue. Returns false if it has none, or was added before.
    bool enqueue() noexcept;

protected:
    /// Throws std::invalid_argument if `object` is neither null nor in the heap, and
    /// std::bad_alloc.
    Reference(detail::Strength strength, const void* object, ReferenceQueue* queue);
    ~Reference() = default;

    [[nodiscard]] void* referent() const noexcept;

private:
    friend class detail::ReferenceQueues;

    detail::Cell* cell_ = nullptr;
    AtomicRef<ReferenceQueue> queue_; ///< null once it has been added
    Ref<Reference> next_;

public:
    using Fields = tenure::Fields<Reference, &Reference::queue_, &Reference::next_>;
};

/// Keeps its object while memory is plentiful and get() is called now and then: see the flag
/// SoftRefLRUPolicyMSPerMB. All soft references are cleared before OutOfMemory is thrown.
///
///     auto* cached = tenure::make<tenure::Soft<Image>>(image);
///     Image* image = cached->get(); // or null
template <class T>
class Soft : public Reference {
public:
    explicit Soft(T* object, ReferenceQueue* queue = nullptr)
        : Reference{detail::Strength::soft, object, queue} {}

    [[nodiscard]] T* get() const noexcept { return static_cast<T*>(referent()); }

    using Fields = Reference::Fields::extend<Soft>;
};

/// Is cleared once its object is neither strongly nor softly reachable, before it is finalized.
template <class T>
class Weak : public Reference {
public:
    explicit Weak(T* object, ReferenceQueue* queue = nullptr)
        : Reference{detail::Strength::weak, object, queue} {}

    [[nodiscard]] T* get() const noexcept { return static_cast<T*>(referent()); }

    using Fields = Reference::Fields::extend<Weak>;
};

/// Is queued once its object has been finalized and can never be reached again.
template <class T>
class Phantom : public Reference {
public:
    Phantom(T* object, ReferenceQueue* queue)
        : Reference{detail::Strength::phantom, object, queue} {}

    /// Always null.
    [[nodiscard]] T* get() const noexcept { return nullptr; }

    using Fields = Reference::Fields::extend<Phantom>;
};

/// Receives the references that a collector has cleared, if they are still reachable themselves.
/// Make it with make(). Any number of threads may use one.
///
///     while (tenure::Reference* dead = queue->poll()) static_cast<Closer*>(dead)->close();
class TENURE_API ReferenceQueue : detail::WholeObject {
public:
    /// Throws std::system_error if the thread that serves queues cannot be started.
    ReferenceQueue();
    ReferenceQueue(const ReferenceQueue&) = delete;
    ReferenceQueue& operator=(const ReferenceQueue&) = delete;

    /// Takes out a reference, or returns null. It sees all that a finished collection has cleared.
    [[nodiscard]] Reference* poll() noexcept;

    /// Waits for one, and holds up no collection meanwhile. Returns null if the time runs out.
    [[nodiscard]] Reference* remove(std::chrono::duration<double> timeout) noexcept;
    [[nodiscard]] Reference* remove() noexcept {
        return remove(std::chrono::duration<double>::max());
    }

private:
    friend class detail::ReferenceQueues;

    Ref<Reference> first_;
    Ref<Reference> last_;
    std::size_t lock_ = 0; ///< which of the heap's locks guards the list

public:
    using Fields = tenure::Fields<ReferenceQueue, &ReferenceQueue::first_, &ReferenceQueue::last_>;
};

} // namespace tenure
