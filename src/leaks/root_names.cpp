#include "leaks/root_names.hpp"

namespace tenure {

void RootName::enlist() {
    const std::lock_guard lock{detail::RootNames::lock};
    link_ = &detail::RootNames::first;
    next_ = std::exchange(*link_, this);
    if (next_ != nullptr) {
        next_->link_ = &next_;
    }
}

RootName::~RootName() {
    const std::lock_guard lock{detail::RootNames::lock};
    *link_ = next_;
    if (next_ != nullptr) {
        next_->link_ = link_;
    }
}

namespace detail {

// A thread that is not attached may be assigning to a Root. Its slot is compared, never followed.
__attribute__((no_sanitize("thread"))) RootNames::RootNames() {
    for (const RootName* name = first; name != nullptr; name = name->next_) {
        named_.push_back({address_of(*name->slot_), name->name_});
    }
    std::ranges::sort(named_, {}, &Named::slot);
}

std::string_view RootNames::of(const RootSlot* slot) const {
    const Named* const found = std::ranges::lower_bound(named_, address_of(slot), {}, &Named::slot);
    return found != named_.end() && found->slot == address_of(slot) ? found->name : "";
}

} // namespace detail
} // namespace tenure
