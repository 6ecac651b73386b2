#include "runtime/heap_profiler.hpp"

#include "barriers/cells.hpp"
#include "native/thread_cache.hpp"
#include "observe/log_file.hpp"
#include "os/fatal.hpp"
#include "os/own_stack.hpp"
#include "profile/sample_distances.hpp"

#include <tenure/detail/stack_pin.hpp>

namespace tenure::detail {
namespace {

#ifdef TENURE_SHARED_LIBRARY
constexpr Linking own_linking = Linking::apart;
#else
constexpr Linking own_linking = Linking::with_program;
#endif

} // namespace

HeapProfiler::HeapProfiler(HeapCore& core)
    : core_{core}, interval_{core.config.heap_profile_interval},
      output_{expand_file_name(core.config.heap_profile_path)} {}

void HeapProfiler::record(void* object, std::size_t bytes) noexcept {
    const StackPin pin{object};
    const int callers_errno = errno;
    Cell* cell = nullptr;
    try {
        cell = make_cell({.key = object});
        CallStack stack{os::own_stack(address_of(&pin))};
        const double weight = SampleDistances::weight(bytes, interval_);
        const Amount amount{weight, weight * static_cast<double>(bytes)};
        const std::string& type = Object{address_of(object)}.layout().info->name;

        const std::lock_guard lock{lock_};
        const UnscannedScope unscanned;
        if (followed_.size() >= forget_at_) {
            forget_the_dead();
        }
        followed_.push_back({cell, sites_.add(stack, type, amount)});
    } catch (const std::bad_alloc&) {
        if (cell != nullptr) {
            CellTable::drop(cell);
        }
        static std::atomic<bool> has_warned{false};
        if (!has_warned.exchange(true)) {
            warn_briefly("no memory for a sample: the heap profile's figures are too low");
        }
    }
    errno = callers_errno;
}

void HeapProfiler::forget_the_dead() {
    std::erase_if(followed_, [](const Followed& followed) {
        const bool is_dead = is_cleared(followed.cell);
        if (is_dead) {
            CellTable::drop(followed.cell);
        }
        return is_dead;
    });
    forget_at_ = 2 * followed_.size() + 256;
}

AllocationProfile HeapProfiler::snapshot() {
    const std::lock_guard lock{lock_};
    forget_the_dead();
    AllocationProfile profile{sites_.all(), interval_, Clock::now() - start_, own_linking};
    for (const Followed& followed : followed_) {
        profile.sites[followed.sample.site].alive += followed.sample.amount;
    }
    return profile;
}

// Also under DisableExplicitGC: without it, all garbage since the last collection would be alive.
AllocationProfile HeapProfiler::snapshot_after_collecting() {
    core_.collect(Scope::whole, Cause::explicit_request);
    return snapshot();
}

void HeapProfiler::write(const std::filesystem::path& path) {
    write_profile_file(path, snapshot_after_collecting());
}

std::string HeapProfiler::write_on_command(std::string_view path) {
    return output_.write_on_command(snapshot_after_collecting(), path);
}

void HeapProfiler::write_on_out_of_memory(Shortage shortage) noexcept {
    output_.write_on_out_of_memory(shortage, [this, shortage] {
        return shortage == Shortage::full_heap ? snapshot() : snapshot_after_collecting();
    });
}

void HeapProfiler::write_at_end() noexcept {
    output_.write_at_end([this] { return snapshot_after_collecting(); });
}

void HeapProfiler::write_at_exit() noexcept {
    output_.write_at_end([this] { return snapshot(); });
}

void HeapProfiler::hold_for_fork(ForkPlan& plan) {
    plan.hold(output_.lock);
    lock_.prepare_fork(plan);
}

} // namespace tenure::detail
