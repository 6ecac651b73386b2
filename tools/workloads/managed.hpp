#pragma once

#include <tenure/tenure.hpp>

namespace workloads {

/// Tenure as a memory model: see memory_model.hpp.
class Managed {
public:
    template <class T>
    using Local = T*;
    template <class T>
    using Field = tenure::Ref<T>;
    template <class T, auto... Members>
    using Fields = tenure::Fields<T, Members...>;
    template <class T>
    using Array = tenure::Array<T>;

    class Thread {
    public:
        explicit Thread(Managed& memory) : attach_{memory.heap_} {}

    private:
        tenure::Attach attach_;
    };

    explicit Managed(tenure::Heap& heap) : heap_{heap} {}

    template <class T, class... Args>
    [[gnu::always_inline]] static T* make(Args&&... args) {
        return tenure::make<T>(std::forward<Args>(args)...);
    }

    template <class T>
    [[gnu::always_inline]] static Array<T>* make_array(std::size_t length) {
        return tenure::make_array<T>(length);
    }

    template <class Handle>
    [[gnu::always_inline]] static auto* elements(const Handle& array) {
        return array->data();
    }

    void collect() { heap_.collect(); }
    void collect_and_release() { heap_.collect(); }

private:
    tenure::Heap& heap_;
};

} // namespace workloads
