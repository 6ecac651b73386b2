#include "barriers/cells.hpp"
#include "runtime/heap_services.hpp"

#include <tenure/string.hpp>

namespace tenure {
namespace detail {

struct StringAccess {
    static Ref<Array<char>>& bytes_of(String& string) { return string.bytes_; }
};

void HeapServices::deduplicate_strings() {
    while (!ending_ && take_cells(core_.outboxes.strings, [&](Cell* cell) { deduplicate(cell); })) {
    }
}

// A view that is in use is a pointer on a stack, which keeps the old bytes.
void HeapServices::deduplicate(Cell* cell) {
    auto* const string = static_cast<String*>(read_cell(cell->key));
    drop_cell(cell);
    if (string == nullptr) {
        return;
    }
    Ref<Array<char>>& bytes = StringAccess::bytes_of(*string);
    try {
        void* const shared = shared_bytes_.find(string->view(), bytes.get());
        if (shared != bytes.get()) {
            bytes = static_cast<Array<char>*>(shared);
        }
    } catch (const std::bad_alloc&) {
        return; // with no memory for the table, this string keeps its own bytes
    }
}

String* note_new_string(String* string) {
    if (own_real_time_memory != nullptr) {
        return string;
    }
    HeapThread& thread = running_thread("made a String");
    // The thread that deduplicates must not see a scope's objects.
    const auto is_in_scope = [&] {
        const BetweenPauses scope;
        return thread.is_in_scope();
    };
    if (thread.core.config.use_string_deduplication && !is_in_scope()) {
        HeapServices::of(thread).start_thread();
        make_cell({.kind = Cell::Kind::aging, .key = string});
    }
    return string;
}

} // namespace detail

String* intern(std::string_view text) {
    detail::TextTable& table = detail::HeapServices::current("interned a String").interned;
    void* const found = table.find(text, nullptr);
    return static_cast<String*>(found != nullptr ? found : table.find(text, make_string(text)));
}

String* intern(String* string) {
    detail::require_managed(string, "a String to intern");
    return static_cast<String*>(
        detail::HeapServices::current("interned a String").interned.find(string->view(), string));
}

} // namespace tenure
