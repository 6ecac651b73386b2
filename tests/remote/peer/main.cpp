// A server or a client that does as its standard input says.
#include "peer.hpp"
#include "runtime/heap_state.hpp"

#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <unistd.h>

namespace peer {

std::string Settings::file(const std::string& name) const {
    std::ifstream input{at(name)};
    return {std::istreambuf_iterator<char>{input}, {}};
}

void obey(tenure::Heap& heap, Orders orders) {
    orders["pause"] = [&](const Words& words) {
        const std::chrono::milliseconds length{std::stol(words.at(0))};
        const tenure::Blocking blocking;
        tenure::detail::HeapState::core_of(heap).policy().inspect(
            [&] { std::this_thread::sleep_for(length); });
        return "";
    };
    // It answers twice: in the pause, and after the empty line that ends that.
    orders["hold"] = [&](const Words&) {
        const tenure::Blocking blocking;
        bool was_heard = false;
        tenure::detail::HeapState::core_of(heap).policy().inspect([&] {
            char line_end = '\n';
            was_heard =
                write(STDOUT_FILENO, &line_end, 1) == 1 && read(STDIN_FILENO, &line_end, 1) == 1;
        });
        return was_heard ? "" : "the test has gone";
    };
    orders["collect"] = [&](const Words&) {
        heap.collect();
        heap.run_finalizers();
        return "";
    };
    static std::atomic<int> full_pauses{0};
    heap.set_listener([](const tenure::Event& event) {
        full_pauses += event.name.starts_with("Pause Full") ? 1 : 0;
    });
    orders["full_pauses"] = [](const Words&) { return std::to_string(full_pauses); };

    const tenure::Blocking blocking;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream input{line};
        std::string order;
        input >> order;
        const Words words{std::istream_iterator<std::string>{input}, {}};
        // On a thread of its own, whose stack is gone before the next.
        std::string answer;
        std::thread{[&] {
            const tenure::Attach attach{heap};
            try {
                answer = orders.at(order)(words);
            } catch (const std::exception& error) {
                answer = error.what();
            }
        }}.join();
        std::cout << answer << std::endl;
    }
}

} // namespace peer

int main(int argc, char** argv) {
    peer::Settings settings;
    for (const std::string& argument : peer::Words{argv + 1, argv + argc}) {
        const std::size_t sign = argument.find('=');
        settings[argument.substr(0, sign)] = argument.substr(sign + 1);
    }
    try {
        tenure::Heap heap{settings["flags"]};
        (settings.contains("listen") ? peer::run_server : peer::run_client)(heap, settings);
    } catch (const std::exception& error) {
        std::cout << error.what() << std::endl;
        return 1;
    }
}
