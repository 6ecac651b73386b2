#include "libgc/profiler.hpp"

#include "libgc/collector.hpp"
#include "observe/log_file.hpp"
#include "os/output.hpp"

namespace tenure::detail::libgc {

namespace {

/// The function that makes objects of this kind.
std::string name_of_kind(unsigned kind) {
    switch (kind) {
    case pointer_free_kind:
        return "GC_malloc_atomic";
    case normal_kind:
        return "GC_malloc";
    case uncollectable_kind:
        return "GC_malloc_uncollectable";
    case pointer_free_uncollectable_kind:
        return "GC_malloc_atomic_uncollectable";
    case typed_kind:
        return "GC_malloc_explicitly_typed";
    case typed_array_kind:
        return "GC_calloc_explicitly_typed";
    case finalized_kind:
        return "GC_finalized_malloc";
    case vtable_kind:
        return "GC_gcj_malloc";
    default:
        return os::text("GC_malloc_kind %u", kind);
    }
}

} // namespace

Profiler::Profiler(HeapParts& heap, Collector& collector)
    : heap_{heap}, collector_{collector}, output_{expand_file_name(heap.config.heap_profile_path)} {
}

void Profiler::record(const Place& object, CallStack& stack, double weight) {
    if (followed_.size() >= forget_at_) {
        forget_the_dead();
    }
    forget(object.start); // an earlier one in this slot
    const AllocationSites::Sample sample =
        sites_.add(stack, name_of_kind(object.format->kind),
                   {weight, weight * static_cast<double>(object.bytes)});
    Followed& followed = followed_[object.start] = {object.start, GC_gc_no, sample};
    heap_.references.long_links.add(address_of(&followed.link), object.start);
    ++sampled_slots->count_for(object.start);
}

Profiler::FollowedObjects::iterator Profiler::erase(FollowedObjects::iterator entry) {
    heap_.references.long_links.remove(address_of(&entry->second.link));
    --sampled_slots->count_for(entry->first);
    return followed_.erase(entry);
}

void Profiler::forget(Address object) {
    if (const auto entry = followed_.find(object); entry != followed_.end()) {
        erase(entry);
    }
}

void Profiler::forget_the_dead() {
    for (auto entry = followed_.begin(); entry != followed_.end();) {
        entry = entry->second.link == 0 ? erase(entry) : std::next(entry);
    }
    forget_at_ = 2 * followed_.size() + 256;
}

AllocationProfile Profiler::snapshot() {
    forget_the_dead();
    AllocationProfile profile{sites_.all(), heap_.config.heap_profile_interval,
                              Clock::now() - start_, Linking::apart};
    for (const auto& [object, followed] : followed_) {
        if (followed.collection != GC_gc_no) {
            profile.sites[followed.sample.site].alive += followed.sample.amount;
        }
    }
    return profile;
}

void Profiler::write_on_out_of_memory(Shortage shortage) {
    output_.write_on_out_of_memory(shortage, [this] { return snapshot(); });
}

void Profiler::write_at_exit() {
    // The program's hooks expect a collection only on a thread that is registered.
    if (own_thread != nullptr) {
        collector_.collect(Cause::explicit_request, never_stop);
    }
    output_.write_at_end([this] { return snapshot(); });
}

} // namespace tenure::detail::libgc
