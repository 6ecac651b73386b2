// Uses one heap after another in the threads of oneTBB and of OpenMP, which outlive them all.
#include <tenure/tenure.hpp>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <cstdio>
#include <thread>

namespace {

constexpr int thread_count = 4;
constexpr int list_length = 20'000;

std::atomic<int> destroyed{0};

struct Link {
    int number;
    tenure::Ref<Link> next;
};

struct Result {
    ~Result() { ++destroyed; }
    tenure::Ref<Link> list;
    using Fields = tenure::Fields<Result, &Result::list>;
};

using Task = std::function<void(int)>;

void run_in_tbb(const Task& task) {
    static const tbb::global_control even_on_few_cores{tbb::global_control::max_allowed_parallelism,
                                                       thread_count};
    static tbb::task_arena arena{thread_count};
    arena.execute([&] { tbb::parallel_for(0, thread_count, task, tbb::simple_partitioner{}); });
}

void run_in_openmp(const Task& task) {
#pragma omp parallel for num_threads(thread_count) schedule(static, 1)
    for (int index = 0; index < thread_count; ++index) {
        task(index);
    }
}

bool is_whole(const Link* list) {
    int expected = list_length;
    while (list != nullptr && list->number == --expected) {
        list = list->next;
    }
    return list == nullptr && expected == 0;
}

bool works(const std::string& flag, void (*run_in_pool)(const Task&)) {
    destroyed = 0;
    std::atomic<int> whole{0};
    {
        tenure::Heap heap{flag + " -Xmx64m"};
        std::array<tenure::Root<Result>, thread_count> results;
        std::atomic<int> begun{0};
        run_in_pool([&](int index) {
            heap.attach_this_thread();
            // So that each task has a thread of its own.
            for (++begun; begun < thread_count;) {
                std::this_thread::yield();
            }
            Link* list = nullptr;
            for (int number = 0; number < list_length; ++number) {
                list = tenure::make<Link>(number, list);
                if (number == list_length / 2) {
                    tenure::Heap::current()->collect_young();
                }
            }
            results.at(index) = tenure::make<Result>(list);
        });
        heap.collect();
        const tenure::Blocking blocking; // which the first task on this thread ends
        run_in_pool([&](int index) {
            heap.attach_this_thread();
            whole += is_whole(results.at(index)->list) ? 1 : 0;
        });
    }
    return whole == thread_count && destroyed == thread_count;
}

} // namespace

int main() {
    for (const tenure::CollectorHelp& collector : tenure::collector_help()) {
        for (const auto pool : {run_in_tbb, run_in_openmp}) {
            if (!works(collector.flag, pool)) {
                std::printf("%s failed in %s\n", collector.flag.c_str(),
                            pool == run_in_tbb ? "oneTBB" : "OpenMP");
                return 1;
            }
        }
    }
}
