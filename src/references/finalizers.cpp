#include "references/finalizers.hpp"

#include "threads/attachments.hpp"

namespace tenure::detail {

namespace {

unsigned most_workers(const Config& config) {
    return std::max({1U, config.parallel_gc_threads, config.conc_gc_threads});
}

} // namespace

Finalizers::Finalizers(const Config& config, HeapMemory& memory, CellTable& cells, Threads& threads)
    : memory_{memory}, cells_{cells},
      uses_thread_{config.use_finalizer_thread}, search_{memory, most_workers(config)},
      young_search_{memory, most_workers(config)}, runner_{queue_, threads,
                                                           config.finalizer_threads} {}

Finalizers::~Finalizers() {
    shut_down();
    cells_.for_each([](const Cell& cell) {
        if (cell.kind == Cell::Kind::finalizer || cell.kind == Cell::Kind::finalizing) {
            delete FinalizerAction::of(cell);
        }
    });
}

void Finalizers::start() {
    if (!started_) {
        if (uses_thread_) {
            const Suspension suspension;
            runner_.start_thread();
        }
        started_ = true;
    }
}

Duration Finalizers::admit(std::uint32_t count) {
    const std::optional<std::uint64_t> target =
        pressure_.admit(count, queue_.queued(), queue_.done());
    if (target && may_wait()) {
        const Suspension suspension;
        const std::uint64_t done_before = queue_.done();
        if (done_before < *target) {
            const Instant start = Clock::now();
            queue_.wait_for_done(*target, BackPressure::longest_wait);
            const Duration waited = Clock::now() - start;
            pressure_.waited(done_before, queue_.done(), waited);
            return waited;
        }
    }
    return {};
}

void Finalizers::release_young() {
    const std::uint64_t before = queue_.queued();
    young_search_.move_to(queue_);
    if (const std::uint64_t after = queue_.queued(); after != before) {
        last_young_task_ = after;
    }
}

void Finalizers::drain() {
    if (may_wait()) {
        const std::uint64_t queued = queue_.queued();
        while (!queue_.wait_for_finished(queued, std::chrono::hours{1})) {
        }
    } else if (!runner_.is_caller()) {
        runner_.run_here();
    }
}

void Finalizers::catch_up() {
    const std::uint64_t queued = queue_.queued();
    for (std::uint64_t done = queue_.done();
         may_wait() && !queue_.wait_for_finished(queued, std::chrono::seconds{1});) {
        if (std::exchange(done, queue_.done()) == queue_.done()) {
            return;
        }
    }
}

void Finalizers::wait_briefly() {
    if (may_wait()) {
        queue_.wait_for_finished(queue_.queued(), BackPressure::longest_wait);
    }
}

void Finalizers::prepare_fork(ForkPlan& plan) {
    queue_.prepare_fork(plan);
    runner_.prepare_fork(plan);
}

} // namespace tenure::detail
