// Flags are kept by name, not dropped by name, since each GCC adds some that Clang refuses.

#include "flags.hpp"

#include "names.hpp"
#include "text_files.hpp"

namespace tenure::check {
namespace {

constexpr StringRef kept_with_value =
    "-D -U -I -isystem -iquote -idirafter -imacros -isysroot --sysroot -target";
constexpr StringRef dropped_with_value = "-o -x -MF -MT -MQ -include-pch -Xlinker -Xassembler";
constexpr StringRef kept_whole =
    "-pthread -nostdinc -nostdinc++ -m32 -m64 -fexceptions -fno-exceptions -frtti -fno-rtti "
    "-fchar8_t -fno-char8_t -fsigned-char -funsigned-char -fms-extensions -fno-access-control "
    "-fPIC -fpic -fPIE -fpie -fopenmp -mavx -mavx2 -mbmi -mbmi2 -mfma -mf16c -mpopcnt -mlzcnt "
    "-maes -mpclmul -msha -mcx16 -msse3 -mssse3 -msse4 -msse4.1 -msse4.2";

bool is_kept(StringRef flag) {
    for (const char* prefix :
         {"-D", "-U", "-I", "-O", "-isystem", "-iquote", "-idirafter",
          "-std=", "-stdlib=", "--sysroot=", "--target=", "--gcc-toolchain=", "-march=", "-mavx512",
          "-ftemplate-depth=", "-fconstexpr-depth=", "-fconstexpr-steps="}) {
        if (flag.startswith(prefix)) {
            return true;
        }
    }
    return is_among(flag, kept_whole);
}

std::vector<std::string> plain_words(const std::vector<std::string>& command,
                                     const std::filesystem::path& directory) {
    std::vector<std::string> words;
    for (const std::string& word : command) {
        // The map of modules is not written until the file is built.
        if (word.starts_with('@') && !word.ends_with(".modmap")) {
            llvm::append_range(words, words_of(read_text(directory / word.substr(1))));
        } else if (word.starts_with("-Wp,-D") || word.starts_with("-Wp,-U")) {
            SmallVector<StringRef> parts;
            StringRef{word}.drop_front(4).split(parts, ',');
            words.insert(words.end(), parts.begin(), parts.end());
        } else if (word != "-Xclang") {
            words.push_back(word);
        }
    }
    return words;
}

void add_forced_include(std::vector<std::string>& flags, const std::string& header,
                        const std::filesystem::path& directory) {
    // CMake's wrapper would turn the user's headers into system headers, which are not checked.
    const bool is_wrapper = header.ends_with("cmake_pch.hxx");
    for (const std::string& name :
         is_wrapper ? includes_in(directory / header) : std::vector{header}) {
        // Past the driver, which would load another compiler's precompiled form of it.
        flags.insert(flags.end(), {"-Xclang", "-include", "-Xclang", name});
    }
}

} // namespace

std::vector<std::string> flags_for_clang(const std::vector<std::string>& command,
                                         const std::filesystem::path& directory) {
    const std::vector<std::string> words = plain_words(command, directory);
    std::vector<std::string> flags;
    for (std::size_t at = 1; at < words.size(); ++at) {
        const std::string& word = words[at];
        const bool has_next = at + 1 < words.size();
        if (word == "-include" && has_next) {
            add_forced_include(flags, words[++at], directory);
        } else if (is_among(word, kept_with_value) && has_next) {
            flags.push_back(word);
            flags.push_back(words[++at]);
        } else if (is_among(word, dropped_with_value)) {
            ++at;
        } else if (word.starts_with("-std=") &&
                   is_among(StringRef{word}.take_back(2), "23 26 2c")) {
            flags.push_back(word.substr(0, word.size() - 2) + "2b"); // the latest in Clang 14
        } else if (is_kept(word)) {
            flags.push_back(word);
        }
    }
    return flags;
}

} // namespace tenure::check
