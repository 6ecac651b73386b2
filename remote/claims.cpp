#include "claims.hpp"

namespace tenure::remote::detail {

Claims::Table::iterator Claims::find(const std::string& token, Standing standing) {
    const auto entry = claims_.find(token);
    return entry != claims_.end() && entry->second.standing == standing ? entry : claims_.end();
}

void Claims::change(Table::iterator entry, Standing standing) {
    if (standing == Standing::to_dirty || standing == Standing::to_clean) {
        queue_of(standing).push_back(entry->first);
    }
    --count_of(std::exchange(entry->second.standing, standing));
    ++count_of(standing);
}

void Claims::erase(Table::iterator entry) {
    --count_of(entry->second.standing);
    claims_.erase(entry);
}

Clock::duration Claims::time_in_contact() const {
    return contact_until_then_ + std::min(Clock::now() - last_success_, lease_ / 2);
}

void Claims::add_stub(const std::string& token) {
    const std::lock_guard lock{lock_};
    auto entry = claims_.find(token);
    if (entry == claims_.end()) {
        to_dirty_.push_back(token);
        entry = claims_.try_emplace(token).first;
        ++count_of(Standing::to_dirty);
    } else if (entry->second.standing == Standing::to_clean) {
        change(entry, Standing::to_dirty); // the Clean call may be on its way
    }
    ++entry->second.stubs;
    ++stubs_;
    has_work_.notify_one();
}

void Claims::remove_stub(const std::string& token) {
    const std::lock_guard lock{lock_};
    const auto entry = claims_.find(token);
    --stubs_;
    if (--entry->second.stubs != 0) {
        return;
    }
    if (entry->second.standing == Standing::lost || is_closed_) {
        erase(entry);
    } else {
        entry->second.dropped_at = time_in_contact();
        drops_.push_back({token, entry->second.dropped_at});
    }
}

bool Claims::is_lost(const std::string& token) {
    const std::lock_guard lock{lock_};
    return is_closed_ || claims_.at(token).standing == Standing::lost;
}

bool Claims::wait_for_stubs(const std::stop_token& stop) {
    std::unique_lock lock{lock_};
    answered_.wait(lock, stop, [&] { return stubs_ != 0 && count_of(Standing::held) != 0; });
    return !stop.stop_requested();
}

bool Claims::has(Standing standing) {
    const std::lock_guard lock{lock_};
    return count_of(standing) != 0;
}

bool Claims::has_stubs() {
    const std::lock_guard lock{lock_};
    return stubs_ != 0;
}

grpc::Status Claims::wait_until_answered(Clock::duration timeout) {
    std::unique_lock lock{lock_};
    if (answered_.wait_for(lock, timeout, [&] { return count_of(Standing::to_dirty) == 0; })) {
        return {};
    }
    return failure_.ok() ? grpc::Status{grpc::DEADLINE_EXCEEDED, "the server has not answered yet"}
                         : failure_;
}

void Claims::close() {
    const std::lock_guard lock{lock_};
    is_closed_ = true;
}

bool Claims::wait_for_work(const std::stop_token& stop, Clock::time_point changes_at,
                           Clock::time_point renewal_at) {
    const auto due = [&] {
        const bool has_changes = count_of(Standing::to_dirty) + count_of(Standing::to_clean) != 0;
        if (has_changes) {
            return std::min(changes_at, renewal_at);
        }
        return count_of(Standing::held) != 0 ? renewal_at : Clock::time_point::max();
    };
    std::unique_lock lock{lock_};
    for (Clock::time_point at = due(); Clock::now() < at && !stop.stop_requested(); at = due()) {
        has_work_.wait_until(lock, stop, std::min(at, Clock::now() + longest_lease),
                             [&] { return due() != at; });
    }
    return !stop.stop_requested();
}

Claims::Batch Claims::take(Standing standing, std::size_t most) {
    const std::lock_guard lock{lock_};
    Batch batch;
    for (auto& queue = queue_of(standing); !queue.empty() && batch.size() < most;
         queue.pop_front()) {
        if (find(queue.front(), standing) != claims_.end()) {
            batch.push_back(std::move(queue.front()));
        }
    }
    return batch;
}

void Claims::put_back(Standing standing, Batch batch) {
    const std::lock_guard lock{lock_};
    std::move(batch.rbegin(), batch.rend(), std::front_inserter(queue_of(standing)));
}

void Claims::note_dirtied(const Batch& batch, std::span<const std::uint32_t> unknown_positions) {
    const std::lock_guard lock{lock_};
    const auto settle = [&](const std::string& token, Standing standing) {
        if (const auto entry = find(token, Standing::to_dirty); entry != claims_.end()) {
            standing == Standing::lost && entry->second.stubs == 0 ? erase(entry)
                                                                   : change(entry, standing);
        }
    };
    for (const std::uint32_t position : unknown_positions) {
        if (position < batch.size()) {
            settle(batch[position], Standing::lost);
        }
    }
    for (const std::string& token : batch) {
        settle(token, Standing::held);
    }
    to_dirty_again_ -= std::min(to_dirty_again_, batch.size());
    failure_ = {};
    answered_.notify_all();
}

void Claims::note_cleaned(const Batch& batch) {
    const std::lock_guard lock{lock_};
    for (const std::string& token : batch) {
        if (const auto entry = find(token, Standing::to_clean); entry != claims_.end()) {
            erase(entry);
        }
    }
}

// One that is still to be dirtied is cleaned too: a call that seemed to fail may have added it.
void Claims::note_success(Clock::duration lease) {
    const std::lock_guard lock{lock_};
    contact_until_then_ = time_in_contact();
    last_success_ = Clock::now();
    lease_ = lease;
    for (; !drops_.empty() && drops_.front().at + lease <= contact_until_then_;
         drops_.pop_front()) {
        if (const auto entry = claims_.find(drops_.front().token);
            entry != claims_.end() && entry->second.stubs == 0 &&
            entry->second.dropped_at == drops_.front().at) {
            change(entry, Standing::to_clean);
        }
    }
    answered_.notify_all();
}

void Claims::note_failure(const grpc::Status& status) {
    const std::lock_guard lock{lock_};
    failure_ = status;
}

bool Claims::note_lease_ended() {
    const std::lock_guard lock{lock_};
    bool had_stubs = false;
    for (auto entry = claims_.begin(); entry != claims_.end(); ++entry) {
        if (entry->second.standing == Standing::held) {
            had_stubs = had_stubs || entry->second.stubs != 0;
            change(entry, Standing::to_dirty);
        }
    }
    to_dirty_again_ = to_dirty_.size();
    return had_stubs;
}

bool Claims::has_to_dirty_again() {
    const std::lock_guard lock{lock_};
    return to_dirty_again_ != 0 && count_of(Standing::to_dirty) != 0;
}

void Claims::forget_dropped() {
    const std::lock_guard lock{lock_};
    if (drops_.empty()) {
        return;
    }
    for (const Drop& drop : std::exchange(drops_, {})) {
        if (const auto entry = claims_.find(drop.token);
            entry != claims_.end() && entry->second.stubs == 0) {
            erase(entry);
        }
    }
    std::erase_if(to_dirty_, [&](const std::string& token) { return !claims_.contains(token); });
    answered_.notify_all();
}

} // namespace tenure::remote::detail
