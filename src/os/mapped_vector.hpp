#pragma once

#include "os/memory.hpp"
#include "os/reserve.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>

namespace tenure::detail {

/// A vector that never calls malloc, whose lock a stopped thread may hold. It can grow in a pause
/// or in a signal handler.
template <class T>
class MappedVector {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    MappedVector() = default;
    ~MappedVector() { os::unmap({address_of(begin_), address_of(limit_)}); }
    MappedVector(const MappedVector&) = delete;
    MappedVector& operator=(const MappedVector&) = delete;

    [[nodiscard]] T* begin() const { return begin_; }
    [[nodiscard]] T* end() const { return end_; }
    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
    [[nodiscard]] bool empty() const { return end_ == begin_; }
    T& operator[](std::size_t index) const { return begin_[index]; }

    void push_back(T value) {
        if (end_ == limit_) [[unlikely]] {
            grow(size() + 1);
        }
        *end_++ = value;
    }

    T pop_back() { return *--end_; }

    void append(std::span<const T> values) {
        if (values.size() > static_cast<std::size_t>(limit_ - end_)) {
            grow(size() + values.size());
        }
        end_ = std::copy(values.begin(), values.end(), end_);
    }

    void append(std::size_t count, T value) {
        if (count > static_cast<std::size_t>(limit_ - end_)) {
            grow(size() + count);
        }
        end_ = std::fill_n(end_, count, value);
    }

    /// Only a hint, which does nothing if the system refuses. Most of such room is never used, so a
    /// core file leaves it out.
    void reserve(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - begin_)) {
            if (const Address start = os::try_map(count * sizeof(T))) {
                os::include_in_core({start, start + count * sizeof(T)}, false);
                move_to(pointer_to<T>(start), count);
            }
        }
    }

    void swap(MappedVector& other) noexcept {
        std::swap(begin_, other.begin_);
        std::swap(end_, other.end_);
        std::swap(limit_, other.limit_);
    }

    void truncate(std::size_t count) { end_ = begin_ + count; }
    void clear() { end_ = begin_; }

    template <class Predicate>
    void erase_if(Predicate unwanted) {
        end_ = std::remove_if(begin_, end_, unwanted);
    }

    /// Empties it, and gives back the memory of an unusually large use.
    void reset(std::size_t kept_bytes = 256 * kib) {
        clear();
        if (address_of(limit_) - address_of(begin_) > kept_bytes) {
            os::release_pages({address_of(begin_) + kept_bytes, address_of(limit_)});
        }
    }

private:
    __attribute__((noinline)) void grow(std::size_t needed) {
        const std::size_t capacity = std::max(2 * needed, 4 * kib / sizeof(T));
        move_to(pointer_to<T>(os::map_or_die(capacity * sizeof(T), "a work list")), capacity);
    }

    void move_to(T* larger, std::size_t capacity) {
        const std::size_t count = size();
        std::copy(begin_, end_, larger);
        os::unmap({address_of(begin_), address_of(limit_)});
        begin_ = larger;
        end_ = larger + count;
        limit_ = larger + capacity;
    }

    T* begin_ = nullptr;
    T* end_ = nullptr;
    T* limit_ = nullptr;
};

} // namespace tenure::detail
