#pragma once

#include "os/address.hpp"

#include <array>

namespace tenure::detail {

/// The two kinds of young memory from which a thread has a buffer.
enum class BufferKind : std::uint8_t { eden, nursery };
inline constexpr std::array buffer_kinds{BufferKind::eden, BufferKind::nursery};

template <class T>
class PerBuffer {
public:
    T& operator[](BufferKind kind) { return items_[static_cast<std::size_t>(kind)]; }
    const T& operator[](BufferKind kind) const { return items_[static_cast<std::size_t>(kind)]; }

private:
    std::array<T, buffer_kinds.size()> items_{};
};

/// What a HeapThread tells its scopes while any is open. The caller owns the thread's record, and
/// may be a signal handler.
class ScopeHooks {
public:
    ScopeHooks() = default;
    virtual ~ScopeHooks() = default;
    ScopeHooks(const ScopeHooks&) = delete;
    ScopeHooks& operator=(const ScopeHooks&) = delete;

    virtual void enter_buffer(BufferKind kind, Address start) = 0;

    /// The lowest word of `free` that a dead word in the callers' frames points to, or 0. An object
    /// there would seem to have escaped. It reads no frame from `frames_end` up.
    [[nodiscard]] virtual Address lowest_haunted(Span free, Address frames_end) const = 0;

    /// The buffer's objects end where `rest` starts. That is a filler, which the scope takes too.
    virtual void leave_buffer(BufferKind kind, Span rest) = 0;

    /// The room for one object, outside the buffer.
    virtual void add_apart(BufferKind kind, Span piece) = 0;

    /// What the open scopes hold, without the objects in the current buffers.
    [[nodiscard]] virtual std::size_t bytes() const = 0;

    /// The buffers have been left, and a collector is about to see the objects in them.
    virtual void meet_collection() = 0;

    /// The objects that a collector must neither move nor free, valid until the next call.
    virtual std::span<const Address> pins() = 0;

    /// As in Mutator.
    virtual void abandon() = 0;
    virtual void note_pin(Address pointer) = 0;
};

} // namespace tenure::detail
