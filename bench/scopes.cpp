// Scopes, beside the same work without them and in a std::pmr::monotonic_buffer_resource.
// TENURE_OPTIONS chooses the collector and the heap. An argument picks one part: fixed, trees,
// monotonic or cache.

#include "paired_rounds.hpp"
#include "workloads/binary_trees.hpp"
#include "workloads/cache.hpp"
#include "workloads/gcbench.hpp"
#include "workloads/managed.hpp"

#include <memory_resource>

namespace {

/// Local to this file, as the other two are, so that all are optimised alike.
struct Unscoped : workloads::Managed {
    using Managed::Managed;
};

struct Scoped : workloads::Managed {
    using Managed::Managed;

    template <class Work>
    static std::uint64_t scoped(const Work& work) {
        return tenure::scoped(work);
    }
};

/// At its best: each scope's resource starts in one buffer that is large enough, and was used just
/// before. Nothing checks for escapes.
class Monotonic {
public:
    template <class T>
    using Local = T*;
    template <class T>
    using Field = T*;
    template <class T, auto... Members>
    using Fields = void;
    template <class T>
    using Array = T;

    struct Thread {
        explicit Thread(Monotonic& /*memory*/) {}
    };

    explicit Monotonic(tenure::Heap& /*heap*/) { current = &lasting_; }

    template <class T, class... Args>
    [[gnu::always_inline]] static T* make(Args&&... args) {
        return new (current->allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
    }

    template <class T>
    static T* make_array(std::size_t length) {
        return static_cast<T*>(current->allocate(length * sizeof(T), alignof(T)));
    }

    template <class T>
    static T* elements(T* array) {
        return array;
    }

    template <class Work>
    static std::uint64_t scoped(const Work& work) {
        Resource resource{buffer.data(), buffer.size()};
        Resource* const outer = std::exchange(current, &resource);
        const std::uint64_t result = work();
        current = outer;
        return result;
    }

private:
    /// Final, so that its calls are inlined.
    struct Resource final : std::pmr::monotonic_buffer_resource {
        using monotonic_buffer_resource::monotonic_buffer_resource;
    };

    static inline std::array<std::byte, 80 * workloads::megabyte> buffer;
    static inline Resource* current = nullptr;
    Resource lasting_;
};

struct Unobserved : workloads::Observer {
    void on_start() override {}
    void on_stop() override {}
};

template <template <class> class Workload, class M>
void run_trees() {
    tenure::Heap heap;
    M memory{heap};
    Unobserved observer;
    workloads::Crew crew{1, observer};
    const workloads::Settings settings;
    bench::use(
        crew.run(memory, [&](unsigned member) { return Workload<M>::work(crew, member, settings); })
            .tally.checksum);
}

template <template <class> class Workload, class Peer>
[[gnu::noinline]] void compare_trees(std::string_view name) {
    constexpr std::size_t nanoseconds_in_millisecond = 1'000'000;
    bench::compare(name, nanoseconds_in_millisecond, run_trees<Workload, Scoped>,
                   run_trees<Workload, Peer>, 7);
}

struct Small {
    long value = 0;
};

/// Calls `work` under `depth` frames of 80 bytes or more.
template <class Work>
[[gnu::noinline]] void at_depth(int depth, const Work& work) {
    std::array<long, 8> locals{};
    bench::use(locals.data());
    depth == 0 ? work() : at_depth(depth - 1, work);
    bench::use(locals.data());
}

template <class Ours, class Theirs>
[[gnu::noinline]] void compare_fixed_cost(std::string_view name, const Ours& ours,
                                          const Theirs& theirs) {
    static constexpr std::size_t scopes = 2'000'000;
    const auto repeated = [](const auto& work) {
        return [&work] {
            at_depth(10, [&] {
                for (std::size_t count = 0; count < scopes; ++count) {
                    work();
                }
            });
        };
    };
    bench::compare(name, scopes, repeated(ours), repeated(theirs));
}

[[gnu::noinline]] void compare_fixed_costs() {
    using tenure::scoped;
    tenure::Heap heap;
    const auto nothing = [] { return bench::use(0), 0; };
    const auto one_object = [] { return bench::use(tenure::make<Small>()), 0; };
    const auto their_one = [] {
        Monotonic::scoped([] { return bench::use(Monotonic::make<Small>()), 0U; });
    };
    const tenure::Root holder = tenure::make<tenure::Ref<Small>>();
    bench::print_heading("monotonic_buffer_resource");
    compare_fixed_cost(
        "An empty scope", [&] { scoped(nothing); },
        [] { Monotonic::scoped([] { return bench::use(0), 0U; }); });
    compare_fixed_cost(
        "One object", [&] { scoped(one_object); }, their_one);
    compare_fixed_cost(
        "One object, refusing escapes", [&] { scoped(tenure::Escapes::refuse, one_object); },
        their_one);
    compare_fixed_cost(
        "One object, which escapes", [&] { scoped([&] { *holder = tenure::make<Small>(); }); },
        their_one);
    const tenure::RealTime real_time{heap, workloads::megabyte};
    compare_fixed_cost(
        "One object, on a real-time thread", [&] { scoped(one_object); }, their_one);
}

template <class M>
[[gnu::noinline]] void count_cache(std::string_view name) {
    struct Counting : Unobserved {
        void on_start() override { before = heap.stats(); }
        void on_stop() override { after = heap.stats(); }
        tenure::Heap heap;
        tenure::Stats before, after;
    } counting;
    M memory{counting.heap};
    workloads::Cache<M>::run(memory, {.cache_seconds = 5}, counting);
    const auto rise = [&](auto tenure::Stats::*count) {
        return counting.after.*count - counting.before.*count;
    };
    fmt::print("| {} | {} | {} | {} | {} |\n", name, rise(&tenure::Stats::young_collections),
               rise(&tenure::Stats::allocated_bytes) / workloads::megabyte,
               rise(&tenure::Stats::scope_freed_bytes) / workloads::megabyte,
               counting.after.committed_bytes / workloads::megabyte);
}

} // namespace

int main(int count, char** arguments) {
    const auto wants = [&](std::string_view part) { return count < 2 || arguments[1] == part; };
    if (wants("fixed")) {
        compare_fixed_costs();
    }
    if (wants("trees")) {
        fmt::print("\n");
        bench::print_heading("the other", "ms");
        compare_trees<workloads::BinaryTrees, Unscoped>("binary-trees, against no scopes");
        compare_trees<workloads::GcBench, Unscoped>("gcbench, against no scopes");
    }
    if (wants("monotonic")) {
        fmt::print("\n");
        bench::print_heading("monotonic_buffer_resource", "ms");
        compare_trees<workloads::BinaryTrees, Monotonic>("binary-trees");
        compare_trees<workloads::GcBench, Monotonic>("gcbench");
    }
    if (wants("cache")) {
        fmt::print("\n| cache | Young collections | Allocated, MB | Freed by scopes, MB | "
                   "Committed, MB |\n| --- | --- | --- | --- | --- |\n");
        count_cache<Unscoped>("No scopes");
        count_cache<Scoped>("A scope for each request");
    }
}
