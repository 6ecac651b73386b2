#include "support.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <iterator>

namespace tenure::test {
namespace {

// The loader passes over a folder that lacks the library, and every other test would still pass.
TEST(Library, IsTheIntendedOne) {
    const char* const intended = std::getenv("TENURE_TEST_LIBGC");
    if (intended == nullptr) {
        GTEST_SKIP() << "TENURE_TEST_LIBGC does not name a library";
    }
    Dl_info found{};
    ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "GC_malloc"), &found), 0);
    EXPECT_EQ(std::filesystem::canonical(found.dli_fname), std::filesystem::canonical(intended));
}

TEST(Library, IsVersion8Point2) { EXPECT_EQ(GC_get_version() >> 8, 0x0802U); }

// A process can enter a user namespace only while it has one thread.
TEST(Library, StartsNothingWhenLoaded) {
    if (!in_own_process()) {
        return;
    }
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {}), 1);
    EXPECT_FALSE(GC_is_init_called());
    GC_INIT();
    EXPECT_TRUE(GC_is_init_called());
}

TEST(Library, StartsOnTheFirstAllocation) {
    if (!in_own_process()) {
        return;
    }
    EXPECT_NE(GC_malloc(1), nullptr);
    EXPECT_TRUE(GC_is_init_called());
}

} // namespace
} // namespace tenure::test
