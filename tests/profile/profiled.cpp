// A program to profile. Each argument is a step. The tests find lines by their "site" comments.
#include <tenure/tenure.h>
#include <tenure/tenure.hpp>

#include <cstdio>
#include <map>
#include <span>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace shop {

// With their headers these take 32, 48 and 64 bytes.
struct Order {
    tenure::Ref<Order> next;
    long number = 0;
    long price = 0;
};

struct Receipt {
    std::string text;
    long number = 0;
};

struct Buffer {
    std::array<char, 56> bytes;
};

constexpr std::size_t mb = 1 << 20;

template <class T>
void use(T* object) {
    asm volatile("" : : "r"(object) : "memory");
}

class Till {
public:
    __attribute__((noinline)) void keep_orders(std::size_t count) {
        for (; count != 0; --count) {
            orders_ = tenure::make<Order>(orders_.get()); // site: kept
        }
    }
    void forget() { orders_ = nullptr; }

private:
    tenure::Root<Order> orders_;
};

__attribute__((always_inline)) inline void drop_order() {
    use(tenure::make<Order>()); // site: dropped
}

/// A sampler that counted in even steps would see only some of these.
__attribute__((noinline)) void mix(std::size_t rounds) {
    for (; rounds != 0; --rounds) {
        for (int count = 0; count < 128; ++count) {
            drop_order(); // site: calls drop_order
        }
        use(tenure::make_array<char>(4096 - 16)); // site: page
        for (int count = 0; count < 64; ++count) {
            use(tenure::make<Receipt>()); // site: destructor
        }
        for (int count = 0; count < 64; ++count) {
            use(tenure::make_pinned<Buffer>()); // site: pinned
        }
        if (rounds % 8 == 0) {
            use(tenure::make_array<char>(32768 - 16)); // site: large
        }
        if (rounds % 512 == 0) {
            use(tenure::make_array<char>(2 * mb - 16)); // site: humongous
        }
    }
}

__attribute__((noinline)) void in_scopes(std::size_t count, tenure::Root<Order>& escaped) {
    for (; count != 0; --count) {
        tenure::scoped([&] {
            for (int made = 0; made < 8; ++made) {
                use(tenure::make<Order>()); // site: scoped
            }
            if (count % 2 == 0) {
                escaped = tenure::make<Order>(escaped.get()); // site: escaped
            }
        });
    }
}

__attribute__((noinline)) void grow_vector() {
    auto* const numbers = tenure::make<tenure::Vector<long>>();
    for (long number = 0; number < 100000; ++number) {
        numbers->push_back(number); // site: vector
    }
}

__attribute__((noinline)) void run_out(Till& till) {
    try {
        till.keep_orders(SIZE_MAX);
    } catch (const tenure::OutOfMemory&) {
        till.forget();
    }
}

__attribute__((noinline)) void in_child(Till& till) {
    const pid_t child = fork();
    if (child == 0) {
        till.keep_orders(100);
        std::exit(0); // NOLINT(concurrency-mt-unsafe): the child has one thread
    }
    waitpid(child, nullptr, 0);
}

void fork_beside_a_sampled_thread(tenure::Heap& heap) {
    std::jthread worker{[&](const std::stop_token& stop) {
        for (const tenure::Attach attach{heap}; !stop.stop_requested();) {
            drop_order();
        }
    }};
    const tenure::Blocking blocking;
    for (int count = 0; count < 30; ++count) {
        const pid_t child = fork();
        child == 0 ? _exit(0) : void(waitpid(child, nullptr, 0));
    }
    worker = {};
}

void ask_for_too_much() {
    try {
        use(tenure::make_array<char>(SIZE_MAX / 2));
    } catch (const tenure::OutOfMemory&) {
        std::puts(std::filesystem::exists("heap.pprof") ? "written" : "missing");
    }
}

__attribute__((noinline)) void through_the_c_api() {
    tenure_heap* const heap = tenure_heap_create(nullptr);
    const tenure_type_spec spec{"Pair", nullptr, 0, TENURE_INT64, nullptr};
    const tenure_type* const pair = tenure_define_type(tenure_loader_new(), &spec, nullptr);
    for (int count = 0; count < 1000; ++count) {
        use(tenure_new_array(pair, 2)); // site: c
    }
    use(tenure_new_pinned(pair, 0)); // site: c pinned
    std::printf("%d\n", tenure_write_profile(heap, "from-c.pprof"));
    tenure_heap_destroy(heap);
}

void run(std::span<char*> steps) {
    Till till;
    tenure::Root<Order> escaped;
    tenure::Heap heap;
    const auto on_threads = [&] {
        const tenure::Blocking blocking;
        for (int count = 0; count < 512; ++count) {
            std::jthread{[&] {
                const tenure::Attach attach{heap};
                mix(2);
            }};
        }
    };
    const std::map<std::string_view, std::function<void()>> actions{
        {"keep", [&] { till.keep_orders(4 * mb / 32); }},
        {"mix", [] { mix(1024); }},
        {"threads", on_threads},
        {"scopes", [&] { in_scopes(256 * 1024, escaped); }},
        {"few scopes", [&] { in_scopes(1000, escaped); }},
        {"vector", grow_vector},
        {"run out", [&] { run_out(till); }},
        {"fork", [&] { in_child(till); }},
        {"forks", [&] { fork_beside_a_sampled_thread(heap); }},
        {"too much", ask_for_too_much},
        {"write", [&] { heap.write_profile("written.pprof"); }},
        {"verify", [&] { heap.verify(); }},
        {"leave", [] { std::filesystem::current_path("/"); }},
        {"wait", [] { std::puts("waiting"), std::fflush(stdout), std::getchar(); }},
        {"exit", [] { std::exit(0); }}, // NOLINT(concurrency-mt-unsafe)
    };
    for (const char* const step : steps) {
        actions.at(step)();
    }
}

} // namespace shop

int main(int argc, char** argv) {
    try {
        argv[1] == std::string_view{"c"} ? shop::through_the_c_api()
                                         : shop::run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
