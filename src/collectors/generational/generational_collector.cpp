#include "collectors/generational/generational_collector.hpp"

namespace tenure::detail {

GenerationalCollector::GenerationalCollector(HeapCore& heap, const GenerationSizes::Policy& sizing)
    : GarbageCollector{heap}, workers_{config.parallel_gc_threads, "tenure-worker"}, sizes_{config,
                                                                                            sizing},
      evacuator_{memory,
                 *roots,
                 config.has_parallel_young() ? workers_ : alone_,
                 {eden_, survivor_, old_},
                 core.weak_parts(),
                 config.parallel_ref_proc_enabled && config.has_parallel_young() ? workers_
                                                                                 : alone_},
      marker_{memory,
              std::max({workers_.size(), config.conc_gc_threads, config.parallel_cms_threads}),
              false},
      weak_{core.weak_parts(),
            config.parallel_ref_proc_enabled && config.has_parallel_full() ? workers_ : alone_,
            marker_.waiters},
      compactor_{memory, *roots, {eden_, old_, fixed_}}, full_workers_{config.has_parallel_full()
                                                                           ? workers_
                                                                           : alone_} {}

Space& GenerationalCollector::space_for(HeapThread& /*thread*/, RegionKind kind) {
    return kind == RegionKind::eden ? eden_ : fixed_;
}

CardTable& GenerationalCollector::cards_for(const HeapThread& /*thread*/) {
    return memory.remembered();
}

std::size_t GenerationalCollector::expected_survivors() const {
    if (survival_rate_ == 0) {
        return 0;
    }
    return young_survivors_ +
           static_cast<std::size_t>(survival_rate_ * static_cast<double>(eden_taken_));
}

bool GenerationalCollector::survivors_fit() const {
    return memory.regions.free_bytes() + old_.hole_bytes() >=
           expected_survivors() / 2 + memory.regions.region_bytes();
}

double GenerationalCollector::eden_share() const {
    const auto taken = static_cast<double>(eden_taken_);
    const auto room =
        static_cast<double>(minus_or_zero(memory.regions.free_bytes(), expected_survivors()));
    const double size =
        std::min(static_cast<double>(eden_bytes_), taken + room / (1 + survival_rate_));
    return std::min(1.0, taken / std::max(1.0, size));
}

bool GenerationalCollector::charge_old(std::size_t bytes) {
    if (old_bytes_.fetch_add(bytes) + bytes <= old_limit_) {
        return true;
    }
    refund_old(bytes);
    return false;
}

// A concurrent sweep may have counted anew since the charge.
void GenerationalCollector::refund_old(std::size_t bytes) {
    for (std::size_t seen = old_bytes_;
         !old_bytes_.compare_exchange_weak(seen, minus_or_zero(seen, bytes));) {
    }
}

Span GenerationalCollector::take(Space& space, std::size_t least, std::size_t wanted) {
    if (&space == &fixed_) {
        if (!charge_old(wanted)) {
            return {};
        }
        const Span taken = fixed_.take(least, wanted);
        refund_old(wanted - taken.size());
        return taken;
    }
    // The first request after a collection is always granted, so the program makes progress.
    const bool first = eden_taken_ == 0;
    if (!first && eden_taken_ + least > eden_bytes_) {
        return {};
    }
    const std::size_t reserve =
        first ? 0 : minus_or_zero(expected_survivors() + kept_from_eden_, old_.hole_bytes());
    const Span taken = eden_.take(least, wanted, reserve);
    eden_taken_ += taken.size();
    return taken;
}

Object GenerationalCollector::take_humongous(HeapThread& /*thread*/, std::size_t bytes) {
    const std::size_t charged = memory.regions.run_bytes(bytes);
    if (!charge_old(charged)) {
        return {};
    }
    const Object object = memory.regions.take_humongous(bytes, humongous_birth_);
    if (!object) {
        refund_old(charged);
    }
    return object;
}

Address GenerationalCollector::heal(HeapThread& /*thread*/, Slot slot, Word word) {
    replace_slot(slot, word, coloured(target_of(word), present_bit));
    return target_of(word);
}

Address GenerationalCollector::before_store(HeapThread& thread, Slot slot, Word word) {
    if (is_old(memory.regions.kind_at(slot.address()))) {
        cards_for(thread).add(slot);
    }
    return target_of(word);
}

bool GenerationalCollector::can_satisfy(const Request& request) {
    if (request.kind == RegionKind::humongous) {
        return memory.regions.fits_humongous(request.bytes);
    }
    Space& space = request.kind == RegionKind::eden ? eden_ : fixed_;
    return memory.regions.free_bytes() != 0 || space.has_hole(request.bytes);
}

Outcome GenerationalCollector::make_room(const Request& request) {
    const std::lock_guard turn{lock_};
    if (recorder.collection_count() != request.collections_before) {
        return Outcome::try_again;
    }
    Outcome outcome = Outcome::try_again;
    {
        Pause pause{core, [this] { after_pause(); }};
        prepare_pause();
        collect_for(pause, request, causes::allocation_failure);
        if (!can_satisfy(request)) {
            compact(pause, cause_of_full(), true);
        }
        if (!can_satisfy(request)) {
            outcome = Outcome::heap_full;
        } else if (exceeds_overhead_limit()) {
            outcome = Outcome::overhead_limit;
        } else if (request.kind != RegionKind::eden) {
            admit(request);
        }
    }
    give_back_memory(false);
    return outcome;
}

void GenerationalCollector::hold_collections(ForkPlan& plan) {
    plan.hold(lock_);
    workers_.prepare_fork(plan);
}

void GenerationalCollector::run_collection(Scope scope, std::string_view cause) {
    const std::lock_guard turn{lock_};
    {
        Pause pause{core, [this] { after_pause(); }};
        prepare_pause();
        if (scope == Scope::young || (config.scavenge_before_full_gc && survivors_fit())) {
            collect_for(pause, {}, cause);
        }
        if (scope == Scope::whole) {
            compact(pause, cause, cause == causes::last_metadata);
        }
    }
    give_back_memory(scope == Scope::whole && causes::gives_back_memory(cause));
}

void GenerationalCollector::inspect(const std::function<void()>& action) {
    const std::lock_guard turn{lock_};
    const Pause pause{core, [this] { after_pause(); }};
    prepare_pause();
    action();
}

void GenerationalCollector::open_eden(std::size_t bytes, double survival_rate) {
    eden_bytes_ = bytes;
    survival_rate_ = survival_rate;
    recorder.set_budgets(bytes, sizes_.evacuation_plan().survivor_bytes, sizes_.old_limit());
}

void GenerationalCollector::give_back_memory(bool requested) {
    unload_types(core);
    if (!requested) {
        memory.regions.uncommit_down_to(capacity());
    } else if (const std::optional<unsigned> free_percent = config.max_heap_free_ratio) {
        if (*free_percent < 100) {
            memory.regions.uncommit_down_to(std::max(
                config.min_heap_bytes, memory.regions.taken_bytes() * 100 / (100 - *free_percent)));
        }
    } else {
        release_free_memory(core, {&eden_, &old_, &fixed_});
    }
}

} // namespace tenure::detail
