#include "libgc/grey_pool.hpp"

namespace tenure::detail::libgc {

namespace {

constexpr std::size_t batch_entries = 256;

} // namespace

void GreyPool::count() {
    has_entries_ = !entries_.empty();
    outstanding_ = entries_.size() + holders_;
}

void GreyPool::put(GreyStack& stack) {
    if (stack.empty()) {
        return;
    }
    const std::lock_guard lock{lock_};
    entries_.append(stack);
    stack.clear();
    count();
}

bool GreyPool::take(GreyStack& stack) {
    if (!has_entries_) {
        store_relaxed(is_wanted_, true);
        return false;
    }
    const std::lock_guard lock{lock_};
    const std::size_t taken = std::min((entries_.size() + 1) / 2, batch_entries);
    stack.append({entries_.end() - taken, taken});
    entries_.truncate(entries_.size() - taken);
    holders_ += taken == 0 ? 0 : 1;
    count();
    return taken != 0;
}

void GreyPool::finish(GreyStack& left_over) {
    const std::lock_guard lock{lock_};
    entries_.append(left_over);
    left_over.clear();
    --holders_;
    count();
}

// In a depth-first search the oldest entries lead to the most work.
void GreyPool::share(GreyStack& stack) {
    store_relaxed(is_wanted_, false);
    const std::size_t given = std::min(stack.size() / 2, batch_entries);
    const std::lock_guard lock{lock_};
    entries_.append({stack.begin(), given});
    std::copy(stack.end() - given, stack.end(), stack.begin());
    stack.truncate(stack.size() - given);
    count();
}

void GreyPool::clear() {
    const std::lock_guard lock{lock_};
    entries_.reset();
    count();
}

} // namespace tenure::detail::libgc
