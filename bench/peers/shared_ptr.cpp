#include "peer.hpp"

#include "workloads/run.hpp"

#include <mimalloc.h>

#include <memory>

namespace peers {
namespace {

/// Reference counting as a memory model: see workloads/memory_model.hpp. Each object shares one
/// allocation with its counts.
class Counted {
public:
    template <class T>
    using Local = std::shared_ptr<T>;
    template <class T>
    using Field = std::shared_ptr<T>;
    template <class T, auto...>
    using Fields = void;
    template <class T>
    using Array = T[];

    struct Thread {
        explicit Thread(Counted& /*memory*/) {}
    };

    template <class T, class... Args>
    static Local<T> make(Args&&... args) {
        return std::allocate_shared<T>(mi_stl_allocator<T>{}, std::forward<Args>(args)...);
    }

    template <class T>
    static Local<T[]> make_array(std::size_t length) {
        return std::allocate_shared_for_overwrite<T[]>(mi_stl_allocator<T>{}, length);
    }

    template <class T>
    static T* elements(const Local<T[]>& array) {
        return array.get();
    }

    /// What is dropped is already free.
    static void collect() {}
    static void collect_and_release() { mi_collect(true); }
};

struct NothingToCount : workloads::Observer {
    void on_start() override {}
    void on_stop() override {}
};

} // namespace

Result run(const workloads::Settings& settings, std::uint64_t /*heap_mb*/) {
    Counted memory;
    NothingToCount observer;
    return {workloads::run(memory, settings, observer), 0,
            "mimalloc " + std::to_string(mi_version())};
}

} // namespace peers
