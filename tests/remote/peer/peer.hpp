#pragma once

#include <tenure/remote.hpp>

#include <map>
#include <vector>

namespace peer {

using Words = std::vector<std::string>;
using Orders = std::map<std::string, std::function<std::string(const Words&)>>;

/// The NAME=VALUE arguments.
struct Settings : std::map<std::string, std::string> {
    [[nodiscard]] std::uint32_t number(const std::string& name, std::uint32_t otherwise) const {
        return contains(name) ? static_cast<std::uint32_t>(std::stoul(at(name))) : otherwise;
    }
    /// The content of the file that `name` names.
    [[nodiscard]] std::string file(const std::string& name) const;
};

/// Answers each line of standard input with one line, until that ends.
void obey(tenure::Heap& heap, Orders orders);

void run_server(tenure::Heap& heap, const Settings& settings);
void run_client(tenure::Heap& heap, const Settings& settings);

} // namespace peer
