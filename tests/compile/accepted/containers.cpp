#include "../node.hpp"

#include <tenure/format.hpp>
#include <tenure/tenure.hpp>

#include <fmt/core.h>

using tenure::HashMap, tenure::Ref, tenure::String, tenure::Vector;

// Every member of the classes themselves compiles, for each kind of element.
template class tenure::Vector<bool>;
template class tenure::Vector<Ref<Node>>;
template class tenure::Deque<std::string>;
template class tenure::HashMap<char, double>;
template class tenure::HashMap<Ref<const Node>, Vector<int>>;
template class tenure::HashMap<Ref<const String>, Ref<Node>>;
template class tenure::detail::HashTable<tenure::detail::SetEntries<int>, std::hash<int>,
                                         std::equal_to<>>;
template class tenure::detail::BTree<tenure::detail::MapEntries<int, Ref<Node>>, std::greater<>>;

struct Trie {
    HashMap<char, Trie> children;
    Vector<Trie> versions;
    using Fields = tenure::Fields<Trie, &Trie::children, &Trie::versions>;
};

void grow(Trie& trie) { trie.children['a'].versions.push_back(trie); }

// Containers may be declared while their elements are incomplete.
struct Scope {
    tenure::Map<std::string, Scope> inner;
    tenure::Deque<Scope> earlier;
    tenure::HashSet<Ref<Scope>> imports;
};

Scope* nest() {
    auto* const scope = tenure::make<Scope>();
    scope->inner["a"].earlier.push_back(*scope);
    return scope;
}

// Keys in the forms that convert to a key.
struct Flags {
    unsigned bits : 3;
};

void convert(HashMap<std::size_t, int>& sizes, HashMap<const int*, int>& addresses, Flags flags) {
    sizes[flags.bits] = sizes[1] + sizes.at({}) + addresses[0];
}

void insert(HashMap<long, int>& map, std::pair<const long, int>& entry) {
    map.insert(std::ref(entry));
}

std::string padded(const String& name) { return fmt::format("{:>8}", name); }
