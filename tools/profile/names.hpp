#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tenure::profile {

enum class NameId : std::uint32_t {};

/// Numbers the names of functions, files and types. Two profiles are matched by these.
class Names {
public:
    NameId id_of(std::string_view name);
    [[nodiscard]] const std::string& operator[](NameId id) const {
        return names_[static_cast<std::size_t>(id)];
    }

private:
    std::deque<std::string> names_; ///< they never move, since the keys below point into them
    std::unordered_map<std::string_view, NameId> ids_;
};

/// A C++ name for showing, in about `width` characters. The innermost template arguments and
/// parameters go first, and then the start.
std::string abridged(std::string_view name, std::size_t width);

/// What follows the last slash.
inline std::string_view file_name_in(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

} // namespace tenure::profile
