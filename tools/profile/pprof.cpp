#include "profile/pprof.hpp"

#include "profile/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tenure::profile {
namespace {

// The numbers of the fields in profile.proto.
// clang-format off
namespace of_profile { enum { sample_type = 1, sample, mapping, location, function, string, period = 12 }; }
namespace of_value_type { enum { type = 1 }; }
namespace of_sample { enum { location_id = 1, value, label }; }
namespace of_label { enum { key = 1, text }; }
namespace of_mapping { enum { memory_start = 2, file_offset = 4, file }; }
namespace of_location { enum { mapping_id = 2, address, line }; }
namespace of_line { enum { function_id = 1, number }; }
namespace of_function { enum { name = 2, file = 4 }; }
// clang-format on
constexpr std::uint32_t id_field = 1;

constexpr std::array<std::string_view, measure_count> sample_type_names{
    "alloc_objects", "alloc_space", "inuse_objects", "inuse_space"};

// An entry of two bytes takes many more in memory, so the limit on a file's size is not enough.
constexpr std::size_t most_entries = 2'000'000;
constexpr std::size_t most_entry_bytes = 1 << 20;
constexpr std::size_t longest_text = 2000;

std::vector<std::string_view> entries_in(std::string_view profile, std::uint32_t field,
                                         const char* plural) {
    std::vector<std::string_view> entries;
    for_each_in(profile, field, [&](std::string_view entry) {
        if (entries.size() == most_entries) {
            throw std::runtime_error{
                fmt::format("is too large: the limit is {} {}", most_entries, plural)};
        }
        if (entry.size() > most_entry_bytes) {
            throw std::runtime_error{fmt::format("is too large: each of its {} may take {} MB",
                                                 plural, most_entry_bytes >> 20)};
        }
        entries.push_back(entry);
    });
    return entries;
}

auto by_id(const std::vector<std::string_view>& messages) {
    std::unordered_map<std::uint64_t, std::string_view> found;
    for (const std::string_view message : messages) {
        if (!found.emplace(number_in(message, id_field), message).second) {
            fail_as_damaged("two entries have one id");
        }
    }
    return found;
}

std::string_view with_id(const auto& messages, std::uint64_t id, const char* what) {
    const auto found = messages.find(id);
    if (found == messages.end()) {
        fail_as_damaged(fmt::format("{} {} is missing", what, id));
    }
    return found->second;
}

} // namespace

Pprof::Pprof(std::string_view bytes)
    : samples_{entries_in(bytes, of_profile::sample, "samples")}, strings_{entries_in(
                                                                      bytes, of_profile::string,
                                                                      "strings")},
      mappings_{by_id(entries_in(bytes, of_profile::mapping, "mappings"))},
      locations_{by_id(entries_in(bytes, of_profile::location, "locations"))},
      functions_{by_id(entries_in(bytes, of_profile::function, "functions"))},
      period_{number_in(bytes, of_profile::period)} {
    find_measures(entries_in(bytes, of_profile::sample_type, "sample types"));
}

void Pprof::find_measures(const Messages& sample_types) {
    std::vector<std::string_view> names;
    for (const std::string_view type : sample_types) {
        names.push_back(text(number_in(type, of_value_type::type)));
    }
    column_count_ = names.size();
    for (std::size_t measure = 0; measure < measure_count; ++measure) {
        const auto found = std::ranges::find(names, sample_type_names[measure]);
        if (found == names.end()) {
            throw std::runtime_error{
                fmt::format("is not an allocation profile: its samples have no {}",
                            sample_type_names[measure])};
        }
        columns_[measure] = static_cast<std::size_t>(found - names.begin());
    }
}

std::string_view Pprof::text(std::uint64_t index) const {
    if (index >= strings_.size()) {
        fail_as_damaged(fmt::format("string {} is missing", index));
    }
    return strings_[index].substr(0, longest_text);
}

Pprof::Line Pprof::line(std::string_view message) const {
    const std::string_view function =
        with_id(functions_, number_in(message, of_line::function_id), "function");
    return {text(number_in(function, of_function::name)),
            text(number_in(function, of_function::file)), number_in(message, of_line::number)};
}

Pprof::Location Pprof::location(std::uint64_t id) const {
    const std::string_view message = with_id(locations_, id, "location");
    Location location;
    location.address = number_in(message, of_location::address);
    for_each_in(message, of_location::line,
                [&](std::string_view entry) { location.lines.push_back(line(entry)); });
    if (const std::uint64_t mapping_id = number_in(message, of_location::mapping_id)) {
        const std::string_view mapping = with_id(mappings_, mapping_id, "mapping");
        location.module = text(number_in(mapping, of_mapping::file));
        location.address += number_in(mapping, of_mapping::file_offset) -
                            number_in(mapping, of_mapping::memory_start);
    }
    return location;
}

Pprof::Sample Pprof::sample(std::string_view message) const {
    Sample sample;
    sample.location_ids = numbers_in(message, of_sample::location_id);
    const std::vector<std::uint64_t> values = numbers_in(message, of_sample::value);
    if (values.size() != column_count_) {
        fail_as_damaged(
            fmt::format("a sample has {} values, not {}", values.size(), column_count_));
    }
    for (std::size_t measure = 0; measure < measure_count; ++measure) {
        const auto value = static_cast<std::int64_t>(values[columns_[measure]]);
        if (value < 0) {
            throw std::runtime_error{"has negative amounts: to compare two profiles, use --base"};
        }
        sample.amounts[measure] = static_cast<double>(value);
    }
    for_each_in(message, of_sample::label, [&](std::string_view label) {
        if (text(number_in(label, of_label::key)) == "type") {
            sample.type = text(number_in(label, of_label::text));
        }
    });
    return sample;
}

void Pprof::for_each_sample(const std::function<void(const Sample&)>& visit) const {
    for (const std::string_view message : samples_) {
        visit(sample(message));
    }
}

} // namespace tenure::profile
