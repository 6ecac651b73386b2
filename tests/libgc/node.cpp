#include "node.hpp"

#include <array>
#include <mutex>
#include <stdexcept>
#include <string>

namespace tenure::test {
namespace {

/// A stale word may lead the marker to a dead object's table, so tables are reused, never freed.
class Tables {
public:
    void** take() {
        const std::lock_guard lock{mutex_};
        if (spare_.empty()) {
            return all_.emplace_back().data();
        }
        void** const table = spare_.back();
        spare_.pop_back();
        return table;
    }

    void give_back(void** table) {
        std::fill_n(table, table_slots, nullptr);
        const std::lock_guard lock{mutex_};
        spare_.push_back(table);
    }

private:
    std::mutex mutex_;
    std::deque<std::array<void*, table_slots>> all_;
    std::vector<void**> spare_;
};

Tables& tables() {
    static Tables& lasting = *new Tables;
    return lasting;
}

/// A finalizer's client data, in the heap. Only the registration points to it.
struct Testament {
    Layout layout;
    std::shared_ptr<std::atomic<bool>> finalized;
};

void finalize_node(void* object, void* data) {
    auto* const testament = static_cast<Testament*>(data);
    // The layout is tested against the object before anything else in there is trusted.
    if (testament->layout.words * word_bytes > GC_size(object) || testament->layout.words == 0 ||
        !has_checksums(object, testament->layout) || testament->finalized->exchange(true)) {
        ++finalizer_counts().found_damage;
        return;
    }
    std::destroy_at(testament);
    ++finalizer_counts().run;
}

} // namespace

FinalizerCounts& finalizer_counts() {
    static FinalizerCounts counts;
    return counts;
}

Node::Node(std::mt19937_64& random, void* volatile& held)
    : shape_{random_shape(random)}, layout_{random_layout(shape_, random)} {
    layout_.id = random();
    void* const fresh = allocate_shape(shape_, layout_);
    held = fresh;
    hidden_ = GC_HIDE_POINTER(fresh);
    require(fresh != nullptr, "could not be allocated");
    require(shape_ == Shape::atomic || is_filled(fresh, layout_.words * word_bytes, 0),
            "was not zeroed");
    write_checksums(fresh, layout_);
    if (shape_ == Shape::external) {
        table_ = tables().take();
        static_cast<void**>(fresh)[layout_.first_slot] = table_;
    } else if (shape_ == Shape::finalizable) {
        add_finalizer(fresh);
    }
    children.resize(table_ != nullptr ? table_slots : layout_.slots);

    if (random() % 8 == 0) {
        const bool is_long = random() % 2 == 0;
        link_ = fresh;
        (is_long ? GC_register_long_link : GC_general_register_disappearing_link)(&link_, fresh);
        unregister_link_ = is_long ? GC_unregister_long_link : GC_unregister_disappearing_link;
    }
}

Node::Node(std::span<void*> roots)
    : children(roots.size()), shape_{Shape::roots},
      layout_{.words = roots.size(), .slots = roots.size()}, hidden_{~address_of(roots.data())} {
    std::fill(roots.begin(), roots.end(), nullptr);
}

Node::~Node() {
    remove_link();
    if (table_ != nullptr) {
        tables().give_back(table_);
    }
    if (shape_ == Shape::uncollectable) {
        free();
    }
}

void Node::add_finalizer(void* fresh) {
    finalized_ = std::make_shared<std::atomic<bool>>(false);
    void* const testament =
        new (GC_malloc_atomic(sizeof(Testament))) Testament{layout_, finalized_};
    GC_register_finalizer_no_order(fresh, finalize_node, testament, nullptr, nullptr);
    ++finalizer_counts().registered;
}

void Node::remove_link() {
    if (unregister_link_ != nullptr) {
        std::exchange(unregister_link_, nullptr)(&link_);
    }
}

void* volatile& Node::slot(std::size_t index) const {
    return table_ != nullptr
               ? table_[index]
               : static_cast<void**>(object())[layout_.first_slot + index * layout_.stride];
}

void Node::require(bool condition, const char* problem) const {
    if (!condition) {
        const int holder = parent != nullptr ? static_cast<int>(parent->shape_) : -1;
        throw std::runtime_error{"an object of shape " + std::to_string(static_cast<int>(shape_)) +
                                 " and " + std::to_string(layout_.words) +
                                 " words, held by shape " + std::to_string(holder) + ", " +
                                 problem};
    }
}

void Node::verify() const {
    require(unregister_link_ == nullptr || link_ == object(), "lost its weak link");
    require(finalized_ == nullptr || !*finalized_, "was finalized while reachable");
    require(has_checksums(object(), layout_), "was overwritten");
    for (std::size_t index = 0; index < children.size(); ++index) {
        const Node* const child = children[index].get();
        require(GC_HIDE_POINTER(slot(index)) == (child != nullptr ? child->hidden_ : ~GC_word{0}),
                "has a wrong pointer");
    }
}

void Node::resize(std::mt19937_64& random, void* volatile& holder) {
    if (shape_ > Shape::uncollectable) {
        return;
    }
    remove_link();
    const std::size_t least =
        layout_.slots == 0 ? 1 : layout_.first_slot + (layout_.slots - 1) * layout_.stride + 1;
    const std::size_t words = least + random() % (least + 40);
    void* const resized = GC_realloc(holder, words * word_bytes);
    holder = resized;
    hidden_ = GC_HIDE_POINTER(resized);
    require(resized != nullptr, "could not be resized");

    const std::size_t kept = layout_.words = std::min(layout_.words, words);
    verify();
    require(shape_ == Shape::atomic ||
                is_filled(byte_at(resized, kept * word_bytes), (words - kept) * word_bytes, 0),
            "grew by words that were not zeroed");
    layout_.words = words;
    write_checksums(resized, layout_);
}

void Node::free() {
    // Boehm registers a link of its own inside some typed arrays, which GC_free leaves behind.
    if (shape_ != Shape::finalizable && shape_ != Shape::typed_array) {
        remove_link();
        GC_free(object());
        hidden_ = ~GC_word{0};
    }
}

} // namespace tenure::test
