#include <tenure/tenure.hpp>

namespace {

struct PluginLink {
    tenure::Ref<PluginLink> next;
    using Fields = tenure::Fields<PluginLink, &PluginLink::next>;
};

} // namespace

extern "C" bool use_a_heap(const char* flags) {
    tenure::Heap heap{flags};
    auto* const link = tenure::make<PluginLink>();
    const tenure::Synchronized lock{link};
    link->next = tenure::make<PluginLink>();
    link->next->next = link;
    heap.collect();
    return link->next->next == link;
}
