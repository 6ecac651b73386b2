#pragma once

#include "collectors/concurrent/healer.hpp"
#include "threads/threads.hpp"

namespace tenure::detail {

/// Gathers the words of every stack. Resolving them is left until the threads have gone on.
class ReportStack : public Checkpoint {
public:
    explicit ReportStack(StackWords& stacks) : stacks_{stacks} { stacks_.clear(); }

    [[nodiscard]] bool needs_stacks() const final { return true; }

    void run(Mutator& mutator) noexcept override {
        const std::lock_guard lock{lock_};
        stacks_.add(mutator.snapshot.words());
    }

private:
    StackWords& stacks_;
    std::mutex lock_;
};

/// Also ends the thread's use of the regions that are about to be marked.
class StartMarking final : public ReportStack {
public:
    using ReportStack::ReportStack;

    void run(Mutator& mutator) noexcept override {
        HeapThread::of(mutator).retire_buffers();
        ReportStack::run(mutator);
    }
};

class FlushShaded final : public Checkpoint {
public:
    explicit FlushShaded(const Healer& healer) : healer_{healer} {}

    void run(Mutator& mutator) noexcept override { healer_.flush(HeapThread::of(mutator).barrier); }

private:
    const Healer& healer_;
};

} // namespace tenure::detail
