#pragma once

#include <tenure/remote.hpp>

#include <atomic>
#include <map>
#include <thread>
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

/// Holds a callback until its owner is being destroyed.
class LateCallback {
public:
    void wait_for_the_end() {
        const tenure::Blocking blocking;
        is_waiting_ = true;
        is_ending_.wait(false);
        std::this_thread::sleep_for(std::chrono::milliseconds{200});
    }

    /// Just before the destructor.
    void announce_the_end() {
        is_ending_ = true;
        is_ending_.notify_all();
    }

    void add_order(Orders& orders) {
        orders["in_callback"] = [this](const Words&) { return is_waiting_ ? "yes" : ""; };
    }

private:
    std::atomic<bool> is_waiting_{false};
    std::atomic<bool> is_ending_{false};
};

/// Answers each line of standard input with one line, until that ends.
void obey(tenure::Heap& heap, Orders orders);

void run_server(tenure::Heap& heap, const Settings& settings);
void run_client(tenure::Heap& heap, const Settings& settings);

} // namespace peer
