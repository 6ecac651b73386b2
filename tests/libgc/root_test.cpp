#include "support.hpp"

#include <dlfcn.h>

namespace tenure::test {
namespace {

void* static_words[many];
thread_local void* thread_words[many];

/// Whether leaves that only these words point to stay, or go, as `are_roots` says they should.
testing::AssertionResult hold_leaves(void** words, bool are_roots) {
    Watch watch;
    watch.fill_with_leaves(words, many);
    testing::AssertionResult result = are_roots ? watch.all_stay() : watch.nearly_all_go();
    GC_reachable_here(words);
    std::fill_n(words, many, nullptr);
    return result;
}

TEST(Roots, StaticDataAndTheStackCount) {
    void* on_stack[many];
    EXPECT_TRUE(hold_leaves(static_words, true));
    EXPECT_TRUE(hold_leaves(on_stack, true));
}

TEST(Roots, MallocAndTheMainThreadsVariablesDoNot) {
    std::vector<void*> from_malloc(many);
    EXPECT_TRUE(hold_leaves(from_malloc.data(), false));
    EXPECT_TRUE(hold_leaves(thread_words, false));
}

TEST(Roots, AreAddedAndRemoved) {
    std::vector<void*> words(3 * many);
    void** const middle = words.data() + many;
    GC_add_roots(middle, middle + many);
    EXPECT_TRUE(hold_leaves(middle, true));
    EXPECT_TRUE(hold_leaves(words.data(), false));
    EXPECT_TRUE(hold_leaves(middle + many, false));
    GC_remove_roots(middle + 1, middle + many);
    EXPECT_TRUE(hold_leaves(middle, true)) << "only whole segments are removed";
    GC_remove_roots(words.data(), words.data() + words.size());
    EXPECT_TRUE(hold_leaves(middle, false));
}

TEST(Roots, NeedNotBeAligned) {
    std::vector<void*> words(many + 2);
    GC_add_roots(byte_at(words.data(), 3), byte_at(&words.back(), 5));
    EXPECT_TRUE(hold_leaves(&words[1], true));
    GC_remove_roots(words.data(), words.data() + words.size());
}

TEST(Roots, AreExcluded) {
    static void* words[3 * many];
    GC_exclude_static_roots(words + many, words + 2 * many);
    EXPECT_TRUE(hold_leaves(words, true));
    EXPECT_TRUE(hold_leaves(words + many, false));
    EXPECT_TRUE(hold_leaves(words + 2 * many, true));
}

TEST(Roots, NoDlsDropsEvenTheExecutablesData) {
    if (!in_own_process()) {
        return;
    }
    GC_set_no_dls(1);
    GC_INIT();
    EXPECT_TRUE(hold_leaves(static_words, false));
    GC_add_roots(static_words, static_words + many);
    EXPECT_TRUE(hold_leaves(static_words, true));
}

TEST(Roots, IncludeALibraryWhileItIsLoaded) {
    for (const auto open :
         {dlopen, +[](const char*path, int mode) noexcept { return GC_dlopen(path, mode); }}) {
        void* const plugin = open(TENURE_TEST_PLUGIN, RTLD_NOW);
        ASSERT_NE(plugin, nullptr) << dlerror();
        Watch watch;
        watch.fill_with_leaves(static_cast<void**>(dlsym(plugin, "plugin_words")), many);
        EXPECT_TRUE(watch.all_stay());
        dlclose(plugin);
        EXPECT_TRUE(watch.nearly_all_go());
    }
}

/// Chains to the previous hook, as clients do.
class RootHook {
public:
    explicit RootHook(std::function<void()> push) {
        with_alloc_lock([&] {
            push_ = std::move(push);
            previous_ = GC_get_push_other_roots();
            GC_set_push_other_roots([] {
                push_();
                if (previous_ != nullptr) {
                    previous_();
                }
            });
        });
    }
    RootHook(const RootHook&) = delete;
    RootHook& operator=(const RootHook&) = delete;
    ~RootHook() {
        with_alloc_lock([] { GC_set_push_other_roots(previous_); });
    }

private:
    static inline std::function<void()> push_;
    static inline GC_push_other_roots_proc previous_;
};

TEST(Roots, ComeFromTheHook) {
    const auto push_conditional = +[](void* from, void* to) { GC_push_conditional(from, to, 1); };
    for (const auto push : {GC_push_all, GC_push_all_eager, push_conditional}) {
        std::vector<void*> words(many);
        void* on_stack[many];
        const RootHook hook{[&] { push(words.data(), words.data() + many); }};
        EXPECT_TRUE(hold_leaves(words.data(), true));
        EXPECT_TRUE(hold_leaves(on_stack, true));
    }
}

TEST(Roots, AnEagerPushReadsTheWordsAtOnce) {
    std::vector<void*> words(many);
    std::vector<void*> buffer(many);
    const RootHook hook{[&] {
        std::copy(words.begin(), words.end(), buffer.begin());
        GC_push_all_eager(buffer.data(), buffer.data() + many);
        std::fill(buffer.begin(), buffer.end(), nullptr);
    }};
    EXPECT_TRUE(hold_leaves(words.data(), true));
}

TEST(Roots, SettingAMarkBitKeepsAnObjectWithoutTracingIt) {
    Watch marked;
    Watch referents;
    std::vector<void*> objects(many);
    const RootHook hook{[&] {
        for (void* const object : objects) {
            if (object != nullptr) {
                GC_set_mark_bit(object);
            }
        }
    }};
    // Stored last: a cycle that set the bit first would rightly rescan the object once written.
    for (void*& object : objects) {
        void** const fresh = new_words(1);
        *fresh = referents.leaf();
        object = marked.add(fresh);
    }
    EXPECT_TRUE(marked.all_stay());
    EXPECT_TRUE(referents.nearly_all_go());
}

} // namespace
} // namespace tenure::test
