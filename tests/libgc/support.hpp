#pragma once

// The system's headers, as a program that knows nothing of Tenure includes them. Calls name the
// collector's wrappers, such as GC_pthread_create, so that a test can also do without them.
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#define GC_ASSERT(condition) // through assert(), the header's casts would draw warnings
#include <gc/gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_gcj.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <gc/javaxfc.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace tenure::test {

/// A stale word may keep any one object, so tests make many and let a few of them stay.
constexpr std::size_t many = 1000;
constexpr std::size_t few = 50;

constexpr std::size_t megabyte = std::size_t{1} << 20;
constexpr std::size_t word_bytes = sizeof(void*);

/// For settings that must precede GC_INIT, or cannot be undone. Runs the current test again in a
/// new process, where this returns true and the collector has not started.
[[nodiscard]] bool in_own_process();
bool is_own_process();

/// A full collection, and the finalizers that it made ready unless they run on demand.
void collect();

/// Allocates and fills objects of many sizes, which overwrites those that were wrongly freed.
void make_garbage(std::size_t bytes);

inline void** new_words(std::size_t count) {
    return static_cast<void**>(GC_malloc(count * word_bytes));
}

inline char* byte_at(void* object, std::size_t offset) {
    return static_cast<char*>(object) + offset;
}

inline std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

inline bool is_filled(const void* start, std::size_t bytes, unsigned char value) {
    const auto* const first = static_cast<const unsigned char*>(start);
    return std::all_of(first, first + bytes, [=](unsigned char byte) { return byte == value; });
}

template <class Function>
void with_alloc_lock(Function function) {
    GC_call_with_alloc_lock(
        [](void* argument) -> void* {
            (*static_cast<Function*>(argument))();
            return nullptr;
        },
        &function);
}

/// Words that are roots for as long as this lives.
class Roots {
public:
    explicit Roots(std::size_t count = many)
        : words_{static_cast<void**>(GC_malloc_uncollectable(count * word_bytes))}, count_{count} {}
    Roots(const Roots&) = delete;
    Roots& operator=(const Roots&) = delete;
    ~Roots() { GC_free(words_); }

    void*& operator[](std::size_t index) { return words_[index]; }
    void** begin() { return words_; }
    void** end() { return words_ + count_; }
    void clear() { std::fill(begin(), end(), nullptr); }

private:
    void** words_;
    std::size_t count_;
};

/// Tells which objects are still alive, without keeping them.
class Watch {
public:
    static constexpr std::size_t leaf_bytes = 64;

    Watch() = default;
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    void* add(void* object);
    /// A new pointer-free object, whose contents are checked too.
    void* leaf();
    void fill_with_leaves(void** first, std::size_t count);

    [[nodiscard]] std::size_t alive() const;

    // Both collect first.
    [[nodiscard]] testing::AssertionResult all_stay() const;
    [[nodiscard]] testing::AssertionResult nearly_all_go() const;

private:
    struct Entry {
        void* link;
        bool is_leaf;
    };
    std::deque<Entry> entries_; // malloc's memory, which is no root
};

/// A thread from GC_pthread_create, joined when this ends.
class GcThread {
public:
    explicit GcThread(std::function<void()> body, const pthread_attr_t* attributes = nullptr);
    GcThread(const GcThread&) = delete;
    GcThread& operator=(const GcThread&) = delete;
    ~GcThread();

    [[nodiscard]] pthread_t id() const { return id_; }

private:
    std::function<void()> body_;
    pthread_t id_{};
};

} // namespace tenure::test
