#pragma once

#include <tenure/detail/thread_block.hpp>

#include <array>
#include <new>
#include <stdexcept>

namespace tenure {

/// The heap has no room for an object, even after a complete collection. The heap stays usable.
class TENURE_API OutOfMemory : public std::bad_alloc {
public:
    OutOfMemory(const char* cause, std::size_t requested_bytes, std::size_t heap_bytes,
                const char* advice = "") noexcept;
    explicit OutOfMemory(const char* cause) noexcept;
    [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

private:
    std::array<char, 704> message_{};
};

/// An unknown flag, a bad value, or flags that contradict each other.
class TENURE_API OptionError : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

/// Heap::verify() found a broken invariant. The message names the object, its type and the field.
class TENURE_API HeapCorrupt : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace tenure
