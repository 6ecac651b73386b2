#include "host/hosts.hpp"

#include <csetjmp>
#include <csignal>
#include <latch>
#include <sys/resource.h>

namespace tenure::test {
namespace {

TENURE_SUITE(Signals);

std::atomic<int> hosts_signals{0};
void count_signal(int /*number*/) { ++hosts_signals; }

auto handler_of(int number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    return action.sa_handler;
}

/// Counts one signal for as long as it lives.
struct HostHandler {
    explicit HostHandler(int signal) : number{signal} {
        hosts_signals = 0;
        static_cast<void>(std::signal(number, count_signal));
    }
    ~HostHandler() { static_cast<void>(std::signal(number, SIG_DFL)); }
    HostHandler(const HostHandler&) = delete;
    HostHandler& operator=(const HostHandler&) = delete;

    int number;
};

/// Collects from another thread while this one only waits, and so must be signalled.
void expect_stops_to_work(Heap& heap) {
    const Node* const list = make_list(100, kb);
    attached_thread(heap, [&] { churn(heap); }).join();
    EXPECT_TRUE(is_list(list, 100));
}

TEST_P(Signals, CollectorThreadsTakeNoneOfTheHosts) {
    std::atomic<int> deaths{0};
    const HostHandler handler{SIGUSR2};
    Heap heap{flags("-Xmx64m -XX:ParallelGCThreads=3 -XX:+UsePerfData -XX:+StartAttachListener")};
    use_everything(deaths);
    make_array<char>(20 * mb);
    heap.collect();

    sigset_t only_it;
    sigemptyset(&only_it);
    sigaddset(&only_it, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &only_it, nullptr);
    kill(getpid(), SIGUSR2);
    let_other_threads_fall_asleep();
    EXPECT_EQ(hosts_signals, 0);
    pthread_sigmask(SIG_UNBLOCK, &only_it, nullptr);
    EXPECT_EQ(hosts_signals, 1);
}

TEST_P(Signals, AnotherCanBeChosen) {
    const HostHandler handler{SIGURG};
    for (const int number : {SIGUSR1, SIGRTMIN + 3}) {
        CaptureStderr();
        {
            Heap heap{flags("-Xmx16m -XX:StopSignal=" + std::to_string(number))};
            EXPECT_EQ(handler_of(SIGURG), count_signal);
            expect_stops_to_work(heap);
        }
        EXPECT_EQ(GetCapturedStderr(), "");
        EXPECT_EQ(handler_of(number), SIG_DFL);
    }
    EXPECT_EQ(hosts_signals, 0);
}

TEST_P(Signals, AnEarlierHandlerIsReportedServedAndPutBack) {
    const HostHandler handler{SIGURG};
    {
        CaptureStderr();
        Heap heap{flags()};
        EXPECT_THAT(GetCapturedStderr(), HasSubstr("has its own handler for signal 23"));
        expect_stops_to_work(heap);
        EXPECT_EQ(std::raise(SIGURG), 0);
        EXPECT_EQ(hosts_signals, 1);
    }
    EXPECT_EQ(handler_of(SIGURG), count_signal);
}

TEST_P(Signals, ALaterHandlerIsReportedServedAndPutBack) {
    std::optional<HostHandler> handler;
    {
        Heap heap{flags()};
        handler.emplace(SIGURG);
        CaptureStderr();
        expect_stops_to_work(heap);
        EXPECT_THAT(GetCapturedStderr(), HasSubstr("has replaced the handler for signal 23"));
        hosts_signals = 0;
        EXPECT_EQ(std::raise(SIGURG), 0);
        EXPECT_EQ(hosts_signals, 1);
    }
    EXPECT_EQ(handler_of(SIGURG), count_signal);
}

TEST_P(Signals, AChainOfHandlersThroughTenuresStaysWhole) {
    static struct sigaction replaced;
    const HostHandler first{SIGURG};
    const auto expect_each_once = [] {
        hosts_signals = 0;
        EXPECT_EQ(std::raise(SIGURG), 0);
        EXPECT_EQ(hosts_signals, 101);
    };
    CaptureStderr();
    {
        const Heap heap{flags()};
        struct sigaction second {};
        second.sa_flags = SA_SIGINFO;
        second.sa_sigaction = [](int number, siginfo_t* details, void* context) {
            hosts_signals += 100;
            replaced.sa_sigaction(number, details, context);
        };
        sigaction(SIGURG, &second, &replaced);
        const Heap installs_again{flags()};
        expect_each_once();
    }
    expect_each_once();
    GetCapturedStderr();
}

TEST_P(Signals, AHandlerThatNeverReturnsGetsThemAll) {
    static sigjmp_buf back;
    const HostHandler restorer{SIGURG};
    static_cast<void>(std::signal(SIGURG, [](int /*number*/) { siglongjmp(back, 1); }));
    CaptureStderr();
    const Heap heap{flags()};
    GetCapturedStderr();
    const auto is_dropped = []() __attribute__((noinline)) {
        if (sigsetjmp(back, 1) != 0) {
            return false;
        }
        return std::raise(SIGURG) == 0;
    };
    for (int round = 0; round < 4; ++round) {
        EXPECT_FALSE(is_dropped()) << round;
    }
}

TEST_P(Signals, ThreadsStopWhenTheKernelsQueueIsFull) {
    const Child child{[] {
        const rlimit none{};
        Heap heap{flags()};
        EXPECT_EQ(setrlimit(RLIMIT_SIGPENDING, &none), 0);
        expect_stops_to_work(heap);
        return true;
    }};
    EXPECT_EQ(child.status(), 0);
}

TEST_P(Signals, AThreadThatNeverAnswersIsNamed) {
    for (const bool uses_signal : {true, false}) {
        Heap heap{flags(std::string{"-Xmx16m -XX:SafepointTimeoutDelay=20 "} +
                        (uses_signal ? "" : "-XX:-UseStopSignal"))};
        std::latch deaf{1};
        std::latch named{1};
        CaptureStderr();
        const Blocking blocking;
        std::jthread thread = attached_thread(heap, [&] {
            pthread_setname_np(pthread_self(), "deaf\none");
            sigset_t all;
            sigfillset(&all);
            pthread_sigmask(SIG_BLOCK, &all, nullptr);
            deaf.count_down();
            named.wait();
        });
        deaf.wait();
        std::jthread collector{[&] { heap.collect(); }};
        EXPECT_TRUE(eventually([] { return lseek(STDERR_FILENO, 0, SEEK_CUR) > 0; }));
        named.count_down();
        collector.join();
        EXPECT_THAT(GetCapturedStderr(),
                    AllOf(HasSubstr("\"deaf?one\" to reach a safepoint"),
                          HasSubstr(uses_signal ? "blocked the stop signal" : "safepoint()")));
    }
}

TEST_P(Signals, NoneStopsAThreadOfAHeapThatPolls) {
    const Heap installs_the_handler{flags()};
    Heap heap{flags("-Xmx16m -XX:-UseStopSignal")};
    make<Node>(); // disarms the masks
    std::jthread collector{[&] { heap.collect_young(); }};
    while (detail::read_field(detail::thread_block.load_bad) != detail::tripped_mask) {
        std::this_thread::yield();
    }
    EXPECT_EQ(std::raise(SIGURG), 0);
    const bool still_asked = [] {
        const detail::Uninterrupted scope;
        return detail::Mutator::current()->poll();
    }();
    EXPECT_TRUE(still_asked);
    const Blocking blocking;
    collector.join();
}

TEST_P(Signals, PollingAloneSendsNoneAndInstallsNoHandler) {
    std::atomic<int> deaths{0};
    const HostHandler handler{SIGURG};
    Heap heap{flags("-Xmx16m -XX:-UseStopSignal -XX:+UseStringDeduplication")};
    std::atomic<bool> done{false};
    std::array threads{attached_thread(heap,
                                       [&] {
                                           const Node* const list = make_list(100, kb);
                                           while (!done) {
                                               safepoint();
                                           }
                                           EXPECT_TRUE(is_list(list, 100));
                                       }),
                       attached_thread(heap, [&] {
                           // It meets the other thread at the library's own locks.
                           while (!done) {
                               use_everything(deaths);
                               static_cast<void>(heap.histogram());
                           }
                       })};
    for (std::size_t round = 0; round < scaled(10); ++round) {
        use_everything(deaths);
        const Root<Node> root;
        const RootName name{root, "waits for the histogram"};
        heap.collect_young();
    }
    EXPECT_EQ(Child{[&] { return is_list(make_list(2000, 10 * kb), 2000); }}.status(), 0);
    done = true;
    const Blocking blocking;
    threads = {};
    safepoint();
    EXPECT_EQ(handler_of(SIGURG), count_signal);
    EXPECT_EQ(hosts_signals, 0);
}

} // namespace
} // namespace tenure::test
