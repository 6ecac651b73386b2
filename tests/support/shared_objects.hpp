#pragma once

#include <tenure/tenure.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

namespace tenure::test {

/// What the random mutators of several threads have in common. Make and use it while attached.
/// Every member throws GraphMismatch if it finds damage.
class SharedObjects {
public:
    /// Never changes once it is published.
    struct Parcel {
        std::uint64_t stamp = 0;
        std::uint64_t sequence = 0; ///< how many parcels came before it in its cell
        Ref<Array<std::uint64_t>> words;
        std::size_t words_hash = 0;
        using Fields = tenure::Fields<Parcel, &Parcel::words>;
    };

    SharedObjects();

    /// Publishes a new parcel through an AtomicRef or a Root, and returns the one it replaces.
    Parcel* trade(std::uint64_t random);

    /// Checks that no update was lost. No thread may be in trade().
    void check() const;

private:
    static constexpr std::size_t cell_count = 4;

    /// It can move while threads write to it.
    struct Cell {
        AtomicRef<Parcel> parcel;
        std::uint64_t trades = 0;
        using Fields = tenure::Fields<Cell, &Cell::parcel>;
    };

    Parcel* trade_in_cell(std::size_t index, Parcel* offered);
    Parcel* trade_in_mailbox(Parcel* offered);

    std::array<Root<Cell>, cell_count> cells_;
    std::array<std::atomic<std::uint64_t>, cell_count> trades_{};
    std::mutex mailbox_mutex_;
    Root<Parcel> mailbox_;
};

} // namespace tenure::test
