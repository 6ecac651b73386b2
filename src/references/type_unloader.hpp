#pragma once

#include "references/cell_table.hpp"
#include "threads/fork_plan.hpp"

#include <memory>

namespace tenure::detail {

/// A type that was defined at run time, as its loader lists it.
struct LoadedType {
    virtual ~LoadedType() = default;

    std::uint32_t index = 0;
    std::size_t metaspace_bytes = 0;
    LoadedType* next = nullptr;
    std::shared_ptr<LoadedType> self; ///< the loader's ownership; a derived type is a second owner
};

/// What stands for a managed loader outside the heap.
struct LoaderRecord {
    Cell* cell = nullptr; ///< cleared once nothing can reach the loader again
    LoadedType* types = nullptr;
    LoaderRecord* next = nullptr;
    bool in_census = false; ///< the running census counts the instances of its types
};

/// Finds the loaders that are dead along with all instances of their types.
///
/// It takes a census during a marking of the whole heap: it sets Layout::unseen for the types in
/// question, and the marker clears that for each object that it visits. If the loader was dead when
/// the marking began, only a thread that has an instance can make another, so a type that stays
/// unseen has no instance once the dead are swept.
///
/// A pause takes the lock, so a mutator takes it only while it cannot be stopped.
class TypeUnloader {
public:
    explicit TypeUnloader(bool enabled) : enabled_{enabled} {}
    ~TypeUnloader();
    TypeUnloader(const TypeUnloader&) = delete;
    TypeUnloader& operator=(const TypeUnloader&) = delete;

    // For a running mutator, which hands over ownership.
    void add(LoaderRecord& loader);
    void add(LoaderRecord& loader, LoadedType& type);

    /// Before a marking. The census covers the loaders that are dead already, or all of them if the
    /// threads stay stopped until its end, since then no instance can appear meanwhile.
    void begin_census(bool threads_stay_stopped);

    /// Once the objects that the marking found dead have been swept.
    void end_census();

    /// Frees what the censuses have found, and returns the number of types. Never in a pause.
    std::size_t unload() { return destroy(doomed_.exchange(nullptr)); }
    [[nodiscard]] bool has_doomed() const { return doomed_ != nullptr; }

    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    [[nodiscard]] std::uint64_t defined_count() const { return defined_; }
    [[nodiscard]] std::uint64_t unloaded_count() const { return unloaded_; }
    [[nodiscard]] std::uint64_t unloaded_bytes() const { return unloaded_bytes_; }

    void prepare_fork(ForkPlan& plan) { plan.hold(lock_); }

private:
    std::size_t destroy(LoaderRecord* loaders);

    const bool enabled_;
    std::mutex lock_;
    LoaderRecord* loaders_ = nullptr;
    std::atomic<LoaderRecord*> doomed_{nullptr};
    std::atomic<std::size_t> bytes_{0};
    std::atomic<std::uint64_t> defined_{0};
    std::atomic<std::uint64_t> unloaded_{0};
    std::atomic<std::uint64_t> unloaded_bytes_{0};
};

} // namespace tenure::detail
