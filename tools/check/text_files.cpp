#include "text_files.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/StringSaver.h>

#include <stdexcept>

namespace tenure::check {

std::string read_text(const std::filesystem::path& path) {
    const auto buffer = llvm::MemoryBuffer::getFile(path.string());
    if (!buffer) {
        throw std::runtime_error{"cannot read " + path.string() + ": " +
                                 buffer.getError().message()};
    }
    llvm::StringRef text = (*buffer)->getBuffer();
    if (text.startswith("\xff\xfe") || text.startswith("\xfe\xff")) {
        throw std::runtime_error{path.string() + " is in UTF-16: convert it to UTF-8"};
    }
    text.consume_front("\xef\xbb\xbf");
    return text.str();
}

std::vector<std::string> includes_in(const std::filesystem::path& path) {
    const std::string text = read_text(path);
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef{text}.split(lines, '\n');
    std::vector<std::string> names;
    for (llvm::StringRef line : lines) {
        if (line.consume_front("#include")) {
            names.push_back(line.trim().trim("\"<>").str());
        }
    }
    return names;
}

std::vector<std::string> words_of(const std::string& command) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver{memory};
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(command, saver, words);
    return {words.begin(), words.end()};
}

} // namespace tenure::check
