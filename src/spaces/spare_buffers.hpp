#pragma once

#include "object/object.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::detail {

/// The memory that a thread's scopes have freed, which that thread uses before it takes more. What
/// was added last comes first, since it is still in the cache. Each piece is a filler.
class SpareBuffers {
public:
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// Fails if `piece` is too small to be worth a refill. It joins the piece that was added last,
    /// if that follows it in the same region.
    [[nodiscard]] bool try_add(Span piece, std::size_t region_bytes) {
        constexpr std::size_t least_bytes = 192;
        const bool joins = !pieces_.empty() && pieces_.end()[-1].start == piece.end &&
                           piece.end % region_bytes != 0;
        if (!joins && piece.size() < least_bytes) {
            return false;
        }
        bytes_ += piece.size();
        piece.end = joins ? pieces_.pop_back().end : piece.end;
        fill(piece);
        pieces_.push_back(piece);
        too_large_ = SIZE_MAX;
        return true;
    }

    /// A whole piece of at least `bytes`, or nothing.
    Span remove(std::size_t bytes) {
        Span* const found = find(bytes);
        if (found == nullptr) {
            return {};
        }
        const Span piece = *found;
        bytes_ -= piece.size();
        erase(found);
        return piece;
    }

    /// Exactly `bytes`, or nothing.
    Span cut(std::size_t bytes) {
        Span* const found = find(bytes);
        if (found == nullptr) {
            return {};
        }
        const Address start = found->bump(bytes);
        bytes_ -= bytes;
        found->empty() ? erase(found) : fill(*found);
        return {start, start + bytes};
    }

    template <class Visit>
    void remove_each(Visit visit) {
        std::ranges::for_each(pieces_, visit);
        pieces_.clear();
        bytes_ = 0;
    }

private:
    Span* find(std::size_t bytes) {
        if (bytes >= too_large_) {
            return nullptr;
        }
        for (Span* piece = pieces_.end(); piece != pieces_.begin();) {
            if ((--piece)->size() >= bytes) {
                return piece;
            }
        }
        too_large_ = bytes;
        return nullptr;
    }

    void erase(Span* piece) {
        std::copy(piece + 1, pieces_.end(), piece);
        pieces_.pop_back();
    }

    MappedVector<Span> pieces_;
    std::size_t bytes_ = 0;
    std::size_t too_large_ = 0; ///< no piece has this many bytes
};

} // namespace tenure::detail
