#include "os/process_wide.hpp"

#include "os/memory.hpp"

#include <cstring>
#include <link.h>

// A plug-in may hide all its symbols, so copies find each other by an ELF note. Its type is the
// version of the shared memory's layout, and its content the distance to this copy's pointer.
asm(R"(
    .pushsection .note.tenure, "a", %note
    .balign 4
    .long 7, 4, 1
    .asciz "Tenure"
    .balign 4
    .long tenure_process_wide - .
    .popsection
)");

extern "C" {
__attribute__((used, visibility("hidden"))) tenure::detail::Address tenure_process_wide = 0;
}

namespace tenure::detail::os {
namespace {

struct CopysNote {
    ElfW(Nhdr) head{7, 4, 1};
    char name[8] = "Tenure";
};

/// The pointer of the copy whose note is in `notes`, or null.
__attribute__((no_sanitize("address"))) Address* pointer_noted_in(Span notes) {
    static constexpr CopysNote wanted;
    for (Address at = notes.start; at + sizeof wanted + 4 <= notes.end; at += 4) {
        if (std::memcmp(pointer_to(at), &wanted, sizeof wanted) == 0) {
            const Address content = at + sizeof wanted;
            const std::intptr_t distance = *pointer_to<const std::int32_t>(content);
            return pointer_to<Address>(content + static_cast<Address>(distance));
        }
    }
    return nullptr;
}

/// Returns the first pointer that is set, in the loader's order. If `offer` is not 0, that is the
/// first copy's, which is set to `offer` if need be: so threads that race agree on one.
Address search_copies(Address offer) {
    struct Search {
        Address offer;
        Address found;
    } search{offer, 0};
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t /*size*/, void* data) {
            auto& [offered, found] = *static_cast<Search*>(data);
            for (const auto& segment : std::span{module->dlpi_phdr, module->dlpi_phnum}) {
                const Address start = module->dlpi_addr + segment.p_vaddr;
                Address* const pointer = segment.p_type == PT_NOTE
                                             ? pointer_noted_in({start, start + segment.p_memsz})
                                             : nullptr;
                if (pointer != nullptr) {
                    const Address old = __sync_val_compare_and_swap(pointer, 0, offered);
                    found = old != 0 ? old : offered;
                }
            }
            return found != 0 ? 1 : 0;
        },
        &search);
    return search.found;
}

} // namespace

Address process_wide_memory() {
    if (const Address known = __atomic_load_n(&tenure_process_wide, __ATOMIC_SEQ_CST)) {
        return known;
    }
    const auto adopt = [](Address memory) {
        const Address old = __sync_val_compare_and_swap(&tenure_process_wide, 0, memory);
        return old != 0 ? old : memory;
    };
    if (const Address found = search_copies(0)) {
        return adopt(found);
    }
    // A linker script may have dropped the notes. Then this copy is on its own.
    Mapping fresh{process_wide_bytes, "the state of the stop signal"};
    const Address agreed = search_copies(fresh.span().start);
    const Address memory = adopt(agreed != 0 ? agreed : fresh.span().start);
    return memory == fresh.span().start ? fresh.release().start : memory;
}

} // namespace tenure::detail::os
