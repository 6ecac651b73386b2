#pragma once

#include "hiccup_meter.hpp"
#include "workloads/outcome.hpp"

#include <tenure/heap.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <string_view>

namespace tenure::cli {

/// The delays of one sort that the collector has imposed on single threads.
struct DelaySum {
    std::uint64_t count = 0;
    double total_ms = 0;
    double longest_ms = 0;
};

/// What the heap did inside the timed run.
struct HeapActivity {
    std::uint64_t allocated_bytes = 0;
    std::uint64_t young_collections = 0;
    std::uint64_t old_collections = 0;
    std::uint64_t full_pauses = 0;
    double total_pause_ms = 0;
    double total_pacing_ms = 0;
    workloads::Percentiles pauses;
    std::map<std::string_view, DelaySum> delays; ///< by the name of their event
    std::optional<workloads::Percentiles> hiccups;
};

class HeapRecorder : public workloads::Observer {
public:
    HeapRecorder(Heap& heap, bool measure_hiccups);
    ~HeapRecorder() override;

    void on_start() override;
    void on_stop() override;

    /// Complete after on_stop().
    [[nodiscard]] const HeapActivity& activity() const { return activity_; }

private:
    void record(const Event& event);

    Heap& heap_;
    bool measure_hiccups_;
    Stats at_start_;
    std::optional<HiccupMeter> hiccup_meter_;

    std::mutex mutex_; // guards everything below
    bool recording_ = false;
    std::vector<workloads::Delay> pauses_;
    HeapActivity activity_;
};

} // namespace tenure::cli
