#pragma once

#include <tenure/tenure.hpp>

/// Michael and Scott's queue, of pointers to managed objects. Make it with tenure::make.
///
/// It needs no hazard pointers and no version counters, because a node is not reused while a thread
/// can see it. The queue, its nodes and its items may all move while threads use them.
template <class T>
class LockFreeQueue {
public:
    /// `item` is not null.
    void push(T* item) {
        Node* const node = tenure::make<Node>(item);
        for (;;) {
            Node* last = tail_.load();
            Node* next = nullptr;
            if (last->next.compare_exchange_strong(next, node)) {
                tail_.compare_exchange_strong(last, node);
                return;
            }
            // The tail lags, or has left the queue. Move it on, rather than wait for another
            // thread.
            tail_.compare_exchange_strong(last, next == last ? head_.load() : next);
        }
    }

    /// The oldest item, or null if there is none.
    T* pop() {
        Node* first = head_.load();
        while (Node* const next = first->next.load()) {
            if (head_.compare_exchange_strong(first, next)) {
                // A node that has left links to itself. Otherwise a dead one in the old generation
                // would keep all later ones alive through every young collection.
                first->next.store(first);
                T* const item = next->item;
                next->item = nullptr; // or the queue would keep it alive
                return item;
            }
        }
        return nullptr;
    }

private:
    struct Node {
        tenure::Ref<T> item{};
        tenure::AtomicRef<Node> next{};
        using Fields = tenure::Fields<Node, &Node::item, &Node::next>;
    };

    tenure::AtomicRef<Node> head_{tenure::make<Node>()}; ///< the node before the oldest item's
    tenure::AtomicRef<Node> tail_{head_.load()};

public:
    using Fields = tenure::Fields<LockFreeQueue, &LockFreeQueue::head_, &LockFreeQueue::tail_>;
};
