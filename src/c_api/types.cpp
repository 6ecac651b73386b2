#include "barriers/cells.hpp"
#include "barriers/object_start.hpp"
#include "c_api/defined_type.hpp"
#include "c_api/errors.hpp"
#include "runtime/heap_services.hpp"
#include "runtime/out_of_memory_actions.hpp"
#include "threads/attachments.hpp"

#include <tenure/errors.hpp>
#include <tenure/make.hpp>
#include <tenure/pin.hpp>

struct tenure_loader {
    tenure::detail::LoaderRecord* record = nullptr;
};

namespace tenure::detail {
namespace {

constexpr const char* defining = "defined a type or made a loader";

/// Collects if the descriptions of types have doubled, or `bytes` more would pass their limit.
void make_room_in_metaspace(HeapCore& core, std::size_t bytes) {
    const std::size_t most = core.config.max_metaspace_bytes.value_or(SIZE_MAX);
    const auto wanted = [&] { return core.types.bytes() + bytes; };
    const auto is_full = [&] { return wanted() > most || !has_room_for_layout(); };
    std::atomic<std::size_t>& threshold = HeapServices::current(defining).metaspace_threshold;
    if (core.config.class_unloading && (wanted() > threshold || is_full())) {
        const Suspension suspension;
        // A concurrent cycle can find a loader dead, and only the next one its types unused.
        const std::size_t enough = std::min(most, threshold.load()) / 2;
        for (int turn = 0; turn < 2 && (wanted() > enough || is_full()); ++turn) {
            core.collect(Scope::whole, Cause::metadata);
        }
        if (is_full()) {
            core.collect(Scope::whole, Cause::last_metadata);
        }
        threshold = std::max(HeapServices::least_metaspace_threshold, 2 * wanted());
    }
    if (is_full()) {
        const char* const cause = wanted() > most
                                      ? "Metaspace has reached MaxMetaspaceSize"
                                      : "Metaspace holds a million types, which is its limit";
        act_on_out_of_memory(core.config, cause);
        throw OutOfMemory{cause};
    }
}

const DefinedType* defined_type_of(const void* object) {
    const Object whole = object_around(object);
    return whole ? static_cast<const DefinedType*>(whole.layout().info->defined) : nullptr;
}

} // namespace
} // namespace tenure::detail

tenure_loader* tenure_loader_new() {
    using namespace tenure::detail;
    return guarded([] {
        HeapCore& core = running_thread(defining).core;
        make_room_in_metaspace(core, sizeof(LoaderRecord));
        auto* const loader = tenure::make<tenure_loader>();
        auto record = std::make_unique<LoaderRecord>();
        record->cell = make_cell({.kind = Cell::Kind::interned, .key = loader});
        loader->record = record.release();
        core.types.add(*loader->record);
        return loader;
    });
}

const tenure_type* tenure_define_type(tenure_loader* loader, const tenure_type_spec* spec,
                                      size_t* offsets) {
    using namespace tenure::detail;
    return guarded([&]() -> const tenure_type* {
        const tenure::detail::StackPin pin{loader};
        require_managed(loader, "a type's loader");
        require_given(spec, "a type's description");
        HeapCore& core = running_thread(defining).core;
        const auto type = std::make_shared<DefinedType>(*spec, offsets);
        make_room_in_metaspace(core, type->metaspace_bytes);
        type->index = add_layout(type->layout());
        type->header = Header::of_type(type->index).bits;
        type->self = type;
        core.types.add(*loader->record, *type);
        return type.get();
    });
}

const tenure_type* tenure_type_of(const void* object) {
    return object == nullptr ? nullptr : tenure::detail::defined_type_of(object);
}

bool tenure_is_instance(const void* object, const tenure_type* type) {
    const tenure::detail::StackPin pin{object};
    const auto* const own = object == nullptr ? nullptr : tenure::detail::defined_type_of(object);
    return own != nullptr && own->derives_from(type);
}
