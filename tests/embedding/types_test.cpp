#include "embedding/c_heap.hpp"
#include "support/run_length.hpp"

#include <fstream>

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TENURE_SUITE(DefinedTypes);

TEST(TypeLayout, FieldsAreOrderedAndAChildFillsItsParentsGaps) {
    CHeap heap{"-Xmx8m"};
    const tenure_type* const parent = heap.define(
        {{"a", TENURE_INT8}, {"b", TENURE_REF}, {"c", TENURE_INT16}, {"d", TENURE_DOUBLE}});
    EXPECT_THAT(heap.offsets, ElementsAre(18, 0, 16, 8));
    EXPECT_EQ(parent->bytes, 8U + 24);
    const tenure_type* const child = heap.define(
        {{"e", TENURE_INT8}, {"f", TENURE_VALUE}, {"g", TENURE_FLOAT}}, TENURE_INT16, parent);
    EXPECT_THAT(heap.offsets, ElementsAre(19, 24, 20));
    EXPECT_THAT((std::array{child->length_offset, child->elements_offset, child->element_bytes}),
                ElementsAre(32, 40, 2));

    const void* const object = tenure_new_array(child, 3);
    EXPECT_EQ(tenure_type_of(object), child);
    EXPECT_TRUE(tenure_is_instance(object, parent) && tenure_has_type(object, child));
    EXPECT_FALSE(tenure_has_type(object, parent) || tenure_is_instance(tenure_new(parent), child));
    EXPECT_EQ(tenure_type_of(heap.loader()), nullptr);
    EXPECT_EQ(heap.define({})->bytes, 16U);
}

TEST(TypeLayout, AMalformedDescriptionIsRefusedWithTheReason) {
    CHeap heap{"-Xmx8m"};
    const auto refusal = [&](const tenure_type_spec& spec) -> std::string {
        return tenure_define_type(heap.loader(), &spec, nullptr) == nullptr ? tenure_error() : "";
    };
    const std::array twice{tenure_field{"x", TENURE_REF}, tenure_field{"x", TENURE_INT8}};
    const tenure_field nameless{nullptr, TENURE_REF};
    const tenure_field kindless{"y", TENURE_NONE};
    EXPECT_THAT(refusal({"", nullptr, 0, TENURE_NONE, nullptr}), HasSubstr("needs a name"));
    EXPECT_THAT(refusal({"T", twice.data(), 2, TENURE_NONE, nullptr}),
                HasSubstr("two fields called 'x'"));
    EXPECT_THAT(refusal({"T", &nameless, 1, TENURE_NONE, nullptr}), HasSubstr("for field 0"));
    EXPECT_THAT(refusal({"T", &kindless, 1, TENURE_NONE, nullptr}),
                HasSubstr("kind for the field 'y'"));
    EXPECT_THAT(refusal({"T", nullptr, 1, TENURE_NONE, nullptr}), HasSubstr("are NULL"));
    EXPECT_THAT(refusal({"T", twice.data(), SIZE_MAX, TENURE_NONE, nullptr}), HasSubstr("65,535"));
    EXPECT_THAT(refusal({"T", nullptr, 0, static_cast<tenure_kind>(15), nullptr}),
                HasSubstr("unknown kind"));
    EXPECT_THAT(refusal({"T", nullptr, 0, TENURE_NONE, heap.define({}, TENURE_REF)}),
                HasSubstr("ends in an array"));
    EXPECT_EQ(tenure_define_type(nullptr, nullptr, nullptr), nullptr);
    EXPECT_EQ(heap.stats().types_defined, 2U);
}

TEST_P(DefinedTypes, EveryShapeIsTraced) {
    CHeap heap{flags("-Xmx16m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=0")};
    std::vector<std::string> names(70);
    for (const std::size_t field_count : {0, 2, 70}) {
        std::vector<tenure_field> fields;
        for (std::size_t i = 0; i < field_count; ++i) {
            fields.push_back({names[i].assign(i + 1, 'f').c_str(), TENURE_REF});
        }
        for (const auto& [elements, length] : {std::pair{TENURE_NONE, 0U},
                                               {TENURE_INT8, 3U},
                                               {TENURE_VALUE, 3U},
                                               {TENURE_INT8, 100'000U},
                                               {TENURE_REF, 10'000U}}) {
            const tenure_type* const type = heap.define(fields, elements);
            std::vector<std::size_t> slots = heap.offsets;
            if (type->element_bytes == 8) {
                slots.insert(slots.end(), {type->elements_offset,
                                           type->elements_offset + std::size_t{8} * (length - 1)});
            }
            const CRoot object = root_of(tenure_new_array(type, length));
            for (int age = 0; age < 2; ++age) {
                for (const std::size_t offset : slots) {
                    Link* const chain = heap.make_chain(3);
                    tenure_store(slot_at(tenure_root_get(object.get()), offset), chain);
                }
                heap.churn();
                for (const std::size_t offset : slots) {
                    ASSERT_TRUE(CHeap::is_chain(
                        tenure_load(slot_at(tenure_root_get(object.get()), offset)), 3));
                }
            }
            EXPECT_TRUE(length == 0 ||
                        slot_at(tenure_root_get(object.get()), type->length_offset)->word ==
                            length);
        }
    }
}

TEST_P(DefinedTypes, AnEmptyArrayMayEndWithItsRegion) {
    CHeap heap{flags()};
    // With 64 KB regions, one of these sizes does.
    std::vector<std::string> names;
    std::vector<tenure_field> fields;
    for (names.reserve(8190); names.size() < 8190;) {
        fields.push_back({names.emplace_back(std::to_string(names.size())).c_str(), TENURE_REF});
        if (names.size() > 8180) {
            const CRoot object = root_of(tenure_new_array(heap.define(fields, TENURE_REF), 0));
            heap.churn();
            EXPECT_EQ(tenure_load(slot_at(tenure_root_get(object.get()), 0)), nullptr);
        }
    }
}

TEST_P(DefinedTypes, PathsHistogramsAndDumpsKnowThem) {
    Heap heap{flags()};
    tenure_loader* const loader = tenure_loader_new();
    const tenure_field field{"owner", TENURE_REF};
    const tenure_type_spec spec{"Shelf", &field, 1, TENURE_VALUE, nullptr};
    const tenure_type* const type = tenure_define_type(loader, &spec, nullptr);
    const Root<void> kept = out_of_line([&] {
        void* const shelf = tenure_new_array(type, 3);
        tenure_store(slot_at(shelf, 0), tenure_new_array(type, 3));
        void* const inner = tenure_load(slot_at(shelf, 0));
        tenure_store_value(slot_at(inner, type->elements_offset), tenure_from_integer(-1));
        tenure_store(slot_at(inner, type->elements_offset + 16), loader);
        return shelf;
    });
    EXPECT_THAT(heap.why_alive(loader).text(), testing::ContainsRegex("owner.*Shelf.*\\[2\\]"));
    EXPECT_THAT(heap.histogram(), testing::Contains(testing::FieldsAre("Shelf", 2, 96)));

    const std::filesystem::path path =
        testing::TempDir() + "shelves" + std::to_string(getpid()) + ".hprof";
    heap.dump(path);
    const std::string dump{std::istreambuf_iterator{std::ifstream{path}.rdbuf()}, {}};
    std::filesystem::remove(path);
    EXPECT_THAT(dump,
                testing::AllOf(HasSubstr("Shelf"), HasSubstr("owner"), HasSubstr("elements")));
}

/// A type in a loader that nothing keeps.
const tenure_type* define_orphan(const tenure_type* parent = nullptr) {
    const tenure_field field{"next", TENURE_REF};
    const tenure_type_spec spec{"Orphan", &field, 1, TENURE_NONE, parent};
    return tenure_define_type(tenure_loader_new(), &spec, nullptr);
}

TEST_P(DefinedTypes, ATypeIsUnloadedOnceItsLoaderAndInstancesAreDead) {
    for (const char* mode : {"", " -XX:+ExplicitGCInvokesConcurrent",
                             " -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=0"}) {
        const CHeap heap{flags() + mode};
        const std::uint64_t metaspace = heap.stats().metaspace_bytes;
        const tenure_type* const type = define_orphan();
        const std::uint64_t header = type->header;
        const CRoot instance = root_of(tenure_new(type));
        heap.churn();
        heap.churn();
        EXPECT_EQ(heap.stats().types_unloaded, 0U);
        EXPECT_STREQ(tenure_type_of(tenure_root_get(instance.get()))->name, "Orphan");

        tenure_root_set(instance.get(), nullptr);
        heap.churn();
        EXPECT_EQ(heap.stats().types_unloaded, 1U);
        EXPECT_LT(heap.stats().metaspace_bytes, metaspace + 300);
        EXPECT_EQ(define_orphan()->header, header);
    }
}

TEST_P(DefinedTypes, AChildOutlivesItsUnloadedParent) {
    CHeap heap{flags()};
    const tenure_type* const child =
        heap.define({{"own", TENURE_INT8}}, TENURE_NONE, define_orphan());
    heap.churn();
    heap.churn();
    EXPECT_EQ(heap.stats().types_unloaded, 1U);
    const CRoot object = root_of(tenure_new(child));
    Link* const chain = heap.make_chain(3);
    tenure_store(slot_at(tenure_root_get(object.get()), 0), chain);
    heap.churn();
    EXPECT_TRUE(CHeap::is_chain(tenure_load(slot_at(tenure_root_get(object.get()), 0)), 3));
    EXPECT_FALSE(tenure_is_instance(tenure_root_get(object.get()), define_orphan()));
}

TEST_P(DefinedTypes, AMillionAreDefinedAndDroppedInBoundedMemory) {
    const CHeap heap{flags("-Xmx64m")};
    std::uint64_t most = 0;
    for (std::size_t i = 0; i < scaled(1'100'000); ++i) {
        tenure_loader* const loader = tenure_loader_new();
        const tenure_type_spec spec{"Passing", nullptr, 0, TENURE_NONE, heap.link};
        const tenure_type* const type = tenure_define_type(loader, &spec, nullptr);
        ASSERT_NE(type, nullptr) << tenure_error();
        tenure_store(slot_at(tenure_new(type), 0), loader);
        most = i % 1000 == 0 ? std::max(most, heap.stats().metaspace_bytes) : most;
    }
    EXPECT_LT(most, 40 * mb);
}

TEST_P(DefinedTypes, MaxMetaspaceSizeIsMetByUnloadingOrElseReported) {
    CHeap heap{flags("-Xmx16m -XX:MaxMetaspaceSize=256k")};
    for (int i = 0; i < 3000; ++i) {
        ASSERT_NE(define_orphan(), nullptr) << tenure_error();
    }
    while (heap.define({}) != nullptr) {
    }
    EXPECT_EQ(tenure_error_status(), TENURE_OUT_OF_MEMORY);
    EXPECT_THAT(tenure_error(), HasSubstr("Metaspace"));
    EXPECT_TRUE(CHeap::is_chain(heap.make_chain(3), 3));
}

TEST_P(DefinedTypes, TheLogShowsUnloadingAndXnoclassgcTurnsItOff) {
    const auto log = [](const char* flag) {
        testing::internal::CaptureStdout();
        {
            const CHeap heap{flags("-Xmx16m -Xlog:class+unload ") + flag};
            define_orphan();
            heap.churn();
            heap.churn();
        }
        return testing::internal::GetCapturedStdout();
    };
    EXPECT_THAT(log(""), HasSubstr("[class,unload] Unloaded 1 types, Metaspace: "));
    EXPECT_EQ(log("-Xnoclassgc"), "");
    if (GetParam().collector == Collector::g1 || GetParam().collector == Collector::cms) {
        EXPECT_THAT(log("-XX:-CMSClassUnloadingEnabled"), HasSubstr("Unloaded 1 types"));
        EXPECT_THAT(log("-XX:+ExplicitGCInvokesConcurrent"), HasSubstr("Unloaded 1 types"));
        EXPECT_EQ(log("-XX:+ExplicitGCInvokesConcurrent -XX:-CMSClassUnloadingEnabled"), "");
    }
}

TEST_P(DefinedTypes, ExitOnOutOfMemoryErrorCoversMetaspace) {
    const auto fill = [] {
        CHeap heap{flags("-Xmx16m -XX:MaxMetaspaceSize=64k -XX:+ExitOnOutOfMemoryError")};
        while (heap.define({}) != nullptr) {
        }
    };
    EXPECT_EXIT(fill(), testing::ExitedWithCode(3), "due to OutOfMemory: Metaspace");
}

} // namespace
} // namespace tenure::test
