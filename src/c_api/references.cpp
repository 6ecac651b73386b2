#include "barriers/cells.hpp"
#include "barriers/object_start.hpp"
#include "c_api/errors.hpp"

#include <tenure/c/references.h>
#include <tenure/finalizer.hpp>
#include <tenure/pin.hpp>
#include <tenure/reference.hpp>
#include <tenure/root.hpp>
#include <tenure/string.hpp>

#include <stdexcept>

using tenure::detail::guarded;

struct tenure_root {
    tenure::Root<const void> root;
};

struct tenure_pin {
    tenure::Pin pin;
};

struct tenure_weak : tenure::Weak<const void> {
    using Weak::Weak;
    using Fields = Weak::Fields::extend<tenure_weak>;
};

struct tenure_ephemeron {
    tenure::detail::Cell* cell = nullptr;
};

namespace {

void* read_part(const tenure_ephemeron* ephemeron,
                tenure::detail::Word tenure::detail::Cell::*part) {
    const tenure::detail::StackPin owner{ephemeron};
    return tenure::detail::read_cell(ephemeron->cell->*part);
}

void require_null_or_managed(const void* object, const char* role) {
    if (object != nullptr) {
        tenure::detail::require_managed(object, role);
    }
}

} // namespace

tenure_root* tenure_root_new(const void* object) {
    return guarded([&] {
        require_null_or_managed(object, "a root's object");
        return new tenure_root{tenure::detail::KnownStart{object}};
    });
}

void* tenure_root_get(const tenure_root* root) { return const_cast<void*>(root->root.get()); }

tenure_status tenure_root_set(tenure_root* root, const void* object) {
    return guarded([&] {
        require_null_or_managed(object, "a root's object");
        root->root = tenure::detail::KnownStart{object};
    });
}

void tenure_root_free(tenure_root* root) { delete root; }

tenure_pin* tenure_pin_new(const void* pointer) {
    using namespace tenure::detail;
    return guarded([&] {
        const StackPin meanwhile{pointer};
        if (!running_thread("made a pin")
                 .core.memory.regions.span()
                 .contains(address_of(pointer))) {
            throw std::invalid_argument{"tenure: what a pin points into must be an object of the "
                                        "heap that this thread is attached to"};
        }
        return new tenure_pin{tenure::Pin{pointer}};
    });
}

void tenure_pin_free(tenure_pin* pin) { delete pin; }

tenure_weak* tenure_weak_new(const void* object) {
    return guarded([&] { return tenure::make<tenure_weak>(object); });
}

void* tenure_weak_get(const tenure_weak* weak) { return const_cast<void*>(weak->get()); }

tenure_ephemeron* tenure_ephemeron_new(const void* key, const void* value) {
    using namespace tenure::detail;
    return guarded([&] {
        require_managed(key, "an ephemeron's key");
        require_null_or_managed(value, "an ephemeron's value");
        auto* const ephemeron = tenure::make<tenure_ephemeron>();
        ephemeron->cell =
            make_cell({.kind = Cell::Kind::entry, .owner = ephemeron, .key = key, .value = value});
        return ephemeron;
    });
}

void* tenure_ephemeron_key(const tenure_ephemeron* ephemeron) {
    return read_part(ephemeron, &tenure::detail::Cell::key);
}

// The key first: the value may be alive for other reasons after the key has died.
void* tenure_ephemeron_value(const tenure_ephemeron* ephemeron) {
    return tenure_ephemeron_key(ephemeron) == nullptr
               ? nullptr
               : read_part(ephemeron, &tenure::detail::Cell::value);
}

tenure_status tenure_register_finalizer(const void* object, void (*function)(void*, void*),
                                        void* data) {
    return guarded([&] {
        tenure::detail::require_given(reinterpret_cast<const void*>(function), "the finalizer");
        tenure::register_finalizer(const_cast<void*>(object),
                                   [=](void* dead) { function(dead, data); });
    });
}

tenure_string* tenure_intern(const char* bytes, size_t length) {
    return guarded([&] {
        tenure::detail::require_given(length == 0 ? "" : bytes, "the text to intern");
        return reinterpret_cast<tenure_string*>(tenure::intern({bytes, length}));
    });
}

const char* tenure_string_bytes(const tenure_string* string, size_t* length) {
    const std::string_view text = reinterpret_cast<const tenure::String*>(string)->view();
    if (length != nullptr) {
        *length = text.size();
    }
    return text.data();
}

bool tenure_is_string(const void* object) {
    using namespace tenure::detail;
    const Header string{__atomic_load_n(&type_handle<tenure::String>.header, __ATOMIC_SEQ_CST)};
    const Object whole = object_around(object);
    return whole && whole.header().type() == string.type();
}
