// The system refuses the library's calls. The linker sends them here.
#include "host/hosts.hpp"
#include "os/reserve.hpp"

#include <sys/mman.h>

namespace tenure::test {
namespace {

/// Fails the `first` call of one kind, or all from that one on.
struct Refusal {
    bool applies() {
        const long call = ++calls;
        return call == first || (lasts && call > first);
    }

    std::atomic<long> calls{0};
    std::atomic<long> first{LONG_MAX};
    std::atomic<bool> lasts{false};
};

Refusal of_mmap;
Refusal of_madvise;
Refusal of_threads;

} // namespace

// NOLINTBEGIN: the linker's names
extern "C" {
decltype(mmap) __real_mmap;
decltype(madvise) __real_madvise;
decltype(pthread_create) __real_pthread_create;

void* __wrap_mmap(void* at, size_t bytes, int access, int how, int file, off_t offset) {
    return of_mmap.applies() ? (errno = ENOMEM, MAP_FAILED)
                             : __real_mmap(at, bytes, access, how, file, offset);
}
int __wrap_madvise(void* at, size_t bytes, int advice) {
    return of_madvise.applies() ? (errno = ENOMEM, -1) : __real_madvise(at, bytes, advice);
}
int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                          void* argument) {
    return of_threads.applies() ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}
}
// NOLINTEND

namespace {

TENURE_SUITE(Refusals);

/// Runs `step`, which may fail only with a message that names the cause.
bool attempt(const std::function<void()>& step) {
    try {
        step();
        return true;
    } catch (const OutOfMemory& error) {
        EXPECT_THAT(error.what(), HasSubstr("the system refused memory for"));
    } catch (const std::system_error& error) {
        EXPECT_THAT(error.what(), testing::ContainsRegex("^tenure: cannot (reserve .* for the .*: "
                                                         "Cannot allocate memory|start the thread "
                                                         "tenure-.*: Resource temporarily)"));
    }
    return false;
}

void live_through(Refusal& refusal, const std::string& flags) {
    std::atomic<int> deaths{0};
    std::optional<Heap> heap;
    if (!attempt([&] { heap.emplace(flags); })) {
        return;
    }
    const Node* const list = make_list(200, 512);
    attempt([&] { use_everything(deaths); });
    make_array<char>(17 * mb);
    heap->collect_young();
    heap->collect();
    EXPECT_TRUE(is_list(list, 200));
    refusal.first = LONG_MAX;
    use_everything(deaths);
    heap->verify();
    // Memory that could not be given back must still read as zeros.
    EXPECT_EQ(make_array<long>(mb / 8)->at(mb / 16), 0);
}

void refuse_each_call(Refusal& refusal, const std::string& collector, long least_calls) {
    const std::string flags =
        collector + " -Xmx64m -XX:-UseTransparentHugePages -XX:ParallelGCThreads=2";
    live_through(refusal, flags);
    const Holdings before;
    for (const bool lasts : {false, true}) {
        long call = 0;
        do {
            refusal.calls = 0;
            refusal.first = ++call;
            refusal.lasts = lasts;
            live_through(refusal, flags);
        } while (refusal.calls >= call);
        EXPECT_GT(call, least_calls);
    }
    refusal.first = LONG_MAX;
    expect_nothing_left_since(before, 20);
}

TEST_P(Refusals, OfEachMmap) {
    CaptureStderr();
    refuse_each_call(of_mmap, flags(""), 20);
    EXPECT_THAT(GetCapturedStderr(), HasSubstr("for a work list (Cannot allocate memory); going "
                                               "on with the collector's reserve"));
}

TEST_P(Refusals, OfEachThread) {
    CaptureStderr();
    refuse_each_call(of_threads, flags("-XX:+UsePerfData -XX:+StartAttachListener"), 4);
    EXPECT_THAT(GetCapturedStderr(), HasSubstr("going on without collections when idle"));
}

// Memory is committed by touching it, so this is all that can fail in committing or giving back.
TEST_P(Refusals, OfEveryMadvise) {
    of_madvise.calls = 0;
    of_madvise.first = 1;
    of_madvise.lasts = true;
    live_through(of_madvise, flags("-Xmx64m"));
    EXPECT_GT(of_madvise.calls, 2);
}

TEST_P(Refusals, OfAThreadInAForkedChild) {
    std::atomic<int> deaths{0};
    Heap heap{flags()};
    use_everything(deaths);
    const Node* const list = make_list(100);
    const Child child{[&] {
        of_threads.first = of_threads.calls + 2;
        of_threads.lasts = false;
        const bool refused = !attempt([] { make<Node>(); });
        churn(heap);
        return refused && is_list(list, 100);
    }};
    EXPECT_EQ(child.status(), 0);
}

TEST(Reserves, OneThatRunsOutEndsWithAMessage) {
    const auto run_out = [] {
        const detail::os::Reserve reserve;
        of_mmap.first = 0;
        of_mmap.lasts = true;
        detail::os::map_or_die(detail::os::Reserve::bytes, "one list");
        detail::os::map_or_die(1, "another list");
    };
    EXPECT_DEATH(run_out(), "refused 1 bytes for another list .Cannot allocate memory.");
}

} // namespace
} // namespace tenure::test
