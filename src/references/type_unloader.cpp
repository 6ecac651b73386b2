#include "references/type_unloader.hpp"

#include "object/layout.hpp"
#include "os/relaxed.hpp"
#include "threads/mutator.hpp"

namespace tenure::detail {
namespace {

bool is_dead(const LoaderRecord& loader) { return load_slot(&loader.cell->key).is_cleared(); }

} // namespace

TypeUnloader::~TypeUnloader() {
    destroy(doomed_);
    destroy(loaders_);
}

void TypeUnloader::add(LoaderRecord& loader) {
    bytes_ += sizeof loader;
    const BetweenPauses scope;
    const std::lock_guard lock{lock_};
    loader.next = std::exchange(loaders_, &loader);
}

void TypeUnloader::add(LoaderRecord& loader, LoadedType& type) {
    bytes_ += type.metaspace_bytes;
    ++defined_;
    const BetweenPauses scope;
    const std::lock_guard lock{lock_};
    type.next = std::exchange(loader.types, &type);
}

// Mutators add at the front of the list, and only a census unlinks, so it is walked without the
// lock.
void TypeUnloader::begin_census(bool threads_stay_stopped) {
    std::unique_lock lock{lock_};
    LoaderRecord* loader = enabled_ ? loaders_ : nullptr;
    lock.unlock();
    for (; loader != nullptr; loader = loader->next) {
        loader->in_census = threads_stay_stopped || is_dead(*loader);
        for (const LoadedType* type = loader->in_census ? loader->types : nullptr; type != nullptr;
             type = type->next) {
            store_relaxed(layouts[type->index].unseen, true);
        }
    }
}

void TypeUnloader::end_census() {
    const std::lock_guard lock{lock_};
    for (LoaderRecord** link = &loaders_; *link != nullptr;) {
        LoaderRecord& loader = **link;
        bool unused = std::exchange(loader.in_census, false) && is_dead(loader);
        for (const LoadedType* type = unused ? loader.types : nullptr; type != nullptr;
             type = type->next) {
            unused = unused && load_relaxed(layouts[type->index].unseen);
        }
        if (!unused) {
            link = &loader.next;
            continue;
        }
        CellTable::drop(loader.cell);
        *link = std::exchange(loader.next, doomed_);
        while (!doomed_.compare_exchange_weak(loader.next, &loader)) {
        }
    }
}

std::size_t TypeUnloader::destroy(LoaderRecord* loaders) {
    std::size_t count = 0;
    while (loaders != nullptr) {
        const std::unique_ptr<LoaderRecord> loader{std::exchange(loaders, loaders->next)};
        bytes_ -= sizeof(LoaderRecord);
        for (; loader->types != nullptr; ++count) {
            const std::shared_ptr<LoadedType> type = std::move(loader->types->self);
            loader->types = type->next;
            bytes_ -= type->metaspace_bytes;
            unloaded_bytes_ += type->metaspace_bytes;
            remove_layout(type->index);
        }
    }
    unloaded_ += count;
    return count;
}

} // namespace tenure::detail
