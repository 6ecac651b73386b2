#include "runtime/heap_services.hpp"

#include <tenure/external_memory.hpp>

namespace tenure {

using namespace detail;

namespace {

void notice_growth(NativeMemory* native) { native->notice_declared_growth(); }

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
    NativeMemory& native = HeapServices::current("made or grew an ExternalMemory").native_memory;
    if (account_ != native.account) {
        resize(0);
        account_ = native.account;
    }
    const std::size_t growth = bytes - std::exchange(bytes_, bytes);
    account_->added += growth;
    if ((account_->bytes += growth) > account_->limit) {
        os::call_on_clean_stack<notice_growth>(&native);
    }
}

} // namespace tenure
