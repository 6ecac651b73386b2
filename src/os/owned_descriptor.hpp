#pragma once

#include <cerrno>
#include <string>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace tenure::detail::os {

/// Closes a file descriptor. A negative one stands for none.
class OwnedDescriptor {
public:
    explicit OwnedDescriptor(int descriptor = -1) : descriptor_{descriptor} {}
    OwnedDescriptor(OwnedDescriptor&& other) noexcept : descriptor_{other.release()} {}
    OwnedDescriptor& operator=(OwnedDescriptor&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~OwnedDescriptor() {
        if (descriptor_ >= 0) {
            close(descriptor_);
        }
    }

    explicit operator bool() const { return descriptor_ >= 0; }
    [[nodiscard]] int get() const { return descriptor_; }
    int release() { return std::exchange(descriptor_, -1); }

private:
    int descriptor_;
};

/// Returns the result of a system call, or throws std::system_error if the call failed.
inline int checked_call(int result, const std::string& purpose) {
    if (result < 0) {
        throw std::system_error{errno, std::generic_category(), purpose};
    }
    return result;
}

} // namespace tenure::detail::os
