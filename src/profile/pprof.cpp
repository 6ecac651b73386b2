// The numbers of the fields are those in proto/profile.proto of github.com/google/pprof.
#include "profile/pprof.hpp"

#include "os/output.hpp"

#include <cmath>
#include <filesystem>

namespace tenure::detail {
namespace {

/// A message in the wire format of protocol buffers.
class ProtoMessage {
public:
    ProtoMessage& number(unsigned field, std::uint64_t value) {
        return varint(field << 3).varint(value);
    }
    ProtoMessage& text(unsigned field, std::string_view value) {
        varint(field << 3 | 2).varint(value.size()).bytes += value;
        return *this;
    }
    ProtoMessage& message(unsigned field, const ProtoMessage& value) {
        return text(field, value.bytes);
    }

    /// Also one element of a packed list, which is written as a message is.
    ProtoMessage& varint(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7) {
            bytes += static_cast<char>(value | 0x80);
        }
        bytes += static_cast<char>(value);
        return *this;
    }

    std::string bytes;
};

// clang-format off
enum ProfileField : unsigned {
    sample_type_field = 1, sample_field, mapping_field, location_field, function_field,
    string_table_field, time_nanos_field = 9, duration_nanos_field, period_type_field, period_field,
    default_sample_type_field = 14,
};
// clang-format on

std::string in_hexadecimal(std::string_view bytes) {
    std::string digits;
    for (const char byte : bytes) {
        digits += os::text("%02x", static_cast<unsigned char>(byte));
    }
    return digits;
}

/// Writes each string, function and location when it is first needed.
class PprofWriter {
public:
    PprofWriter() {
        string_index("");
        for (const std::string measure : {"alloc", "inuse"}) {
            body_.message(sample_type_field, value_type(measure + "_objects", "count"));
            body_.message(sample_type_field, value_type(measure + "_space", "bytes"));
        }
    }

    [[nodiscard]] const std::string& body() const { return body_.bytes; }

    std::string write(const AllocationProfile& profile) {
        const CodePlaces places{profile.sites, profile.linking};
        for (const AllocationSite& site : profile.sites) {
            add_sample(site, places);
        }
        std::uint64_t id = 0;
        for (const CodePlaces::Module& module : places.modules()) {
            add_mapping(++id, module);
        }
        const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
        body_.number(time_nanos_field, static_cast<std::uint64_t>((now - profile.duration).count()))
            .number(duration_nanos_field, static_cast<std::uint64_t>(profile.duration.count()))
            .message(period_type_field, value_type("space", "bytes"))
            .number(period_field, profile.interval)
            .number(default_sample_type_field, string_index("inuse_space"));
        return body_.bytes + strings_.bytes;
    }

private:
    std::uint64_t string_index(const std::string& text) {
        const auto [entry, is_new] = string_indexes_.try_emplace(text, string_indexes_.size());
        if (is_new) {
            strings_.text(string_table_field, text);
        }
        return entry->second;
    }

    ProtoMessage value_type(const std::string& type, const std::string& unit) {
        return ProtoMessage{}.number(1, string_index(type)).number(2, string_index(unit));
    }

    std::uint64_t function_id(const CodePlaces::Frame& frame) {
        const std::pair names{string_index(frame.function), string_index(frame.file)};
        const auto [entry, is_new] = function_ids_.try_emplace(names, function_ids_.size() + 1);
        if (is_new) {
            ProtoMessage function;
            function.number(1, entry->second).number(2, string_index(frame.name));
            body_.message(function_field, function.number(3, names.first).number(4, names.second));
        }
        return entry->second;
    }

    std::uint64_t location_id(const CodePlaces::Place& place, std::size_t skipped_frames) {
        const auto [entry, is_new] = location_ids_.try_emplace(
            std::pair{place.instruction, skipped_frames}, location_ids_.size() + 1);
        if (is_new) {
            ProtoMessage location;
            location.number(1, entry->second).number(2, place.module).number(3, place.instruction);
            for (const CodePlaces::Frame& frame : std::span{place.frames}.subspan(skipped_frames)) {
                location.message(
                    4, ProtoMessage{}.number(1, function_id(frame)).number(2, frame.line));
            }
            body_.message(location_field, location);
        }
        return entry->second;
    }

    void add_sample(const AllocationSite& site, const CodePlaces& places) {
        ProtoMessage locations;
        for (const Address return_address : site.frames) {
            const CodePlaces::Place& place = places.at(return_address);
            const std::size_t skipped = locations.bytes.empty() ? place.library_frames : 0;
            if (skipped != SIZE_MAX) {
                locations.varint(location_id(place, skipped));
            }
        }
        ProtoMessage values;
        for (const double value :
             {site.allocated.objects, site.allocated.bytes, site.alive.objects, site.alive.bytes}) {
            values.varint(static_cast<std::uint64_t>(std::llround(value)));
        }
        ProtoMessage label;
        label.number(1, string_index("type")).number(2, string_index(site.type));
        body_.message(sample_field,
                      ProtoMessage{}.message(1, locations).message(2, values).message(3, label));
    }

    void add_mapping(std::uint64_t id, const CodePlaces::Module& module) {
        std::error_code no_proc;
        const std::string file = module.file.empty()
                                     ? std::filesystem::read_symlink("/proc/self/exe", no_proc)
                                     : std::filesystem::path{module.file};
        ProtoMessage mapping;
        mapping.number(1, id).number(2, module.code.start).number(3, module.code.end);
        mapping.number(4, module.file_offset).number(5, string_index(file));
        mapping.number(6, string_index(in_hexadecimal(module.build_id)));
        // has_functions. Without it, pprof looks for names in whatever file is at that path.
        body_.message(mapping_field, mapping.number(7, module.has_names ? 1 : 0));
    }

    using Ids = std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t>;

    ProtoMessage body_;
    ProtoMessage strings_;
    std::unordered_map<std::string, std::uint64_t> string_indexes_;
    Ids function_ids_;
    Ids location_ids_;
};

} // namespace

std::string encode_as_pprof(const AllocationProfile& profile) {
    return PprofWriter{}.write(profile);
}

std::string pprof_signature() { return PprofWriter{}.body(); }

} // namespace tenure::detail
