#include "config/machine_defaults.hpp"

#include "os/machine.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

/// With its side tables the heap needs 2.4 times -Xmx, so this leaves the host about half.
constexpr std::size_t address_space_per_heap_byte = 5;

/// A thread maps a stack, usually of 8 MB, and may get an arena of 64 MB from malloc.
constexpr std::size_t address_space_per_worker = 256 * mb;

/// HotSpot's line between the heaps that MinRAMPercentage sizes and the others.
constexpr std::size_t small_machine_heap_bytes = 125 * mb;

void set_default(Config& config, std::string_view name, std::size_t value) {
    const FlagField& field = find_flag(name)->field;
    field.write(config, std::clamp(static_cast<FlagValue>(value), field.min, field.max));
}

std::size_t share_of(std::size_t bytes, double percentage) {
    return static_cast<std::size_t>(static_cast<double>(bytes) * percentage / 100);
}

/// The percentage that NAMEPercentage or the older NAMEFraction gives. The stronger source wins,
/// and within one source the percentage.
std::optional<double> given_percentage(const Settings& settings, const std::string& name) {
    const Setting* const percentage = settings.find(name + "Percentage");
    const Setting* const fraction = settings.find(name + "Fraction");
    if (fraction != nullptr && (percentage == nullptr || fraction->source > percentage->source)) {
        return 100 / fraction->value;
    }
    return percentage != nullptr ? std::optional{percentage->value} : std::nullopt;
}

std::size_t heap_limit_for(std::size_t memory, const Settings& settings, const Config& config) {
    const std::size_t usual =
        share_of(memory, given_percentage(settings, "MaxRAM").value_or(config.max_ram_percentage));
    const std::optional<double> if_small = given_percentage(settings, "MinRAM");
    if (!if_small) {
        return usual;
    }
    const std::size_t small = share_of(memory, *if_small);
    return small < small_machine_heap_bytes ? small : std::max(usual, small_machine_heap_bytes);
}

} // namespace

void set_machine_defaults(const Settings& settings, Config& config) {
    const auto apply_early = [&](std::string_view name) {
        if (const Setting* const setting = settings.find(name)) {
            setting->flag->field.write(config, setting->value);
        }
    };
    apply_early("UseContainerSupport");
    const os::GroupLimits container =
        config.use_container_support ? os::container_limits() : os::GroupLimits{};
    config.usable_memory = *os::tighter(os::physical_memory(), container.memory);
    set_default(config, "ActiveProcessorCount",
                *os::tighter(os::available_processors(), container.processors));
    apply_early("ActiveProcessorCount");
    apply_early("MaxRAM");
    const std::size_t memory = config.max_ram.value_or(config.usable_memory);

    const std::size_t spare = os::spare_address_space().value_or(SIZE_MAX);
    set_default(
        config, "MaxHeapSize",
        std::min(heap_limit_for(memory, settings, config), spare / address_space_per_heap_byte));
    // Only an initial size that was given in bytes may raise the greatest.
    apply_early("MaxHeapSize");
    const std::optional<double> percentage = given_percentage(settings, "InitialRAM");
    const std::size_t initial =
        percentage ? share_of(memory, *percentage) : default_initial_heap_bytes;
    set_default(config, "InitialHeapSize", std::min(initial, config.max_heap_bytes));

    const std::size_t processors = config.active_processor_count;
    set_default(config, "ParallelGCThreads",
                std::min(processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8,
                         spare / address_space_per_worker));
}

} // namespace tenure::detail
