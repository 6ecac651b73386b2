#include "barriers/slow_path.hpp"
#include "os/clean_stack.hpp"
#include "os/work_probe.hpp"
#include "runtime/heap_services.hpp"
#include "runtime/refusal.hpp"
#include "scopes/open_scopes.hpp"
#include "scopes/real_time_memory.hpp"
#include "threads/attachments.hpp"

#include <tenure/array.hpp>
#include <tenure/detail/stack_pin.hpp>

namespace tenure::detail {
namespace {

constexpr const char* allocating = "allocated";

/// One allocation that the inline path could not make.
class Allocation {
public:
    Allocation(TypeHandle& type, std::size_t length, Placement placement)
        : thread_{running_thread(allocating)}, core_{thread_.core},
          header_{registered_header(type)}, layout_{layouts[header_.type()]}, length_{length},
          is_lasting_{placement == Placement::lasting} {
        if (__builtin_mul_overflow(length, layout_.element_bytes, &bytes_) ||
            bytes_ > core_.config.max_heap_bytes) {
            bytes_ = bytes_ / std::max(1U, layout_.element_bytes) == length ? bytes_ : SIZE_MAX;
            fail("the object is larger than the heap");
        }
        bytes_ = align_up(bytes_ + layout_.bytes, word_bytes);
        const Regions& regions = core_.memory.regions;
        if (bytes_ >= regions.humongous_bytes()) {
            kind_ = RegionKind::humongous;
            if (regions.run_bytes(bytes_) > regions.max_bytes()) {
                fail("the object is larger than the heap");
            }
        } else if (placement != Placement::may_move) {
            kind_ = placement == Placement::nursery ? RegionKind::nursery : RegionKind::fixed;
        }
    }

    /// Waits for collections as long as it must. `construction`, unless null, is opened before the
    /// thread can be stopped again.
    void* run(Construction* construction) {
        core_.revival.run_if_due();
        count_for_stress();
        HeapServices::of(thread_).inner_roots.check_now_and_then();
        if (thread_.unpaced_bytes != 0) {
            core_.allocator().pace(std::exchange(thread_.unpaced_bytes, 0));
            os::Reserve::refill();
        }
        for (;;) {
            const std::uint64_t collections = core_.recorder.collection_count();
            if (void* const object = attempt(construction)) {
                return object;
            }
            const Request request{refused_, bytes_ + slack(), collections};
            // The failed attempt has left addresses of the heap where the next frames will be.
            os::call_on_clean_stack<make_room_for>(this, &request);
        }
    }

    /// Returns null instead of waiting for a collection.
    void* run_at_once(Construction* construction) {
        core_.revival.run_if_due();
        const bool owes_collector =
            thread_.unpaced_bytes != 0 || core_.config.gc_stress_interval != 0;
        return owes_collector ? nullptr : attempt(construction);
    }

    void admit_destructor() const {
        if (layout_.info->destroy != nullptr) {
            HeapServices::admit_finalizable(thread_, bytes_);
        }
    }

private:
    static void make_room_for(Allocation* self, const Request* request) {
        self->make_room(*request);
    }

    /// Out of line, so that its locals are in no frame that waits for a collection.
    __attribute__((noinline)) void* attempt(Construction* construction) {
        refused_ = kind_;
        const Object object =
            kind_ == RegionKind::humongous ? try_humongous(construction) : try_small(construction);
        if (!object) {
            return nullptr;
        }
        // From here on the compiler keeps the object's own address, which is what pins it.
        void* result = pointer_to(object.address());
        asm volatile("" : "+r"(result));
        HeapServices::of(thread_).idle.notice_growth();
        core_.memory.note_growth();
        if (is_sample_) [[unlikely]] {
            profiler_->record(result, bytes_);
        }
        return result;
    }

    /// Returns `take()`, which is 0 or the memory for the object, and counts that for the profiler.
    template <class Take>
    Address sampling(Take take) {
        const auto kind = kind_ == RegionKind::nursery ? BufferKind::nursery : BufferKind::eden;
        return profiler_ == nullptr ? take()
                                    : static_cast<ServedThread&>(thread_).sample_points.pass(
                                          kind, bytes_, take, is_sample_);
    }

    void open(Construction* construction, void* object) const {
        if (construction != nullptr) {
            construction->open(object, std::exchange(thread_.constructing, construction));
        }
    }

    [[noreturn]] void fail(const char* cause) const {
        refuse_allocation(thread_, cause, bytes_,
                          has_waited_ ? Shortage::full_heap : Shortage::huge_request);
    }

    [[nodiscard]] std::size_t slack() const {
        return kind_ == RegionKind::humongous ? 0
                                              : minus_or_zero(layout_.info->alignment, word_bytes);
    }

    [[nodiscard]] bool has_inline_path() const {
        return bytes_ <= max_inline_bytes && slack() == 0 && !core_.config.check_refs &&
               core_.config.gc_stress_interval == 0;
    }

    void count_for_stress() {
        const std::size_t interval = core_.config.gc_stress_interval;
        if (interval != 0 && ++thread_.allocations_since_stress % interval == 0) {
            constexpr std::size_t young_per_whole = 8;
            const bool whole = thread_.allocations_since_stress / interval % young_per_whole == 0;
            const Suspension suspension;
            core_.collect(whole ? Scope::whole : Scope::young, Cause::stress);
        }
    }

    void add_to_scope(Object object) const {
        if (!thread_.is_in_scope()) [[likely]] {
            return;
        }
        if (is_lasting_) {
            thread_.watch.initialisers = tripped_mask; // its constructor's stores are escapes
        } else if (OpenScopes& scopes = OpenScopes::of(thread_);
                   !scopes.levels.has_taken(object.address())) {
            scopes.add_old(object);
        }
    }

    Address take_in_nursery() {
        const std::size_t alignment = layout_.info->alignment;
        if (thread_.buffers.prefers_fixed(bytes_ + slack())) {
            refused_ = RegionKind::fixed;
            return thread_.buffers.allocate_fixed(bytes_, alignment);
        }
        if (const Address start = thread_.buffers.allocate_in_nursery(bytes_, alignment)) {
            if (layout_.info->destroy != nullptr && has_inline_path()) {
                thread_.buffers.admit_destructors(HeapServices::take_admissions(thread_) * bytes_);
            }
            return start;
        }
        // In a full heap, the room that a collection has found may be between old objects.
        const Address start = has_waited_ ? thread_.buffers.allocate_fixed(bytes_, alignment) : 0;
        if (start != 0) {
            core_.memory.in_place.fill_gaps();
        }
        return start;
    }

    Object try_small(Construction* construction) {
        const SlowPath path{allocating};
        thread_.poll();
        const Address start = sampling([this] {
            return kind_ == RegionKind::eden ? thread_.buffers.allocate_young(bytes_)
                   : kind_ == RegionKind::nursery
                       ? take_in_nursery()
                       : thread_.buffers.allocate_fixed(bytes_, layout_.info->alignment);
        });
        if (start == 0) {
            return {};
        }
        const bool young = is_young(core_.memory.regions.kind_at(start));
        void* object = pointer_to(start + word_bytes);
        asm volatile("" : "+r"(object));
        Object{address_of(object)}.initialise_slots(layout_, length_,
                                                    young ? null_word : colour::armed);
        Object{address_of(object)}.set_header(header_);
        add_to_scope(Object{address_of(object)});
        open(construction, object);
        return Object{address_of(object)};
    }

    /// Clearing takes long, so it is done under a blank header while collections go on.
    Object try_humongous(Construction* construction) {
        std::optional<StackPin> pin;
        Object object;
        {
            const SlowPath path{allocating};
            thread_.poll();
            object = Object{sampling(
                [this] { return core_.allocator().take_humongous(thread_, bytes_).address(); })};
            if (!object) {
                return {};
            }
            pin.emplace(pointer_to(object.address()));
            core_.recorder.count_allocation(bytes_);
        }
        const Address end = object.start() + bytes_;
        for (Address from = object.address(); from < end;) {
            const Region& region = core_.memory.regions.at(from);
            if (!region.zeroed) {
                std::memset(pointer_to(from), 0, std::min(end, region.span.end) - from);
            }
            from = region.span.end;
        }
        object.initialise_slots(layout_, length_, colour::armed);
        const SlowPath path{allocating};
        // A fork must not find a scope half changed, nor a pause an object that is not yet open.
        thread_.poll();
        object.set_header(header_);
        add_to_scope(object);
        open(construction, pointer_to(object.address()));
        return object;
    }

    void make_room(const Request& request) {
        has_waited_ = true;
        Finalizers& finalizers = core_.finalizers;
        const std::uint64_t finished = finalizers.finished_count();
        Outcome outcome = Outcome::try_again;
        {
            const Suspension suspension;
            const ProbedCollecting collecting;
            outcome = core_.policy().make_room(request);
            // An object that waits for its destructor is freed only by a collection after that has
            // run, so the heap may not be full yet.
            constexpr unsigned max_waits = 4;
            if (outcome == Outcome::heap_full && finalizers.queued_count() != finished &&
                finalizer_waits_++ < max_waits) {
                const Instant start = Clock::now();
                finalizers.catch_up();
                core_.recorder.count_delay(Activity::finalizer_wait, Clock::now() - start);
                outcome = Outcome::try_again;
            }
        }
        if (outcome == Outcome::overhead_limit) {
            fail("GC overhead limit exceeded");
        }
        if (outcome == Outcome::heap_full) {
            fail(core_.config.descriptor().collects()
                     ? "the heap is full"
                     : "the heap is full, and its collector never frees memory");
        }
    }

    HeapThread& thread_;
    HeapCore& core_;
    HeapProfiler* const profiler_ = HeapServices::of(thread_).profiler.get();
    const Header header_;
    const Layout& layout_;
    const std::size_t length_;
    const bool is_lasting_;
    std::size_t bytes_ = 0;
    RegionKind kind_ = RegionKind::eden;
    RegionKind refused_ = RegionKind::eden; ///< the kind that the last attempt asked for
    bool has_waited_ = false;
    bool is_sample_ = false;
    unsigned finalizer_waits_ = 0;
};

void* allocate_movable(TypeHandle* type, std::size_t length) {
    return Allocation{*type, length, Placement::may_move}.run(nullptr);
}

// Most fit in the thread's buffer, and then cleaning the stack would be much of their cost.
__attribute__((noinline)) bool construct_at_once(Construction* construction, TypeHandle* type,
                                                 std::size_t length, Placement placement) {
    Allocation allocation{*type, length, placement};
    allocation.admit_destructor();
    return allocation.run_at_once(construction) != nullptr;
}

void construct_patiently(Construction* construction, TypeHandle* type, std::size_t length,
                         Placement placement) {
    Allocation{*type, length, placement}.run(construction);
}

void construct_when_wanted(Construction* construction, TypeHandle* type, std::size_t length,
                           Placement placement) {
    Allocation allocation{*type, length, placement};
    allocation.admit_destructor();
    allocation.run(construction);
}

} // namespace

void* allocate_slow(TypeHandle& type, std::size_t length) {
    if (own_real_time_memory != nullptr) [[unlikely]] {
        return own_real_time_memory->allocate(type, length);
    }
    return os::call_on_clean_stack<allocate_movable>(&type, length);
}

Construction::Construction(TypeHandle& type, std::size_t length, Placement placement) {
    if (own_real_time_memory != nullptr && placement != Placement::lasting) [[unlikely]] {
        open(own_real_time_memory->allocate(type, length), nullptr);
    } else if (is_tripped()) {
        os::call_on_clean_stack<construct_when_wanted>(this, &type, length, placement);
    } else if (!construct_at_once(this, &type, length, placement)) {
        os::call_on_clean_stack<construct_patiently>(this, &type, length, placement);
    }
}

} // namespace tenure::detail
