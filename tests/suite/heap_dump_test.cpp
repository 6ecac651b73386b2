// What a dump contains is checked in tests/hprof.

#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <csignal>
#include <fstream>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tenure::test {
namespace dumps {

namespace fs = std::filesystem;

class Folder {
public:
    Folder() {
        std::string name = testing::TempDir() + "tenure-dump-XXXXXX";
        path = mkdtemp(name.data());
    }
    ~Folder() { fs::remove_all(path); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    [[nodiscard]] std::string dump_flags(const std::string& name) const {
        return "-Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=" + (path / name).string();
    }

    fs::path path;
};

std::string content_of(const fs::path& path) {
    std::string content(fs::file_size(path), 0);
    std::ifstream{path}.read(content.data(), std::ssize(content));
    return content;
}

bool is_whole_dump(const fs::path& path) {
    const std::string content = content_of(path);
    return content.starts_with("JAVA PROFILE 1.0.2") &&
           content.ends_with(std::string{"\x2C\0\0\0\0\0\0\0\0", 9});
}

std::error_code error_of_dump(Heap& heap, const fs::path& path) {
    try {
        heap.dump(path);
    } catch (const std::system_error& error) {
        return error.code();
    }
    return {};
}

/// Returns what was printed meanwhile.
std::string run_out_of_memory_twice() {
    testing::internal::CaptureStderr();
    EXPECT_THROW(hold(64 * mb, 16 * kb), OutOfMemory);
    EXPECT_THROW(make_array<char>(64 * mb), OutOfMemory);
    return testing::internal::GetCapturedStderr();
}

TENURE_SUITE(HeapDump);

TEST_P(HeapDump, IsWholeAndOnlyForItsOwner) {
    const Folder folder;
    Heap heap{flags()};
    const Root list{make_list(10'000)};
    const std::jthread busy = attached_thread(heap, [] { make_garbage(16 * mb); });
    std::jthread{[&] { heap.dump(folder.path / "dump"); }}.join();
    EXPECT_TRUE(is_whole_dump(folder.path / "dump"));
    EXPECT_GT(fs::file_size(folder.path / "dump"), 10'000 * node_bytes);
    EXPECT_EQ(fs::status(folder.path / "dump").permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_TRUE(is_list(list, 10'000));
}

TEST_P(HeapDump, ReplacesNoFileAndFollowsNoLink) {
    const Folder folder;
    Heap heap{flags()};
    std::ofstream{folder.path / "file"} << "mine";
    fs::create_symlink(folder.path / "target", folder.path / "link");
    EXPECT_EQ(error_of_dump(heap, folder.path / "file"), std::errc::file_exists);
    EXPECT_EQ(error_of_dump(heap, folder.path / "link"), std::errc::file_exists);
    EXPECT_EQ(content_of(folder.path / "file"), "mine");
    EXPECT_TRUE(fs::is_symlink(folder.path / "link"));
    EXPECT_FALSE(fs::exists(folder.path / "target"));
}

TEST_P(HeapDump, ThatRunsOutOfRoomThrowsAndLeavesNoFile) {
    const Folder folder;
    Heap heap{flags()};
    const Root list{make_list(10'000)};
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{64 * kb, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    const std::error_code error = error_of_dump(heap, folder.path / "dump");
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(error, std::errc::file_too_large);
    EXPECT_TRUE(fs::is_empty(folder.path));
}

TEST_P(HeapDump, RunsNoHandlerOfTheHost) {
    static std::atomic<int> calls;
    calls = 0;
    const Folder folder;
    Heap heap{flags()};
    pthread_atfork([] { ++calls; }, nullptr, nullptr);
    const auto previous = std::signal(SIGCHLD, [](int) { ++calls; });
    heap.dump(folder.path / "dump");
    std::signal(SIGCHLD, previous);
    EXPECT_EQ(calls, 0);
}

TEST_P(HeapDump, IsWrittenAtTheFirstOutOfMemory) {
    const Folder folder;
    const Heap heap{flags(folder.dump_flags("%p.hprof"))};
    const fs::path file = folder.path / (std::to_string(getpid()) + ".hprof");
    EXPECT_EQ(run_out_of_memory_twice(), "tenure: heap dump written to " + file.string() + "\n");
    EXPECT_TRUE(is_whole_dump(file));
    EXPECT_GT(fs::file_size(file), 2 * mb);
}

TEST_P(HeapDump, OfEachHeapGetsItsOwnNameInADirectory) {
    const Folder folder;
    for (const char* const ending : {".hprof", ".1.hprof"}) {
        const Heap heap{flags(folder.dump_flags(""))};
        EXPECT_THROW(make_array<char>(64 * mb), OutOfMemory);
        EXPECT_TRUE(
            is_whole_dump(folder.path / ("tenure_pid" + std::to_string(getpid()) + ending)));
    }
}

TEST_P(HeapDump, ThatFailsAtOutOfMemoryIsOneWarning) {
    const Folder folder;
    const Heap heap{flags(folder.dump_flags("missing/dump"))};
    EXPECT_EQ(run_out_of_memory_twice(), "tenure: warning: cannot write the heap dump " +
                                             (folder.path / "missing/dump").string() +
                                             ": No such file or directory\n");
}

} // namespace dumps
} // namespace tenure::test
