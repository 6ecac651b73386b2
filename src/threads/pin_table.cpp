#include "threads/pin_table.hpp"

#include "threads/threads.hpp"

namespace tenure::detail {
namespace {

/// Never destroyed, since the program's globals may end their Pins after the library's have gone.
union LastingPinTable {
    constexpr LastingPinTable() : table{} {}
    ~LastingPinTable() {} // NOLINT(modernize-use-equals-default): that would be deleted
    PinTable table;
};

constinit LastingPinTable lasting_pins;

/// Counted from 1, in the order in which threads first made a Pin off their stacks.
constinit thread_local unsigned pinning_thread_number __attribute__((tls_model("initial-exec"))) =
    0;

/// Whether `place` is in a frame of the calling thread. If so, later Pins between here and the base
/// of the stack need not ask.
TENURE_INLINE bool is_in_scanned_frame(const Mutator& thread, Address place) {
    const Span stack = thread.stack();
    const Span frames{address_of(__builtin_frame_address(0)),
                      own_frames_end == 0 || thread.is_on_fiber() ? stack.end : own_frames_end};
    if (!stack.contains(frames.start)) {
        return false;
    }
    thread_block.scanned_start = frames.start;
    thread_block.scanned_bytes = frames.size();
    return is_local(frames, place);
}

/// A Pin can hand a thread a pointer that is not in the snapshot that it dozed with.
void end_any_doze() { const BetweenPauses scope; }

} // namespace

PinTable& PinTable::of_process() { return lasting_pins.table; }

PinTicket PinTable::add(Address address) {
    if (pinning_thread_number == 0) {
        pinning_thread_number = ++threads_seen_;
    }
    const std::size_t number = pinning_thread_number % shard_count;
    Shard& shard = shards_[number];
    const Uninterrupted scope;
    const std::lock_guard lock{shard.lock};
    if (shard.first_free == 0) {
        shard.is_used = true;
        shard.words.push_back(0);
        shard.first_free = shard.words.size();
    }
    const std::size_t index = shard.first_free - 1;
    shard.first_free = std::exchange(shard.words[index], address);
    return PinTicket{1 + number + index * shard_count};
}

void PinTable::remove(PinTicket ticket) {
    const std::size_t position = static_cast<std::size_t>(ticket) - 1;
    Shard& shard = shards_[position % shard_count];
    const Uninterrupted scope;
    const std::lock_guard lock{shard.lock};
    if (gatherings_ != 0) {
        shard.removed_while_gathering.push_back(position / shard_count);
    } else {
        shard.free(position / shard_count);
    }
}

void PinTable::Shard::free(std::size_t index) {
    words[index] = std::exchange(first_free, index + 1);
}

void PinTable::end_gathering() {
    if (--gatherings_ != 0) {
        return;
    }
    for (Shard& shard : shards_) {
        if (shard.is_used) {
            const std::lock_guard lock{shard.lock};
            // Another heap may have begun a gathering meanwhile, whose end then frees these
            // entries.
            while (gatherings_ == 0 && !shard.removed_while_gathering.empty()) {
                shard.free(shard.removed_while_gathering.pop_back());
            }
        }
    }
}

void PinTable::prepare_fork(ForkPlan& plan) {
    for (Shard& shard : shards_) {
        shard.lock.lock();
    }
    plan.in_both([this] {
        for (Shard& shard : shards_) {
            shard.lock.unlock();
        }
    });
}

PinTicket add_pin(Address place, const void* pointer) noexcept {
    if (own_real_time_memory != nullptr) {
        return PinTicket::none; // none of its objects ever moves
    }
    end_any_doze();
    Mutator* const thread = Mutator::current();
    const bool runs = thread != nullptr && !thread->is_suspended();
    if ((runs && is_in_scanned_frame(*thread, place)) || pointer == nullptr) {
        return PinTicket::none;
    }
    const PinTicket ticket = PinTable::of_process().add(address_of(pointer));
    Mutator::bypass_scopes();
    if (runs) {
        thread->note_pin(address_of(pointer));
        // Another thread may now get the plain pointer, with no barrier to make it check in. If the
        // object is newer than a flip of the colours, that thread must not store references with
        // the previous colour in it.
        thread->threads().wait_until_all_tripped();
    }
    return ticket;
}

void remove_pin(PinTicket ticket) noexcept {
    end_any_doze();
    PinTable::of_process().remove(ticket);
}

} // namespace tenure::detail
