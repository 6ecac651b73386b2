#include "config/flag_table.hpp"

#include "config/flag_groups.hpp"

#include <algorithm>
#include <array>

namespace tenure::detail {
namespace {

std::vector<Flag> make_table() {
    std::vector<Flag> table;
    for (const Collector collector : all_collectors()) {
        const CollectorDescriptor& descriptor = descriptor_of(collector);
        table.push_back({.name = descriptor.flag,
                         .selects = collector,
                         .collector_name = descriptor.name,
                         .meaning = descriptor.meaning});
    }
    for (const std::vector<Flag>& group :
         {heap_flags(), collector_flags(), runtime_flags(), observing_flags()}) {
        table.insert(table.end(), group.begin(), group.end());
    }
    return table;
}

} // namespace

std::span<const Flag> flag_table() {
    // Never destroyed, so that a static object's destructor can still make a heap.
    static const auto* const table = new std::vector<Flag>(make_table());
    return *table;
}

std::span<const FlagOrder> flag_orders() {
    static constexpr auto orders = std::to_array<FlagOrder>({
        {"InitialHeapSize", "MaxHeapSize"},
        {"MinHeapSize", "InitialHeapSize"},
        {"MinHeapSize", "MaxHeapSize"},
        {"SoftMaxHeapSize", "MaxHeapSize"},
        {"NewSize", "MaxNewSize"},
        {"NewSize", "MaxHeapSize", 3, true},
        {"MaxNewSize", "MaxHeapSize", 3, true},
        {"TLABSize", "MaxHeapSize", 16},
        {"MinHeapFreeRatio", "MaxHeapFreeRatio"},
        {"G1NewSizePercent", "G1MaxNewSizePercent"},
    });
    return orders;
}

const Flag* find_flag(std::string_view name) {
    const auto table = flag_table();
    const auto found = std::ranges::find(table, name, &Flag::name);
    return found == table.end() ? nullptr : &*found;
}

const Flag& flag_of(Collector collector) { return *find_flag(descriptor_of(collector).flag); }

const Flag& target_of(const Flag& flag) {
    return flag.stands_for.empty() ? flag : *find_flag(flag.stands_for.front());
}

const FlagField& field_of(const Flag& flag) { return target_of(flag).field; }

} // namespace tenure::detail
