#include "profile/code_places.hpp"

#include "debug_info/short_name.hpp"
#include "os/symbols.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

/// Those in tenure::detail, in tenure itself and its classes, and the C API. A program may have
/// its own namespaces inside tenure, as the workloads do.
bool is_library_function(std::string_view name) {
    constexpr std::string_view prefix = "tenure::";
    if (!name.starts_with(prefix)) {
        return name.starts_with("tenure_");
    }
    name.remove_prefix(prefix.size());
    return name.starts_with("detail::") || name.find("::") == std::string_view::npos ||
           name[0] < 'a';
}

bool is_in_public_header(const CodePlaces::Frame& frame) {
    return frame.file.find("include/tenure/") != std::string::npos;
}

/// A compiler may give an inlined function no more than its last name, so the file counts too.
bool is_programs_frame(const CodePlaces::Frame& frame) {
    return !is_library_function(frame.name) && !is_in_public_header(frame) &&
           !frame.name.starts_with("std::") && frame.file.find("include/c++/") == std::string::npos;
}

/// Only the templates in the library's headers can have the program's code inlined in them.
std::size_t count_library_frames(const std::vector<CodePlaces::Frame>& frames) {
    if (frames.empty()) {
        return 0;
    }
    const auto own = std::ranges::find_if(frames, is_programs_frame);
    return own == frames.end() ||
                   (is_library_function(frames.back().name) && !is_in_public_header(frames.back()))
               ? SIZE_MAX
               : static_cast<std::size_t>(own - frames.begin());
}

} // namespace

CodePlaces::CodePlaces(const std::vector<AllocationSite>& sites, Linking linking) {
    for (const AllocationSite& site : sites) {
        for (const Address return_address : site.frames) {
            places_[return_address].instruction = return_address - 1;
        }
    }
    os::for_each_code_segment([&](const os::CodeSegment& segment) {
        modules_.push_back({segment.memory, segment.load_bias, segment.file_offset, segment.file,
                            std::string{segment.build_id}});
    });
    for (std::size_t number = 1; number <= modules_.size(); ++number) {
        look_up(number, linking);
    }
}

void CodePlaces::look_up(std::size_t module_number, Linking linking) {
    Module& module = modules_[module_number - 1];
    const bool is_library = linking == Linking::apart &&
                            module.code.contains(reinterpret_cast<Address>(&count_library_frames));
    SourceFrames found;
    for (auto& [return_address, place] : places_) {
        if (module.code.contains(place.instruction)) {
            place.module = module_number;
            found.try_emplace(place.instruction - module.load_bias);
        }
    }
    // A file that has been replaced since it was loaded would give wrong names.
    if (const os::ElfFile file{module.file.c_str()};
        !found.empty() && file.section(".note.gnu.build-id").ends_with(module.build_id)) {
        find_source_frames(file, found);
    }
    for (auto& [instruction, frames] : found) {
        Place& place = places_[instruction + module.load_bias + 1];
        for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
            place.frames.push_back({*frame, short_name(os::demangled(frame->function))});
        }
        module.has_names = module.has_names || !frames.empty();
        place.library_frames = is_library ? SIZE_MAX : count_library_frames(place.frames);
    }
}

} // namespace tenure::detail
