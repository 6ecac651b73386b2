#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <csignal>
#include <cstring>

namespace tenure::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TENURE_SUITE(Mistakes);

struct Forgetful {
    Ref<Node> listed, unlisted;
    using Fields = tenure::Fields<Forgetful, &Forgetful::listed>;
};

struct RawHolder {
    long padding[2] = {};
    Node* raw = nullptr;
};

struct Padding {
    long padding = 0;
};

struct SecondBase : Padding, Node {
    using Fields = Node::Fields::extend<SecondBase>;
};

/// The mistake must be reported, at the latest by the next collection, with both phrases.
void expect_report(const std::string& flags, void (*mistake)(Heap&), const char* type,
                   const char* place) {
    const auto commit = [&] {
        Heap heap{flags + " -Xcheck:refs"};
        mistake(heap);
    };
    EXPECT_EXIT(commit(), testing::KilledBySignal{SIGABRT},
                AllOf(HasSubstr(type), HasSubstr(place)));
}

/// Overwrites a reference without a barrier, as a stray write would, until the scope ends.
class Corruption {
public:
    explicit Corruption(Ref<Node>& slot) : word_{reinterpret_cast<detail::RefWord*>(&slot)} {
        *opaque(word_) += into_the_target;
    }
    ~Corruption() { *opaque(word_) -= into_the_target; }
    Corruption(const Corruption&) = delete;
    Corruption& operator=(const Corruption&) = delete;

private:
    static constexpr detail::RefWord into_the_target =
        detail::compressed_refs ? 8 / 4 : 8 << detail::colour_bits;
    detail::RefWord* word_;
};

std::string complaint_of(Heap& heap) {
    try {
        heap.verify();
        return "";
    } catch (const HeapCorrupt& error) {
        return error.what();
    }
}

/// A compressed Ref cannot hold such an address, so the store itself is reported.
void expect_stray_target_report(const std::string& flags, void (*mistake)(Heap&)) {
    expect_report(flags, mistake, "outside this heap",
                  detail::compressed_refs ? "a Ref to" : "Node, field at offset 8");
}

TEST_P(Mistakes, AnUnlistedRefIsReportedByTheNextCollection) {
    if (detail::compressed_refs) {
        GTEST_SKIP() << "a compressed Ref cannot be told from a number";
    }
    const auto mistake = [](Heap& heap) {
        const Root object = make<Forgetful>();
        object->unlisted = make<Node>();
        heap.collect_young();
        std::_Exit(0);
    };
    expect_report(flags(), mistake, "Forgetful", "offset 8");
}

TEST_P(Mistakes, ARawPointerMemberIsReportedByTheNextCollection) {
    const auto mistake = [](Heap& heap) {
        const Root object = make<RawHolder>();
        object->raw = make<Node>();
        heap.collect();
        std::_Exit(0);
    };
    expect_report(flags(), mistake, "RawHolder", "offset 16");
}

TEST_P(Mistakes, ARawPointerMemberIsReportedWhenTheHeapIsDestroyed) {
    const auto mistake = [](Heap&) {
        static const Root object = make<RawHolder>();
        object->raw = make<Node>();
    };
    expect_report(flags(), mistake, "RawHolder", "offset 16");
}

TEST_P(Mistakes, ARefInMallocMemoryIsReported) {
    const auto in_a_vector = [](Heap&) {
        const std::vector<Ref<Node>> nodes{make<Node>()};
        opaque(nodes[0].get());
        std::_Exit(0);
    };
    expect_report(flags(), in_a_vector, "Ref", "malloc");

    const auto in_a_sort_buffer = [](Heap&) {
        Array<Ref<Node>>& nodes = *make_array<Ref<Node>>(40);
        std::ranges::generate(nodes, [] { return make<Node>(); });
        std::stable_sort(nodes.begin(), nodes.end(),
                         [](const Node* a, const Node* b) { return a->value < b->value; });
        std::_Exit(0);
    };
    expect_report(flags(), in_a_sort_buffer, "stable_sort", "malloc");
}

TEST_P(Mistakes, ARefToABaseNotAtOffsetZeroIsReported) {
    const auto mistake = [](Heap&) {
        Node* const base = make<SecondBase>();
        make<Node>()->next = base;
        std::_Exit(0);
    };
    expect_report(flags(), mistake, "SecondBase", "base class");
}

struct TextToken {
    long line = 0;
    std::string_view text;
};

TEST_P(Mistakes, AViewIntoAnotherObjectIsReported) {
    Heap heap{flags("-Xmx16m -Xcheck:refs")};
    const Root token = make<TextToken>();
    for (const std::size_t length : {std::size_t{16}, 3 * mb}) {
        const Root letters = make_array<char>(length);
        for (const std::size_t offset : {std::size_t{0}, std::size_t{5}, length - 1, length}) {
            token->text = {letters->data() + offset, length - offset};
            EXPECT_THAT(complaint_of(heap), AllOf(HasSubstr("TextToken"), HasSubstr("string_view")))
                << offset << " of " << length;
        }
        token->text = "a literal";
        EXPECT_EQ(complaint_of(heap), "");
    }
}

struct SelfCursor {
    char letters[16] = {};
    const char* position = nullptr;
};

TEST_P(Mistakes, APointerIntoTheObjectItselfIsReportedOnlyIfThatMayMove) {
    Heap heap{flags("-Xmx16m -Xcheck:refs")};
    const Root fixed = make_pinned<SelfCursor>();
    fixed->position = fixed->letters + 3;
    EXPECT_EQ(complaint_of(heap), "");

    const Root moving = make<SelfCursor>();
    moving->position = moving->letters + 3;
    EXPECT_THAT(complaint_of(heap), AllOf(HasSubstr("SelfCursor"), HasSubstr("immovable")));
    moving->position = nullptr;
}

TEST_P(Mistakes, ARefToAStackObjectIsReported) {
    const auto mistake = [](Heap& heap) {
        Node local;
        const Root holder = make<Node>();
        holder->next = &local;
        heap.collect();
    };
    expect_stray_target_report(flags(), mistake);
}

TEST_P(Mistakes, ARefIntoAnotherHeapIsReported) {
    const auto mistake = [](Heap& heap) {
        const Heap other{"-Xmx4m"};
        Node* const foreign = make<Node>();
        const Attach attach{heap};
        const Root holder = make<Node>();
        holder->next = foreign;
        heap.collect();
    };
    expect_stray_target_report(flags(), mistake);
}

TEST_P(Mistakes, VerifyThrowsWhatCheckRefsWouldReport) {
    Heap heap{flags("-Xmx16m -Xcheck:refs")};
    const Root object = make<RawHolder>();
    object->raw = make<Node>();
    EXPECT_THAT(complaint_of(heap), AllOf(HasSubstr("RawHolder"), HasSubstr("offset 16")));
    object->raw = nullptr;
}

TEST_P(Mistakes, VerifyNamesTheObjectItsTypeAndTheField) {
    Heap heap{flags()};
    const Root list = make_list(2);
    for (const char* const age : {"young", "old"}) {
        std::ostringstream address;
        address << list.get();
        {
            const Corruption corruption{list->next};
            EXPECT_THAT(complaint_of(heap),
                        AllOf(HasSubstr(address.str()), HasSubstr("Node"), HasSubstr("offset 8")))
                << age;
        }
        EXPECT_EQ(complaint_of(heap), "");
        churn(heap, Stacks::ignore);
    }
}

TEST_P(Mistakes, VerifyBeforeGCStopsACollectionOfACorruptHeap) {
    const auto collect_corrupt = [] {
        Heap heap{flags("-Xmx16m -XX:+VerifyBeforeGC")};
        const Root list = make_list(2);
        const Corruption corruption{list->next};
        heap.collect();
    };
    EXPECT_DEATH(collect_corrupt(), AllOf(HasSubstr("Node"), HasSubstr("offset 8")));
}

TEST_P(Mistakes, VerifyAfterGCFindsWhatAYoungCollectionPassedOver) {
    const auto collect_corrupt = [] {
        Heap heap{flags("-Xmx16m -XX:+VerifyAfterGC")};
        const Root list = make_pinned<Node>(2, make_pinned<Node>(1));
        churn(heap, Stacks::ignore);
        churn(heap, Stacks::ignore);
        const Corruption corruption{list->next};
        heap.collect_young(Stacks::ignore);
    };
    EXPECT_DEATH(collect_corrupt(), AllOf(HasSubstr("Node"), HasSubstr("offset 8")));
}

} // namespace
} // namespace tenure::test
