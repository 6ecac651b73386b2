#include "tracing/card_refiner.hpp"

namespace tenure::detail {

void CardRefiner::start() {
    if (full_ == nullptr) {
        full_ = &memory_.flip_cards();
        armed_ = false;
        next_region_ = 0;
        kept_ = 0;
    }
}

bool CardRefiner::points_to_young(Word word) const {
    return target_of(word) != 0 && is_young(memory_.regions.kind_at(target_of(word)));
}

void CardRefiner::arm(std::size_t region) {
    full_->for_each_card(region, [&](Address card, std::uint64_t slots) {
        for_each_bit(slots, card, [&](Address address) {
            const Slot slot{address};
            if (const Word word = load_slot(slot); !is_immediate(word) && !points_to_young(word)) {
                replace_slot(slot, word, word | colour::armed);
            }
        });
    });
}

void CardRefiner::settle(std::size_t region, const Settled& settled) {
    full_->drain(region, [&](Slot slot) {
        const Word word = load_slot(slot);
        if ((word & (colour::unlogged | immediate_bit)) == 0 || points_to_young(word)) {
            memory_.remembered().add(slot);
            ++kept_;
        } else if (target_of(word) != 0) {
            settled(slot, target_of(word));
        }
    });
}

bool CardRefiner::run(const Interrupt& interrupt, const Settled& settled) {
    while (full_ != nullptr && !interrupt()) {
        if (next_region_ < memory_.regions.high_water()) {
            if (armed_) {
                settle(next_region_++, settled);
            } else {
                arm(next_region_++);
            }
        } else if (armed_) {
            full_ = nullptr;
        } else {
            threads_.handshake([](Mutator& /*mutator*/) {});
            armed_ = true;
            next_region_ = 0;
        }
    }
    return full_ == nullptr;
}

void CardRefiner::abandon() {
    if (CardTable* const full = std::exchange(full_, nullptr)) {
        for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
            full->drain_cards(region, [&](Address card, std::uint64_t slots) {
                memory_.remembered().add_block(card, slots);
            });
        }
    }
}

} // namespace tenure::detail
