#pragma once

#include "scopes.hpp"

namespace tenure::test {

/// One way for a list to leave a scope. It returns a Root to what has escaped.
struct EscapeRoute {
    const char* name;
    const char* message; ///< what a scope that refuses escapes says of it
    Root<Node> (*run)(Heap& heap, Escapes escapes);
};

/// The constructor publishes the object before it makes the list.
struct Eager {
    explicit Eager(Ref<void>& registry) : list{(registry = this, make_escapee())} {}
    Ref<Node> list;
    using Fields = tenure::Fields<Eager, &Eager::list>;
};

struct Mixed {
    Ref<void> any;
    AtomicRef<Node> atomic;
    Value value;
    InteriorRef<long> part;
    Function<Node*()> function;
    Vector<Ref<Node>> vector;
    using Fields = tenure::Fields<Mixed, &Mixed::any, &Mixed::atomic, &Mixed::value, &Mixed::part,
                                  &Mixed::function, &Mixed::vector>;
};

struct Failure {
    std::array<char, 2000> text{};
    Node* about = nullptr;
};

/// Runs `store` in a scope, on an object that is outside, and returns what `read` then finds.
inline Root<Node> through_field(Escapes escapes, void (*store)(Mixed&), Node* (*read)(Mixed&)) {
    Mixed* const holder = make<Mixed>();
    scoped(escapes, [&] { store(*holder); });
    reuse_freed_memory();
    return read(*holder);
}

/// Another thread reads the list with `read`, and keeps only its tail.
template <class Lend>
Root<Node> through_thread(Heap& heap, Escapes escapes, Lend lend, bool collects = false) {
    Root<Node> taken;
    scoped(escapes, [&] {
        Node* const head = make<Node>(0, make_escapee());
        const auto lent = lend(head);
        if (collects) {
            churn_outside_scopes(heap);
        }
        attached_thread(heap, [&] { taken = std::exchange(lent.get()->next, nullptr); }).join();
        opaque(head);
    });
    return taken;
}

inline const auto escape_routes = std::to_array<EscapeRoute>({
    {"Ref", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes, [](Mixed& holder) { holder.any = make_escapee(); },
             [](Mixed& holder) { return static_cast<Node*>(holder.any.get()); });
     }},
    {"AtomicRef", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes, [](Mixed& holder) { holder.atomic.exchange(make_escapee()); },
             [](Mixed& holder) { return holder.atomic.load(); });
     }},
    {"Value", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes, [](Mixed& holder) { holder.value = make_escapee(); },
             [](Mixed& holder) { return static_cast<Node*>(holder.value.get()); });
     }},
    {"InteriorRef", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes, [](Mixed& holder) { holder.part = &make_escapee()->value; },
             [](Mixed& holder) { return reinterpret_cast<Node*>(holder.part.get()); });
     }},
    {"Vector", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes,
             [](Mixed& holder) {
                 holder.vector.resize(2);
                 holder.vector[1] = make_escapee();
             },
             [](Mixed& holder) { return holder.vector[1].get(); });
     }},
    {"Capture", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes,
             [](Mixed& holder) {
                 holder.function = [list = make_escapee()] { return list; };
             },
             [](Mixed& holder) { return holder.function(); });
     }},
    {"CaptureOfAnEarlierBuffer", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes,
             [](Mixed& holder) {
                 Node* const list = make_escapee();
                 make_garbage(200 * kb);
                 holder.function = [list] { return list; };
             },
             [](Mixed& holder) { return holder.function(); });
     }},
    {"RunningConstructor", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes, [](Mixed& holder) { make<Eager>(holder.any); },
             [](Mixed& holder) { return static_cast<Eager*>(holder.any.get())->list.get(); });
     }},
    {"LargeArray", "a field",
     [](Heap&, Escapes escapes) {
         return through_field(
             escapes,
             [](Mixed& holder) {
                 holder.any = make_array<Ref<Node>>(20'000);
                 static_cast<Array<Ref<Node>>*>(holder.any.get())->at(19'999) = make_escapee();
             },
             [](Mixed& holder) {
                 return static_cast<Array<Ref<Node>>*>(holder.any.get())->at(19'999).get();
             });
     }},
    {"FieldAfterACollection", "a field",
     [](Heap& heap, Escapes escapes) -> Root<Node> {
         const Root holder = make<Pair>();
         scoped(escapes, [&] {
             Node* const head = make<Node>(3);
             heap.collect(Stacks::scan);
             head->next = make_list(2);
             holder->first = head;
         });
         return holder->first;
     }},
    {"Immortal", "a field",
     [](Heap&, Escapes escapes) -> Root<Node> {
         return scoped(escapes, [] { return make_immortal<Pair>(make_escapee()); })->first;
     }},
    {"Result", "the result",
     [](Heap&, Escapes escapes) -> Root<Node> { return scoped(escapes, make_escapee); }},
    {"ResultPastTheEnd", "the result",
     [](Heap&, Escapes escapes) -> Root<Node> {
         return scoped(escapes, [] { return make_escapee() + 1; }) - 1;
     }},
    {"Local", "a local variable",
     [](Heap&, Escapes escapes) -> Root<Node> {
         Node* local = nullptr;
         scoped(escapes, [&] { local = make_escapee(); });
         return local;
     }},
    {"LocalRef", "a local variable",
     [](Heap&, Escapes escapes) -> Root<Node> {
         Ref<Node> local;
         scoped(escapes, [&] { local = make_escapee(); });
         return local;
     }},
    {"CaptureOfTheCaller", "a local variable",
     [](Heap&, Escapes escapes) -> Root<Node> {
         const Function<Node*()> caller = [escapes, list = static_cast<Node*>(nullptr)]() mutable {
             scoped(escapes, [&] { list = make_escapee(); });
             return list;
         };
         return caller();
     }},
    {"Exception", "an exception",
     [](Heap&, Escapes escapes) -> Root<Node> {
         try {
             scoped(escapes, [] { throw Failure{.about = make_escapee()}; });
         } catch (const Failure& failure) {
             return failure.about;
         }
         return nullptr;
     }},
    {"Root", "a Root",
     [](Heap&, Escapes escapes) { return scoped(escapes, [] { return Root{make_escapee()}; }); }},
    {"SharedPtr", "a Pin",
     [](Heap&, Escapes escapes) -> Root<Node> {
         const auto shared = scoped(escapes, [] {
             return std::make_unique<std::shared_ptr<Node>>(to_shared(make_escapee()));
         });
         return shared->get();
     }},
    {"Soft", "a Root",
     [](Heap&, Escapes escapes) -> Root<Node> {
         return scoped(escapes, [] { return Root{make<Soft<Node>>(make_escapee())}; })->get();
     }},
    {"WeakMapValue", "a ",
     [](Heap&, Escapes escapes) -> Root<Node> {
         const Root key = make<Node>();
         const Root map = make<WeakMap<Ref<Node>, Ref<Node>>>();
         scoped(escapes, [&] { map->emplace(key, make_escapee()); });
         return map->at(key);
     }},
    {"Finalizer", "a finalizer",
     [](Heap& heap, Escapes escapes) {
         Root<Node> revived;
         scoped(escapes, [&] {
             register_finalizer(make_escapee(), [&](Node* dead) { revived = dead; });
         });
         reuse_freed_memory();
         reclaim(heap);
         return revived;
     }},
    {"ThreadThatReadsARoot", "another thread",
     [](Heap& heap, Escapes escapes) {
         return through_thread(heap, escapes, [](Node* head) { return Root{head}; });
     }},
    {"ThreadThatReadsARootAfterCollections", "another thread",
     [](Heap& heap, Escapes escapes) {
         return through_thread(
             heap, escapes, [](Node* head) { return Root{head}; }, true);
     }},
    {"ThreadThatReadsAWeakReference", "a field",
     [](Heap& heap, Escapes escapes) {
         return through_thread(heap, escapes, [](Node* head) {
             // The reference itself escapes, so that only its target is lent.
             struct Reader {
                 [[nodiscard]] Node* get() const {
                     return static_cast<Weak<Node>*>(holder->any.get())->get();
                 }
                 Mixed* holder;
             };
             const Reader reader{make_immortal<Mixed>()};
             reader.holder->any = make<Weak<Node>>(head);
             return reader;
         });
     }},
});

} // namespace tenure::test
