#include "api/heap_services.hpp"

#include "os/thread.hpp"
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

HeapServices::HeapServices(GarbageCollector& collector)
    : interned{Cell::Kind::interned, text_of_string}, collector_{collector}, shared_bytes_{
                                                                                 Cell::Kind::plain,
                                                                                 text_of_bytes} {
    collector.services = this;
}

HeapServices::~HeapServices() { stop_thread(); }

void HeapServices::start_thread() {
    if (!started_) {
        // Starting a thread takes locks while the stop signal is blocked.
        const Suspension suspension;
        std::call_once(start_, [this] {
            thread_ = os::start_thread("tenure-refs", [this] { serve(); });
            started_ = true;
        });
    }
}

void HeapServices::stop_thread() {
    ending_ = true;
    wake_waiters();
    thread_ = {};
}

void HeapServices::wake_waiters() {
    ++collector_.outboxes.signal;
    os::wake_all(collector_.outboxes.signal);
}

Cell* HeapServices::take_from(CellOutbox& outbox) {
    const Uninterrupted scope;
    return outbox.take();
}

void HeapServices::serve() {
    Mutator& self = Attachments::attach(collector_.threads);
    for (std::uint32_t seen = collector_.outboxes.signal; !ending_;
         seen = collector_.outboxes.signal) {
        deliver_references().unlock();
        deduplicate_strings();
        // Stale words would keep what it has served.
        const Suspension suspension{false};
        os::wait_while_equal(collector_.outboxes.signal, seen);
    }
    Attachments::detach(self);
}

} // namespace tenure::detail
