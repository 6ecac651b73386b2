#pragma once

#include "libgc/arena.hpp"
#include "libgc/client.hpp"
#include "libgc/watch_table.hpp"

namespace tenure::detail::libgc {

/// Words that are to be cleared when an object dies: libgc's disappearing links.
class WeakLinks {
public:
    struct Link {
        Address key; ///< the word's address
        Address target;
    };

    explicit WeakLinks(const ArenaView& arena) : arena_{arena} {}

    Status add(Address word, Address target) {
        if (Link* const link = table.find(word)) {
            link->target = target;
            table.doubt(*link);
            return duplicate;
        }
        table.insert({word, target});
        return success;
    }

    Status move(Address from, Address to) {
        Link* const link = table.find(from);
        if (link == nullptr || from == to) {
            return link == nullptr ? not_found : success;
        }
        if (table.find(to) != nullptr) {
            return duplicate;
        }
        const Address target = link->target;
        table.erase(*link);
        table.insert({to, target});
        return success;
    }

    bool remove(Address word) {
        Link* const link = table.find(word);
        if (link != nullptr) {
            table.erase(*link);
        }
        return link != nullptr;
    }

    bool review(std::size_t most) {
        return table.review(most, [&](const Link& link) { return is_settled(link); });
    }

    // Once all is marked, and the review is complete.

    void clear_those_with_dead_targets() {
        table.settle([&](Link& link) {
            if (arena_.is_white(link.target)) {
                *pointer_to<Address>(link.key) = 0;
                table.erase(link);
                return true;
            }
            return is_settled(link);
        });
    }

    void forget_those_in_dead_objects() {
        table.settle([&](Link& link) {
            if (arena_.is_white(link.key)) {
                table.erase(link);
            }
            return true;
        });
    }

    WatchTable<Link> table;

private:
    [[nodiscard]] bool is_settled(const Link& link) const {
        return !arena_.is_white(link.target) && !arena_.is_white(link.key);
    }

    const ArenaView& arena_;
};

} // namespace tenure::detail::libgc
