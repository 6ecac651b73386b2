#include "support/shapes.hpp"

#include "support/objects.hpp"

#include <vector>

namespace tenure::test {
namespace {

using Word = std::uint64_t;

std::atomic<long> owners{0};

template <std::size_t Edges, std::size_t Words, std::size_t Alignment = alignof(Word)>
struct alignas(Alignment) Record {
    static constexpr std::size_t edge_count = Edges, word_count = Words;

    explicit Record(void* first) : edges{first} {}

    Word words[Words]{};
    Ref<void> edges[Edges];
    using Fields = tenure::Fields<Record, &Record::edges>;
};

using Small = Record<2, 1>;

struct Nested : Small {
    explicit Nested(void* first) : Small{(make_garbage(256), first)} {}
    using Fields = Small::Fields::extend<Nested>;
};

struct Owner {
    static constexpr std::size_t edge_count = 2, word_count = 3;

    explicit Owner(void* first) : edges{first} { ++owners; }
    ~Owner() { --owners; }
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

    Ref<void> edges[edge_count];
    std::vector<Word> words = std::vector<Word>(word_count);
    using Fields = tenure::Fields<Owner, &Owner::edges>;
};

struct Entry {
    Ref<void> key;
    Word word = 0;
    Ref<void> value;
    using Fields = tenure::Fields<Entry, &Entry::key, &Entry::value>;
};

/// Its edges are in one container each, and its name is interned. A Value is wide in any build.
struct Containers {
    static constexpr std::size_t edge_count = 4, word_count = 1;
    static constexpr std::string_view text = "a name";

    explicit Containers(void* first) : vector{first, nullptr} {
        map[2] = nullptr;
        weak_map->emplace(this, nullptr);
    }

    static Ref<void>& edge(void* object, std::size_t index) {
        auto* const self = static_cast<Containers*>(object);
        if (self->name != intern(text) || *self->name != text ||
            self->same_name.get() != self->name) {
            throw GraphMismatch{"an interned String was lost"};
        }
        if (index < 2) {
            return self->vector.at(index);
        }
        return index == 2 ? self->map.at(2) : self->weak_map->at(self);
    }

    Word words[word_count]{};
    Vector<Ref<void>> vector;
    HashMap<int, Ref<void>> map;
    Ref<WeakMap<Ref<void>, Ref<void>>> weak_map = make<WeakMap<Ref<void>, Ref<void>>>();
    Ref<String> name = intern(text);
    Value same_name = name;
    using Fields = tenure::Fields<Containers, &Containers::vector, &Containers::map,
                                  &Containers::weak_map, &Containers::name, &Containers::same_name>;
};

/// Only a lambda's plain pointer leads to its edges. Now and then that passes to a new lambda.
struct Captor {
    static constexpr std::size_t edge_count = Small::edge_count, word_count = 1;

    explicit Captor(void* first) { capture(make<Small>(first)); }

    static Ref<void>& edge(void* object, std::size_t index) {
        auto* const self = static_cast<Captor*>(object);
        Small* const record = self->record();
        if (++self->uses % 16 == 0) {
            self->capture(record);
        }
        return std::data(record->edges)[index];
    }

    void capture(Small* target) {
        record = [target] { return target; };
    }

    Word words[word_count]{};
    unsigned char uses = 0;
    Function<Small*()> record;
    using Fields = tenure::Fields<Captor, &Captor::record>;
};

enum class Place { anywhere, fixed_by_type, fixed_by_request };

template <class T, Place Where = Place::anywhere>
constexpr Shape record_shape(const char* name) noexcept {
    return {
        .name = name,
        .moves = Where == Place::anywhere,
        .alignment = alignof(T),
        .fixed_bytes = sizeof(T),
        .element_bytes = 0,
        .fixed_edges = T::edge_count,
        .element_edges = 0,
        .fixed_words = T::word_count,
        .element_words = 0,
        .make = [](std::size_t, void* first) -> void* {
            return Where == Place::fixed_by_request ? make_pinned<T>(first) : make<T>(first);
        },
        .length = [](void*) -> std::size_t { return 0; },
        .edge = [](void* object, std::size_t index) -> Ref<void>& {
            if constexpr (requires { T::edge; }) {
                return T::edge(object, index);
            } else {
                return std::data(static_cast<T*>(object)->edges)[index];
            }
        },
        .word = [](void* object, std::size_t index) -> Word& {
            // Through a pointer: g++ 12 merges these functions, keeping the bound of the shortest
            // array.
            return std::data(static_cast<T*>(object)->words)[index];
        },
        .owned_bytes = std::is_same_v<T, Containers> ? 512
                       : std::is_same_v<T, Captor>   ? 128
                                                     : 0,
    };
}

template <class T>
T& element(void* array, std::size_t index) {
    return static_cast<Array<T>*>(array)->at(index);
}

Ref<void>& entry_edge(void* array, std::size_t index) {
    auto& entry = element<Entry>(array, index / 2);
    return index % 2 == 0 ? entry.key : entry.value;
}

Word& entry_word(void* array, std::size_t index) { return element<Entry>(array, index).word; }

template <class T, std::size_t Edges, decltype(Shape::edge) Edge>
constexpr Shape array_shape(const char* name, decltype(Shape::word) word) noexcept {
    return {
        .name = name,
        .moves = true,
        .alignment = alignof(Array<T>),
        .fixed_bytes = sizeof(Array<T>),
        .element_bytes = sizeof(T),
        .fixed_edges = 0,
        .element_edges = Edges,
        .fixed_words = 0,
        .element_words = sizeof(T) > Edges * sizeof(Ref<void>) ? 1 : 0,
        .make = [](std::size_t length, [[maybe_unused]] void* first) -> void* {
            Array<T>* const array = make_array<T>(length);
            if constexpr (Edges > 0) {
                if (length > 0) {
                    Edge(array, 0) = first;
                }
            }
            return array;
        },
        .length = [](void* array) { return static_cast<Array<T>*>(array)->size(); },
        .edge = Edge,
        .word = word,
    };
}

} // namespace

namespace shapes {
const Shape small = record_shape<Small>("small");
const Shape wide = record_shape<Record<70, 3>>("wide");
const Shape nested = record_shape<Nested>("nested");
const Shape huge = record_shape<Record<3, 4200>>("huge");
const Shape pinned = record_shape<Small, Place::fixed_by_request>("pinned");
const Shape aligned = record_shape<Record<2, 2, 64>, Place::fixed_by_type>("aligned");
const Shape owner = record_shape<Owner, Place::fixed_by_type>("owner");
const Shape containers = record_shape<Containers>("containers");
const Shape captor = record_shape<Captor>("captor");
const Shape ref_array = array_shape<Ref<void>, 1, element<Ref<void>>>("ref array", nullptr);
const Shape struct_array = array_shape<Entry, 2, entry_edge>("struct array", entry_word);
const Shape data_array = array_shape<Word, 0, nullptr>("data array", element<Word>);
} // namespace shapes

long undestroyed_owners() { return owners; }

} // namespace tenure::test
