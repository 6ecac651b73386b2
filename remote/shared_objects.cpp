#include "shared_objects.hpp"

namespace tenure::remote::detail {

bool SharedObjects::ByIdentity::operator()(Slot slot, const Entry& wanted) const {
    const Entry& entry = (*entries)[slot];
    return entry.identity == wanted.identity && *entry.shared.type == *wanted.shared.type &&
           entry.shared.object.get() == wanted.shared.object.get();
}

SharedObjects::Slot SharedObjects::add(Entry entry) {
    if (size() >= most_) {
        throw std::length_error{"tenure: the Exporter has its max_objects of " +
                                std::to_string(most_)};
    }
    entry.secret = Secret::fresh();
    if (free_.empty()) {
        entries_.emplace_back();
        free_.push_back(static_cast<Slot>(entries_.size() - 1));
    }
    const Slot slot = free_.back();
    entries_[slot] = std::move(entry);
    by_identity_.insert(slot);
    free_.pop_back();
    return slot;
}

Token SharedObjects::share(Shared shared, std::uint32_t identity, Tick now) {
    Entry wanted{.shared = std::move(shared), .secret = {}, .identity = identity};
    const auto known = by_identity_.find(wanted);
    const Slot slot = known != by_identity_.end() ? *known : add(std::move(wanted));
    if (const Tick until = a_lease_after(now); entries_[slot].shared_until != until) {
        if (recently_shared_.empty() || recently_shared_.back().until != until) {
            recently_shared_.push_back({until});
        }
        recently_shared_.back().slots.push_back(slot);
        entries_[slot].shared_until = until;
        hold(slot);
    }
    return {slot, entries_[slot].secret};
}

bool SharedObjects::has(const Token& token) const {
    return token.slot < entries_.size() && entries_[token.slot].shared.type != nullptr &&
           entries_[token.slot].secret.matches(token.secret);
}

void SharedObjects::let_go(Slot slot) {
    if (--entries_[slot].holds == 0) {
        unheld_.push_back(slot);
    }
}

void SharedObjects::expire(Tick now) {
    for (; !recently_shared_.empty() && recently_shared_.front().until <= now;
         recently_shared_.pop_front()) {
        for (const Slot slot : recently_shared_.front().slots) {
            let_go(slot);
        }
    }
}

std::vector<Unreferenced> SharedObjects::take_unheld(std::size_t most) {
    std::vector<Unreferenced> taken;
    for (; !unheld_.empty() && taken.size() < most; unheld_.pop_front()) {
        const Slot slot = unheld_.front();
        if (Entry& entry = entries_[slot]; entry.holds == 0 && entry.shared.type != nullptr) {
            by_identity_.erase(slot);
            taken.emplace_back(Token{slot, entry.secret}.text(), std::move(entry.shared));
            entry = {};
            free_.push_back(slot);
        }
    }
    return taken;
}

} // namespace tenure::remote::detail
