#pragma once

#include "workloads/crew.hpp"
#include "workloads/memory_model.hpp"
#include "workloads/random.hpp"
#include "workloads/settings.hpp"

namespace workloads {

/// Keeps the latest messages in a ring, where each new one replaces the oldest. Nothing dies young,
/// which is the worst case for a generational collector. Each thread has a ring of its own.
template <class M>
class Window {
public:
    static Tally work(Crew& crew, unsigned member, const Settings& settings) {
        const Churn& size = settings.window;
        const unsigned length = per_thread(size.live_mb * megabyte / bytes_per_message, settings);
        const unsigned operations = per_thread(size.operations, settings);
        Random random{member};
        std::uint64_t checksum = 0;

        crew.start();
        const auto ring = M::template make_array<Message>(length);
        for (unsigned i = 0; i < length; ++i) {
            M::elements(ring)[i] = make_words<M>(message_words, random.next());
        }
        unsigned oldest = 0;
        for (unsigned i = 0; i < operations; ++i) {
            Message& slot = M::elements(ring)[oldest];
            checksum = fold(checksum, M::elements(slot)[message_words - 1]);
            slot = make_words<M>(message_words, random.next());
            oldest = oldest + 1 == length ? 0 : oldest + 1;
        }
        crew.stop();

        for (unsigned i = 0; i < length; ++i) {
            checksum = fold(checksum, sum_of(M::elements(M::elements(ring)[i]), message_words));
        }
        return {.operations = operations, .checksum = checksum};
    }

private:
    using Message = Field<M, Words<M>>;

    static constexpr unsigned message_words = 128;

    /// With 8-byte Refs: its slot in the ring, its header and length, and its words.
    static constexpr std::uint64_t bytes_per_message = 8 + 16 + 8 * message_words;
};

} // namespace workloads
