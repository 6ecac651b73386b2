#include "os/reserve.hpp"

#include "os/fatal.hpp"
#include "os/memory.hpp"

#include <atomic>
#include <cerrno>
#include <cstring>

namespace tenure::detail::os {
namespace {

/// What is left of the reserve, in one word so that a signal handler can draw on it.
class ReserveRest {
public:
    /// Returns the previous rest.
    Span exchange(Span rest) { return unpack(packed_.exchange(pack(rest))); }
    [[nodiscard]] std::size_t size() const { return unpack(packed_).size(); }

    Address draw(std::size_t bytes) {
        for (std::uint64_t seen = packed_;;) {
            Span rest = unpack(seen);
            const Address start = rest.bump(align_up(bytes, page_bytes()));
            if (start == 0 || packed_.compare_exchange_weak(seen, pack(rest))) {
                return start;
            }
        }
    }

private:
    static constexpr std::size_t unit = 4 * kib;
    static constexpr unsigned count_bits = 16;
    static_assert(Reserve::bytes / unit >> count_bits == 0);

    static std::uint64_t pack(Span span) {
        return span.start / unit << count_bits | span.size() / unit;
    }
    static Span unpack(std::uint64_t packed) {
        const Address start = (packed >> count_bits) * unit;
        return {start, start + packed % (1U << count_bits) * unit};
    }

    std::atomic<std::uint64_t> packed_{0};
};

constinit ReserveRest reserve_rest;
constinit std::atomic<unsigned> reserve_users{0};
constinit std::atomic<bool> warned_of_reserve{false};

void replace_reserve(Span fresh) {
    include_in_core(fresh, false);
    unmap(reserve_rest.exchange(fresh));
}

} // namespace

Reserve::Reserve() {
    if (reserve_rest.size() < bytes) {
        replace_reserve(Mapping{bytes, "the collector's reserve"}.release());
    }
    ++reserve_users;
}

// If a heap is being made at this moment, its first allocation refills the reserve.
Reserve::~Reserve() {
    if (--reserve_users == 0) {
        unmap(reserve_rest.exchange({}));
        warned_of_reserve = false;
    }
}

void Reserve::refill() {
    if (const Address start = reserve_rest.size() < bytes ? try_map(bytes) : 0) {
        replace_reserve({start, start + bytes});
    }
}

Address map_or_die(std::size_t bytes, const char* purpose) {
    const int callers_errno = errno;
    if (const Address start = try_map(bytes)) {
        return start;
    }
    // Not strerror, which may call malloc to translate.
    const char* const cause = errno == EAGAIN   ? "Too much memory is locked"
                              : errno == ENOMEM ? "Cannot allocate memory"
                                                : "mmap failed";
    const Address start = reserve_rest.draw(bytes);
    if (start == 0) {
        fatal("the system refused %zu bytes for %s (%s), and the collector's reserve is too small",
              bytes, purpose, cause);
    }
    if (!warned_of_reserve.exchange(true)) {
        warn_briefly("the system refused %zu bytes for %s (%s); going on with the collector's "
                     "reserve",
                     bytes, purpose, cause);
    }
    errno = callers_errno;
    return start;
}

} // namespace tenure::detail::os
