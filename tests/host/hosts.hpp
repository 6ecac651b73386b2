// What the tests of this folder share: other threads that keep a heap busy, and child processes.
#pragma once

#include "support/collector_test.hpp"
#include "support/held_cycle.hpp"
#include "support/objects.hpp"
#include "support/process.hpp"
#include "support/run_length.hpp"

#include <gmock/gmock.h>

#include <sys/wait.h>
#include <unistd.h>

namespace tenure::test {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

/// Uses each part of a heap that has a lock or a thread of its own.
inline void use_everything(std::atomic<int>& deaths) {
    const Root<Node> list = make_list(20, 512);
    const Synchronized lock{list.get()};
    auto* const queue = make<ReferenceQueue>();
    make<Weak<Node>>(make<Node>(), queue);
    static_cast<void>(queue->poll());
    static_cast<void>(intern(std::to_string(deaths % 100)));
    make<Mortal>(deaths);
    register_finalizer(make<Node>(), [](Node* /*node*/) {});
    make_array<char>(40 * kb);
}

/// A forked child, which ends with the result of `work`. One that hangs is killed.
class Child {
public:
    explicit Child(const std::function<bool()>& work) : id_{fork()} {
        if (id_ == 0) {
            alarm(static_cast<unsigned>(patience.count()));
            try {
                _exit(work() && !testing::Test::HasFailure() ? 0 : 1);
            } catch (const std::exception& error) {
                std::cerr << error.what() << '\n';
                _exit(2);
            }
        }
    }

    [[nodiscard]] pid_t id() const { return id_; }

    /// As waitpid() gives it: 0 if all went well.
    [[nodiscard]] int status() const {
        const Blocking blocking;
        int status = -1;
        waitpid(id_, &status, 0);
        return status;
    }

private:
    pid_t id_;
};

/// What a process may not have more of after a heap has ended.
struct Holdings {
    std::size_t threads = thread_count();
    std::size_t mappings = mapping_count();
    std::size_t descriptors = descriptor_count();
    std::size_t address_space = address_space_bytes();
};

/// The C library keeps a few stacks and arenas of threads that have ended, more if more overlapped.
inline void expect_nothing_left_since(const Holdings& before, std::size_t rounds) {
    // A thread is listed for a moment after it has been joined.
    EXPECT_TRUE(eventually([&] { return thread_count() <= before.threads; }));
    const Holdings after;
    EXPECT_EQ(after.descriptors, before.descriptors);
    EXPECT_LT(after.mappings, before.mappings + std::min<std::size_t>(rounds, 20));
    EXPECT_LT(after.address_space, before.address_space + 600 * mb);
}

} // namespace tenure::test
