#pragma once

#include "libgc/heap_size.hpp"
#include "observe/collection_tally.hpp"
#include "observe/legacy_log.hpp"
#include "observe/perf_sampler.hpp"
#include "observe/unified_log.hpp"

namespace tenure::detail::libgc {

/// Makes events of the collector's work, for the logs and the counter file. The whole heap counts
/// as the old generation. The caller has the heap's lock.
class Reporter {
public:
    /// Throws OptionError.
    Reporter(const Config& config, const Spans& spans, const HeapSize& size);

    struct Mark {
        Instant time;
        HeapUse use;
        os::ProcessorTimes processor;
    };

    /// Safe in a pause.
    [[nodiscard]] Mark mark() const;
    [[nodiscard]] HeapEvent event(Event::Kind kind, Activity activity, Cause cause,
                                  const Mark& start, const Mark& end) const;

    // Never in a pause.

    void begin_collection();
    void publish(const HeapEvent& event);
    void note(std::string_view tags, const std::string& message);
    /// The same, with the number of the collection.
    void note_collection(std::string_view tags, const std::string& message);
    void count_assist(Duration duration);
    void end_collection(bool was_partial);

    /// A forked child leaves its parent's counter file alone, and makes its own when it collects.
    void note_fork();

private:
    [[nodiscard]] HeapUse use() const;
    [[nodiscard]] Stats stats() const;
    void start_sampling();

    struct Assists {
        std::size_t count = 0;
        Duration total{};
        Duration longest{};
    };

    const Config& config_;
    const Spans& spans_;
    const HeapSize& size_;
    const Instant birth_ = Clock::now();
    std::uint64_t started_count_ = 0;
    Assists assists_; ///< in this collection
    std::optional<UnifiedLog> log_;
    std::optional<LegacyLog> legacy_log_;
    CollectionTally tally_{false};
    std::unique_ptr<PerfSampler> sampler_;

    mutable std::mutex totals_lock_; ///< the sampler reads them
    Stats totals_;
};

} // namespace tenure::detail::libgc
