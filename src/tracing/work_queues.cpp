#include "tracing/work_queues.hpp"

namespace tenure::detail {

void WorkQueues::share(Queue& own) {
    if (own.boxed != 0) {
        return;
    }
    // In a depth-first search the oldest entries lead to the most work. Giving away every second
    // one of those splits the work about evenly.
    Stack& stack = own.stack;
    const std::size_t count = std::min<std::size_t>(stack.size() / 2, box_capacity);
    for (std::size_t i = 0; i < count; ++i) {
        own.box[i] = stack[2 * i];
        stack[i] = stack[2 * i + 1];
    }
    const std::size_t moved = std::min(count, stack.size() - 2 * count);
    std::copy(stack.end() - moved, stack.end(), stack.begin() + count);
    stack.truncate(stack.size() - count);
    ++active_;
    own.boxed = static_cast<std::uint32_t>(count);
}

// A full box counts once in `active_`. The thief takes that count over, so it does not add its own.
bool WorkQueues::try_steal(unsigned worker) {
    for (std::size_t step = 0; step < queues_.size(); ++step) {
        Queue& victim = queues_[(worker + step) % queues_.size()];
        std::uint32_t count = victim.boxed;
        if (count != 0 && count != being_emptied &&
            victim.boxed.compare_exchange_strong(count, being_emptied)) {
            queues_[worker].stack.append({victim.box.data(), count});
            victim.boxed = 0;
            return true;
        }
    }
    return false;
}

bool WorkQueues::steal(unsigned worker, const Interrupt& interrupt) {
    probe<&WorkProbe::end_piece>();
    const ProbedWaiting waiting;
    __atomic_fetch_add(&idle_, 1, __ATOMIC_SEQ_CST);
    --active_;
    bool stolen = try_steal(worker);
    for (os::Backoff backoff; !stolen && active_ != 0 && !interrupt(); backoff.wait()) {
        stolen = try_steal(worker);
    }
    __atomic_fetch_sub(&idle_, 1, __ATOMIC_SEQ_CST);
    return stolen;
}

void WorkQueues::regroup() {
    while (try_steal(0)) {
    }
    for (Queue& queue : std::span{queues_}.subspan(1)) {
        queues_[0].stack.append(queue.stack);
        queue.stack.reset();
    }
    if (queues_[0].stack.empty()) {
        queues_[0].stack.reset();
    }
    active_ = 0;
}

} // namespace tenure::detail
