// Two threads send numbers to a third, on a heap that is compacted without ever stopping them all.
// Set TENURE_OPTIONS=-Xlog:gc to see the collections.

#include "lock_free_queue.hpp"

#include <cstdio>
#include <thread>

struct Message {
    long number = 0;
};

int main() {
    constexpr long messages_each = 250'000;
    tenure::Heap heap{"-XX:+UseC4GC -Xmx64m"};
    const tenure::Root queue{tenure::make<LockFreeQueue<Message>>()};

    const auto send = [&heap, queue] {
        const tenure::Attach attach{heap};
        for (long number = 1; number <= messages_each; ++number) {
            queue->push(tenure::make<Message>(number));
        }
    };
    const std::jthread first{send};
    const std::jthread second{send};

    long sum = 0;
    for (long received = 0; received < 2 * messages_each;) {
        if (const Message* const message = queue->pop()) {
            sum += message->number;
            ++received;
        } else {
            std::this_thread::yield();
        }
    }
    std::printf("sum %ld, pauses %lu\n", sum, heap.stats().pause_count);
}
