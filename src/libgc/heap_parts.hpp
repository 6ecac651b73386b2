#pragma once

#include "libgc/client_threads.hpp"
#include "libgc/references.hpp"
#include "libgc/reporter.hpp"
#include "libgc/sweeper.hpp"

namespace tenure::detail::libgc {

/// The parts that the collector and the allocator work on. Each needs only those before it.
struct HeapParts {
    /// Throws OptionError and std::system_error.
    explicit HeapParts(Config resolved) : config{std::move(resolved)} {}

    const Config config;
    Arena arena{config.max_heap_bytes, client.executable_pages != 0};
    Spans spans{arena, config.use_transparent_huge_pages};
    Sweeper sweeper{arena, spans, config.gc_stress_interval != 0};
    HeapSize size{config, spans};
    DirtyPages dirty{arena, spans.scanned_zone()};
    Tracer* tracer = new Tracer{arena, dirty};
    StaticRoots roots;
    std::list<JoinableThread> joinable_threads; ///< the latest is first
    ClientThreads threads{client.suspend_signal,
                          std::chrono::milliseconds{config.safepoint_timeout_millis}};
    References references{arena};
    Reporter reporter{config, spans, size};
};

} // namespace tenure::detail::libgc
