// What one allocation, load, store or use of a Root or Pin costs on each collector.

#include <tenure/array.hpp>
#include <tenure/attach.hpp>
#include <tenure/fields.hpp>
#include <tenure/heap.hpp>
#include <tenure/make.hpp>
#include <tenure/pin.hpp>
#include <tenure/ref.hpp>
#include <tenure/root.hpp>

#include <benchmark/benchmark.h>

#include <atomic>
#include <cstdio>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

namespace {

using benchmark::DoNotOptimize;
using benchmark::State;
using tenure::Heap;
using tenure::make;
using tenure::Ref;
using tenure::Root;

struct Pair {
    Ref<Pair> first, second;
    using Fields = tenure::Fields<Pair, &Pair::first, &Pair::second>;
};

/// Every plain pointer of the caller is invalid afterwards.
void promote_all(Heap& heap) {
    constexpr int oldest_age = 15;
    for (int age = 0; age <= oldest_age; ++age) {
        heap.collect_young(tenure::Stacks::ignore);
    }
}

void make_object(State& state, Heap& /*heap*/) {
    for ([[maybe_unused]] auto step : state) {
        DoNotOptimize(make<Pair>());
    }
}

void make_small_array(State& state, Heap& /*heap*/) {
    std::size_t length = 8;
    DoNotOptimize(length);
    for ([[maybe_unused]] auto step : state) {
        DoNotOptimize(tenure::make_array<std::uint64_t>(length));
    }
}

/// Each load waits for the one before, as in a walk along a list.
void load(State& state, Heap& /*heap*/) {
    Pair* pair = make<Pair>();
    pair->first = pair;
    for ([[maybe_unused]] auto step : state) {
        pair = pair->first;
    }
    DoNotOptimize(pair);
}

void store_into(Pair* holder, State& state) {
    Pair* const young = make<Pair>();
    for ([[maybe_unused]] auto step : state) {
        holder->first = young;
    }
}

void store_young(State& state, Heap& /*heap*/) { store_into(make<Pair>(), state); }

/// The slot is remembered after the first store.
void store_old_again(State& state, Heap& heap) {
    const Root<Pair> holder = make<Pair>();
    promote_all(heap);
    store_into(holder, state);
}

/// Every store makes an old slot point to a young object, so that it must be remembered.
void store_old_first(State& state, Heap& heap) {
    constexpr benchmark::IterationCount slots = 16'384;
    const Root holder = tenure::make_array<Ref<Pair>>(slots);
    promote_all(heap);
    while (state.KeepRunningBatch(slots)) {
        Pair* const young = make<Pair>();
        for (Ref<Pair>& slot : *holder) {
            slot = young;
        }
        state.PauseTiming();
        std::fill(holder->begin(), holder->end(), nullptr);
        heap.collect_young();
        state.ResumeTiming();
    }
}

void root_make(State& state, Heap& /*heap*/) {
    constexpr benchmark::IterationCount count = 10'000;
    Pair* const pair = make<Pair>();
    std::vector<Root<Pair>> roots;
    while (state.KeepRunningBatch(count)) {
        for (benchmark::IterationCount made = 0; made < count; ++made) {
            roots.emplace_back(pair);
        }
        state.PauseTiming();
        roots.clear();
        state.ResumeTiming();
    }
}

void root_make_destroy(State& state, Heap& /*heap*/) {
    Pair* const pair = make<Pair>();
    for ([[maybe_unused]] auto step : state) {
        Root<Pair> root = pair;
        DoNotOptimize(root);
    }
}

/// The other thread does the same all the while. Each has its own object.
void root_make_destroy_two_threads(State& state, Heap& heap) {
    std::atomic<bool> started = false;
    std::atomic<bool> ending = false;
    std::thread other{[&] {
        const tenure::Attach attach{heap};
        Pair* const pair = make<Pair>();
        started = true;
        while (!ending) {
            Root<Pair> root = pair;
            DoNotOptimize(root);
        }
    }};
    while (!started) {
        std::this_thread::yield();
    }
    root_make_destroy(state, heap);
    ending = true;
    other.join();
}

/// So many at once that most are freed outside the page that the thread is filling.
void root_make_destroy_many(State& state, Heap& /*heap*/) {
    constexpr benchmark::IterationCount count = 100'000;
    Pair* const pair = make<Pair>();
    std::vector<Root<Pair>> roots;
    while (state.KeepRunningBatch(count)) {
        for (benchmark::IterationCount made = 0; made < count; ++made) {
            roots.emplace_back(pair);
        }
        roots.clear();
    }
}

void pin_on_stack(State& state, Heap& /*heap*/) {
    Pair* const pair = make<Pair>();
    for ([[maybe_unused]] auto step : state) {
        const tenure::Pin pin{pair};
    }
}

void pin_off_stack(State& state, Heap& /*heap*/) {
    Pair* const pair = make<Pair>();
    const auto place = std::make_unique<std::optional<tenure::Pin>>();
    for ([[maybe_unused]] auto step : state) {
        place->emplace(pair);
    }
}

void root_copy_destroy(State& state, Heap& /*heap*/) {
    const Root<Pair> root = make<Pair>();
    for ([[maybe_unused]] auto step : state) {
        Root<Pair> copy = root;
        DoNotOptimize(copy);
    }
}

void root_read(State& state, Heap& /*heap*/) {
    const Root<Pair> root = make<Pair>();
    for ([[maybe_unused]] auto step : state) {
        DoNotOptimize(root.get());
    }
}

void add_on_each_collector(const std::string& name, void (*body)(State&, Heap&)) {
    for (const tenure::CollectorHelp& collector : tenure::collector_help()) {
        const auto in_new_heap = [body, flags = collector.flag + " -Xms64m -Xmx64m"](State& state) {
            Heap heap{flags};
            body(state, heap);
        };
        // Real time, because pauses and stalls are part of what allocation costs.
        benchmark::RegisterBenchmark((name + "/" + collector.name).c_str(), in_new_heap)
            ->UseRealTime();
    }
}

} // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
        return 2;
    }
    add_on_each_collector("make_object", make_object);
    add_on_each_collector("make_small_array", make_small_array);
    add_on_each_collector("load", load);
    add_on_each_collector("store_young", store_young);
    add_on_each_collector("store_old_again", store_old_again);
    add_on_each_collector("store_old_first", store_old_first);
    add_on_each_collector("root_make", root_make);
    add_on_each_collector("root_make_destroy", root_make_destroy);
    add_on_each_collector("root_make_destroy_two_threads", root_make_destroy_two_threads);
    add_on_each_collector("root_make_destroy_many", root_make_destroy_many);
    add_on_each_collector("root_copy_destroy", root_copy_destroy);
    add_on_each_collector("root_read", root_read);
    add_on_each_collector("pin_on_stack", pin_on_stack);
    add_on_each_collector("pin_off_stack", pin_off_stack);
    try {
        return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 2;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
