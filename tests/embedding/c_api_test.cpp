#include "embedding/c_heap.hpp"

namespace tenure::test {
namespace {

using testing::HasSubstr;

TENURE_SUITE(CApi);

TEST_P(CApi, MetricsAreCutToFitAsBySnprintf) {
    CHeap heap{flags()};
    std::string text(tenure_get_metrics(heap.heap, nullptr, 0) + 100, '?');
    const std::size_t length = tenure_get_metrics(heap.heap, text.data(), text.size());
    EXPECT_EQ(length, text.find('\0'));
    EXPECT_THAT(text.substr(0, length), testing::EndsWith("\ntenure_pause_seconds_count 0\n"));

    text.assign(8, '?');
    EXPECT_GT(tenure_get_metrics(heap.heap, text.data(), 7), text.size());
    EXPECT_EQ(text, std::string("# HELP\0?", 8));

    EXPECT_EQ(tenure_get_metrics(heap.heap, nullptr, 7), 0U);
    EXPECT_EQ(tenure_error_status(), TENURE_BAD_ARGUMENT);
}

TEST_P(CApi, FailuresAreReturnedWithAMessage) {
    EXPECT_EQ(tenure_heap_create("-Xmx"), nullptr);
    EXPECT_EQ(tenure_error_status(), TENURE_BAD_ARGUMENT);
    EXPECT_THAT(tenure_error(), HasSubstr("-Xmx"));

    CHeap heap{flags()};
    const tenure_type* const bytes = heap.define({}, TENURE_INT8);
    for (const std::size_t length : {std::size_t{64} * mb, SIZE_MAX}) {
        EXPECT_EQ(tenure_new_array(bytes, length), nullptr);
        EXPECT_EQ(tenure_error_status(), TENURE_OUT_OF_MEMORY);
    }
    int local = 0;
    EXPECT_EQ(tenure_root_new(&local), nullptr);
    EXPECT_EQ(tenure_weak_new(&local), nullptr);
    EXPECT_EQ(tenure_pin_new(nullptr), nullptr);
    EXPECT_EQ(tenure_ephemeron_new(nullptr, nullptr), nullptr);
    EXPECT_THAT(tenure_error(), HasSubstr("an ephemeron's key"));
    EXPECT_EQ(tenure_collect(heap.heap, 64), TENURE_BAD_ARGUMENT);
    EXPECT_TRUE(CHeap::is_chain(heap.make_chain(10), 10));
}

TEST_P(CApi, TheFirstStoreOfAThreadThatIsNotAttachedIsCaught) {
    const auto store_unattached = [] {
        const CHeap heap{flags()};
        tenure_new(heap.link); // so that the next is allocated inline
        auto* const link = static_cast<Link*>(tenure_new(heap.link));
        const std::jthread other{[link] { tenure_store(&link->next, link); }};
    };
    EXPECT_DEATH(store_unattached(), "not attached");
}

TEST_P(CApi, RootsHashesAndPins) {
    const CHeap heap{flags()};
    const CRoot moving = root_of(heap.make_chain(100));
    const std::uint64_t hash = tenure_hash(tenure_root_get(moving.get()));
    Link* const chain = heap.make_chain(100);
    tenure_pin* const pin = tenure_pin_new(&chain->number);
    const Address pinned = address_of(chain);
    const CRoot fixed = root_of(tenure_new_pinned(heap.link, 0));
    const Address fixed_at = address_of(tenure_root_get(fixed.get()));
    heap.churn();
    EXPECT_TRUE(CHeap::is_chain(tenure_root_get(moving.get()), 100));
    EXPECT_EQ(tenure_hash(tenure_root_get(moving.get())), hash);
    EXPECT_TRUE(CHeap::is_chain(pointer_to(pinned), 100));
    EXPECT_EQ(address_of(tenure_root_get(fixed.get())), fixed_at);

    const std::uint64_t used = heap.stats().used_bytes;
    tenure_pin_free(pin);
    EXPECT_EQ(tenure_root_set(moving.get(), nullptr), TENURE_OK);
    heap.churn();
    EXPECT_EQ(heap.stats().used_bytes, used - 200 * heap.link->bytes);
}

TEST_P(CApi, WeakReferencesEphemeronsAndFinalizers) {
    const CHeap heap{flags()};
    const CRoot key = root_of(heap.make_chain(1));
    const CRoot weak = root_of(tenure_weak_new(tenure_root_get(key.get())));
    const CRoot pair =
        root_of(tenure_ephemeron_new(tenure_root_get(key.get()), heap.make_chain(5)));
    const auto target = [&] {
        return tenure_weak_get(static_cast<tenure_weak*>(tenure_root_get(weak.get())));
    };
    const auto ephemeron = [&] {
        return static_cast<tenure_ephemeron*>(tenure_root_get(pair.get()));
    };
    bool finalized = false;
    const auto finalize = [](void* dead, void* flag) {
        *static_cast<bool*>(flag) = CHeap::is_chain(dead, 1);
    };
    EXPECT_EQ(tenure_register_finalizer(target(), finalize, &finalized), TENURE_OK);
    heap.churn();
    EXPECT_EQ(target(), tenure_root_get(key.get()));
    EXPECT_EQ(tenure_ephemeron_key(ephemeron()), target());
    EXPECT_TRUE(CHeap::is_chain(tenure_ephemeron_value(ephemeron()), 5));

    tenure_root_set(key.get(), nullptr);
    heap.churn();
    tenure_run_finalizers(heap.heap);
    EXPECT_EQ(target(), nullptr);
    EXPECT_EQ(tenure_ephemeron_value(ephemeron()), nullptr);
    EXPECT_TRUE(finalized);
}

TEST_P(CApi, InternedStrings) {
    const CHeap heap{flags()};
    tenure_string* const string = tenure_intern("a\0b", 3);
    EXPECT_EQ(tenure_intern("a\0bc", 3), string);
    std::size_t length = 0;
    const char* const bytes = tenure_string_bytes(string, &length);
    EXPECT_EQ(std::string_view(bytes, length + 1), std::string_view("a\0b\0", 4));
    EXPECT_TRUE(tenure_is_string(tenure_intern(nullptr, 0)));
    EXPECT_FALSE(tenure_is_string(heap.make_chain(1)));
}

TEST_P(CApi, ThreadsShareAStackThroughCompareExchange) {
    const CHeap heap{flags("-Xmx4m")};
    const CRoot stack = root_of(tenure_new(heap.link));
    const auto push_many = [&] {
        tenure_attachment* const attachment = tenure_attach(heap.heap);
        for (int i = 0; i < 5000; ++i) {
            tenure_slot* const top = &static_cast<Link*>(tenure_root_get(stack.get()))->next;
            Link* const link = heap.make_chain(1);
            make_garbage(kb);
            for (void *seen = nullptr, *found = link; found != seen;) {
                seen = tenure_load(top);
                tenure_store(&link->next, seen);
                link->number = seen == nullptr ? 1 : static_cast<Link*>(seen)->number + 1;
                found = tenure_compare_exchange(top, seen, link);
            }
        }
        tenure_detach(attachment);
    };
    const bool blocking = tenure_begin_blocking();
    { const std::array threads{std::jthread{push_many}, std::jthread{push_many}}; }
    tenure_end_blocking(blocking);
    EXPECT_TRUE(CHeap::is_chain(tenure_load(slot_at(tenure_root_get(stack.get()), 0)), 10'000));
}

/// The sequences of docs/jit.md, from nothing but tenure_get_abi().
class Emitted {
public:
    void* allocate(const tenure_type* type) {
        field<bool>(abi_.busy_offset) = true;
        const std::uint64_t start = field<std::uint64_t>(abi_.top_offset);
        if (start + type->bytes > read(abi_.limit_offset)) {
            field<bool>(abi_.busy_offset) = false;
            return tenure_new_slow(type, 0);
        }
        field<std::uint64_t>(abi_.top_offset) = start + type->bytes;
        auto* const words = reinterpret_cast<volatile std::uint64_t*>(start);
        for (std::size_t word = 0; word < type->bytes / 8; ++word) {
            words[word] = word == 0 ? type->header : 0;
        }
        void* const object = opaque(reinterpret_cast<void*>(start + abi_.header_bytes));
        field<bool>(abi_.busy_offset) = false;
        ++fast_allocations;
        return object;
    }

    void* load(tenure_slot* slot) const {
        const std::uint64_t word = __atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);
        const bool slow = (word & read(abi_.load_bad_offset)) != 0;
        return reinterpret_cast<void*>(slow ? tenure_load_slow(slot).bits
                                            : word >> abi_.colour_bits);
    }

    void store(tenure_slot* slot, void* object) const {
        const auto bits = reinterpret_cast<std::uint64_t>(object);
        field<bool>(abi_.busy_offset) = true;
        const bool slow = ((__atomic_load_n(&slot->word, __ATOMIC_ACQUIRE) | abi_.present_mask) &
                           read(abi_.store_bad_offset)) != 0;
        if (!slow) {
            __atomic_store_n(&slot->word, bits << abi_.colour_bits | read(abi_.good_offset),
                             __ATOMIC_RELEASE);
        }
        field<bool>(abi_.busy_offset) = false;
        if (slow) {
            tenure_store_slow(slot, {bits});
        }
    }

    int fast_allocations = 0;

private:
    template <class T>
    [[nodiscard]] volatile T& field(std::size_t offset) const {
        return *reinterpret_cast<volatile T*>(static_cast<char*>(__builtin_thread_pointer()) +
                                              abi_.block_offset + offset);
    }

    [[nodiscard]] std::uint64_t read(std::size_t offset) const {
        return __atomic_load_n(&field<std::uint64_t>(offset), __ATOMIC_SEQ_CST);
    }

    const tenure_abi abi_ = *tenure_get_abi();
};

TEST_P(CApi, TheSequencesForCompilersWork) {
    const CHeap heap{flags("-Xmx4m")};
    Emitted code;
    auto* const head = static_cast<Link*>(code.allocate(heap.link));
    for (int i = 0; i < 500'000; ++i) {
        auto* const link = static_cast<Link*>(code.allocate(heap.link));
        if (i % 500 == 0) {
            link->number = i / 500 + 1;
            code.store(&link->next, code.load(&head->next));
            code.store(&head->next, link);
        }
    }
    EXPECT_GT(code.fast_allocations, 400'000);
    EXPECT_GT(heap.stats().young_collections, 0U);
    EXPECT_TRUE(CHeap::is_chain(code.load(&head->next), 1000));
}

} // namespace
} // namespace tenure::test
