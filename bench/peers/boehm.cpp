#include "peer.hpp"

#include "workloads/run.hpp"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>

#include <new>
#include <stdexcept>

namespace peers {
namespace {

/// The Boehm collector as a memory model: see workloads/memory_model.hpp.
class Boehm {
public:
    template <class T>
    using Local = T*;
    template <class T>
    using Field = T*;
    template <class T, auto...>
    using Fields = void;
    template <class T>
    using Array = T;

    class Thread {
    public:
        explicit Thread(Boehm& /*memory*/) {
            GC_stack_base stack{};
            GC_get_stack_base(&stack);
            registered_ = GC_register_my_thread(&stack) == GC_SUCCESS;
        }
        Thread(const Thread&) = delete;
        Thread& operator=(const Thread&) = delete;

        ~Thread() {
            if (registered_) {
                GC_unregister_my_thread();
            }
        }

    private:
        bool registered_ = false; ///< false on the main thread, which already was
    };

    template <class T, class... Args>
    static T* make(Args&&... args) {
        return ::new (checked(GC_malloc(sizeof(T)))) T(std::forward<Args>(args)...);
    }

    /// Atomic memory is neither cleared nor scanned.
    template <class T>
    static T* make_array(std::size_t length) {
        const std::size_t bytes = length * sizeof(T[1]);
        return static_cast<T*>(
            checked(std::is_arithmetic_v<T> ? GC_malloc_atomic(bytes) : GC_malloc(bytes)));
    }

    template <class T>
    static T* elements(T* array) {
        return array;
    }

    static void collect() { GC_gcollect(); }
    static void collect_and_release() { GC_gcollect_and_unmap(); }

private:
    static void* checked(void* memory) {
        if (memory == nullptr) {
            throw std::bad_alloc{};
        }
        return memory;
    }
};

struct CollectionCounter : workloads::Observer {
    void on_start() override { count = GC_get_gc_no(); }
    void on_stop() override { count = GC_get_gc_no() - count; }

    std::uint64_t count = 0;
};

void start_collector(std::uint64_t heap_bytes) {
    // As in Tenure, only stacks point into the middle of an object. Allowing that everywhere pads
    // each object by a byte, which doubles the size of a binary-trees node.
    GC_set_all_interior_pointers(0);
    GC_INIT();
    GC_allow_register_threads();
    // Otherwise a program with one thread marks on one thread.
    GC_start_mark_threads();
    if (heap_bytes > 0) {
        if (GC_expand_hp(heap_bytes - GC_get_heap_size()) == 0) {
            throw std::runtime_error{"the system refused memory for the initial heap"};
        }
        GC_set_max_heap_size(GC_get_heap_size());
        // Otherwise it may give up at the limit without collecting first.
        GC_set_max_retries(2);
    }
}

} // namespace

Result run(const workloads::Settings& settings, std::uint64_t heap_mb) {
    start_collector(heap_mb * workloads::megabyte);
    Boehm memory;
    CollectionCounter counter;
    const workloads::Outcome outcome = workloads::run(memory, settings, counter);
    return {outcome, counter.count,
            "libgc " + std::to_string(GC_VERSION_MAJOR) + "." + std::to_string(GC_VERSION_MINOR) +
                ", marking threads: " + std::to_string(GC_get_parallel() + 1)};
}

} // namespace peers
