#include "support/shared_objects.hpp"

#include "support/shapes.hpp"

namespace tenure::test {
namespace {

using Parcel = SharedObjects::Parcel;

Parcel* make_parcel(std::uint64_t stamp) {
    auto* const words = make_array<std::uint64_t>(1 + stamp % 7);
    for (std::size_t i = 0; i < words->size(); ++i) {
        (*words)[i] = stamped_word(stamp, i);
    }
    return make<Parcel>(stamp, std::uint64_t{0}, words, identity_hash(words));
}

Parcel* checked(Parcel* parcel) {
    const Array<std::uint64_t>& words = *parcel->words;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] != stamped_word(parcel->stamp, i)) {
            throw GraphMismatch{"a parcel from another thread has the wrong contents"};
        }
    }
    if (identity_hash(&words) != parcel->words_hash) {
        throw GraphMismatch{"two threads disagree on an identity hash"};
    }
    return parcel;
}

} // namespace

SharedObjects::SharedObjects() : mailbox_{make_parcel(0)} {
    for (Root<Cell>& cell : cells_) {
        cell = make<Cell>(make_parcel(0));
    }
}

Parcel* SharedObjects::trade(std::uint64_t random) {
    Parcel* const offered = make_parcel(random);
    const std::size_t index = random % (cell_count + 1);
    return checked(index == cell_count ? trade_in_mailbox(offered) : trade_in_cell(index, offered));
}

Parcel* SharedObjects::trade_in_cell(std::size_t index, Parcel* offered) {
    Cell* const cell = cells_[index];
    Parcel* replaced = cell->parcel.load();
    do {
        offered->sequence = replaced->sequence + 1;
    } while (!cell->parcel.compare_exchange_strong(replaced, offered));
    __atomic_fetch_add(&cell->trades, 1, __ATOMIC_SEQ_CST); // libc++ 16 has no std::atomic_ref
    ++trades_[index];
    return replaced;
}

Parcel* SharedObjects::trade_in_mailbox(Parcel* offered) {
    const std::scoped_lock lock{mailbox_mutex_};
    return std::exchange(mailbox_, Root{offered});
}

void SharedObjects::check() const {
    checked(mailbox_);
    for (std::size_t i = 0; i < cell_count; ++i) {
        if (checked(cells_[i]->parcel.load())->sequence != trades_[i]) {
            throw GraphMismatch{"a compare-and-exchange was lost or repeated"};
        }
        if (cells_[i]->trades != trades_[i]) {
            throw GraphMismatch{"a write went to an old copy of a shared object"};
        }
    }
}

} // namespace tenure::test
