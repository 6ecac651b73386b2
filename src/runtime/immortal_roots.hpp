#pragma once

#include <tenure/root.hpp>

#include <memory>

namespace tenure::detail {

/// Holds a heap's immortal objects until it ends. It has no lock, which a fork would have to take.
class ImmortalRoots {
public:
    ImmortalRoots() = default;
    ImmortalRoots(const ImmortalRoots&) = delete;
    ImmortalRoots& operator=(const ImmortalRoots&) = delete;

    ~ImmortalRoots() {
        while (const std::unique_ptr<Link> link{newest_.load()}) {
            newest_ = link->older;
        }
    }

    /// Throws std::bad_alloc.
    void add(const void* object) {
        auto* const link = new Link{KnownStart{object}, newest_};
        while (!newest_.compare_exchange_weak(link->older, link)) {
        }
    }

private:
    struct Link {
        Root<const void> root;
        Link* older;
    };

    std::atomic<Link*> newest_{nullptr};
};

} // namespace tenure::detail
