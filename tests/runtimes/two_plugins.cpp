// Threads that are attached to the heaps of two plug-ins, and each work in one. So each heap's
// collections must signal the threads that are running the other's.
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <thread>
#include <vector>

namespace {

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::_Exit(1);
    }
}

class Plugin {
public:
    explicit Plugin(const char* path) : module_{dlopen(path, RTLD_NOW)} {
        require(module_ != nullptr, path);
    }

    bool open(std::size_t collector) { return find<bool(std::size_t)>("plugin_open")(collector); }

    void close() { find<void()>("plugin_close")(); }
    void unload() { require(dlclose(module_) == 0, "dlclose"); }

    void attached(std::function<void()> body) {
        find<void(void (*)(void*), void*)>("plugin_attached")(
            [](void* erased) { (*static_cast<std::function<void()>*>(erased))(); }, &body);
    }

    void work(int rounds) {
        for (int round = 0; round < rounds; ++round) {
            require(find<bool()>("plugin_work")(), "a list survives");
        }
    }

private:
    template <class Function>
    Function* find(const char* name) {
        return reinterpret_cast<Function*>(dlsym(module_, name));
    }

    void* module_;
};

bool run(std::array<Plugin, 2>& plugins, std::size_t collector) {
    if (!plugins[0].open(collector) || !plugins[1].open(collector)) {
        return false;
    }
    std::vector<std::thread> threads;
    for (std::size_t index = 0; index < 4; ++index) {
        threads.emplace_back([&, index] {
            plugins[0].attached([&] { plugins[1].attached([&] { plugins[index % 2].work(25); }); });
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    plugins[collector % 2].close();
    plugins[1 - collector % 2].close();
    require(std::signal(SIGURG, SIG_DFL) == SIG_DFL, "the last heap removes the handler");
    return true;
}

} // namespace

int main(int count, char** arguments) {
    require(count == 3, "usage: two_plugins FIRST SECOND");
    std::array plugins{Plugin{arguments[1]}, Plugin{arguments[2]}};
    std::size_t collector = 0;
    while (run(plugins, collector)) {
        ++collector;
    }
    require(collector != 0, "a collector ran");

    // The first to install its handler goes first, and no signal may then lead into its code.
    require(plugins[0].open(0) && plugins[1].open(0), "open");
    plugins[0].close();
    plugins[0].unload();
    require(std::raise(SIGURG) == 0, "raise");
    std::thread{[&] { plugins[1].attached([&] { plugins[1].work(2); }); }}.join();
    plugins[1].close();
    plugins[1].unload();
    require(std::raise(SIGURG) == 0, "raise");
}
