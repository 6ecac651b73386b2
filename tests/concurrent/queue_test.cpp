#include "lock_free_queue.hpp"
#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

namespace tenure::test {
namespace {

TENURE_SUITE(QueueExample);

struct Message {
    std::size_t sender = 0;
    std::size_t number = 0;
};

TEST_P(QueueExample, KeepsItsOrderWhileItMoves) {
    Heap heap{flags()};
    const Root queue{make<LockFreeQueue<Node>>()};
    EXPECT_EQ(queue->pop(), nullptr);
    for (long value = 0; value < 100; ++value) {
        queue->push(make<Node>(value));
    }
    const Address before = address_of(queue.get());
    heap.collect_young(Stacks::ignore);
    EXPECT_NE(address_of(queue.get()), before);
    for (long value = 0; value < 100; ++value) {
        EXPECT_EQ(queue->pop()->value, value);
    }
    EXPECT_EQ(queue->pop(), nullptr);
}

TEST_P(QueueExample, NodesThatHaveLeftDieYoung) {
    Heap heap{flags("-Xms64m -Xmx64m")};
    const Root queue{make<LockFreeQueue<Node>>()};
    heap.collect(Stacks::ignore);
    for (int count = 0; count < 2000; ++count) {
        queue->push(make<Node>());
        queue->pop();
    }
    heap.collect_young(Stacks::ignore);
    EXPECT_LT(heap.stats().used_bytes, 2000 * node_bytes / 2);
}

TEST_P(QueueExample, DeliversEachMessageOnceAndInItsSendersOrder) {
    constexpr std::size_t thread_count = 4;
    constexpr std::uint64_t rounds = 12;
    const std::size_t batch = scaled(2000);
    Heap heap{flags("-Xmx32m")};
    const Root queue{make<LockFreeQueue<Message>>()};
    std::array<std::size_t, thread_count> sent{};
    std::array<std::vector<Message>, thread_count> received;
    std::atomic<std::size_t> running{thread_count};

    // Each thread takes as many as it has sent, so the queue is never empty when it looks.
    const auto send_and_receive = [&](std::size_t self) {
        for (std::uint64_t round = 0; round < rounds; ++round) {
            // Spreads the work over the collections, however the threads are scheduled.
            while (heap.stats().young_collections + heap.stats().old_collections < round) {
                std::this_thread::yield();
            }
            for (std::size_t count = 0; count < batch; ++count) {
                queue->push(make<Message>(self, sent[self]++));
            }
            for (std::size_t count = 0; count < batch; ++count) {
                const Message* const message = queue->pop();
                ASSERT_NE(message, nullptr);
                received[self].push_back(*message);
            }
        }
    };
    {
        std::array<std::jthread, thread_count> threads;
        for (std::size_t self = 0; self < thread_count; ++self) {
            threads[self] = attached_thread(heap, [&, self] {
                send_and_receive(self);
                --running;
            });
        }
        while (running != 0) {
            heap.collect_young();
            heap.collect();
        }
    }
    EXPECT_EQ(queue->pop(), nullptr);
    heap.verify();

    for (std::size_t sender = 0; sender < thread_count; ++sender) {
        std::vector<int> deliveries(sent[sender]);
        for (const std::vector<Message>& messages : received) {
            std::size_t least = 0;
            for (const Message& message : messages) {
                if (message.sender == sender) {
                    ASSERT_GE(message.number, least);
                    least = message.number + 1;
                    ++deliveries.at(message.number);
                }
            }
        }
        EXPECT_EQ(static_cast<std::size_t>(std::ranges::count(deliveries, 1)), sent[sender]);
    }
}

} // namespace
} // namespace tenure::test
