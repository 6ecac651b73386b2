// says: tenure::ByFirst<std::greater<>>
#include "../node.hpp"

#include <tenure/by_first.hpp>
#include <tenure/vector.hpp>

#include <queue>

using Step = std::pair<int, tenure::Ref<Node>>;

void work(std::priority_queue<Step, tenure::Vector<Step>, std::greater<>>& nearest, Node* node) {
    nearest.emplace(0, node);
}
