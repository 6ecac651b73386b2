#pragma once

#include "support/collector_test.hpp"
#include "support/objects.hpp"

#include <tenure/tenure.h>

namespace tenure::test {

inline tenure_slot* slot_at(void* object, std::size_t offset) {
    return reinterpret_cast<tenure_slot*>(static_cast<char*>(object) + offset);
}

/// The layout of CHeap::link.
struct Link {
    tenure_slot next;
    std::int64_t number;
};

using CRoot = std::unique_ptr<tenure_root, decltype(&tenure_root_free)>;

inline CRoot root_of(const void* object) { return {tenure_root_new(object), tenure_root_free}; }

/// A heap from the C API, with a loader that lives on and one type.
class CHeap {
public:
    explicit CHeap(const std::string& flags) : heap{tenure_heap_create(flags.c_str())} {}
    ~CHeap() { tenure_heap_destroy(heap); }
    CHeap(const CHeap&) = delete;
    CHeap& operator=(const CHeap&) = delete;

    [[nodiscard]] tenure_loader* loader() const {
        return static_cast<tenure_loader*>(tenure_root_get(loader_.get()));
    }

    const tenure_type* define(const std::vector<tenure_field>& fields,
                              tenure_kind elements = TENURE_NONE,
                              const tenure_type* parent = nullptr) {
        const tenure_type_spec spec{"Sample", fields.data(), fields.size(), elements, parent};
        offsets.resize(fields.size());
        return tenure_define_type(loader(), &spec, offsets.data());
    }

    /// Numbered from `length` down to 1.
    [[nodiscard]] Link* make_chain(std::int64_t length) const {
        Link* head = nullptr;
        for (std::int64_t number = 1; number <= length; ++number) {
            auto* const next = static_cast<Link*>(tenure_new(link));
            next->number = number;
            tenure_store(&next->next, head);
            head = next;
        }
        return head;
    }

    static bool is_chain(void* head, std::int64_t length) {
        auto* at = static_cast<Link*>(head);
        for (; at != nullptr && at->number == length; --length) {
            at = static_cast<Link*>(tenure_load(&at->next));
        }
        return at == nullptr && length == 0;
    }

    /// Collects both generations without the caller's stack, and checks the heap.
    void churn() const {
        make_garbage(64 * kb);
        tenure_collect(heap, TENURE_COLLECT_YOUNG | TENURE_COLLECT_IGNORING_STACK);
        EXPECT_EQ(tenure_verify(heap), TENURE_OK) << tenure_error();
        tenure_collect(heap, TENURE_COLLECT_IGNORING_STACK);
        make_garbage(64 * kb);
    }

    [[nodiscard]] tenure_stats stats() const {
        tenure_stats stats;
        tenure_get_stats(heap, &stats, sizeof stats);
        return stats;
    }

    tenure_heap* const heap;
    std::vector<std::size_t> offsets; ///< of the latest type

private:
    CRoot loader_ = root_of(tenure_loader_new());

public:
    const tenure_type* const link = define({{"next", TENURE_REF}, {"number", TENURE_INT64}});
};

} // namespace tenure::test
