#pragma once

#include "debug_info/source_frames.hpp"
#include "profile/allocation_sites.hpp"

namespace tenure::detail {

/// How the library's own frames can be told from the program's.
enum class Linking {
    apart,        ///< it is a shared library, so all of its module is its own
    with_program, ///< only by their names
};

/// Where the return addresses of some sites are, in the modules that are loaded and in the source.
class CodePlaces {
public:
    struct Module {
        Span code;
        Address load_bias = 0;
        std::size_t file_offset = 0;
        std::string file; ///< empty for the program itself
        std::string build_id;
        bool has_names = false;
    };

    struct Frame : SourceFrame {
        std::string name; ///< short, and not mangled
    };

    struct Place {
        Address instruction = 0;   ///< in the call
        std::size_t module = 0;    ///< counted from 1; 0 if it is in none
        std::vector<Frame> frames; ///< innermost first; none if its module has no names
        /// How many of the first frames are the library's. With SIZE_MAX, the place is.
        std::size_t library_frames = 0;
    };

    CodePlaces(const std::vector<AllocationSite>& sites, Linking linking);

    /// The program is first.
    [[nodiscard]] const std::vector<Module>& modules() const { return modules_; }
    [[nodiscard]] const Place& at(Address return_address) const {
        return places_.at(return_address);
    }

private:
    void look_up(std::size_t module_number, Linking linking);

    std::vector<Module> modules_;
    std::unordered_map<Address, Place> places_;
};

} // namespace tenure::detail
