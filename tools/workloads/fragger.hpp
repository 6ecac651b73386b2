#pragma once

#include "workloads/crew.hpp"
#include "workloads/memory_model.hpp"
#include "workloads/process_usage.hpp"
#include "workloads/random.hpp"
#include "workloads/settings.hpp"

#include <atomic>
#include <utility>

namespace workloads {

/// Fills memory with small blocks of mixed sizes, drops a random 90%, collects twice, and sees how
/// much stays resident.
///
/// Blocks sit on shelves, and the survivors go to smaller ones. One table of all blocks would be a
/// third as large as the survivors, and one stale stack word would keep it.
template <class M>
class Fragger {
public:
    static Outcome run(M& memory, const Settings& settings, Observer& observer) {
        const unsigned count =
            per_thread(settings.fragger_fill_mb * megabyte / mean_shelf_bytes, settings);
        std::uint64_t resident = 0;
        std::atomic<std::uint64_t> live{0};

        Crew crew{settings.threads, observer};
        Outcome outcome = crew.run(memory, [&](unsigned member) {
            Random random{member};
            crew.start();
            const auto shelves = M::template make_array<Field<M, Shelf>>(count);
            for (unsigned i = 0; i < count; ++i) {
                M::elements(shelves)[i] = fill_shelf(random);
            }
            for (unsigned i = 0; i < count; ++i) {
                M::elements(shelves)[i] = thin_out(M::elements(M::elements(shelves)[i]), random);
            }
            crew.meet([&] {
                memory.collect_and_release();
                memory.collect_and_release();
                resident = resident_bytes();
            });
            crew.stop();

            Tally tally{.operations = std::uint64_t{count} * full_shelf};
            for (unsigned i = 0; i < count; ++i) {
                live += inspect(M::elements(M::elements(shelves)[i]), tally.checksum);
            }
            return tally;
        });
        outcome.footprint = Footprint{.resident_bytes = resident, .live_bytes = live};
        return outcome;
    }

private:
    /// Its first word is its length.
    using Block = Field<M, Words<M>>;
    using Shelf = Array<M, Block>;

    static constexpr unsigned fewest_words = 2;
    static constexpr unsigned most_words = 64;
    static constexpr unsigned full_shelf = 1000;
    static constexpr unsigned thinned_shelf = full_shelf / 10;
    static constexpr std::uint64_t mean_shelf_bytes =
        sizeof(std::uint64_t) * full_shelf * (fewest_words + most_words) / 2;

    static Local<M, Shelf> fill_shelf(Random& random) {
        auto shelf = M::template make_array<Block>(full_shelf);
        for (unsigned i = 0; i < full_shelf; ++i) {
            const unsigned length = fewest_words + random.below(most_words - fewest_words + 1);
            auto block = make_words<M>(length, random.next());
            M::elements(block)[0] = length;
            M::elements(shelf)[i] = std::move(block);
        }
        return shelf;
    }

    /// Selection sampling: every subset of the right size is as likely as any other.
    static Local<M, Shelf> thin_out(Block* blocks, Random& random) {
        auto shelf = M::template make_array<Block>(thinned_shelf);
        unsigned kept = 0;
        for (unsigned i = 0; i < full_shelf; ++i) {
            if (random.below(full_shelf - i) < thinned_shelf - kept) {
                M::elements(shelf)[kept++] = std::move(blocks[i]);
            }
        }
        return shelf;
    }

    /// Adds a thinned shelf's blocks to `checksum`, and returns their bytes.
    static std::uint64_t inspect(const Block* blocks, std::uint64_t& checksum) {
        std::uint64_t bytes = 0;
        for (unsigned i = 0; i < thinned_shelf; ++i) {
            const std::uint64_t* const words = M::elements(blocks[i]);
            checksum = fold(checksum, sum_of(words, words[0]));
            bytes += words[0] * sizeof(std::uint64_t);
        }
        return bytes;
    }
};

} // namespace workloads
