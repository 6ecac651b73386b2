#include "c_api/heap.hpp"

#include "c_api/errors.hpp"
#include "os/clean_stack.hpp"
#include "threads/attachments.hpp"

#include <tenure/attach.hpp>
#include <tenure/fiber.hpp>

using tenure::detail::guarded;

struct tenure_attachment : tenure::Attach {
    using Attach::Attach;
};

struct tenure_fiber : tenure::Fiber {
    using Fiber::Fiber;
};

tenure_heap* tenure_heap_create(const char* flags) {
    return guarded([&] { return new tenure_heap{flags == nullptr ? "" : flags}; });
}

void tenure_heap_destroy(tenure_heap* heap) { delete heap; }

tenure_status tenure_collect(tenure_heap* heap, unsigned how) {
    return guarded([&] {
        if ((how & ~unsigned{TENURE_COLLECT_YOUNG | TENURE_COLLECT_IGNORING_STACK}) != 0) {
            throw std::invalid_argument{"tenure: tenure_collect() was given an unknown option"};
        }
        const auto stacks = (how & TENURE_COLLECT_IGNORING_STACK) != 0 ? tenure::Stacks::ignore
                                                                       : tenure::Stacks::scan;
        (how & TENURE_COLLECT_YOUNG) != 0 ? heap->collect_young(stacks) : heap->collect(stacks);
    });
}

tenure_status tenure_run_finalizers(tenure_heap* heap) {
    return guarded([&] { heap->run_finalizers(); });
}

tenure_status tenure_verify(tenure_heap* heap) {
    return guarded([&] { heap->verify(); });
}

tenure_status tenure_write_profile(tenure_heap* heap, const char* path) {
    return guarded([&] {
        tenure::detail::require_given(path, "the profile's path");
        heap->write_profile(path);
    });
}

void tenure_get_stats(tenure_heap* heap, tenure_stats* stats, size_t size) {
    const tenure::Stats own = heap->stats();
    const tenure_stats all{.used_bytes = own.used_bytes,
                           .committed_bytes = own.committed_bytes,
                           .max_bytes = own.max_bytes,
                           .allocated_bytes = own.allocated_bytes,
                           .young_collections = own.young_collections,
                           .old_collections = own.old_collections,
                           .pause_count = own.pause_count,
                           .max_pause_ns = static_cast<std::uint64_t>(own.max_pause.count()),
                           .total_pause_ns = static_cast<std::uint64_t>(own.total_pause.count()),
                           .metaspace_bytes = own.use.metaspace_bytes,
                           .types_defined = own.types_defined,
                           .types_unloaded = own.types_unloaded};
    std::memset(stats, 0, size);
    std::memcpy(stats, &all, std::min(size, sizeof all));
}

tenure_attachment* tenure_attach(tenure_heap* heap) {
    return guarded([&] { return new tenure_attachment{*heap}; });
}

void tenure_detach(tenure_attachment* attachment) { delete attachment; }

bool tenure_begin_blocking() {
    return tenure::detail::os::call_on_clean_stack<tenure::detail::Attachments::suspend>(true);
}

void tenure_end_blocking(bool begun) {
    if (begun) {
        tenure::detail::Attachments::resume();
    }
}

void tenure_safepoint() { tenure::safepoint(); }

tenure_fiber* tenure_fiber_create(void* stack, size_t bytes) {
    return guarded([&] { return new tenure_fiber{stack, bytes}; });
}

void tenure_fiber_destroy(tenure_fiber* fiber) { delete fiber; }

tenure_status tenure_fiber_switch(tenure_fiber* next) {
    return guarded([&] { tenure::Fiber::switch_to(next); });
}
