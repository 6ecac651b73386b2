#include "libgc/finalization.hpp"

namespace tenure::detail::libgc {

Finalization::Registration Finalization::set(const Registration& registration) {
    Registration* const found = table.find(registration.key);
    if (found == nullptr) {
        if (registration.function != nullptr) {
            table.insert(registration);
            ++new_count_;
        }
        return {};
    }
    const Registration replaced = std::exchange(*found, registration);
    registration.function == nullptr ? table.erase(*found) : table.doubt(*found);
    return replaced;
}

bool Finalization::review(std::size_t most, Marker& marker) {
    return table.review(most, [&](const Registration& registration) {
        marker.shade(registration.data, Reach::as_heap_word);
        return !arena_.is_white(registration.key);
    });
}

void Finalization::shade_roots(Marker& marker) {
    table.settle([&](const Registration& registration) {
        marker.shade(registration.data, Reach::as_heap_word);
        return !arena_.is_white(registration.key);
    });
    for (const Registration& due : std::span{due_}.subspan(next_due_)) {
        marker.shade(due.key, Reach::anywhere);
        marker.shade(due.data, Reach::as_heap_word);
    }
}

void Finalization::mark_what_must_wait(const Registration& dead, Tracer& tracer) {
    const Place object = arena_.locate(dead.key);
    if (object.format->words_to_scan == 0) {
        return;
    }
    // While it seems marked, its own pointers to it have no effect.
    const bool hides = dead.order == Order::ignore_self;
    if (hides) {
        arena_.white(object).clear();
    }
    tracer.lead().shade_contents(object);
    tracer.call_due_procedures();
    if (hides) {
        arena_.white(object).set();
    }
    tracer.trace_with_helpers(never);
    if (!arena_.white(object).is_set()) {
        in_cycles_.push_back(dead.key);
    }
}

void Finalization::queue_the_dead(Tracer& tracer) {
    new_count_ = 0;
    const bool had_some_due = has_kept_procedures_ && has_due_;
    const std::size_t procedures = tracer.procedure_count();
    const auto is_dead = [&](const Registration& each) { return arena_.is_white(each.key); };
    table.for_each_doubtful([&](Registration& registration) {
        if (is_dead(registration)) {
            candidates_.push_back(&registration);
            if (registration.order != Order::none) {
                mark_what_must_wait(registration, tracer);
            }
        }
    });
    candidates_.erase_if([&](const Registration* each) { return !is_dead(*each); });

    const auto is_patient = [](const Registration* each) {
        return each->order == Order::unreachable;
    };
    if (GC_java_finalization != 0 && std::ranges::any_of(candidates_, is_patient)) {
        for (const Registration* const candidate : candidates_) {
            if (candidate->order == Order::none) {
                tracer.lead().shade_contents(arena_.locate(candidate->key));
            }
        }
        tracer.trace_with_helpers(never);
        candidates_.erase_if(
            [&](const Registration* each) { return is_patient(each) && !is_dead(*each); });
    }

    for (Registration* const candidate : candidates_) {
        tracer.lead().shade(candidate->key, Reach::anywhere);
        queue(*candidate);
    }
    candidates_.reset();
    tracer.trace_with_helpers(never);
    table.settle([](const Registration& /*marked*/) { return true; });
    has_kept_procedures_ = had_some_due || tracer.procedure_count() != procedures;
}

void Finalization::queue(Registration& registration) {
    if (client.awaits_finalizer != nullptr) {
        newly_due_.push_back(registration.key);
    }
    due_.push_back(registration);
    has_due_ = true;
    table.erase(registration);
}

void Finalization::queue_all() {
    table.for_each([&](Registration& registration) { queue(registration); });
    report_to_client();
}

void Finalization::report_to_client() {
    while (!in_cycles_.empty()) {
        warn_client("an object with a finalizer is in a cycle, at %p", in_cycles_.pop_back());
    }
    while (!newly_due_.empty()) {
        client.awaits_finalizer(pointer_to(newly_due_.pop_back()));
    }
}

std::optional<Finalization::Registration> Finalization::take_due() {
    if (next_due_ == due_.size()) {
        return {};
    }
    const Registration due = due_[next_due_++];
    // Collections may add to the queue as quickly as it is run.
    if (2 * next_due_ >= due_.size()) {
        std::copy(due_.begin() + next_due_, due_.end(), due_.begin());
        due_.truncate(due_.size() - std::exchange(next_due_, 0));
    }
    has_due_ = !due_.empty();
    return due;
}

} // namespace tenure::detail::libgc
