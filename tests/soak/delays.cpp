#include "soak/delays.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <ctime>
#include <sched.h>

// Relaxed throughout: these are only counts, and must not order what the library leaves unordered.

namespace tenure::test {
namespace {

std::uint64_t delay_seed = 0;

/// One block in this many delays, a power of two. Until start_delays() none does.
std::uint64_t rarity = 0;

std::array<std::atomic<std::uint32_t>, 1 << 16> visits_by_block;
std::atomic<std::uint64_t> delays_made;
std::atomic<std::uint64_t> blocks_visited;

std::uint64_t scatter(std::uint64_t number) {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    number *= odd;
    return (number ^ number >> 32) * odd >> 16;
}

/// Mostly microseconds, and now and then long enough for a whole collection to pass.
void delay(std::uint64_t random) {
    const int saved_errno = errno;
    if (random % 4 == 0) {
        sched_yield();
    } else {
        const std::uint64_t most_nanoseconds = random % 64 == 1 ? 8'000'000 : 100'000;
        const timespec time{0, static_cast<long>(random / 64 % most_nanoseconds)};
        nanosleep(&time, nullptr);
    }
    errno = saved_errno;
}

/// The chance of a delay falls with each visit, so a hot loop gets few more than a rare path. The
/// fewer blocks are chosen, the more delays each gets.
__attribute__((noinline)) void visit(std::uint64_t block) {
    std::atomic<std::uint32_t>& visits = visits_by_block[block / rarity % visits_by_block.size()];
    const std::uint32_t visit_number = visits.load(std::memory_order_relaxed) + 1;
    visits.store(visit_number, std::memory_order_relaxed);
    if (visit_number == 1) {
        blocks_visited.fetch_add(1, std::memory_order_relaxed);
    }
    const std::uint64_t random = scatter(block + visit_number);
    if (random % visit_number < rarity / 8) {
        delays_made.fetch_add(1, std::memory_order_relaxed);
        delay(scatter(random));
    }
}

} // namespace

void start_delays(std::uint64_t seed) {
    delay_seed = scatter(seed);
    rarity = std::uint64_t{8} << delay_seed % 6;
}

DelayCounts delay_counts() { return {delays_made, blocks_visited}; }

extern "C" void __sanitizer_cov_trace_pc() {
    // An offset, so that the seed chooses the same blocks wherever the program is loaded.
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) -
                                  reinterpret_cast<std::uintptr_t>(&rarity);
    if (const std::uint64_t block = scatter(offset ^ delay_seed);
        rarity != 0 && (block & (rarity - 1)) == 0) {
        visit(block);
    }
}

} // namespace tenure::test
