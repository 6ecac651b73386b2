#pragma once

#include "os/symbols.hpp"
#include "roots/native_roots.hpp"

#include <cstdio>
#include <cstring>

namespace tenure::detail {

/// Names the block, exception or global that a word of scanned native memory is in. For a pause.
class NativeOwners {
public:
    struct Owner {
        Span extent;
        bool is_global = false;
        std::array<char, 256> name{};
    };

    explicit NativeOwners(const NativeRoots& roots) : roots_{roots} {}

    Owner owner_of(Address word) {
        Owner owner{.extent = {word, word + word_bytes}};
        const auto name = [&]<class... Parts>(const char* format, Parts... parts) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" // each is a literal below
            std::snprintf(owner.name.data(), owner.name.size(), format, parts...);
#pragma GCC diagnostic pop
        };
        if (const NativeBlocks& blocks = ScannedMemory::get()->blocks;
            blocks.addresses().contains(word)) {
            owner.extent = blocks.allocation_at(word);
            name("block of %zu bytes at %p", owner.extent.size(), pointer_to(owner.extent.start));
            return owner;
        }
        const auto segments = roots_.segments();
        const auto segment = std::ranges::find_if(
            segments, [&](const os::Segment& each) { return each.memory.contains(word); });
        owner.is_global = segment != segments.end();
        if (!owner.is_global) {
            name("word of an exception or a thread_local at %p", pointer_to(word));
        } else if (const auto variable = names_.find(*segment, word)) {
            owner.extent = variable->extent;
            name("%s", variable->name);
        } else {
            // Its neighbours have no symbol either, and looking for one is slow.
            owner.extent.end = std::min(word + 4 * kib, segment->memory.end);
            name("data at %s+%#zx", *segment->file == 0 ? "the program" : segment->file,
                 word - segment->load_bias);
        }
        return owner;
    }

private:
    const NativeRoots& roots_;
    os::VariableNames names_;
};

} // namespace tenure::detail
