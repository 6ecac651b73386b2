#include "libgc/tracer.hpp"

namespace tenure::detail::libgc {

void Tracer::start_background(unsigned threads) {
    if (background_ == nullptr) {
        background_ =
            std::make_unique<BackgroundMarker>(arena_, pool, procedures_, dirty_, threads);
    }
}

void Tracer::start_helpers(unsigned threads) {
    if (helpers_ == nullptr && threads > 1) {
        while (markers_.size() < threads) {
            markers_.emplace_back(arena_, pool, procedures_);
        }
        helpers_ = std::make_unique<WorkerPool>(threads, "tenure-gc");
    }
}

void Tracer::rest() {
    if (background_ != nullptr) {
        background_->bring_to_rest();
    }
}

void Tracer::forget(bool and_marks) {
    for_each_marker([](Marker& marker) {
        marker.release_stack();
        marker.take_marked_bytes();
    });
    pool.clear();
    if (and_marks) {
        procedures_.clear();
    }
}

bool Tracer::call_due_procedures() {
    bool any = false;
    while (const auto call = procedures_.take_due()) {
        lead().call_procedure(*call);
        any = true;
    }
    return any;
}

void Tracer::call_all_procedures() {
    procedures_.renew([&](ProcedureCalls::Call call) { return lead().still_applies(call); });
    call_due_procedures();
}

bool Tracer::trace_alone(const Interrupt& interrupt) {
    while (lead().work(interrupt)) {
        if (!call_due_procedures()) {
            return true;
        }
        lead().hand_over();
        if (!pool.is_drained() && interrupt()) {
            break;
        }
    }
    return false;
}

bool Tracer::trace_with_helpers(const Interrupt& interrupt) {
    std::atomic<bool> is_interrupted{false};
    const auto ask = [&] { return is_interrupted = is_interrupted || interrupt(); };
    for (;;) {
        // Waking the helpers would take longer than most small pieces of work.
        unsigned checks = 0;
        if (trace_alone([&] { return ask() || (helpers_ != nullptr && ++checks > 16); })) {
            return true;
        }
        if (is_interrupted) {
            return false;
        }
        helpers_->run([&](unsigned worker) {
            markers_[worker].work([&] { return worker == 0 ? ask() : is_interrupted.load(); });
        });
    }
}

MarkedBytes Tracer::take_marked_bytes() {
    MarkedBytes sum;
    for_each_marker([&](Marker& marker) {
        const MarkedBytes own = marker.take_marked_bytes();
        sum.scanned += own.scanned;
        sum.pointer_free += own.pointer_free;
    });
    return sum;
}

} // namespace tenure::detail::libgc
