#include "scopes/escape_table.hpp"

#include "heap/heap_core.hpp"
#include "os/output.hpp"
#include "scopes/open_scopes.hpp"

#include <cinttypes>

namespace tenure::detail {

void EscapeTable::add(Entry more) {
    const auto key = [](const Entry& entry) { return std::pair{entry.type, entry.route}; };
    const auto index = static_cast<std::size_t>(
        std::ranges::lower_bound(entries_, key(more), {}, key) - entries_.begin());
    if (index == entries_.size() || key(entries_[index]) != key(more)) {
        entries_.push_back(more);
        std::rotate(entries_.begin() + index, entries_.end() - 1, entries_.end());
    } else {
        entries_[index].count += more.count;
        entries_[index].bytes += more.bytes;
    }
}

std::string escape_report(HeapCore& core) {
    constexpr std::size_t most_lines = 20;
    EscapeTable all;
    core.for_each_thread([&](HeapThread& thread) {
        if (thread.scopes != nullptr) {
            const EscapeTable& own = OpenScopes::of(thread).escapes;
            std::ranges::for_each(own.entries(), [&](auto entry) { all.add(entry); });
            all.unopened_scopes += own.unopened_scopes;
        }
    });
    const std::span entries = all.entries();
    std::ranges::stable_sort(entries, std::greater{}, &EscapeTable::Entry::bytes);
    std::string text = "Escapes from scopes:\n       bytes      objects  type, and route\n";
    for (const auto& entry : entries.first(std::min(entries.size(), most_lines))) {
        const TypeInfo* const info = layouts[entry.type].info;
        text += os::text("%12" PRIu64 " %12" PRIu64 "  %s, through %s\n", entry.bytes, entry.count,
                         info != nullptr ? info->name.c_str() : "an unloaded type",
                         text_of(entry.route));
    }
    if (all.unopened_scopes != 0) {
        text += os::text("%" PRIu64 " scopes freed nothing, since scanned native memory existed\n",
                         all.unopened_scopes);
    }
    return text;
}

} // namespace tenure::detail
