#include <tenure/tenure.hpp>

#include <array>
#include <optional>

/// Both plug-ins export a type of this name, each with a layout of its own.
struct Link {
    tenure::Ref<Link> next;
    long value = 0;
    std::array<long, PLUGIN_NUMBER> padding{};
    using Fields = tenure::Fields<Link, &Link::next>;
};

namespace {

std::optional<tenure::Heap> heap;

} // namespace

/// Returns false if there are fewer collectors.
extern "C" bool plugin_open(std::size_t collector) {
    const auto collectors = tenure::collector_help();
    if (collector < collectors.size()) {
        heap.emplace(collectors[collector].flag + " -Xmx4m");
    }
    return heap.has_value();
}

extern "C" void plugin_close() { heap.reset(); }

extern "C" void plugin_attached(void (*work)(void*), void* argument) {
    const tenure::Attach attach{*heap};
    work(argument);
}

extern "C" bool plugin_work() {
    constexpr long length = 2000;
    Link* head = nullptr;
    for (long value = 1; value <= length; ++value) {
        head = tenure::make<Link>(head, value);
    }
    heap->collect_young();
    long sum = 0;
    for (; head != nullptr; head = head->next) {
        sum += head->value;
    }
    return sum == length * (length + 1) / 2;
}
