#include "../node.hpp"

#include <tenure/tenure.hpp>

using tenure::HashMap, tenure::Ref, tenure::String, tenure::Vector;

// Every member compiles, for each kind of element.
template class tenure::Vector<bool>;
template class tenure::Vector<Ref<Node>>;
template class tenure::HashMap<char, double>;
template class tenure::HashMap<Ref<const Node>, Vector<int>>;
template class tenure::HashMap<Ref<const String>, Ref<Node>>;

struct Trie {
    HashMap<char, Trie> children;
    Vector<Trie> versions;
    using Fields = tenure::Fields<Trie, &Trie::children, &Trie::versions>;
};

void grow(Trie& trie) { trie.children['a'].versions.push_back(trie); }
