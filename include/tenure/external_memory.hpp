#pragma once

#include <tenure/detail/thread_block.hpp>

#include <memory>
#include <utility>

namespace tenure {
namespace detail {
struct ExternalAccount;
} // namespace detail

/// A member that tells the collector how much memory its holder owns outside the heap, and frees in
/// its destructor. When the total has doubled, and grown by at least 64 MB and half of the old
/// generation, the thread that adds to it collects the heap.
///
///     struct Image {
///         tenure::ExternalMemory weight{10 << 20};
///         std::vector<char> pixels = std::vector<char>(10 << 20);
///         using Fields = tenure::Fields<Image>;
///     };
class TENURE_API ExternalMemory {
public:
    /// Making, copying and growing one need an attached thread, as an allocation does.
    ExternalMemory(std::size_t bytes = 0) { resize(bytes); }
    ExternalMemory(const ExternalMemory& other) : ExternalMemory{other.bytes_} {}
    ExternalMemory(ExternalMemory&& other) noexcept
        : account_{std::move(other.account_)}, bytes_{std::exchange(other.bytes_, 0)} {}
    ~ExternalMemory();

    ExternalMemory& operator=(ExternalMemory other) noexcept {
        std::swap(account_, other.account_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }

    void resize(std::size_t bytes);
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

private:
    std::shared_ptr<detail::ExternalAccount> account_;
    std::size_t bytes_ = 0;
};

} // namespace tenure
