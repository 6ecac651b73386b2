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
    : interned{Cell::Kind::interned, text_of_string}, idle{core}, core_{core},
      shared_bytes_{Cell::Kind::plain, text_of_bytes} {}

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
    plan.hold(queues_lock_.plain);
}

void HeapServices::prepare_fork(ForkPlan& plan) {
    plan.renew(external->collecting);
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

Cell* HeapServices::take_from(CellOutbox& outbox) {
    const Uninterrupted scope;
    return outbox.take();
}

void HeapServices::serve() {
    Mutator& self = Attachments::attach(core_.threads);
    for (std::uint32_t seen = core_.outboxes.signal; !ending_; seen = core_.outboxes.signal) {
        deliver_references().unlock();
        deduplicate_strings();
        // Stale words would keep what it has served.
        const Suspension suspension{false};
        os::wait_while_equal(core_.outboxes.signal, seen);
    }
    Attachments::detach(self);
}

} // namespace tenure::detail
