#include "config/flag_table.hpp"
#include "os/cgroups.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace tenure::detail {
namespace {

/// Each test writes its own /proc and /sys, in a temporary folder.
class Cgroups : public testing::Test {
protected:
    void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
    void TearDown() override { std::filesystem::remove_all(root_); }

    void write(const std::string& path, const std::string& text) const {
        const std::filesystem::path file = root_ + path;
        std::filesystem::create_directories(file.parent_path());
        std::ofstream{file} << text << '\n';
    }

    void join(const std::string& groups) const { write("/proc/self/cgroup", groups); }

    void mount(const std::string& top, const std::string& point, const std::string& system) {
        mounts_ += "\n31 22 0:27 " + top + ' ' + point + " rw,nosuid shared:9 master:2 - " + system;
        write("/proc/self/mountinfo", mounts_);
    }

    void mount_1(const std::string& top, const std::string& point, const std::string& controllers) {
        mount(top, point, "cgroup cgroup rw," + controllers);
    }

    void mount_2(const std::string& top, const std::string& point) {
        mount(top, point, "cgroup2 cgroup2 rw,nsdelegate");
    }

    void set_quota_1(const std::string& folder, const std::string& quota) const {
        write(folder + "/cpu.cfs_quota_us", quota);
        write(folder + "/cpu.cfs_period_us", "100000");
    }

    [[nodiscard]] os::Limit memory() const { return os::cgroup_limits(root_).memory; }
    [[nodiscard]] os::Limit processors() const { return os::cgroup_limits(root_).processors; }

private:
    std::string root_ = testing::TempDir() + "tenure-cgroups-XXXXXX";
    std::string mounts_ = "22 1 8:1 / / rw - ext4 /dev/sda1 rw";
};

TEST_F(Cgroups, MissingFilesSetNoLimit) {
    EXPECT_EQ(memory(), std::nullopt);
    join("0::/app");
    EXPECT_EQ(memory(), std::nullopt);
    mount_2("/", "/cg");
    EXPECT_EQ(memory(), std::nullopt);
    write("/cg/app/memory.max/a_folder", "4096");
    EXPECT_EQ(memory(), std::nullopt);
    EXPECT_EQ(processors(), std::nullopt);
}

TEST_F(Cgroups, Version2RoundsTheQuotaUp) {
    join("0::/app");
    mount_2("/", "/cg");
    for (const auto& [share, count] : {std::pair{"1000 100000", 1U},
                                       {"100000 100000", 1U},
                                       {"100001 100000", 2U},
                                       {"125000 50000", 3U}}) {
        write("/cg/app/cpu.max", share);
        EXPECT_EQ(processors(), count) << share;
    }
}

TEST_F(Cgroups, Version2TakesTheTightestOfAGroupAndItsAncestors) {
    join("0::/a/b/c");
    mount_2("/", "/cg");
    write("/cg/a/sibling/memory.max", "1");
    write("/cg/a/b/c/child/memory.max", "1");
    write("/cg/a/b/c/memory.max", "max");
    write("/cg/a/b/c/cpu.max", "max 100000");
    EXPECT_EQ(memory(), std::nullopt);
    EXPECT_EQ(processors(), std::nullopt);

    write("/cg/a/memory.max", "1073741824");
    write("/cg/a/b/memory.max", "8589934592");
    write("/cg/a/cpu.max", "800000 100000");
    write("/cg/a/b/cpu.max", "20000 10000");
    EXPECT_EQ(memory(), gb);
    EXPECT_EQ(processors(), 2U);
    write("/cg/a/b/c/memory.max", "1048576");
    EXPECT_EQ(memory(), mb);
}

TEST_F(Cgroups, Version2CountsMemoryHighAsALimit) {
    join("0::/a/b");
    mount_2("/", "/cg");
    write("/cg/a/b/memory.high", "max");
    EXPECT_EQ(memory(), std::nullopt);
    write("/cg/a/b/memory.max", "8589934592");
    write("/cg/a/memory.high", "1073741824");
    EXPECT_EQ(memory(), gb);
    write("/cg/a/memory.max", "1048576");
    EXPECT_EQ(memory(), mb);
}

TEST_F(Cgroups, Version1HasAHierarchyForEachController) {
    join("5:cpuset:/wrong\n4:memory:/m/n\n3:cpu,cpuacct:/c/d\n1:name=systemd:/wrong");
    mount_1("/", "/cg/cpuset", "cpuset");
    mount_1("/", "/cg/memory", "memory");
    mount_1("/", "/cg/cpu,cpuacct", "cpu,cpuacct");
    set_quota_1("/cg/cpuset/c/d", "100000");
    set_quota_1("/cg/cpu,cpuacct/wrong", "100000");
    set_quota_1("/cg/cpu,cpuacct/c/d", "-1");
    write("/cg/memory/m/n/memory.limit_in_bytes", "9223372036854771712");
    EXPECT_GT(memory().value_or(SIZE_MAX), tb);
    EXPECT_EQ(processors(), std::nullopt);

    set_quota_1("/cg/cpu,cpuacct/c", "250000");
    write("/cg/memory/m/memory.limit_in_bytes", "1073741824");
    EXPECT_EQ(memory(), gb);
    EXPECT_EQ(processors(), 3U);
}

TEST_F(Cgroups, AHybridTakesEachControllerFromTheVersionThatHasIt) {
    join("4:memory:/old\n0::/new");
    mount_2("/", "/cg/unified");
    mount_1("/", "/cg/memory", "memory");
    write("/cg/memory/old/memory.limit_in_bytes", "1073741824");
    write("/cg/unified/new/memory.max", "1");
    write("/cg/unified/new/cpu.max", "200000 100000");
    EXPECT_EQ(memory(), gb);
    EXPECT_EQ(processors(), 2U);
}

TEST_F(Cgroups, AContainerWithANamespaceSeesItsGroupAsTheRoot) {
    join("0::/");
    mount_2("/", "/cg");
    write("/cg/memory.max", "1073741824");
    EXPECT_EQ(memory(), gb);
}

TEST_F(Cgroups, AContainerWithoutOneHasItsGroupMounted) {
    join("4:memory:/docker/abc/job");
    mount_1("/docker/ab", "/other", "memory");
    mount_1("/docker/abc", "/cg", "memory");
    write("/other/memory.limit_in_bytes", "1");
    write("/cg/docker/abc/job/memory.limit_in_bytes", "1");
    write("/cg/job/memory.limit_in_bytes", "1073741824");
    EXPECT_EQ(memory(), gb);

    write("/cg/memory.stat", "cache 5\nhierarchical_memory_limit 1048576\ntotal_cache 5");
    EXPECT_EQ(memory(), mb) << "the limit of an ancestor that is not mounted";
}

TEST_F(Cgroups, OnlyAncestorsCountOutsideTheNamespace) {
    join("0::/../elsewhere");
    mount_2("/", "/cg");
    write("/cg/memory.max", "1");
    write("/elsewhere/memory.max", "1");
    EXPECT_EQ(memory(), std::nullopt);

    mount_2("/../..", "/host");
    write("/host/memory.max", "1073741824");
    EXPECT_EQ(memory(), gb);
}

TEST_F(Cgroups, NamesMayHaveSpacesBackslashesAndColons) {
    join(R"(0::/my pod/a:b\x2dc)");
    mount_2(R"(/my\040pod)", R"(/c\040-\040cgroup\134s)");
    write(R"(/c - cgroup\s/a:b\x2dc/memory.max)", "1073741824");
    EXPECT_EQ(memory(), gb);
}

TEST_F(Cgroups, AMountMayComeLateInALongTable) {
    join("0::/");
    mount("/", "/" + std::string(20'000, 'x'), "tmpfs cgroup2 rw");
    mount_2("/", "/cg");
    write("/cg/memory.max", "1073741824");
    EXPECT_EQ(memory(), gb);
}

TEST_F(Cgroups, JunkSetsNoLimitAndHidesNone) {
    join("junk\n:\n\n0::/app");
    mount("", "", "cgroup2");
    mount_2("/", "/bad\\9\n - cgroup\n\\");
    mount_2("/", "/cg");
    write("/cg/memory.max", "1073741824");
    write("/cg/cpu.max", "400000 100000");
    for (const std::string junk :
         {"", "0", "-1", "12x", "1.5", "0x10", "\xff", "99999999999999999999999"}) {
        write("/cg/app/memory.max", junk);
        EXPECT_EQ(memory(), gb) << junk;
        for (const std::string& share : {junk, junk + " 100000", "100000 " + junk}) {
            write("/cg/app/cpu.max", share);
            EXPECT_EQ(processors(), 4U) << share;
        }
    }
}

} // namespace
} // namespace tenure::detail
