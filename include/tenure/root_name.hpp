#pragma once

#include <tenure/root.hpp>

#include <string>

namespace tenure {
namespace detail {
class RootNames;
} // namespace detail

/// While it lives, Heap::why_alive() and heap dumps call a Root and its copies by this name,
/// whatever the Root is pointed at. The Root must outlive it. Any thread may make one.
///
///     tenure::Root<Cache> cache;
///     const tenure::RootName cache_name{cache, "cache"};
class TENURE_API RootName {
public:
    template <class T>
    [[nodiscard]] RootName(const Root<T>& root, std::string name)
        : slot_{&root.slot_}, name_{std::move(name)} {
        enlist();
    }

    template <class T>
    RootName(const Root<T>&& root, std::string name) = delete;

    ~RootName();
    RootName(const RootName&) = delete;
    RootName& operator=(const RootName&) = delete;

private:
    friend class detail::RootNames;

    void enlist();

    detail::RootSlot* const* slot_;
    std::string name_;
    RootName* next_ = nullptr;
    RootName** link_ = nullptr; ///< what points to this one in the list of all
};

} // namespace tenure
