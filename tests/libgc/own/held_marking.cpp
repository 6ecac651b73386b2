#include "held_marking.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <thread>

namespace tenure::test {
namespace {

std::string log_path;

std::string contents_of(const std::filesystem::path& path) {
    std::ifstream file{path};
    return {std::istreambuf_iterator<char>{file}, {}};
}

/// While it has work it runs, yields or sleeps with a timeout.
bool marker_rests() {
    for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
        const std::string status = contents_of(task.path() / "stat");
        if (status.find("(tenure-mark)") != std::string::npos) {
            return status.find(") S ") != std::string::npos;
        }
    }
    return false;
}

[[gnu::noinline]] void wipe_frames_below() {
    char frames[32 * 1024];
    explicit_bzero(frames, sizeof frames);
}

} // namespace

void start_with(const std::string& flags) {
    log_path = testing::TempDir() + "tenure-libgc-" + std::to_string(getpid()) + ".log";
    setenv("TENURE_OPTIONS", (flags + " -Xlog:gc*:file=\"" + log_path + '"').c_str(), 1);
    GC_INIT();
    std::atexit([] { std::filesystem::remove(log_path); });
}

std::string log_so_far() { return contents_of(log_path); }

bool can_mark_concurrently() {
    GC_enable_incremental();
    return GC_is_incremental_mode() != 0;
}

HeldMarking::HeldMarking() {
    wipe_frames_below();
    GC_start_incremental_collection();
    GC_disable();
    while (!marker_rests()) {
        std::this_thread::yield();
    }
}

void HeldMarking::finish() {
    wipe_frames_below();
    GC_enable();
    const GC_word before = GC_get_gc_no();
    while (GC_get_gc_no() == before) {
        GC_start_incremental_collection(); // a forked child has dropped its parent's marking
        GC_collect_a_little();
    }
    GC_disable();
    make_garbage(4 * megabyte);
    GC_enable();
}

void** new_holder(Roots& roots) {
    void** const parent = new_words(1);
    roots[0] = parent;
    return static_cast<void**>(*parent = new_words(many));
}

} // namespace tenure::test
