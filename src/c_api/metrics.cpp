#include "c_api/errors.hpp"
#include "c_api/heap.hpp"

size_t tenure_get_metrics(tenure_heap* heap, char* text, size_t size) {
    return tenure::detail::guarded([&] {
        if (size == 0) {
            return heap->metrics().size();
        }
        tenure::detail::require_given(text, "the text");
        text[0] = '\0'; // for a failure
        const std::string all = heap->metrics();
        text[all.copy(text, size - 1)] = '\0';
        return all.size();
    });
}
