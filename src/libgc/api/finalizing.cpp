// The functions for finalizers, weak links and toggle references.
#include "libgc/allocation.hpp"
#include "libgc/runtime.hpp"

namespace tenure::detail::libgc {

namespace {

void set_finalizer(Finalization::Registration registration, Finalizer* old_function,
                   void** old_data) {
    const Locked runtime;
    const Finalization::Registration replaced =
        runtime->heap.arena.locate(registration.key)
            ? runtime->heap.references.finalization.set(registration)
            : Finalization::Registration{};
    if (old_function != nullptr) {
        *old_function = replaced.function;
    }
    if (old_data != nullptr) {
        *old_data = pointer_to(replaced.data);
    }
}

Address checked_link(void** link) {
    if (link == nullptr || address_of(link) % word_bytes != 0) {
        abort_client("a disappearing link must be an aligned word");
    }
    return address_of(link);
}

} // namespace

extern "C" {

#define TENURE_REGISTERS_FINALIZERS(suffix, order)                                                 \
    TENURE_LIBGC_API void GC_register_finalizer##suffix(                                           \
        void* object, Finalizer function, void* data, Finalizer* old_function, void** old_data) {  \
        set_finalizer({address_of(object), function, address_of(data), order}, old_function,       \
                      old_data);                                                                   \
    }                                                                                              \
    TENURE_ALSO_NAMED(GC_debug_register_finalizer##suffix, GC_register_finalizer##suffix)

TENURE_REGISTERS_FINALIZERS(, Order::topological);
TENURE_REGISTERS_FINALIZERS(_ignore_self, Order::ignore_self);
TENURE_REGISTERS_FINALIZERS(_no_order, Order::none);
TENURE_REGISTERS_FINALIZERS(_unreachable, Order::unreachable);

TENURE_LIBGC_API int GC_should_invoke_finalizers() {
    const Runtime* const runtime = Runtime::if_started();
    return runtime != nullptr && runtime->heap.references.finalization.has_due() ? 1 : 0;
}

TENURE_LIBGC_API int GC_invoke_finalizers() {
    return GC_should_invoke_finalizers() == 0 ? 0 : Runtime::get().run_finalizers();
}

TENURE_LIBGC_API void GC_finalize_all() {
    do {
        Locked()->heap.references.finalization.queue_all();
    } while (Runtime::get().run_finalizers() != 0);
}

TENURE_LIBGC_API int GC_general_register_disappearing_link(void** link, const void* target) {
    return Locked()->heap.references.short_links.add(checked_link(link), address_of(target));
}

TENURE_LIBGC_API int GC_register_disappearing_link(void** link) {
    const Place holder = locate(link);
    if (!holder) {
        abort_client("GC_register_disappearing_link: the link is not in an object");
    }
    return Locked()->heap.references.short_links.add(checked_link(link), holder.start);
}

TENURE_LIBGC_API int GC_move_disappearing_link(void** from, void** to) {
    return Locked()->heap.references.short_links.move(address_of(from), checked_link(to));
}

TENURE_LIBGC_API int GC_unregister_disappearing_link(void** link) {
    return Locked()->heap.references.short_links.remove(address_of(link)) ? 1 : 0;
}

TENURE_LIBGC_API int GC_register_long_link(void** link, const void* target) {
    return Locked()->heap.references.long_links.add(checked_link(link), address_of(target));
}

TENURE_LIBGC_API int GC_move_long_link(void** from, void** to) {
    return Locked()->heap.references.long_links.move(address_of(from), checked_link(to));
}

TENURE_LIBGC_API int GC_unregister_long_link(void** link) {
    return Locked()->heap.references.long_links.remove(address_of(link)) ? 1 : 0;
}

TENURE_LIBGC_API int GC_toggleref_add(void* object, int is_strong) {
    const Locked runtime;
    if (client.toggle != nullptr) {
        runtime->heap.references.toggles.add(address_of(object), is_strong != 0);
    }
    return success;
}

} // extern "C"

} // namespace tenure::detail::libgc
