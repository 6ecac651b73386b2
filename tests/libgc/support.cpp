#include "support.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <system_error>

namespace tenure::test {
namespace {

constexpr const char* own_process_variable = "TENURE_TEST_OWN_PROCESS";
constexpr unsigned char leaf_filling = 0xa5;

[[gnu::noinline]] void wipe_dead_frames() {
    char frames[32 * 1024];
    explicit_bzero(frames, sizeof frames);
}

} // namespace

bool is_own_process() { return std::getenv(own_process_variable) != nullptr; }

bool in_own_process() {
    if (is_own_process()) {
        return true;
    }
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    std::ostringstream words;
    words << own_process_variable << "=1 /proc/" << getpid()
          << "/exe --gtest_filter=" << test.test_suite_name() << '.' << test.name() << " 2>&1";
    const std::string command = words.str();
    std::FILE* const child = popen(command.c_str(), "r");
    if (child == nullptr) {
        throw std::system_error{errno, std::generic_category(), command};
    }
    std::string output;
    for (int letter = 0; (letter = std::fgetc(child)) != EOF;) {
        output += static_cast<char>(letter);
    }
    const int status = pclose(child);
    EXPECT_TRUE(status == 0 && output.find("[  PASSED  ] 1 test") != std::string::npos)
        << "wait status " << status << ", after:\n"
        << output;
    return false;
}

void collect() {
    wipe_dead_frames();
    GC_gcollect();
    if (GC_get_finalize_on_demand() == 0) {
        GC_invoke_finalizers();
    }
}

void make_garbage(std::size_t bytes) {
    for (std::size_t made = 0, turn = 0; made < bytes; ++turn) {
        const std::size_t size = 16 * (1 + turn / 2 % 16);
        std::memset(turn % 2 == 0 ? GC_malloc(size) : GC_malloc_atomic(size), 0xee, size);
        made += size;
    }
}

Watch::~Watch() {
    for (Entry& entry : entries_) {
        GC_unregister_disappearing_link(&entry.link);
    }
}

void* Watch::add(void* object) {
    Entry& entry = entries_.emplace_back(Entry{object, false});
    EXPECT_EQ(GC_general_register_disappearing_link(&entry.link, object), GC_SUCCESS);
    return object;
}

void* Watch::leaf() {
    void* const object = add(std::memset(GC_malloc_atomic(leaf_bytes), leaf_filling, leaf_bytes));
    entries_.back().is_leaf = true;
    return object;
}

void Watch::fill_with_leaves(void** first, std::size_t count) {
    std::generate_n(first, count, [this] { return leaf(); });
}

std::size_t Watch::alive() const {
    std::size_t count = 0;
    with_alloc_lock([&] {
        for (const Entry& entry : entries_) {
            count += entry.link != nullptr &&
                     (!entry.is_leaf || is_filled(entry.link, leaf_bytes, leaf_filling));
        }
    });
    return count;
}

testing::AssertionResult Watch::all_stay() const {
    collect();
    make_garbage(megabyte);
    const std::size_t count = alive();
    return testing::AssertionResult{count > 0 && count == entries_.size()}
           << count << " of " << entries_.size() << " are alive and intact";
}

testing::AssertionResult Watch::nearly_all_go() const {
    collect();
    const std::size_t count = alive();
    return testing::AssertionResult{count * many <= entries_.size() * few && !entries_.empty()}
           << count << " of " << entries_.size() << " are alive";
}

GcThread::GcThread(std::function<void()> body, const pthread_attr_t* attributes)
    : body_{std::move(body)} {
    const auto start = [](void* self) -> void* {
        static_cast<GcThread*>(self)->body_();
        return nullptr;
    };
    if (const int error = GC_pthread_create(&id_, attributes, start, this); error != 0) {
        throw std::system_error{error, std::generic_category(), "GC_pthread_create"};
    }
}

GcThread::~GcThread() { EXPECT_EQ(GC_pthread_join(id_, nullptr), 0); }

} // namespace tenure::test
