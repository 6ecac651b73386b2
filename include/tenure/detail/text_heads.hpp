#pragma once

#include <tenure/detail/map_keys.hpp>

#include <bit>
#include <cstring>

namespace tenure::detail {

inline std::string_view text_of(const std::string& key) noexcept { return key; }

template <AnyString S>
std::string_view text_of(const Ref<S>& key) noexcept {
    return key->view();
}

/// What a B-tree's node keeps of its keys if they are text, so that a search seldom has to fetch
/// one: a *prefix* that they all start with, and the *head* of each, which is the next eight bytes
/// as a number. Where two heads differ, they order their texts.
template <unsigned Slots>
class TextHeads {
public:
    [[nodiscard]] std::uint64_t operator[](unsigned slot) const noexcept { return heads_[slot]; }

    /// Equal if `text` starts with the prefix. Otherwise it is before or after all the keys.
    [[nodiscard]] std::strong_ordering place_of(std::string_view text) const noexcept {
        return length_ == 0 ? std::strong_ordering::equal
                            : compare_text(text.substr(0, length_), prefix());
    }

    /// `text` starts with the prefix.
    [[nodiscard]] TENURE_INLINE std::uint64_t head_of(std::string_view text) const noexcept {
        text.remove_prefix(length_);
        std::uint64_t head = 0;
        if (text.size() >= sizeof head) {
            std::memcpy(&head, text.data(), sizeof head);
            return std::endian::native == std::endian::little ? __builtin_bswap64(head) : head;
        }
        for (std::size_t i = 0; i < text.size(); ++i) {
            head |= std::uint64_t{static_cast<unsigned char>(text[i])} << (56 - 8 * i);
        }
        return head;
    }

    /// Takes note of the new key in `slot` of `node`. The node's keys are in order.
    template <class Node>
    void note(const Node& node, unsigned slot) noexcept {
        const std::string_view text = text_of(node.key_in(slot));
        if (std::is_eq(place_of(text))) [[likely]] {
            heads_[slot] = head_of(text);
        } else {
            set_prefix(node, shared_start(text, prefix()));
        }
    }

    /// The same for a key that came from another node, whose head may do.
    template <class Node>
    void note_moved(const Node& node, unsigned slot, const TextHeads& from,
                    unsigned from_slot) noexcept {
        if (prefix() == from.prefix()) {
            heads_[slot] = from.heads_[from_slot];
        } else {
            note(node, slot);
        }
    }

    /// For an empty node that is about to get keys from `other`.
    void take_prefix(const TextHeads& other) noexcept {
        std::memcpy(prefix_, other.prefix_, sizeof prefix_);
        length_ = other.length_;
    }

    /// Lengthens the prefix if the heads have come to start alike. The node has an entry.
    template <class Node>
    void sharpen(const Node& node) noexcept {
        constexpr int alike_bits = 32;
        const unsigned first = node.slot_of(0);
        const unsigned last = node.slot_of(node.size() - 1);
        if (first != last && std::countl_zero(heads_[first] ^ heads_[last]) >= alike_bits) {
            const std::string_view start = text_of(node.key_in(first)).substr(0, sizeof prefix_);
            const std::string_view shared = shared_start(start, text_of(node.key_in(last)));
            if (shared.size() > length_) {
                set_prefix(node, shared);
            }
        }
    }

private:
    [[nodiscard]] std::string_view prefix() const noexcept { return {prefix_, length_}; }

    static std::string_view shared_start(std::string_view a, std::string_view b) noexcept {
        const StackPin pins[] = {StackPin{a.data()}, StackPin{b.data()}};
        return {a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first};
    }

    template <class Node>
    __attribute__((noinline)) void set_prefix(const Node& node, std::string_view text) noexcept {
        const StackPin pins[] = {StackPin{&node}, StackPin{text.data()}};
        length_ = static_cast<std::uint8_t>(text.copy(prefix_, text.size()));
        for (unsigned rank = 0; rank < node.size(); ++rank) {
            heads_[node.slot_of(rank)] = head_of(text_of(node.key_in(node.slot_of(rank))));
        }
    }

    std::uint8_t length_ = 0;
    char prefix_[55] = {};
    std::uint64_t heads_[Slots] = {};
};

/// Its stand-in for other keys.
struct NoHeads {
    void note(const auto& /*node*/, unsigned /*slot*/) noexcept {}
    void note_moved(const auto& /*node*/, unsigned /*slot*/, NoHeads /*from*/,
                    unsigned /*from_slot*/) noexcept {}
    void take_prefix(NoHeads /*other*/) noexcept {}
    void sharpen(const auto& /*node*/) noexcept {}
};

} // namespace tenure::detail
