// The parts of the profiler that read stacks and debug information.
#include "debug_info/short_name.hpp"
#include "debug_info/source_frames.hpp"
#include "os/modules.hpp"
#include "os/own_stack.hpp"
#include "profile/allocation_sites.hpp"

#include <gtest/gtest.h>

#include <alloca.h>
#include <csignal>
#include <execinfo.h>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>
#include <ucontext.h>

namespace tenure::detail {
namespace {

void keep(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

Span this_stack() {
    os::find_own_stack();
    return os::own_stack(address_of(__builtin_frame_address(0)));
}

/// The second walk finds its rules cached.
__attribute__((noinline)) void compare_with_the_runtime() {
    std::array<void*, CallStack::max_frames> expected{};
    const auto count = static_cast<std::size_t>(backtrace(expected.data(), expected.size()));
    EXPECT_GE(count, 4U);
    for (int round = 0; round < 2; ++round) {
        const CallStack calls{this_stack()};
        EXPECT_TRUE(std::ranges::equal(calls.frames().subspan(1),
                                       std::span{expected}.subspan(1, count - 1), {}, {},
                                       address_of));
    }
}

__attribute__((noinline)) void in_growing_frames(std::size_t depth, void (*work)()) {
    void* const room = alloca(depth * 40 + 8);
    keep(room);
    depth == 0 ? work() : in_growing_frames(depth - 1, work);
    keep(room);
}

__attribute__((noinline)) void in_aligned_frame() {
    alignas(256) std::array<char, 70000> large{};
    keep(large.data());
    in_growing_frames(3, compare_with_the_runtime);
    keep(large.data());
}

TEST(CallStacks, MatchThoseOfTheRuntime) {
    compare_with_the_runtime();
    in_growing_frames(5, in_aligned_frame);
    in_growing_frames(2 * CallStack::max_frames, compare_with_the_runtime);
    std::jthread{in_aligned_frame};
    std::array<int, 2> numbers{};
    std::qsort(numbers.data(), 2, sizeof(int), [](const void*, const void*) {
        compare_with_the_runtime();
        return 0;
    });
    std::signal(SIGUSR1, [](int) { in_aligned_frame(); }); // NOLINT(*-signal-handler,*-sig30-c)
    std::raise(SIGUSR1);
}

#if defined(__x86_64__)
TEST(CallStacks, EndAtACoroutinesMadeUpReturnAddress) {
    constexpr Address made_up = 0xDEAD'DEAD'DEAD'DEAD;
    static ucontext_t caller;
    static std::vector<Address> found;
    std::vector<char> stack(256 * kib);
    ucontext_t coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = {stack.data(), 0, stack.size()};
    makecontext(
        &coroutine,
        [] {
            const CallStack calls{this_stack()};
            found.assign(calls.frames().begin(), calls.frames().end());
            setcontext(&caller);
        },
        0);
    *pointer_to<Address>(static_cast<Address>(coroutine.uc_mcontext.gregs[REG_RSP])) = made_up;
    swapcontext(&caller, &coroutine);
    ASSERT_GE(found.size(), 2U);
    EXPECT_EQ(found.back(), made_up);
}
#endif

/// Reaches `leaf` by a different stack for each `path`.
__attribute__((noinline)) void descend(std::uint32_t path, const std::function<void()>& leaf) {
    // The branches start and end differently, so that no compiler merges the calls.
    if (path == 1) {
        leaf();
        asm volatile("");
    } else if (path % 2 == 0) {
        asm volatile("nop");
        descend(path / 2, leaf);
        asm volatile("nop");
    } else {
        descend(path / 2, leaf);
        asm volatile("nop; nop");
    }
}

TEST(AllocationSites, StayFewUnderRecursionAndLoseNothing) {
    AllocationSites sites;
    constexpr std::uint32_t paths = 1 << 15;
    for (std::uint32_t path = paths; path < 2 * paths; ++path) {
        descend(path, [&] {
            CallStack stack{this_stack()};
            sites.add(stack, "Node", {1, 24});
        });
    }
    const std::vector<AllocationSite> all = sites.all();
    Amount sum;
    for (const AllocationSite& site : all) {
        sum += site.allocated;
        EXPECT_EQ(site.frames.back(), all[0].frames.back());
    }
    EXPECT_EQ(sum.objects, paths);
    EXPECT_GT(all.size(), AllocationSites::most_with_recursion);
    EXPECT_LT(all.size(), AllocationSites::most_with_recursion + 10);
}

TEST(ShortNames, KeepWhatTellsFunctionsApart) {
    const std::pair<const char*, const char*> cases[] = {
        {"main", "main"},
        {"char const* shop::constant<int, (char)60>(int) const", "shop::constant"},
        {"std::vector<int> a::B<C<int> >::get[abi:cxx11](void (*)(int)) && [clone .isra.0]",
         "a::B::get"},
        {"(anonymous namespace)::f(int)::{lambda(int)#2}::operator()(int) const",
         "(anonymous namespace)::f::{lambda#2}::operator()"},
        {"bool operator< <int>(A<int> const&, A<int> const&)", "operator<"},
        {"A::operator->() const", "A::operator->"},
        {"A::operator new(unsigned long)", "A::operator new"},
        {"decltype (({parm#1})>(0)) cooperator<long>(long)", "cooperator"},
    };
    for (const auto& [demangled, expected] : cases) {
        EXPECT_EQ(short_name(demangled), expected);
    }
}

class OwnFile : public testing::Test {
protected:
    __attribute__((noinline)) static Address call() {
        return address_of(__builtin_return_address(0));
    }

    OwnFile() {
        std::tie(instruction_, call_line) = std::pair{call() - 1, __LINE__};
        os::for_each_code_segment([&](const os::CodeSegment& segment) {
            instruction_ -= segment.memory.contains(instruction_) ? segment.load_bias : 0;
        });
    }

    [[nodiscard]] std::vector<SourceFrame> frames_in(const os::ElfFile& file) const {
        SourceFrames wanted{{instruction_, {}}};
        find_source_frames(file, wanted);
        return wanted[instruction_];
    }

    std::uint64_t call_line = 0;

private:
    Address instruction_ = 0;
};

TEST_F(OwnFile, HasTheLine) {
    const std::vector<SourceFrame> frames = frames_in(os::ElfFile{""});
    ASSERT_FALSE(frames.empty());
    EXPECT_EQ(frames.back().line, call_line);
    EXPECT_TRUE(frames.back().file.ends_with("tests/profile/units_test.cpp"));
}

TEST_F(OwnFile, StillHasTheNameIfItsDebugInformationIsDamaged) {
    const std::filesystem::path copy = testing::TempDir() + "damaged-" + std::to_string(getpid());
    std::filesystem::copy_file("/proc/self/exe", copy);
    std::fstream damaged{copy, std::ios::in | std::ios::out | std::ios::binary};
    const std::string image{std::istreambuf_iterator<char>{damaged}, {}};
    const os::ElfFile file{copy.c_str()};
    std::filesystem::remove(copy);
    const std::string name = frames_in(file).at(0).function;

    std::mt19937 random{1}; // NOLINT(*-msc32-c,*-msc51-cpp): the same damage in each run
    for (const char* const section : {".debug_info", ".debug_abbrev", ".debug_line"}) {
        const std::size_t start = image.find(file.section(section));
        for (int round = 0; round < 30; ++round) {
            // Headers come first, and each of their bytes matters.
            const std::size_t at = start + random() % (round % 2 == 0 ? 48 : 4000);
            damaged.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(random())).flush();
            EXPECT_EQ(frames_in(file).at(0).function, name);
            damaged.seekp(static_cast<std::streamoff>(at)).put(image[at]).flush();
        }
    }
}

} // namespace
} // namespace tenure::detail
