#include "tracing/card_refiner.hpp"

namespace tenure::detail {

void CardRefiner::start() {
    if (full_ == nullptr) {
        full_ = &memory_.swap_cards();
        armed_ = false;
        region_count_ = memory_.regions.high_water();
        next_region_.reset();
        kept_ = 0;
    }
}

bool CardRefiner::points_to_young(ColouredWord word) const {
    return word.has_target() && is_young(memory_.regions.kind_at(word.good_target()));
}

void CardRefiner::arm(std::size_t region) {
    full_->for_each_card(region, [&](Address card, std::uint64_t slots) {
        for_each_bit(slots, card, [&](Address address) {
            const Slot slot{address};
            if (const ColouredWord word = load_slot(slot);
                !word.is_immediate() && !points_to_young(word)) {
                replace_slot(slot, word, ColouredWord{word.bits() | colour::armed});
            }
        });
    });
}

void CardRefiner::settle(std::size_t region, const Settled& settled) {
    std::size_t kept = 0;
    full_->drain(region, [&](Slot slot) {
        const ColouredWord word = load_slot(slot);
        if (!word.has_any(colour::unlogged | immediate_bit) || points_to_young(word)) {
            memory_.remembered().add(slot);
            ++kept;
        } else if (word.has_target()) {
            settled(slot, word.good_target());
        }
    });
    kept_ += kept;
}

bool CardRefiner::run(WorkerPool& workers, const Interrupt& interrupt, const Settled& settled) {
    while (full_ != nullptr && !interrupt()) {
        if (next_region_.claimed() < region_count_) {
            workers.run([&](unsigned /*worker*/) {
                for (std::size_t region = next_region_.claim(); region < region_count_;
                     region = next_region_.claim()) {
                    armed_ ? settle(region, settled) : arm(region);
                    if (interrupt()) {
                        break;
                    }
                }
            });
        } else if (armed_) {
            full_ = nullptr;
        } else {
            threads_.handshake([](Mutator& /*mutator*/) {});
            armed_ = true;
            // Until the handshake, a store that began before the switch could add to the full
            // table.
            region_count_ = memory_.regions.high_water();
            next_region_.reset();
        }
    }
    return full_ == nullptr;
}

void CardRefiner::abandon(WorkerPool& workers) {
    if (CardTable* const full = std::exchange(full_, nullptr)) {
        workers.for_each_index(memory_.regions.high_water(), [&](std::size_t region) {
            full->drain_cards(region, [&](Address card, std::uint64_t slots) {
                memory_.remembered().add_block(card, slots);
            });
        });
    }
}

} // namespace tenure::detail
