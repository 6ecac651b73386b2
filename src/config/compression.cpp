#include "config/compression.hpp"

#include "config/flag_text.hpp"

#include <tenure/detail/words.hpp>

#include <algorithm>

namespace tenure::detail {
namespace {

constexpr std::size_t reachable_bytes = compressed_refs ? cage_bytes : SIZE_MAX;

} // namespace

const char this_build = 0;

bool is_built_in(Collector collector) {
    return !compressed_refs || descriptor_of(collector).moving != Moving::concurrently;
}

void fit_defaults_to_references(Config& config) {
    config.max_heap_bytes = std::min(config.max_heap_bytes, reachable_bytes);
    config.initial_heap_bytes = std::min(config.initial_heap_bytes, reachable_bytes);
}

void check_against_references(const Settings& settings, const Config& config) {
    const auto refuse_for = [](const Setting& setting, const std::string& reason) {
        refuse(setting.source, quoted_text(setting.word) + reason +
                                   ", and this library was built with TENURE_COMPRESSED_REFS");
    };
    const Setting* largest = nullptr;
    for (const Setting& setting : settings.all()) {
        if (setting.flag->selects == config.collector && !is_built_in(config.collector)) {
            refuse_for(setting, " needs the colour bits of an 8-byte reference");
        }
        if (setting.flag->sizes_whole_heap()) {
            largest = largest == nullptr || setting.value > largest->value ? &setting : largest;
        }
    }
    if (config.max_heap_bytes > reachable_bytes && largest != nullptr) {
        refuse_for(*largest, " needs a heap over the 16 GB that a 4-byte reference reaches");
    }
}

} // namespace tenure::detail
