#pragma once

#include <tenure/errors.hpp>
#include <tenure/leaks.hpp>
#include <tenure/options.hpp>
#include <tenure/stats.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tenure {
namespace detail {
class HeapState;
} // namespace detail

/// Whether a collection treats the caller's stack as roots.
enum class Stacks {
    scan,
    /// For tests that must see an object die. Afterwards every plain pointer and Pin of the calling
    /// thread is invalid: read what you need from a Root again.
    ignore,
};

/// A heap and its collector. Making one attaches the calling thread until the heap is destroyed.
///
/// Flags come from the argument and then from the environment variable TENURE_OPTIONS, which wins.
/// The constructors throw OptionError, or std::system_error if the system refuses memory or a
/// thread. Any thread may call the member functions, attached or not.
///
///     tenure::Heap heap{"-XX:+UseParallelGC -Xmx1g"};
class TENURE_API Heap {
public:
    [[nodiscard]] Heap();
    [[nodiscard]] explicit Heap(std::string_view flags);
    [[nodiscard]] explicit Heap(const Options& options);

    /// Runs the destructors that are still owed. This thread's Attach scopes must have ended. If
    /// other threads are inside one, it warns, and leaves the rest to the last of them to detach.
    /// It does not wait for those of attach_this_thread(), which must have finished with the heap.
    ~Heap();

    Heap(const Heap&) = delete;
    Heap& operator=(const Heap&) = delete;

    /// The heap that this thread is attached to, also inside Blocking. Null if there is none, or
    /// once its destructor has begun.
    [[nodiscard]] static Heap* current() noexcept;

    /// Attaches the calling thread until it ends, or the heap does: for the threads of a pool that
    /// is not yours. Repeating it takes a few instructions, so call it at the start of every task.
    ///
    /// It switches from any other heap, and ends a Blocking early. At the end of an enclosing
    /// Attach or Blocking, the thread returns to the heap that it used before that scope, if any.
    /// Throws std::system_error, or std::logic_error under -XX:-UseStopSignal.
    ///
    ///     tbb::parallel_for(0, count, [&](int index) {
    ///         heap.attach_this_thread();
    ///         (*results)[index] = tenure::make<Result>(index);
    ///     });
    void attach_this_thread();

    /// Collects the whole heap, gives free memory back to the system, and returns when done.
    /// Under Epsilon this and collect_young() do nothing.
    void collect(Stacks stacks = Stacks::scan);

    /// Collects the young generation, and returns when done.
    void collect_young(Stacks stacks = Stacks::scan);

    [[nodiscard]] Stats stats() const;
    [[nodiscard]] Collector collector() const noexcept;

    /// The heap's counters and a histogram of its pauses, in Prometheus's text format.
    [[nodiscard]] std::string metrics() const;

    /// Stops all threads, and checks each object's header and references, and that the collector
    /// knows of those that lead from old objects to young ones. Throws HeapCorrupt.
    void verify();

    /// Writes the reachable objects to a new file in the HPROF format, which only its owner can
    /// read. Other threads run on while it is written. Throws std::system_error, also if `path`
    /// exists, and then leaves no file of its own.
    void dump(const std::filesystem::path& path);

    /// Collects, and writes the allocations that have been sampled so far in pprof's format. It
    /// replaces an earlier profile at `path`. Throws std::logic_error without -XX:HeapProfilePath,
    /// and std::system_error, also if `path` is some other file.
    void write_profile(const std::filesystem::path& path);

    // These three stop all threads while they trace.

    /// The reachable objects by type, largest first.
    [[nodiscard]] std::vector<TypeUse> histogram();

    /// `object` points into an object of this heap, or these throw std::invalid_argument.
    [[nodiscard]] ObjectSize size_of(const void* object);
    [[nodiscard]] RootPath why_alive(const void* object);

    /// Returns once the finalizer or destructor of every object found dead so far has run. With
    /// -XX:-UseFinalizerThread they run here.
    void run_finalizers();

    /// Calls `listener` for each event from now on, in place of the previous listener. Calls come
    /// one at a time, from any thread, outside pauses. It must not throw, fork or use this heap.
    void set_listener(std::function<void(const Event&)> listener);

private:
    friend class detail::HeapState;
    detail::HeapState* state_ = nullptr;
};

} // namespace tenure
