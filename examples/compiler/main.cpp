// A compiler for a small functional language, whose grammar is in parser.cpp:
//
//     fn adder(amount) { fn(number) { number + amount } }
//     fn main() { let add_two = adder(2); "the answer is " + add_two(40) }

#include "../twins/inputs.hpp"
#include "sample.hpp"
#include "tree.hpp"

#include <fstream>
#include <iostream>

namespace {

std::string compile_and_run(std::string_view source) {
    const compiler::Program program = compiler::parse(source);
    const auto start = compiler::resolve(program);
    compiler::fold(program);
    compiler::generate(program);
    return compiler::text_of(start->generate(0)(nullptr));
}

std::string read_file(const std::string& path) {
    std::ifstream file{path};
    std::string text;
    for (std::string line; std::getline(file, line);) {
        text.append(line).push_back('\n');
    }
    if (!file.eof()) {
        throw std::runtime_error{"cannot read " + path};
    }
    return text;
}

} // namespace

int main(int argc, char** argv) try {
    [[maybe_unused]] mem::Heap heap;
    if (argc == 2) {
        std::cout << compile_and_run(read_file(argv[1])) << '\n';
    } else if (argc == 4 && std::string_view{argv[1]} == "--sample") {
        const std::string source = compiler::sample_source(inputs::count_from(argv[2]));
        for (int rounds = inputs::count_from(argv[3]); rounds > 0; --rounds) {
            std::cout << compile_and_run(source) << '\n';
        }
    } else {
        std::cerr << "usage: " << argv[0] << " FILE | --sample FUNCTIONS ROUNDS\n";
        return 2;
    }
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
