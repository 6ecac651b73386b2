#pragma once

#include "workloads/crew.hpp"
#include "workloads/settings.hpp"
#include "workloads/shop.hpp"

#include <cmath>
#include <span>
#include <thread>

namespace workloads {

/// Serves requests in an open loop. Each has an intended start, and its latency counts from there,
/// so a stall shows in every request that it delays. Each thread has a Shop of its own.
template <class M>
class Cache {
public:
    static Outcome run(M& memory, const Settings& settings, Observer& observer) {
        const auto total = std::llround(settings.cache_rate * settings.cache_seconds);
        const std::size_t requests = per_thread(static_cast<std::uint64_t>(total), settings);
        std::vector<Delay> latencies(requests * settings.threads);

        Crew crew{settings.threads + (settings.cache_collections > 0 ? 1 : 0), observer};
        Outcome outcome = crew.run(memory, [&](unsigned member) {
            if (member == settings.threads) {
                request_collections(crew, memory, settings);
                return Tally{};
            }
            return work(crew, member, settings,
                        std::span{latencies}.subspan(member * requests, requests));
        });
        outcome.latency = percentiles_of(std::move(latencies));
        return outcome;
    }

private:
    using Seconds = std::chrono::duration<double>;

    /// The untimed warm-up has one request for this many timed ones.
    static constexpr std::size_t warm_up_divisor = 5;

    static std::uint64_t serve(Shop<M>& shop, Seconds interval, std::span<Delay> latencies) {
        std::uint64_t checksum = 0;
        const Clock::time_point start = Clock::now();
        for (std::size_t i = 0; i < latencies.size(); ++i) {
            const Clock::time_point intended =
                start + duration_cast<Clock::duration>(interval * static_cast<double>(i));
            while (Clock::now() < intended) {
                // A sleep would wake later than most requests take.
            }
            checksum = fold(checksum, short_lived<M>([&] { return shop.serve_request(); }));
            latencies[i] = Clock::now() - intended;
        }
        return checksum;
    }

    static Tally work(Crew& crew, unsigned member, const Settings& settings,
                      std::span<Delay> latencies) {
        const Seconds interval{static_cast<double>(settings.threads) / settings.cache_rate};
        const std::uint64_t carts = settings.cache_live_mb * megabyte / Shop<M>::bytes_per_cart;
        Shop<M> shop{per_thread(carts, settings), member};
        serve(shop, interval, latencies.first(latencies.size() / warm_up_divisor));

        crew.start();
        const std::uint64_t checksum = serve(shop, interval, latencies);
        crew.stop();
        return {.operations = latencies.size(), .checksum = checksum};
    }

    static void request_collections(Crew& crew, M& memory, const Settings& settings) {
        const Seconds gap{settings.cache_seconds / (settings.cache_collections + 1)};
        crew.start();
        const Clock::time_point start = Clock::now();
        for (unsigned i = 1; i <= settings.cache_collections; ++i) {
            std::this_thread::sleep_until(start + duration_cast<Clock::duration>(gap * i));
            memory.collect();
        }
        crew.stop();
    }
};

} // namespace workloads
