// Database cursors that a client never has to close.
//
//     example_cursors serve 127.0.0.1:7700 [LEASE_MILLISECONDS]
//     example_cursors query 127.0.0.1:7700
#include "roles.hpp"

#include <iostream>
#include <vector>

int main(int argc, char** argv) {
    const std::vector<std::string> words{argv + 1, argv + argc};
    try {
        if (words.size() >= 2 && words[0] == "serve") {
            return serve(words[1],
                         std::chrono::milliseconds{words.size() > 2 ? std::stol(words[2]) : 5000});
        }
        if (words.size() == 2 && words[0] == "query") {
            return query(words[1]);
        }
        std::cerr << "Usage: example_cursors serve ADDRESS [LEASE_MILLISECONDS] | query ADDRESS\n";
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
    }
    return 2;
}
