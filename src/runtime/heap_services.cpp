#include "runtime/heap_services.hpp"

#include "threads/attachments.hpp"

#include <tenure/string.hpp>

namespace tenure::detail {
namespace {

std::string_view text_of_string(const void* string) {
    return static_cast<const String*>(string)->view();
}

std::string_view text_of_bytes(const void* bytes) {
    const auto* const array = static_cast<const Array<char>*>(bytes);
    return {array->data(), array->size() - 1};
}

} // namespace

HeapServices::HeapServices(HeapCore& core)
    : interned{Cell::Kind::interned, text_of_string}, idle{core},
      native_memory{core}, queues{core.outboxes.references},
      inner_roots{core}, profiler{core.config.heap_profile_path.empty()
                                      ? nullptr
                                      : std::make_unique<HeapProfiler>(core)},
      core_{core}, shared_bytes_{Cell::Kind::plain, text_of_bytes} {}

HeapServices::~HeapServices() { stop_thread(); }

void HeapServices::start_thread() {
    if (!thread_.is_running()) {
        const Suspension suspension;
        thread_.start();
    }
}

void HeapServices::hold_tables(ForkPlan& plan) {
    interned.prepare_fork(plan);
    shared_bytes_.prepare_fork(plan);
    queues.prepare_fork(plan);
    if (profiler) {
        profiler->hold_for_fork(plan);
    }
}

void HeapServices::prepare_fork(ForkPlan& plan) {
    native_memory.prepare_fork(plan);
    plan.restart(thread_);
    idle.prepare_fork(plan);
}

void HeapServices::stop_thread() {
    ending_ = true;
    wake_waiters();
    thread_.join();
}

void HeapServices::wake_waiters() {
    ++core_.outboxes.signal;
    os::wake_all(core_.outboxes.signal);
}

void HeapServices::serve() {
    Mutator& self = Attachments::attach(core_.threads);
    for (std::uint32_t seen = core_.outboxes.signal; !ending_; seen = core_.outboxes.signal) {
        queues.deliver();
        deduplicate_strings();
        // The stack is hidden, since stale words on it would keep those objects alive.
        const Suspension suspension{false};
        os::wait_while_equal(core_.outboxes.signal, seen);
    }
    Attachments::detach(self);
}

} // namespace tenure::detail
