#include "config/machine_defaults.hpp"

#include "os/machine.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

/// With its side tables the heap needs 2.4 times -Xmx, so this leaves the host about half.
constexpr std::size_t address_space_per_heap_byte = 5;

/// A thread maps a stack, usually of 8 MB, and may get an arena of 64 MB from malloc.
constexpr std::size_t address_space_per_worker = 256 * mb;

constexpr std::size_t default_initial_heap_bytes = 6 * mb;

void set_default(Config& config, std::string_view name, std::size_t value) {
    const FlagField& field = find_flag(name)->field;
    field.write(config, std::clamp(static_cast<FlagValue>(value), field.min, field.max));
}

std::size_t share_of(std::size_t bytes, double percentage) {
    return static_cast<std::size_t>(static_cast<double>(bytes) * percentage / 100);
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
    apply_early("MaxRAMPercentage");
    apply_early("InitialRAMPercentage");

    const std::size_t spare = os::spare_address_space().value_or(SIZE_MAX);
    set_default(config, "MaxHeapSize",
                std::min(share_of(config.usable_memory, config.max_ram_percentage),
                         spare / address_space_per_heap_byte));
    // Only an initial size that was given in bytes may raise the greatest.
    apply_early("MaxHeapSize");
    const std::size_t initial = config.initial_ram_percentage
                                    ? share_of(config.usable_memory, *config.initial_ram_percentage)
                                    : default_initial_heap_bytes;
    set_default(config, "InitialHeapSize", std::min(initial, config.max_heap_bytes));

    const std::size_t processors = config.active_processor_count;
    set_default(config, "ParallelGCThreads",
                std::min(processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8,
                         spare / address_space_per_worker));
}

} // namespace tenure::detail
