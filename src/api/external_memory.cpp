#include "runtime/heap_services.hpp"
#include "threads/attachments.hpp"

#include <tenure/external_memory.hpp>

namespace tenure {

using namespace detail;

namespace {

// The allowance grows with both kinds of live memory, so the collections cost linear time.
void collect_for_external(HeapCore& core, ExternalAccount& account) {
    const Suspension suspension;
    const std::lock_guard turn{account.collecting};
    if (account.bytes > account.limit) {
        core.collect(Scope::whole, Cause::external_memory);
        core.finalizers.catch_up();
        const std::size_t live = account.bytes;
        account.limit = live + std::max({ExternalAccount::least_growth, live,
                                         core.memory.regions.usage().old / 2});
    }
}

} // namespace

ExternalMemory::~ExternalMemory() {
    if (account_ != nullptr) {
        account_->bytes -= bytes_;
    }
}

void ExternalMemory::resize(std::size_t bytes) {
    if (bytes <= bytes_) {
        if (bytes != bytes_) {
            account_->bytes -= std::exchange(bytes_, bytes) - bytes;
        }
        return;
    }
    HeapThread& thread = running_thread("made or grew an ExternalMemory");
    HeapCore& core = thread.core;
    if (account_ != HeapServices::of(thread).external) {
        resize(0);
        account_ = HeapServices::of(thread).external;
    }
    const std::size_t total = account_->bytes += bytes - std::exchange(bytes_, bytes);
    // A finalizer must not wait for a thread that is waiting for it.
    if (total > account_->limit && !core.finalizers.is_runner()) {
        collect_for_external(core, *account_);
    }
}

} // namespace tenure
