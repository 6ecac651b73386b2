#include "support/watches.hpp"

#include "support/shapes.hpp"

namespace tenure::test {
namespace {

struct Notice : Phantom<void> {
    using Phantom::Phantom;
    bool came = false;
    using Fields = Phantom::Fields::extend<Notice>;
};

void require(bool holds, const char* fault) {
    if (!holds) {
        throw GraphMismatch{fault};
    }
}

bool has_come(const Watch& watch) { return static_cast<Notice*>(watch.phantom.get())->came; }

} // namespace

void Watch::expect_alive(void* object) const {
    require(weak->get() == object, "a weak reference lost a reachable object");
    require(soft == nullptr || soft->get() == object, "a soft reference lost a reachable object");
    require(!has_come(*this), "a phantom reference to a reachable object was queued");
    require(finalized == nullptr || *finalized == 0, "a reachable object was finalized");
    const auto entry = side_data->find(object);
    require(entry != side_data->end() && entry->second == object, "a WeakMap lost an entry");
}

std::shared_ptr<Watch> Watches::add(void* object, bool with_finalizer) {
    if (queue_ == nullptr) {
        queue_ = make<ReferenceQueue>();
        side_data_ = make<Watch::SideData>();
    }
    const auto watch = std::make_shared<Watch>();
    watch->weak = make<Weak<void>>(object);
    watch->soft = make<Soft<void>>(object);
    watch->phantom = make<Notice>(object, queue_);
    watch->side_data = side_data_;
    watch->hash = identity_hash(object);
    side_data_->insert_or_assign(object, object);
    if (with_finalizer) {
        watch->finalized = std::make_shared<std::atomic<int>>(0);
        register_finalizer(object, [count = watch->finalized, hash = watch->hash](void* dead) {
            *count += identity_hash(dead) == hash ? 1 : 100;
        });
    }

    constexpr std::size_t most_watches = 100;
    watches_.push_back(watch);
    if (watches_.size() > most_watches) {
        watches_.front()->soft = nullptr;
        watches_.pop_front();
    }
    // Or soft references would fill the heap with what the graph has dropped.
    for (const auto& other : watches_) {
        if (other.use_count() == 1) {
            other->soft = nullptr;
        }
    }
    drain_queue();
    return watch;
}

void Watches::drain_queue() {
    while (auto* const notice = static_cast<Notice*>(queue_->poll())) {
        require(!std::exchange(notice->came, true), "a phantom reference was queued twice");
    }
}

void Watches::race(std::size_t choice) const {
    if (!watches_.empty()) {
        const Watch& watch = *watches_[choice % watches_.size()];
        const void* const object = watch.weak->get();
        make_garbage(kb);
        require(object == nullptr || (identity_hash(object) == watch.hash && !has_come(watch) &&
                                      (watch.finalized == nullptr || *watch.finalized == 0)),
                "a weak reference returned an object that then died");
    }
}

void Watches::expect_dead_are_gone(Heap& heap) {
    if (watches_.empty()) {
        return;
    }
    std::erase_if(watches_, [](const auto& watch) { return watch.use_count() != 1; });
    for (const auto& watch : watches_) {
        watch->soft = nullptr;
    }
    // A turn each for what is being finalized already, finalizers, destructors and phantoms.
    for (int turn = 0; turn < 4; ++turn) {
        heap.collect(Stacks::ignore);
        heap.run_finalizers();
    }
    drain_queue();
    for (const auto& watch : watches_) {
        require(watch->weak->get() == nullptr, "a weak reference kept an unreachable object");
        require(watch->finalized == nullptr || *watch->finalized == 1,
                "an unreachable object was not finalized once");
        require(has_come(*watch), "a phantom reference to an unreachable object was not queued");
        for (const auto& entry : *side_data_) {
            require(identity_hash(entry.first) != watch->hash, "a WeakMap kept a dead key");
        }
    }
    watches_.clear();
}

} // namespace tenure::test
