#pragma once

#include "collectors/housekeeping.hpp"
#include "heap/verification.hpp"

namespace tenure::detail {

namespace causes {
inline constexpr std::string_view allocation_failure = text_of(Cause::allocation_failure);
inline constexpr std::string_view explicit_request = text_of(Cause::explicit_request);
inline constexpr std::string_view stress = text_of(Cause::stress);
inline constexpr std::string_view external_memory = text_of(Cause::external_memory);
inline constexpr std::string_view metadata = text_of(Cause::metadata);
inline constexpr std::string_view last_metadata = text_of(Cause::last_metadata);
inline constexpr std::string_view idle = text_of(Cause::idle);

inline bool gives_back_memory(std::string_view cause) {
    return cause == explicit_request || cause == idle;
}
} // namespace causes

/// A policy that is its own Allocator and Barriers.
class GarbageCollector : public CollectorPolicy, public Allocator, public Barriers {
public:
    explicit GarbageCollector(HeapCore& heap) : core{heap} {}

    Allocator& allocator() final { return *this; }
    Barriers& barriers() final { return *this; }
    [[nodiscard]] std::size_t eden_bytes() const final { return eden_bytes_; }
    void collect(Scope scope, Cause cause) final { run_collection(scope, text_of(cause)); }

    HeapCore& core;
    const Config& config = core.config;
    HeapMemory& memory = core.memory;
    const RootTable::Owner& roots = core.roots;
    Threads& threads = core.threads;
    TypeUnloader& types = core.types;
    Recorder& recorder = core.recorder;
    Finalizers& finalizers = core.finalizers;

protected:
    virtual void run_collection(Scope scope, std::string_view cause) = 0;

    std::atomic<std::size_t> eden_bytes_{0};
};

} // namespace tenure::detail
