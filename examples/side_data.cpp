// Notes on objects whose type cannot be changed. Each note goes when its object does, although it
// points back to it.

#include <tenure/tenure.hpp>

#include <iostream>

using tenure::Ref;

struct Widget {
    int width = 0;
};

struct Note {
    Ref<Widget> subject;
    Ref<tenure::String> text;
    using Fields = tenure::Fields<Note, &Note::subject, &Note::text>;
};

int main() {
    tenure::Heap heap;
    const tenure::Root notes = tenure::make<tenure::WeakMap<Ref<Widget>, Note>>();
    const tenure::Root kept = tenure::make<Widget>(640);
    notes->emplace(kept, Note{kept, tenure::make_string("the main window")});
    for (int width = 0; width < 1000; ++width) {
        auto* const popup = tenure::make<Widget>(width);
        notes->emplace(popup, Note{popup, tenure::make_string("a popup")});
    }

    // Ignoring the stack makes the count exact: a leftover pointer could keep a popup.
    heap.collect(tenure::Stacks::ignore);
    std::cout << notes->size() << " left: " << notes->at(kept).text->view() << '\n';
    // prints: 1 left: the main window
}
